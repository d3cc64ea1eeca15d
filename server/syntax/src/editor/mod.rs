//! What an editor asks of the syntax.

mod expected;
mod symbols;
mod tokens;
mod words;

use std::ops::Range;
use std::path::Path;

use rulelens_model::{ItemId, NodeId, Source, Text};

pub use self::expected::{Expected, Wanted};
pub use self::symbols::{Occurrence, Symbol, Usage};
pub use self::tokens::TokenClass;
use crate::Program;
use crate::document::{Document, Seat, Slot};
use crate::tree::Head;

/// A statement, or a whole `first` block.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outline {
    pub head: Head,
    /// Without the comments above it. A block reaches to its end, and the rules in it are listed after it.
    pub bytes: Range<usize>,
    /// Its label, or the names that it declares or defines, each with its bytes.
    pub names: Vec<(Text, Range<usize>)>,
    pub item: Option<ItemId>,
}

impl Program {
    /// The item whose text holds the offset, or ends there.
    pub fn item_at(&self, path: &Path, offset: usize) -> Option<ItemId> {
        self.item_of(self.document(path)?.slot_at(offset)?.anchor)
    }

    /// The innermost node with text of its own there.
    pub fn node_at(&self, path: &Path, offset: usize) -> Option<(ItemId, NodeId)> {
        let slot = self.document(path)?.slot_at(offset)?;
        let (item, offset) = (self.item_of(slot.anchor)?, (offset - slot.origin()) as u32);
        let nodes = self.base().item(item).nodes.iter().filter(|(_, node)| !node.inlined);
        let around = nodes.filter(|(_, node)| (node.span.start..=node.span.end).contains(&offset));
        let (node, _) = around.min_by_key(|(_, node)| (node.span.end == offset, node.span.end - node.span.start))?;
        Some((item, node))
    }

    /// The items that overlap some bytes, in source order.
    pub fn items_in(&self, path: &Path, bytes: Range<usize>) -> Vec<ItemId> {
        let slots = self.document(path).map_or(&[][..], |document| document.slots_in(bytes.clone()));
        let overlaps = |slot: &&Slot| slot.code().start <= bytes.end && bytes.start <= slot.code().end;
        slots.iter().filter(overlaps).filter_map(|slot| self.item_of(slot.anchor)).collect()
    }

    /// Those whose text, with the comments above it, overlaps some bytes.
    pub fn statements(&self, path: &Path, bytes: Range<usize>) -> Vec<Outline> {
        let Some(document) = self.document(path) else { return Vec::new() };
        let slots = &document.slots[document.index_at(bytes.start)..];
        let outline = |(index, slot): (usize, &Slot)| {
            let statement = &slot.statement;
            let mut bytes = slot.code();
            if slot.head == Head::OpenBlock {
                let inside = slots[index + 1..].iter().take_while(|slot| slot.seat == Seat::Inside).count();
                bytes.end = slots[index + inside + usize::from(slot.seat != Seat::Unpaired)].code().end;
            }
            let defines = matches!(slot.head, Head::Declaration(_) | Head::Let);
            let names = statement.label.into_iter().chain(statement.targets().filter(|_| defines));
            let names =
                names.map(|name| (statement.spelling(name).into(), slot.place(statement[name].extent))).collect();
            Outline { head: slot.head, bytes, names, item: self.item_of(slot.anchor) }
        };
        document
            .slots_in(bytes)
            .iter()
            .enumerate()
            .filter(|(_, slot)| !matches!(slot.head, Head::Blank | Head::CloseBlock))
            .map(outline)
            .collect()
    }

    /// The pieces of syntax around an offset, from the innermost to the statement.
    pub fn enclosing(&self, path: &Path, offset: usize) -> Vec<Range<usize>> {
        let Some(slot) = self.document(path).and_then(|document| document.slot_at(offset)) else { return Vec::new() };
        let pieces = slot.statement.nodes.iter().map(|node| slot.place(node.extent)).chain([slot.code()]);
        let mut nested: Vec<Range<usize>> = Vec::new();
        for piece in pieces.filter(|piece| (piece.start..=piece.end).contains(&offset)) {
            if nested.last().is_none_or(|inner| piece.start <= inner.start && inner.end <= piece.end && piece != *inner)
            {
                nested.push(piece);
            }
        }
        nested
    }
}

impl Document {
    /// The statement whose code holds the offset, or ends there.
    fn slot_at(&self, offset: usize) -> Option<&Slot> {
        self.slots.get(self.index_at(offset)).filter(|slot| (slot.code().start..=slot.code().end).contains(&offset))
    }

    fn slots_in(&self, bytes: Range<usize>) -> &[Slot] {
        self.slots.get(self.index_at(bytes.start)..=self.index_at(bytes.end)).unwrap_or_default()
    }
}
