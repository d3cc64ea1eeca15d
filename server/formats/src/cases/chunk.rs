//! A run of rows, not yet understood.

use std::ops::Range;

/// The most rows in a chunk: as many as the evaluator takes at once.
pub const ROWS: usize = 512;
/// One bit for each row of a chunk.
pub type Mask = [u64; ROWS / 64];

/// Ends each cell of a row whose cells may hold any text. UTF-8 never uses this byte.
pub(super) const CELL_END: u8 = 0xff;
/// A chunk of very long rows is closed early.
const MAX_BYTES: usize = 16 << 20;

#[derive(Clone, Debug, Default)]
pub struct Chunk {
    pub(super) text: Vec<u8>,
    pub(super) records: Vec<Record>,
}

#[derive(Clone, Debug)]
pub(super) struct Record {
    pub(super) row: u64,
    /// Its cells in the chunk's text, each followed by `cell_end`.
    pub(super) bytes: Range<usize>,
    pub(super) cell_end: u8,
}

impl Chunk {
    pub fn row_count(&self) -> usize {
        self.records.len()
    }

    pub(super) fn clear(&mut self) {
        self.text.clear();
        self.records.clear();
    }

    pub(super) fn is_full(&self) -> bool {
        self.records.len() >= ROWS || self.text.len() >= MAX_BYTES
    }

    /// Makes a record of the text from `start` on, unless all its cells are blank.
    pub(super) fn close_record(&mut self, row: u64, start: usize, cell_end: u8) {
        if self.text[start..].iter().all(|&byte| byte == cell_end || byte.is_ascii_whitespace()) {
            self.text.truncate(start);
        } else {
            self.records.push(Record { row, bytes: start..self.text.len(), cell_end });
        }
    }

    /// All of a record, without the end of its last cell.
    pub(super) fn line(&self, record: &Record) -> &[u8] {
        &self.text[record.bytes.start..record.bytes.end - 1]
    }

    pub(super) fn cells(&self, record: &Record) -> impl Iterator<Item = &[u8]> + Clone {
        let cell_end = record.cell_end;
        self.line(record).split(move |&byte| byte == cell_end)
    }
}

pub(super) fn lanes(mask: &Mask) -> impl Iterator<Item = usize> {
    mask.iter().enumerate().flat_map(|(index, &word)| {
        let remaining = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
        remaining.take_while(|&rest| rest != 0).map(move |rest| index * 64 + rest.trailing_zeros() as usize)
    })
}

#[inline]
pub(super) fn insert(mask: &mut Mask, lane: usize) {
    mask[lane / 64 % mask.len()] |= 1 << (lane % 64);
}
