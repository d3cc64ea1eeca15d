//! Links each rule of a `first` block to the whole rule before it.

use itertools::Itertools;
use rulelens_model::{Block, ItemId, ItemKind, NameId};
use rustc_hash::FxHashSet;

use super::{FileId, Program};
use crate::document::{Anchor, Seat, Slot};
use crate::fault::Fault;
use crate::lower::Lowered;
use crate::tree::Head;

impl Program {
    /// Links a statement that is about to be stored, and adds the errors of its place. Gives its index.
    pub(super) fn seat(&mut self, anchor: Anchor, lowered: &mut Lowered) -> usize {
        let Some((document, index)) = self.find(anchor) else { return 0 };
        let Slot { seat, head, ref statement, .. } = document.slots[index];
        let may_be_rule = matches!(head, Head::Rule | Head::Unknown);
        let complaint = match (seat, head) {
            _ if statement.is_broken() => None,
            (Seat::Unpaired, Head::OpenBlock) => Some("this block is never closed with `}`"),
            (Seat::Unpaired, _) => Some("this `}` closes nothing. A block starts with `first {`"),
            (Seat::Inside, _) if !may_be_rule => Some("only rules can stand in a `first` block. Move this out of it"),
            _ => None,
        };
        lowered.faults.extend(complaint.map(|complaint| Fault::syntax(statement.extent(), complaint)));
        let kind = lowered.item.as_mut().map(|item| &mut item.kind).filter(|_| seat == Seat::Inside);
        match kind {
            Some(ItemKind::Broken(_)) if may_be_rule => {
                self.broken_in_blocks.insert(anchor);
                return index;
            }
            Some(ItemKind::Rule(rule)) => rule.block = self.link_at(self.entries[&anchor].file, index),
            _ => {}
        }
        self.broken_in_blocks.remove(&anchor);
        index
    }

    /// Corrects the link of the next whole rule, unless the next statement to be stored comes first.
    pub(super) fn relink_after(&mut self, anchor: Anchor, index: usize, next: Option<Anchor>) {
        let file = self.entries[&anchor].file;
        let later = self.files[&file].document.slots.iter().enumerate().skip(index + 1);
        let mut later = later.take_while(|(_, slot)| slot.seat == Seat::Inside && Some(slot.anchor) != next);
        let Some((index, id)) = later.find_map(|(index, slot)| Some((index, self.whole_rule(slot)?))) else { return };
        let link = self.link_at(file, index);
        let mut item = self.base.item(id).clone();
        if let ItemKind::Rule(rule) = &mut item.kind
            && std::mem::replace(&mut rule.block, link) != link
        {
            self.base.replace(id, item);
        }
    }

    fn whole_rule(&self, slot: &Slot) -> Option<ItemId> {
        self.item_of(slot.anchor).filter(|&id| self.base.item(id).as_rule().is_some())
    }

    fn link_at(&self, file: FileId, index: usize) -> Block {
        let earlier = self.files[&file].document.slots[..index].iter().rev();
        let previous = earlier.take_while(|slot| slot.seat == Seat::Inside).find_map(|slot| self.whole_rule(slot));
        previous.map_or(Block::Opens, Block::Follows)
    }

    /// The first broken rule of a block might keep any later one from firing.
    pub(super) fn doubt_rest_of_blocks(&mut self) {
        let mut covered_to = None;
        for anchor in self.broken_in_blocks.iter().copied().sorted_by_key(|&anchor| self.position(anchor)).collect_vec()
        {
            let Some((document, index)) = self.find(anchor) else { continue };
            let length = match covered_to >= Some(self.position(anchor)) {
                true => 1,
                false => document.slots[index..].iter().take_while(|slot| slot.seat == Seat::Inside).count(),
            };
            let slots = &document.slots[index..index + length];
            covered_to = covered_to.max(Some(self.position(slots[length - 1].anchor)));
            let mut seen = FxHashSet::default();
            let rules = slots.iter().filter(|slot| slot.head == Head::Rule || slot.anchor == anchor);
            let distinct = rules.filter(|slot| seen.insert(slot.targets_hash));
            let concludes: Vec<NameId> =
                distinct.flat_map(|slot| self.scope().doubted(&slot.statement)).unique().collect();
            self.revise_guess(anchor, |broken| broken.concludes = concludes);
        }
    }
}
