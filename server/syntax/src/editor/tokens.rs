//! Tokens, classified for highlighting.

use std::ops::Range;
use std::path::Path;

use rulelens_model::Role;

use super::{Symbol, Usage};
use crate::Program;
use crate::document::Slot;
use crate::token::sets::{FUNCTIONS, TYPES};
use crate::token::{self, CONTEXTUAL, Kind, RESERVED, Token};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenClass {
    Keyword,
    Type,
    Function,
    Operator,
    Punctuation,
    Comment,
    Number,
    Date,
    Text,
    Name(Role, Usage),
    Let(Usage),
    Label,
    Value,
    /// A word that names nothing, or a character without meaning.
    Unknown,
}

impl Program {
    /// The tokens that overlap some bytes, in order. None crosses a line break.
    pub fn tokens(&self, path: &Path, bytes: Range<usize>) -> Vec<(Range<usize>, TokenClass)> {
        let slots = self.document(path).map_or(&[][..], |document| document.slots_in(bytes.clone()));
        let tokens = slots.iter().flat_map(|slot| self.classify(slot));
        tokens.filter(|(token, _)| token.start < bytes.end && bytes.start < token.end).collect()
    }

    fn classify<'a>(&'a self, slot: &'a Slot) -> impl Iterator<Item = (Range<usize>, TokenClass)> {
        let mut occurrences = self.occurrences_in(slot).into_iter().peekable();
        token::lex(&slot.statement.text).map(move |token| {
            let is_here = |start: u32| start + slot.statement.code.start == token.extent.start;
            let class = match occurrences.next_if(|it| is_here(it.span.start)).map(|it| (it.symbol, it.usage)) {
                Some((Symbol::Name(name), usage)) => {
                    self.scope().base.role(name).map_or(TokenClass::Unknown, |role| TokenClass::Name(role, usage))
                }
                Some((Symbol::Let(_), usage)) => TokenClass::Let(usage),
                Some((Symbol::Label(..), _)) => TokenClass::Label,
                Some((Symbol::Value(..), _)) => TokenClass::Value,
                None => lexical_class(token),
            };
            let start = slot.text_range().start;
            (start + token.extent.start as usize..start + token.extent.end as usize, class)
        })
    }
}

fn lexical_class(token: Token) -> TokenClass {
    match token.kind {
        kind if TYPES.has(kind) => TokenClass::Type,
        kind if FUNCTIONS.has(kind) && kind != Kind::Cf => TokenClass::Function,
        kind if RESERVED.and(CONTEXTUAL).has(kind) => TokenClass::Keyword,
        kind if kind.power().is_some() => TokenClass::Operator,
        Kind::Comment => TokenClass::Comment,
        Kind::Number => TokenClass::Number,
        Kind::Date => TokenClass::Date,
        Kind::Text => TokenClass::Text,
        Kind::Word | Kind::Backticked | Kind::Stray | Kind::Unclosed => TokenClass::Unknown,
        _ => TokenClass::Punctuation,
    }
}
