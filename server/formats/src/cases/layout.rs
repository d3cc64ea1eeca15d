//! Finding the delimiter and the header of a table.

use std::cmp::Reverse;

use rulelens_model::{NameId, RuleBase};

use super::chunk::Chunk;
use super::delimited::Lines;
use super::header::{Headings, MAX_COLUMNS, Meaning};

/// The header is sought among this many rows that are not blank.
const TITLE_ROWS: usize = 30;
/// And the delimiter within this many bytes, which hold a header of 100,000 names.
pub(super) const HEAD_BYTES: usize = 4 << 20;
const DELIMITERS: [u8; 4] = *b",;\t|";

/// How the reader takes a table of text, for those who edit it in place.
pub struct Layout<'a> {
    /// `None` for JSON Lines.
    pub delimiter: Option<char>,
    /// Its place among the rows that are not blank.
    pub header: usize,
    headings: Headings<'a>,
}

impl<'a> Layout<'a> {
    pub fn of(base: &'a RuleBase, text: &str) -> Self {
        let (headings, text) = (Headings::new(base), text.trim_start_matches('\u{FEFF}').as_bytes());
        let found = find_delimiter(&headings, &text[..text.len().min(HEAD_BYTES)]);
        let (delimiter, header) = found.map_or((None, 0), |(delimiter, header)| (Some(delimiter.into()), header));
        Self { delimiter, header, headings }
    }

    /// The name that a heading, or a key of JSON Lines, stands for.
    pub fn name(&self, heading: &str) -> Option<NameId> {
        if let Ok(Meaning::Name(name)) = self.headings.meaning(heading) { Some(name) } else { None }
    }
}

/// The place and the score of the first that scores highest.
pub(super) fn first_best(scores: impl Iterator<Item = usize>) -> Option<(usize, usize)> {
    scores.enumerate().min_by_key(|&(_, score)| Reverse(score))
}

/// Its place and its score.
pub(super) fn find_header(headings: &Headings, chunk: &Chunk) -> Option<(usize, usize)> {
    let rows = chunk.records.iter().take(TITLE_ROWS);
    first_best(rows.map(|record| headings.score(chunk.cells(record).take(MAX_COLUMNS))))
}

/// The delimiter under which the best header turns up, and the place of that header. `None` for JSON Lines.
pub(super) fn find_delimiter(headings: &Headings, head: &[u8]) -> Option<(u8, usize)> {
    if head.trim_ascii_start().starts_with(b"{") {
        return None;
    }
    let candidates = DELIMITERS.into_iter().map(|delimiter| {
        let (mut lines, mut chunk) = (Lines::new(head, Some(delimiter)), Chunk::default());
        while chunk.records.len() < TITLE_ROWS && lines.read_record(&mut chunk) == Ok(true) {}
        let (place, score) = find_header(headings, &chunk).unwrap_or_default();
        // Where no heading is known, the split into most columns still gives the most helpful refusal.
        let columns = chunk.records.get(place).map_or(0, |record| chunk.cells(record).count());
        ((delimiter, place), Reverse((score, columns)))
    });
    candidates.min_by_key(|(_, rank)| *rank).map(|(found, _)| found)
}
