//! Which statements stand in a `first` block. Where a brace is missing, indentation tells.

use std::ops::Range;

use super::{Document, Slot};
use crate::tree::Head;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Seat {
    Outside,
    Inside,
    /// A brace without its partner.
    Unpaired,
}

impl Document {
    pub(super) fn seat_statements(&mut self) {
        let is_brace = |slot: &Slot| matches!(slot.head, Head::OpenBlock | Head::CloseBlock);
        let mut open: Option<usize> = None;
        let mut start = 0;
        while start <= self.slots.len() {
            let end = start + self.slots[start..].iter().take_while(|slot| !is_brace(slot)).count();
            let brace = self.slots.get(end);
            let close = brace.filter(|brace| brace.head == Head::CloseBlock).map(|_| end);
            let inside = match (open, close) {
                (Some(_), Some(_)) => start..end,
                (Some(open), None) => start..start + self.indented(open, start..end),
                (None, Some(close)) => end - self.indented(close, (start..end).rev())..end,
                (None, None) => end..end,
            };
            self.seat(start..inside.start, Seat::Outside);
            self.seat(inside.end..end, Seat::Outside);
            self.seat(inside, Seat::Inside);
            for brace in open.into_iter().chain(close) {
                self.seat(brace..brace + 1, if open.and(close).is_some() { Seat::Outside } else { Seat::Unpaired });
            }
            open = close.is_none().then_some(end);
            start = end + 1;
        }
    }

    /// How many of the statements, from the first on, are rules that are indented more than the brace or share a line.
    fn indented(&self, brace: usize, statements: impl Iterator<Item = usize>) -> usize {
        let indent = self.slots[brace].statement.indent();
        let belongs = |&index: &usize| {
            let Slot { head, statement, .. } = &self.slots[index];
            matches!(head, Head::Rule | Head::Unknown) && (statement.indent() > indent || !self.starts_line(index))
        };
        statements.take_while(belongs).count()
    }

    fn seat(&mut self, indexes: Range<usize>, seat: Seat) {
        for slot in self.slots[indexes].iter_mut().filter(|slot| slot.seat != seat) {
            slot.seat = seat;
            self.touched.push(slot.anchor);
        }
    }
}
