//! Changes of the model as edits of the text.

mod additions;
mod conditions;
mod edits;

use std::collections::VecDeque;
use std::ops::Range;

use itertools::Itertools;
use rulelens_model::{Change, ItemId, NameId, Source, Span, TextEdit};
use rustc_hash::FxHashSet;

use self::edits::Edits;
use crate::document::{Anchor, Document, Slot};
use crate::names::{Claim, Meaning};
use crate::token::{self, Kind, RESERVED};
use crate::tree::{Form, Head, Ref};
use crate::{Program, print};

pub(crate) fn rewrite(program: &Program, change: &Change) -> Option<Vec<TextEdit>> {
    let mut rewriter = Rewriter { program, edits: Edits::default() };
    match change {
        Change::RemoveItem(item) => rewriter.remove_item(*item),
        Change::RemoveParts(item, parts) => rewriter.remove_parts(*item, parts),
        Change::RemoveDeclarations(names) => rewriter.remove_declarations(names),
        Change::Respell { within, from, to } => rewriter.respell(*within, from, to),
        Change::ReplacePart(item, part, literal) => rewriter.replace_part(*item, *part, literal),
        Change::DeclareFinding { name, ty, near } => rewriter.declare_finding(*name, ty, *near),
        Change::AddRule { when, name, value } => rewriter.add_rule(when, *name, value),
        Change::Exclude { rule, other } => rewriter.exclude(*rule, *other),
        Change::AddTests(tests) => rewriter.add_tests(tests),
    }?;
    Some(rewriter.edits.finish())
}

struct Rewriter<'a> {
    program: &'a Program,
    edits: Edits<'a>,
}

impl<'a> Rewriter<'a> {
    fn anchor(&self, item: ItemId) -> Option<Anchor> {
        Some(self.program.base().get(item)?.span.anchor)
    }

    fn remove_item(&mut self, item: ItemId) -> Option<()> {
        let (document, index) = self.program.find(self.anchor(item)?)?;
        let head = |index: Option<usize>| Some(document.slots.get(index?)?.head);
        let empties_block =
            (head(index.checked_sub(1)), head(Some(index + 1))) == (Some(Head::OpenBlock), Some(Head::CloseBlock));
        let braces = usize::from(empties_block);
        self.edits.remove_statements(document, index - braces..index + 1 + braces);
        Some(())
    }

    /// Tests stop giving them too, since a test may give only findings.
    fn remove_declarations(&mut self, names: &[NameId]) -> Option<()> {
        let (program, scope) = (self.program, self.program.scope());
        let removed: FxHashSet<NameId> = names.iter().copied().collect();
        let anchors = names.iter().flat_map(|&name| scope.names.mentions(name)).copied().unique();
        let mut emptied: Vec<(&Document, Range<usize>)> = Vec::new();
        for anchor in anchors.sorted_by_cached_key(|&anchor| program.position(anchor)) {
            let (document, index) = program.find(anchor)?;
            let slot = &document.slots[index];
            let statement = &*slot.statement;
            let is_removed = |node: Ref| scope.lookup(statement, node).is_some_and(|name| removed.contains(&name));
            let members = match statement.form {
                Form::Declaration { .. } | Form::Default(_) => {
                    statement.targets().map(|name| (slot.place(statement[name].extent), is_removed(name))).collect_vec()
                }
                Form::Test { given, .. } if given.start < given.end => statement
                    .assignments(given)
                    .map(|given| (slot.place(given.extent), is_removed(given.name)))
                    .collect(),
                _ => continue,
            };
            match (self.edits.remove_members(document, &members), emptied.last_mut()) {
                (Some(()), _) => {}
                (None, _) if slot.head == Head::Test => self.remove_given(document, slot, members.last()?.0.end)?,
                (None, Some((last, run))) if std::ptr::eq(*last, document) && run.end == index => run.end += 1,
                (None, _) => emptied.push((document, index..index + 1)),
            }
        }
        emptied.into_iter().for_each(|(document, run)| self.edits.remove_statements(document, run));
        Some(())
    }

    fn remove_given(&mut self, document: &'a Document, slot: &Slot, end: usize) -> Option<()> {
        let colon = token::lex(slot.statement.code()).find(|token| token.kind == Kind::Colon)?;
        self.edits.replace_code(document, slot.place(colon.extent).end..end, "");
        Some(())
    }

    /// A mention inside a `let` that the span uses counts too.
    fn respell(&mut self, within: Span, from: &str, to: &str) -> Option<()> {
        let (program, scope) = (self.program, self.program.scope());
        let is_in_use = scope.base.lookup(to).is_some_and(|word| !scope.names.mentions(word).is_empty());
        let is_half_typed = program.slot(within.anchor).is_some_and(|(_, slot)| slot.statement.is_broken());
        let is_keyword = RESERVED.has(Kind::of_word(to)) && (is_half_typed || !is_in_use);
        let mut spans = VecDeque::from([within]);
        let mut seen = FxHashSet::default();
        while let Some(span) = spans.pop_front() {
            let place = program.locate(span)?;
            let document = program.document(&place.file)?;
            let text = document.text(place.bytes.clone());
            for token in token::lex(&text) {
                let spelling = token::spelling(token.text(&text));
                if spelling == from {
                    let written = match token.kind {
                        _ if is_keyword => to.into(),
                        Kind::Text => print::quoted(to),
                        _ => print::name(to).into(),
                    };
                    let start = place.bytes.start + token.extent.start as usize;
                    self.edits.replace(document, start..start + token.extent.range().len(), written);
                    return Some(());
                }
                let used = scope
                    .base
                    .lookup(&spelling)
                    .filter(|&it| *scope.names.meaning(it) == Meaning::Let && seen.insert(it));
                let definition = used.and_then(|name| Some((scope.names.definer(name)?, scope.lets.statement(name)?)));
                spans.extend(definition.map(|(definer, statement)| statement.extent().span(definer.anchor)));
            }
        }
        None
    }

    fn has_test(&self, name: &str) -> bool {
        !self.program.scope().names.claimants(&Claim::Label(Head::Test, name.into())).is_empty()
    }
}
