//! What a statement that does not parse was probably meant to declare or conclude.

use rulelens_model::{Role, nearest};

use super::grammar::{Labelled, role_of};
use super::primitives::Arena;
use crate::fault::Fault;
use crate::token::sets::*;
use crate::token::{Kind, Kinds, RESERVED, Token};
use crate::tree::{Form, Head, Shape};

pub(super) fn broken(text: &str, tokens: &[Token], fault: Fault, arena: &mut Arena) -> Labelled {
    let guess = head(text, tokens);
    let is_labelled = matches!(guess, Head::Rule | Head::Constraint | Head::Assertion | Head::Requirement | Head::Test)
        && matches!(tokens, [_, name, colon, ..] if NAMES.has(name.kind) && colon.kind == Kind::Colon);
    let label = is_labelled.then(|| arena.push(Shape::Label, tokens[1].extent));
    let targets = targets(text, tokens, guess);
    let mut target_nodes = Vec::new();
    for (at, token) in tokens.iter().enumerate().skip(if is_labelled { 2 } else { 0 }) {
        let is_target = targets.binary_search(&at).is_ok();
        if is_target || NAMES.has(token.kind) {
            let word = arena.push(Shape::Word, token.extent);
            target_nodes.extend(is_target.then_some(word));
        }
    }
    (label, Form::Broken { fault: Box::new(fault), guess, targets: arena.list(target_nodes) })
}

/// The keyword among these that a token is, or is a slip for.
pub(super) fn intended(text: &str, token: Token, keywords: Kinds) -> Option<Kind> {
    if keywords.has(token.kind) {
        return Some(token.kind);
    }
    let word = (token.kind == Kind::Word || token.kind == Kind::Iff).then(|| token.text(text))?;
    let swapped: String = word.chars().rev().collect();
    let is_cut_short = |keyword: &str| word.len() >= 3 && keyword.starts_with(word);
    let unusual =
        || keywords.keywords().find(|&keyword| is_cut_short(keyword) || (word.len() == 2 && keyword == swapped));
    nearest(word, keywords.keywords()).or_else(unusual).map(Kind::of_word)
}

/// The keyword that a statement starts with, or was meant to.
pub(super) fn leading_keyword(text: &str, tokens: &[Token]) -> Option<Kind> {
    let has_then = tokens.iter().any(|token| token.kind == Kind::Then);
    let is_operand = tokens.get(1).is_some_and(|next| JOINERS.has(next.kind));
    match tokens[0].kind {
        kind if HEADS.has(kind) => Some(kind),
        _ if is_operand => None,
        _ if has_then => intended(text, tokens[0], Kinds::of(&[Kind::If, Kind::Rule])),
        _ => intended(text, tokens[0], HEADS.with(&[Kind::First])),
    }
}

fn head(text: &str, tokens: &[Token]) -> Head {
    let has_then = tokens.iter().any(|token| token.kind == Kind::Then);
    match leading_keyword(text, tokens) {
        Some(Kind::Import) => Head::Import,
        Some(Kind::Cases) => Head::Cases,
        Some(Kind::Optional) => Head::Declaration(
            tokens.get(1).and_then(|&role| intended(text, role, ROLES)).map_or(Role::Finding, role_of),
        ),
        Some(role) if ROLES.has(role) => Head::Declaration(role_of(role)),
        Some(Kind::Let) => Head::Let,
        Some(Kind::Default) => Head::Default,
        Some(Kind::Constraint) => Head::Constraint,
        Some(Kind::Assert) => Head::Assertion,
        Some(Kind::Requirement) => Head::Requirement,
        Some(Kind::Test) => Head::Test,
        _ if has_then => Head::Rule,
        Some(Kind::First) => Head::OpenBlock,
        _ if tokens[tokens.len() - 1].kind == Kind::OpenBrace => Head::OpenBlock,
        Some(_) => Head::Rule,
        None => Head::Unknown,
    }
}

/// The indexes of the tokens that name what it declares or concludes, ascending.
fn targets(text: &str, tokens: &[Token], head: Head) -> Vec<usize> {
    let position = |kind| tokens.iter().position(|token| token.kind == kind);
    let names = |start: usize, end: Option<usize>, kinds: Kinds| {
        (start..end.unwrap_or(tokens.len())).filter(|&at| kinds.has(tokens[at].kind)).collect()
    };
    match head {
        Head::Declaration(_) => {
            let has_role = tokens.get(1).is_some_and(|&second| intended(text, second, ROLES).is_some());
            let is_optional = leading_keyword(text, tokens) == Some(Kind::Optional);
            // Without its colon, the type still shows by its keyword or its first bar.
            let by_type =
                || (2..tokens.len()).find(|&at| TYPES.has(tokens[at].kind) && tokens[at - 1].kind != Kind::Comma);
            let end = position(Kind::Colon).or_else(by_type).or_else(|| Some(position(Kind::Bar)?.max(3) - 1));
            names(1 + usize::from(is_optional && has_role), end, NAMES.and(RESERVED))
        }
        Head::Let => names(1, Some(tokens.len().min(2)), NAMES),
        Head::Default => concluded(tokens, 0),
        Head::Rule => {
            let is_slip = |at: usize| {
                OPERAND_ENDS.has(tokens[at - 1].kind) && intended(text, tokens[at], Kinds::of(&[Kind::Then])).is_some()
            };
            let is_arrow = |at: usize| matches!(tokens[at].text(text), "=>" | "->");
            let then = position(Kind::Then).or_else(|| (1..tokens.len()).find(|&at| is_slip(at) || is_arrow(at)));
            then.map(|then| concluded(tokens, then)).unwrap_or_default()
        }
        Head::Unknown => names(0, position(Kind::Colon).or(position(Kind::Equal)), NAMES),
        _ => Vec::new(),
    }
}

/// The names after `then` that stand in no value.
fn concluded(tokens: &[Token], then: usize) -> Vec<usize> {
    let (mut depth, mut is_in_value) = (0_usize, false);
    let names = (then + 1..tokens.len()).filter(|&at| {
        let kind = tokens[at].kind;
        match kind {
            Kind::Open => depth += 1,
            Kind::Close => depth = depth.saturating_sub(1),
            Kind::Comma | Kind::And | Kind::Then if depth == 0 => is_in_value = false,
            Kind::Equal | Kind::Stray | Kind::Cf => is_in_value = true,
            _ => {}
        }
        let is_assigned = tokens.get(at + 1).is_some_and(|next| next.kind == Kind::Equal);
        NAMES.has(kind) && (!is_in_value || is_assigned)
    });
    names.collect()
}
