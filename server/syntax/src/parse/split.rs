//! Finds where statements start, from nearby tokens alone, so that an error never reaches past its own statement.

use std::ops::Range;

use crate::token::sets::*;
use crate::token::{Kind, Kinds, Token};

const STATEMENT_ENDS: Kinds = OPERAND_ENDS.with(&[Kind::Dots, Kind::Stray]);

/// The tokens from each statement's first to the next statement's.
pub(super) fn runs(tokens: &[Token]) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    std::iter::from_fn(move || {
        let mut is_in_quotes = tokens.get(start)?.kind == Kind::Unclosed;
        let end = (start + 1..tokens.len()).find(|&at| {
            is_in_quotes = (is_in_quotes && !tokens[at].starts_line) || tokens[at].kind == Kind::Unclosed;
            starts_statement(&tokens[start..at], &tokens[at..])
                && (!is_in_quotes || tokens[at].kind == Kind::CloseBrace)
        });
        let end = end.unwrap_or(tokens.len());
        Some(std::mem::replace(&mut start, end)..end)
    })
}

fn starts_statement(before: &[Token], rest: &[Token]) -> bool {
    let (previous, token, next) = (before[before.len() - 1].kind, rest[0], rest.get(1));
    if matches!(previous, Kind::OpenBrace | Kind::CloseBrace) || token.kind == Kind::CloseBrace {
        return true;
    }
    if token.kind == Kind::First {
        return next.is_some_and(|next| next.kind == Kind::OpenBrace);
    }
    if !HEADS.has(token.kind) || continues_heading(before, token) {
        return false;
    }
    // A keyword that stands where a name would is a mistake within the statement.
    let follows_an_end = STATEMENT_ENDS.has(previous) || (previous == Kind::Colon && before[0].kind == Kind::Test);
    let is_used_as_name = next.is_some_and(|next| !next.starts_line && JOINERS.has(next.kind));
    match token.starts_line {
        true => follows_an_end || !is_used_as_name || token.kind == Kind::If,
        false => follows_an_end && !is_used_as_name,
    }
}

/// `finding` after `optional`, `if` after `rule name:`, and a keyword in a label of several words.
fn continues_heading(before: &[Token], token: Token) -> bool {
    const LONGEST_HEADING: usize = 12;
    let head = before[0].kind;
    if head == Kind::Optional {
        return before.len() == 1 && ROLES.has(token.kind);
    }
    LABELLED.has(head)
        && before.len() < LONGEST_HEADING
        && match before.iter().position(|token| token.kind == Kind::Colon) {
            Some(colon) => (head, token.kind, colon + 1) == (Kind::Rule, Kind::If, before.len()),
            None => !token.starts_line,
        }
}
