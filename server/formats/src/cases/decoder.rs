//! From a chunk of text to the cases in it.

use std::collections::BTreeMap;

use itertools::Itertools;
use rulelens_model::{NameId, Value};
use rustc_hash::FxHashMap;
use serde_json::value::RawValue;

use super::Fault;
use super::cell::{CellReader, Expected, Style, unquote};
use super::chunk::{Chunk, Mask, insert, lanes};
use super::grouping::{Grid, Groups};
use super::header::{Column, Headings, MAX_COLUMNS, Meaning, NOT_UTF8, too_many_columns};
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

    fn decode_objects(&self, chunk: &Chunk, rows: &mut Rows) {
        let mut places = FxHashMap::<String, Result<usize, Fault>>::default();
        let (mut columns, mut groups, mut filled) = (Vec::<Column>::new(), Vec::<Groups>::new(), Vec::<Mask>::new());
        let mut by_meaning = FxHashMap::default();
        for (lane, record) in chunk.records.iter().enumerate() {
            let object = serde_json::from_slice::<BTreeMap<String, &RawValue>>(chunk.line(record));
            let object = object.unwrap_or_else(|error| {
                rows.faults.push((lane, Fault::new(format!("the line is not one JSON object: {error}"))));
                BTreeMap::new()
            });
            for (key, value) in self.spread(object) {
                if places.len() == MAX_COLUMNS && !places.contains_key(&key) {
                    rows.faults.push((lane, too_many_columns()));
                    break;
                }
                let place = places.entry(key).or_insert_with_key(|key| {
                    let column = self.headings.column(key)?;
                    let spelling = (column.meaning == Meaning::Ignored).then(|| key.clone());
                    Ok(*by_meaning.entry((column.meaning, spelling)).or_insert_with(|| {
                        columns.push(column);
                        groups.push(Groups::default());
                        filled.push(Mask::default());
                        columns.len() - 1
                    }))
                });
                match place {
                    Ok(place) if filled[*place][lane / 64] >> (lane % 64) & 1 == 1 => {
                        rows.faults.push((lane, Fault::new("it is given twice").in_column(&columns[*place].heading)));
                    }
                    Ok(place) => {
                        groups[*place].add(if value == "null" { b"" } else { value.as_bytes() }, lane);
                        insert(&mut filled[*place], lane);
                    }
                    Err(fault) => rows.faults.push((lane, fault.clone())),
                }
            }
        }
        for (group, filled) in groups.iter_mut().zip(&filled) {
            let unfilled = filled.map(|word| !word);
            lanes(&unfilled).take_while(|&lane| lane < chunk.records.len()).for_each(|lane| group.add(b"", lane));
        }
        rows.faults.extend(self.misspelt_keys(&columns, &filled));
        let ignored = columns.iter().filter(|column| column.meaning == Meaning::Ignored);
        rows.ignored = ignored.map(|column| column.heading.clone()).collect();
        self.read_columns(&columns, &groups, &self.headings.absent_findings(&columns), rows);
    }

    /// An object under `a` gives the names `a.b`, where there are such. `a` itself, if it is a name too, is then `{}`.
    fn spread<'j>(&self, object: BTreeMap<String, &'j RawValue>) -> Vec<(String, &'j str)> {
        let mut cells = object.into_iter().map(|(key, value)| (key, value.get())).collect_vec();
        let mut next = 0;
        while let Some((key, value)) = cells.get(next).filter(|_| !self.headings.structures.is_empty()) {
            let is_structure = value.starts_with('{') && self.headings.structures.contains(key.as_str());
            let members = is_structure.then(|| serde_json::from_str::<BTreeMap<String, &RawValue>>(value).ok());
            let Some(members) = members.flatten() else {
                next += 1;
                continue;
            };
            let (key, _) = cells.remove(next);
            cells.extend(members.into_iter().map(|(member, value)| (format!("{key}.{member}"), value.get())));
            if self.headings.is_finding(&key) {
                cells.insert(next, (key, "{}"));
                next += 1;
            }
        }
        cells
    }

    /// The rows with a key that is a near miss of a name that they lack, though other rows may have it.
    fn misspelt_keys(&self, columns: &[Column], filled: &[Mask]) -> Vec<(usize, Fault)> {
        let mut faults = Vec::new();
        let (unknown, known): (Vec<_>, Vec<_>) =
            columns.iter().zip(filled).partition(|(column, _)| column.meaning == Meaning::Ignored);
        for same_rows in unknown.into_iter().sorted_by_key(|(_, mask)| *mask).collect_vec().chunk_by(|a, b| a.1 == b.1)
        {
            let mask = same_rows[0].1;
            let is_alongside = |other: &Mask| mask.iter().zip(other).all(|(own, other)| own & !other == 0);
            let present = known.iter().filter(|(_, other)| is_alongside(other)).map(|(it, _)| it.meaning).collect();
            if let Some(fault) = self.headings.near_miss(same_rows.iter().map(|(column, _)| *column), &present) {
                faults.extend(lanes(mask).map(|lane| (lane, fault.clone())));
            }
        }
        faults
    }

    fn read_columns(&self, columns: &[Column], groups: &[Groups], absent: &[CellReader], rows: &mut Rows) {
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
