//! Grouping the rows of a chunk by what they hold in each column. Reading a table spends most of its time here.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::chunk::{Chunk, Mask, Record, insert};

const SLOTS: usize = 8;

/// The distinct cells of one column, each with the rows that hold it.
#[derive(Clone, Default)]
pub(super) struct Groups<'a> {
    /// Cells of up to seven bytes, each followed by 0xff, in the slots that they hash to; 0 marks a free slot.
    keys: [u64; SLOTS],
    masks: [Mask; SLOTS],
    others: FxHashMap<&'a [u8], Mask>,
}

impl<'a> Groups<'a> {
    pub(super) fn add(&mut self, cell: &'a [u8], lane: usize) {
        insert(self.others.entry(cell).or_default(), lane);
    }

    /// `word` starts with the cell. False if another cell has its slot.
    #[inline]
    fn add_short(&mut self, word: u64, length: usize, lane: usize) -> bool {
        // Keeps apart the spellings of yes, no and nothing that occur together.
        const MULTIPLIER: u64 = 0x2298_bdb1_c85f_0d47;
        let key = word & !(u64::MAX << (8 * length)) | 0xff << (8 * length);
        let slot = (key.wrapping_mul(MULTIPLIER) >> (64 - SLOTS.ilog2())) as usize;
        if self.keys[slot] != key {
            if self.keys[slot] != 0 {
                return false;
            }
            self.keys[slot] = key;
        }
        insert(&mut self.masks[slot], lane);
        true
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (Cow<'a, [u8]>, &Mask)> {
        let short = self.keys.iter().zip(&self.masks).filter(|(key, _)| **key != 0);
        let short = short.map(|(key, mask)| (key.to_le_bytes()[..key.ilog2() as usize / 8].to_vec().into(), mask));
        short.chain(self.others.iter().map(|(&cell, mask)| (cell.into(), mask)))
    }
}

/// Adds each cell of a record to its column. Returns how many had a column, and whether a filled cell had none.
pub(super) fn add_record<'a>(
    columns: &mut [Groups<'a>],
    chunk: &'a Chunk,
    record: &Record,
    lane: usize,
) -> (usize, bool) {
    const ONES: u64 = u64::MAX / 0xff;
    let ends = ONES * u64::from(record.cell_end);
    let mut rest = &chunk.text[record.bytes.clone()];
    for (index, column) in columns.iter_mut().enumerate() {
        let word = match rest.first_chunk() {
            Some(bytes) => u64::from_le_bytes(*bytes),
            None if rest.is_empty() => return (index, false),
            None => rest.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)),
        };
        // Subtracting one from each byte finds the first that is zero without a branch on each.
        let differences = word ^ ends;
        let mut length = (differences.wrapping_sub(ONES) & !differences & ONES << 7).trailing_zeros() as usize / 8;
        if length == 8 || !column.add_short(word, length, lane) {
            length = memchr::memchr(record.cell_end, rest).unwrap_or(rest.len() - 1);
            column.add(&rest[..length], lane);
        }
        rest = &rest[length + 1..];
    }
    (columns.len(), rest.iter().any(|&byte| byte != record.cell_end && !byte.is_ascii_whitespace()))
}
