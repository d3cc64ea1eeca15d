//! Grouping the rows of a chunk by what they hold in each column. Reading a table spends most of its time here.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::chunk::{Chunk, Mask, ROWS, Record, insert};

const SLOTS: usize = 8;
/// How many lanes share one number in [`Grid::ones`].
const STRIPE: usize = 16;

/// The distinct cells of one column, each with the rows that hold it.
#[derive(Clone, Default)]
pub(super) struct Groups<'a> {
    /// Cells of up to seven bytes, each followed by 0xff, in the slots that they hash to; 0 marks a free slot.
    keys: [u64; SLOTS],
    masks: [Mask; SLOTS],
    /// The keys that found their slots taken, with their lanes. Sorting them later is quicker than a larger table.
    crowded: Vec<(u64, u16)>,
    /// The same, once all rows are in.
    sorted: Vec<(u64, Mask)>,
    others: FxHashMap<&'a [u8], Mask>,
}

impl<'a> Groups<'a> {
    pub(super) fn add(&mut self, cell: &'a [u8], lane: usize) {
        insert(self.others.entry(cell).or_default(), lane);
    }

    /// The rows of a short cell; `None` if another has its slot.
    #[inline]
    fn short(&mut self, key: u64) -> Option<&mut Mask> {
        // Keeps apart the spellings of yes, no and nothing that occur together.
        const MULTIPLIER: u64 = 0x2298_bdb1_c85f_0d47;

        let slot = (key.wrapping_mul(MULTIPLIER) >> (64 - SLOTS.ilog2())) as usize;
        if self.keys[slot] != key {
            if self.keys[slot] != 0 {
                return None;
            }
            self.keys[slot] = key;
        }
        Some(&mut self.masks[slot])
    }

    fn add_digit(&mut self, digit: &'static [u8; 1], rows: Mask) {
        if rows != Mask::default() {
            let mask = match self.short(key_of(u64::from(digit[0]), 1)) {
                Some(mask) => mask,
                None => self.others.entry(digit).or_default(),
            };
            mask.iter_mut().zip(rows).for_each(|(word, more)| *word |= more);
        }
    }

    fn sort(&mut self) {
        self.crowded.sort_unstable();
        for same in std::mem::take(&mut self.crowded).chunk_by(|one, other| one.0 == other.0) {
            let mut mask = Mask::default();
            same.iter().for_each(|&(_, lane)| insert(&mut mask, lane.into()));
            self.sorted.push((same[0].0, mask));
        }
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (Cow<'a, [u8]>, &Mask)> {
        let slotted = self.keys.iter().copied().zip(&self.masks).filter(|(key, _)| *key != 0);
        let short = slotted.chain(self.sorted.iter().map(|(key, mask)| (*key, mask)));
        let short = short.map(|(key, mask)| (key.to_le_bytes()[..key.ilog2() as usize / 8].to_vec().into(), mask));
        short.chain(self.others.iter().map(|(&cell, mask)| (cell.into(), mask)))
    }
}

/// Of the cell of up to seven bytes that `word` starts with.
#[inline]
fn key_of(word: u64, length: usize) -> u64 {
    word & !(u64::MAX << (8 * length)) | 0xff << (8 * length)
}

/// All the columns of a chunk.
pub(super) struct Grid<'a> {
    columns: Vec<Groups<'a>>,
    /// Runs of `0` and `1` are taken four cells at a time, and bypass the columns. For each stripe of lanes and each
    /// column, the lanes with such a `1`. A lane that is neither here nor in the column had such a `0`.
    ones: Vec<u16>,
    lanes: Mask,
}

impl<'a> Grid<'a> {
    pub(super) fn new(width: usize) -> Self {
        Self { columns: vec![Groups::default(); width], ones: vec![0; width * ROWS / STRIPE], lanes: Mask::default() }
    }

    /// Adds each cell of a record to its column. Returns how many had a column, and whether a filled cell had none.
    pub(super) fn add(&mut self, chunk: &'a Chunk, record: &Record, lane: usize) -> (usize, bool) {
        const BYTES: u64 = u64::MAX / 0xff;
        const PAIRS: u64 = u64::MAX / 0xffff;
        let (ends, zeros) =
            (BYTES * u64::from(record.cell_end), PAIRS * (u64::from(record.cell_end) << 8 | u64::from(b'0')));
        let (width, mut rest, mut column) = (self.columns.len(), &chunk.text[record.bytes.clone()], 0);
        let ones = &mut self.ones[lane / STRIPE * width..][..width];
        insert(&mut self.lanes, lane);
        while column < width && !rest.is_empty() {
            let word = match rest.first_chunk() {
                Some(bytes) => u64::from_le_bytes(*bytes),
                None => rest.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)),
            };
            if word & !PAIRS == zeros
                && let Some(four) = ones[column..].first_chunk_mut::<4>()
            {
                let bits = (word & PAIRS) << (lane % STRIPE);
                four.iter_mut().zip([0, 16, 32, 48]).for_each(|(own, shift)| *own |= (bits >> shift) as u16);
                (rest, column) = (&rest[8..], column + 4);
                continue;
            }
            // Subtracting one from each byte finds the first that is zero without a branch on each.
            let differences = word ^ ends;
            let mut length =
                (differences.wrapping_sub(BYTES) & !differences & BYTES << 7).trailing_zeros() as usize / 8;
            let groups = &mut self.columns[column];
            if length == 8 {
                length = memchr::memchr(record.cell_end, rest).unwrap_or(rest.len() - 1);
                groups.add(&rest[..length], lane);
            } else if let Some(mask) = groups.short(key_of(word, length)) {
                insert(mask, lane);
            } else {
                groups.crowded.push((key_of(word, length), lane as u16));
            }
            (rest, column) = (&rest[length + 1..], column + 1);
        }
        self.columns[column..].iter_mut().for_each(|lacking| lacking.add(b"", lane));
        (column, rest.iter().any(|&byte| byte != record.cell_end && !byte.is_ascii_whitespace()))
    }

    pub(super) fn finish(mut self) -> Vec<Groups<'a>> {
        let width = self.columns.len();
        for (place, column) in self.columns.iter_mut().enumerate() {
            let mut ones = Mask::default();
            for stripe in 0..ROWS / STRIPE {
                ones[stripe * STRIPE / 64] |= u64::from(self.ones[stripe * width + place]) << (stripe * STRIPE % 64);
            }
            let mut zeros = self.lanes;
            column.sort();
            let sorted = column.sorted.iter().map(|(_, mask)| mask);
            for taken in column.masks.iter().chain(sorted).chain(column.others.values()).chain([&ones]) {
                zeros.iter_mut().zip(taken).for_each(|(word, taken)| *word &= !taken);
            }
            column.add_digit(b"0", zeros);
            column.add_digit(b"1", ones);
        }
        self.columns
    }
}
