//! What may be typed at an offset. It asks the grammar, so the two cannot disagree.

use std::ops::Range;
use std::path::Path;

use rulelens_model::NameId;

use crate::Program;
use crate::comments::is_directive;
use crate::document::{Document, Seat};
use crate::parse::{self, Continuation};
use crate::token::sets::*;
use crate::token::{self, Kind, Kinds, RESERVED, Token};
use crate::tree::Head;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Expected {
    /// The word at the offset, with any opening backtick or quote. Empty between words.
    pub replaces: Range<usize>,
    /// With those that start a statement, if one may start here.
    pub keywords: Vec<&'static str>,
    pub starts_statement: bool,
    pub wanted: Wanted,
}

/// What may be typed other than keywords.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Wanted {
    #[default]
    Nothing,
    /// A name, label or value that is being declared.
    NewName,
    Condition,
    /// A condition after `expect` or `require`.
    Expectation,
    /// An expression, which is compared with or given to this name.
    Value(Option<NameId>),
    /// A constant that a test gives to this finding.
    GivenValue(NameId),
    /// A name after `then`.
    Conclusion,
    /// A name after `default`.
    Defaulted,
    /// A finding after `given`.
    Given,
    /// The path of an import or a case table.
    Path(Head),
    /// A diagnostic's code in an `allow` comment.
    Code,
}

impl Program {
    pub fn expected_at(&self, path: &Path, offset: usize) -> Expected {
        let Some(document) = self.document(path) else { return Expected::default() };
        // The statement above may be unfinished, and go on here.
        let index = document.index_at(offset);
        let slots = document.slots.get(index.saturating_sub(1)..=index).unwrap_or_default();
        let text: String = slots.iter().map(|slot| &*slot.statement.text).collect();
        let start = slots.first().map_or(0, |slot| slot.text_range().start);
        let cursor = text.floor_char_boundary(offset - start);
        let tokens: Vec<Token> = token::lex(&text).take_while(|token| token.extent.start as usize <= cursor).collect();
        let shifted = |bytes: Range<usize>| start + bytes.start..start + bytes.end;
        let typed = tokens.iter().rfind(|token| (token.extent.start as usize) < cursor);
        if let Some(comment) = typed.filter(|token| token.kind == Kind::Comment && cursor <= token.extent.end as usize)
        {
            let before = &text[comment.extent.start as usize..cursor];
            let is_in_list = is_directive(before) && before.contains('(') && !before.contains(')');
            let code = before.trim_end_matches(|letter: char| letter.is_alphanumeric() || letter == '-');
            let wanted = if is_in_list { Wanted::Code } else { Wanted::Nothing };
            return Expected {
                replaces: shifted(cursor - (before.len() - code.len())..cursor),
                wanted,
                ..Expected::default()
            };
        }
        let word = word_at(&text, &tokens, cursor);
        let before =
            tokens.iter().copied().filter(|it| it.kind != Kind::Comment && it.extent.end as usize <= word.start);
        let before: Vec<Token> = before.collect();
        let starts_line =
            before.last().is_none_or(|last| text[last.extent.end as usize..word.start].contains(['\r', '\n']));
        let continuation = parse::continuation(&before);
        let expected = continuation.expected.unwrap_or_else(|| guess(&continuation));
        let is_after_brace = before.last().is_some_and(|last| matches!(last.kind, Kind::OpenBrace | Kind::CloseBrace));
        let starts_statement =
            is_after_brace || (starts_line && (continuation.is_whole || continuation.expected.is_none()));
        let wanted = self.wanted(&text, continuation.statement, expected);
        let mut keywords = keywords(continuation.statement, expected, wanted);
        keywords.extend(statement_keywords(document, index, offset).filter(|_| starts_statement));
        Expected { replaces: shifted(word), keywords, starts_statement, wanted }
    }

    fn wanted(&self, text: &str, statement: &[Token], expected: Kinds) -> Wanted {
        let clauses = Kinds::of(&[Kind::Then, Kind::Given, Kind::Expect, Kind::Require, Kind::Suits]).and(HEADS);
        let Some(clause) = statement.iter().rfind(|token| clauses.has(token.kind)).map(|token| token.kind) else {
            return Wanted::Nothing;
        };
        let previous = statement[statement.len() - 1].kind;
        let subject = subject(statement).map(|token| token::spelling(token.text(text)));
        let subject =
            subject.and_then(|name| self.scope().base.lookup(&name)).map(|name| self.scope().lets.original(name));
        match clause {
            Kind::Import if expected.has(Kind::Text) => Wanted::Path(Head::Import),
            Kind::Cases if expected.has(Kind::Text) => Wanted::Path(Head::Cases),
            _ if !expected.has(Kind::Word) => Wanted::Nothing,
            _ if ROLES.has(clause) || expected.has(Kind::Colon) || previous == Kind::Let => Wanted::NewName,
            Kind::Given if subject.is_some() => subject.map_or(Wanted::Nothing, Wanted::GivenValue),
            _ if subject.is_some() => Wanted::Value(subject),
            Kind::Let if previous == Kind::Equal => Wanted::Condition,
            _ if previous.power() > Kind::Not.power() || previous == Kind::Cf => Wanted::Value(None),
            Kind::Then if !expected.has(Kind::Known) => Wanted::Conclusion,
            Kind::Default if !expected.has(Kind::Known) => Wanted::Defaulted,
            Kind::Then | Kind::Default => Wanted::Value(None),
            Kind::Given => Wanted::Given,
            Kind::Expect | Kind::Require => Wanted::Expectation,
            _ => Wanted::Condition,
        }
    }
}

fn word_at(text: &str, tokens: &[Token], cursor: usize) -> Range<usize> {
    let line = token::line_start(text, cursor);
    let mut on_line = tokens.iter().filter(|token| token.extent.start as usize >= line);
    if let Some(quote) =
        on_line.clone().find(|token| token.kind == Kind::Unclosed && (token.extent.start as usize) < cursor)
    {
        return quote.extent.start as usize..cursor;
    }
    let words = NAMES.and(RESERVED).with(&[Kind::Text]);
    on_line
        .find(|token| words.has(token.kind) && cursor <= token.extent.end as usize)
        .map_or(cursor..cursor, |it| it.extent.range())
}

/// After an error, the last token alone has to tell.
fn guess(continuation: &Continuation<'_>) -> Kinds {
    let has_then = continuation.statement.iter().any(|token| token.kind == Kind::Then);
    match continuation.statement.last().map(|token| token.kind) {
        Some(kind) if OPERAND_ENDS.has(kind) && has_then => Kinds::default(),
        Some(kind) if OPERAND_ENDS.has(kind) => Kinds::of(&[Kind::And, Kind::Or, Kind::Then]),
        Some(Kind::Then | Kind::Given) => NAMES.with(&[Kind::Not]),
        Some(Kind::Comma) if has_then => NAMES.with(&[Kind::Not]),
        _ => OPERAND_STARTS,
    }
}

/// The name in `name =`, `name <` or `name in (a, b,`.
fn subject(statement: &[Token]) -> Option<Token> {
    let listed = NAMES.and(LITERALS).with(&[Kind::Comma, Kind::Dots, Kind::Minus]);
    let last = statement.last()?.kind;
    let length = statement.iter().rev().take_while(|token| listed.has(token.kind)).count();
    let before_list = match &statement[..statement.len() - length] {
        [before @ .., open] if open.kind == Kind::Open && matches!(last, Kind::Open | Kind::Comma | Kind::Dots) => {
            before
        }
        before if last == Kind::Dots => before,
        _ => statement,
    };
    match before_list {
        [.., name, sign] if NAMES.has(name.kind) && RELATIONS.has(sign.kind) => Some(*name),
        _ => None,
    }
}

fn keywords(statement: &[Token], expected: Kinds, wanted: Wanted) -> Vec<&'static str> {
    // Where any name is accepted, contextual keywords are too, but only as names.
    let mut keywords: Vec<_> = match expected.has(Kind::Word) {
        true => RESERVED.keywords().filter(|&keyword| expected.has(Kind::of_word(keyword))).collect(),
        false => expected.keywords().collect(),
    };
    match (statement.last().map(|token| token.kind), wanted) {
        (Some(Kind::Colon), Wanted::NewName) => return TYPES.keywords().chain(["set of"]).collect(),
        (_, Wanted::NewName) => keywords.clear(),
        (_, Wanted::GivenValue(_)) => return vec!["true", "false"],
        (Some(Kind::Expect), _) => keywords.push("invalid"),
        (Some(Kind::Suits), _) => keywords.push("nothing"),
        (_, Wanted::Value(_)) => keywords.retain(|keyword| matches!(*keyword, "true" | "false")),
        _ => {}
    }
    if expected.has(Kind::Known) {
        keywords.extend(FUNCTIONS.keywords());
        keywords.extend(["exactly", "at most"].into_iter().filter(|_| !matches!(wanted, Wanted::Value(_))));
    }
    keywords
}

fn statement_keywords(document: &Document, index: usize, offset: usize) -> impl Iterator<Item = &'static str> {
    let is_in_block = document.slots.get(index).is_some_and(|slot| match slot.head {
        Head::OpenBlock => offset >= slot.code().end,
        Head::CloseBlock => offset <= slot.origin(),
        _ => slot.seat == Seat::Inside,
    });
    if is_in_block { Kinds::of(&[Kind::If, Kind::Rule]) } else { HEADS.with(&[Kind::First]) }.keywords()
}
