//! From a chunk of text to the cases in it.

use itertools::Itertools;
use rulelens_model::{NameId, Value};

use super::Fault;
use super::cell::{CellReader, Expected, Style, unquote};
use super::chunk::{Chunk, Mask, lanes};
use super::grouping::{Grid, Groups};
use super::header::{Column, Headings, Meaning, NOT_UTF8};
use super::vocabulary::fold;

/// The cases of one chunk. The case in lane `i` has bit `i` of each mask.
#[derive(Clone, Debug, Default)]
pub struct Rows {
    /// For each lane, its line in a text file or its row in a sheet.
    pub numbers: Vec<u64>,
    /// For each lane; empty where the row has no label.
    pub labels: Vec<String>,
    /// Every finding with its values, which may repeat. What a row leaves out is filled in.
    pub findings: Vec<(NameId, Vec<(Value, Mask)>)>,
    /// In the order of the columns.
    pub expectations: Vec<(NameId, Expected, Mask)>,
    pub expect_ok: Mask,
    pub expect_conflict: Mask,
    pub expect_invalid: Mask,
    /// The lanes that hold no case, ascending, each with its first fault.
    pub faults: Vec<(usize, Fault)>,
    /// The keys in JSON Lines that mean nothing to the rule base.
    pub ignored: Vec<String>,
}

pub struct Decoder<'a> {
    pub(super) headings: Headings<'a>,
    /// `None` for JSON Lines, where each row names its own.
    pub(super) header: Option<Header>,
    pub(super) style: Style,
}

pub(super) struct Header {
    pub(super) columns: Vec<Column>,
    pub(super) absent: Vec<CellReader>,
    /// A text row with fewer cells has lost one, and nobody can tell which.
    pub(super) fewest_cells: usize,
}

impl Decoder<'_> {
    pub fn decode(&self, chunk: &Chunk) -> Rows {
        let numbers = chunk.records.iter().map(|record| record.row).collect_vec();
        let mut rows = Rows { labels: vec![String::new(); numbers.len()], numbers, ..Rows::default() };
        match &self.header {
            Some(header) => self.decode_cells(header, chunk, &mut rows),
            None => self.decode_objects(chunk, &mut rows),
        }
        rows.faults.sort_by_key(|(lane, _)| *lane);
        rows.faults.dedup_by_key(|(lane, _)| *lane);
        rows.faults.iter_mut().for_each(|(lane, fault)| fault.row = Some(rows.numbers[*lane]));
        rows
    }

    fn decode_cells(&self, header: &Header, chunk: &Chunk, rows: &mut Rows) {
        let mut grid = Grid::new(header.columns.len());
        for (lane, record) in chunk.records.iter().enumerate() {
            let (filled, has_more) = grid.add(chunk, record, lane);
            if has_more || filled < header.fewest_cells {
                let (cells, columns) = (chunk.cells(record).count(), header.columns.len());
                let hint =
                    if has_more { "put quotes round a cell that holds the separator" } else { "add the empty ones" };
                rows.faults
                    .push((lane, Fault::new(format!("the header has {columns} cells, and this row {cells}: {hint}"))));
            }
        }
        self.read_columns(&header.columns, &grid.finish(), &header.absent, rows);
    }

    pub(super) fn read_columns(&self, columns: &[Column], groups: &[Groups], absent: &[CellReader], rows: &mut Rows) {
        // Labels are read from the least telling column to the most, each over the last.
        let label_rank = |column: &Column| if let Meaning::Label(rank) = column.meaning { rank } else { usize::MAX };
        let columns = columns.iter().zip(groups).filter(|(column, _)| column.meaning != Meaning::Ignored);
        for (column, groups) in columns.sorted_by_key(|(column, _)| std::cmp::Reverse(label_rank(column))) {
            rows.findings.extend(column.reader.iter().filter(|it| it.is_finding()).map(|it| (it.name, Vec::new())));
            for (cell, mask) in groups.iter() {
                if let Err(cause) = self.read_cell(column, &cell, mask, rows) {
                    let fault = Fault::new(cause).in_column(&column.heading);
                    rows.faults.extend(lanes(mask).map(|lane| (lane, fault.clone())));
                }
            }
        }
        for finding in absent {
            let values = finding.left_out().unwrap_or_else(|cause| {
                let fault = Fault::new(cause).in_column(self.headings.text(finding.name));
                rows.faults.extend((0..rows.numbers.len()).map(|lane| (lane, fault.clone())));
                Default::default()
            });
            rows.findings.push((finding.name, values.into_iter().map(|value| (value, [u64::MAX; _])).collect()));
        }
    }

    fn read_cell(&self, column: &Column, cell: &[u8], mask: &Mask, rows: &mut Rows) -> Result<(), String> {
        if let Meaning::Label(_) = column.meaning {
            let cell = String::from_utf8_lossy(cell);
            let (label, _) = unquote(cell.trim());
            lanes(mask).filter(|_| !label.is_empty()).for_each(|lane| rows.labels[lane] = label.to_string());
            return Ok(());
        }
        let cell = std::str::from_utf8(cell).map_err(|_| NOT_UTF8)?.trim();
        match (&column.reader, rows.findings.last_mut()) {
            (Some(reader), Some((_, values))) if reader.is_finding() => {
                values.extend(reader.given(cell, self.style)?.into_iter().map(|value| (value, *mask)));
            }
            (Some(reader), _) => {
                rows.expectations.extend(reader.expected(cell, self.style)?.map(|it| (reader.name, it, *mask)));
            }
            (None, _) => {
                let expecting = match fold(&unquote(cell).0).as_str() {
                    "" => return Ok(()),
                    "ok" => &mut rows.expect_ok,
                    "conflict" => &mut rows.expect_conflict,
                    "invalid" => &mut rows.expect_invalid,
                    _ => return Err(format!("`{cell}` is not a status: write `ok` or `invalid`")),
                };
                expecting.iter_mut().zip(mask).for_each(|(word, added)| *word |= added);
            }
        }
        Ok(())
    }
}
