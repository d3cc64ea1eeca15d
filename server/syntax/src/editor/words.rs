//! Where a word is defined, and what stands in the way of using it.

use std::ops::Range;
use std::path::{Path, PathBuf};

use rulelens_model::{NameId, Span};

use super::{Symbol, Usage};
use crate::Program;
use crate::names::Claim;
use crate::program::resolve;
use crate::token::Kind;
use crate::tree::{Form, Head};

impl Program {
    /// The word in its declaration, `let` or label. It costs the same however often the word is used.
    pub fn definition(&self, symbol: &Symbol) -> Option<Span> {
        let names = self.scope().names;
        let anchor = match symbol {
            Symbol::Name(name) | Symbol::Let(name) | Symbol::Value(name, _) => names.definer(*name)?.anchor,
            Symbol::Label(head, label) => *names.claimants(&Claim::Label(*head, label.clone())).first()?,
        };
        let mut occurrences = self.occurrences_in(self.slot(anchor)?.1).into_iter();
        occurrences.find(|it| it.usage == Usage::Declares && it.symbol == *symbol).map(|it| it.span)
    }

    /// In no particular order.
    pub fn lets(&self) -> impl Iterator<Item = NameId> {
        self.scope().lets.names()
    }

    /// The file whose path is written at the offset, and the bytes of that path.
    pub fn file_at(&self, path: &Path, offset: usize) -> Option<(PathBuf, Range<usize>)> {
        let slot = self.document(path)?.slot_at(offset)?;
        let (Form::Import(written) | Form::Cases(written)) = slot.statement.form else { return None };
        let bytes = slot.place(slot.statement[written].extent);
        (bytes.start <= offset).then(|| (resolve(path, &slot.statement.path(written)), bytes))
    }

    /// Whether it is no keyword of any kind, and no statement has it as a name or value.
    pub fn is_unused(&self, word: &str) -> bool {
        let scope = self.scope();
        Kind::of_word(word) == Kind::Word
            && scope.base.lookup(word).is_none_or(|it| scope.names.mentions(it).is_empty())
    }

    /// Where a `let` has the word without a name beside it, so that it may be a value of any name.
    pub fn loose_in_let(&self, word: &str) -> Option<Span> {
        let scope = self.scope();
        let slots = scope.names.mentions(scope.base.lookup(word)?).iter().filter_map(|&anchor| self.slot(anchor));
        let loose = slots.filter(|(_, slot)| slot.head == Head::Let).filter_map(|(_, slot)| {
            let (statement, occurrences) = (&slot.statement, self.occurrences_in(slot));
            let is_bound = |span: &Span| {
                occurrences.iter().filter(|it| it.span == *span).any(|it| match it.symbol {
                    Symbol::Name(name) => scope.base.declaration(name).is_some(),
                    _ => true,
                })
            };
            let nodes = statement.words().filter(|&node| statement.spelling(node) == word);
            nodes.map(|node| statement[node].extent.span(slot.anchor)).find(|span| !is_bound(span))
        });
        loose.min_by_key(|span| self.position(span.anchor))
    }
}
