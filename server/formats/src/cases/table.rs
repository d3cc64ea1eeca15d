//! Opening a table: telling its format, finding its header, and learning how it writes numbers and dates.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Cursor, Read, Seek};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use itertools::Itertools;
use rulelens_model::{RuleBase, Type};
use rulelens_syntax::MAX_FILE_BYTES;

use super::Fault;
use super::cell::Style;
use super::chunk::{CELL_END, Chunk};
use super::date::DateOrder;
use super::decoder::{Decoder, Header};
use super::delimited::Lines;
use super::header::{Column, Headings, MAX_COLUMNS, Meaning, too_many_columns};
use super::layout::{HEAD_BYTES, find_delimiter, find_header, first_best};
use super::number::{DecimalMark, NumberStyle};
use super::sheet::read_sheets;

/// The bytes of a table. Only a workbook is sought in, so text may come from a pipe.
pub trait Input: Read + Seek + Send {}

impl<Bytes: Read + Seek + Send> Input for Bytes {}

/// The header, unless each row names its own, and what the format alone tells of its numbers.
type Start = (Option<Header>, NumberStyle);

pub struct Table<'a> {
    /// What has been read and not yet handed out: all of a sheet, the start of a text.
    read: VecDeque<Chunk>,
    lines: Option<Lines<Box<dyn BufRead + Send + 'a>>>,
    /// What ended the reading early. The rows before it are handed out first.
    fault: Option<Fault>,
    /// The headings of the columns that mean nothing to the rule base.
    pub ignored_columns: Vec<String>,
    /// The other sheets that look like case tables too.
    pub ignored_sheets: Vec<String>,
}

impl<'a> Table<'a> {
    /// `path` only tells the format.
    pub fn open(base: &'a RuleBase, path: &Path, input: impl Input + 'a) -> Result<(Self, Decoder<'a>), Fault> {
        let headings = Headings::new(base);
        let mut table =
            Self { read: VecDeque::new(), lines: None, fault: None, ignored_columns: vec![], ignored_sheets: vec![] };
        let (header, numbers) = match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
            "xlsx" | "xlsm" => table.start_workbook(&headings, input)?,
            "xml" => (Some(table.start_test_file(base, &headings, input)?), NumberStyle::Plain),
            "xls" | "ods" | "numbers" => return Err(Fault::new("this format is not read: save it as .xlsx or CSV")),
            _ => table.start_text(&headings, input)?,
        };
        let columns = header.as_ref().map_or(&[][..], |header| &header.columns);
        let ignored = columns.iter().filter(|column| column.meaning == Meaning::Ignored && !column.heading.is_empty());
        table.ignored_columns = ignored.map(|column| column.heading.clone()).collect();
        let style = table.style(columns, numbers);
        Ok((table, Decoder { headings, header, style }))
    }

    /// Puts the next rows in the chunk. False when there are no more.
    pub fn read(&mut self, chunk: &mut Chunk) -> Result<bool, Fault> {
        chunk.clear();
        while chunk.records.is_empty() {
            let Some(read) = self.read.pop_front() else { break };
            *chunk = read;
        }
        if chunk.records.is_empty() && self.fault.is_none() {
            self.fault = self.lines.as_mut().and_then(|lines| lines.fill(chunk).err());
        }
        if !chunk.records.is_empty() {
            return Ok(true);
        }
        self.lines = None;
        self.fault.take().map_or(Ok(false), Err)
    }

    fn start_workbook(&mut self, headings: &Headings, input: impl Input) -> Result<Start, Fault> {
        let mut sheets = read_sheets(input)?;
        let found = sheets.iter().map(|sheet| find_header(headings, &sheet.chunks[0])).collect_vec();
        let best = first_best(found.iter().map(|found| found.map_or(0, |(_, score)| score + 1)));
        let (sheet, (place, score)) = best.and_then(|(sheet, _)| Some((sheet, found[sheet]?))).ok_or_else(empty)?;
        let others =
            (0..sheets.len()).filter(|&other| other != sheet && found[other].is_some_and(|it| it.1 * 2 > score));
        self.ignored_sheets = others.map(|other| sheets[other].name.clone()).collect();
        let sheet = sheets.swap_remove(sheet);
        self.read = sheet.chunks.into();
        let numbers = if sheet.has_doubtful_point { NumberStyle::Unknown } else { NumberStyle::Plain };
        Ok((Some(take_header(headings, &mut self.read[0], place)?), numbers))
    }

    /// The test cases of the DMN standard's compatibility kit.
    fn start_test_file(&mut self, base: &RuleBase, headings: &Headings, input: impl Input) -> Result<Header, Fault> {
        let (mut text, decoded) = (String::new(), DecodeReaderBytesBuilder::new().strip_bom(true).build(input));
        decoded.take(MAX_FILE_BYTES as u64 + 4).read_to_string(&mut text).map_err(Fault::new)?;
        if text.len() > MAX_FILE_BYTES {
            return Err(Fault::new(format!("it is larger than the limit of {} MB", MAX_FILE_BYTES >> 20)));
        }
        let rows = crate::dmn::tck::rows(base, &text).map_err(|(line, cause)| Fault::new(cause).in_row(line))?;
        let mut chunk = Chunk::default();
        for (line, cells) in rows {
            let start = chunk.text.len();
            chunk.text.extend(cells.iter().flat_map(|cell| cell.bytes().chain([CELL_END])));
            chunk.close_record(line, start, CELL_END);
            self.read.extend(chunk.is_full().then(|| std::mem::take(&mut chunk)));
        }
        self.read.push_back(chunk);
        take_header(headings, Some(&mut self.read[0]).filter(|it| !it.records.is_empty()).ok_or_else(empty)?, 0)
    }

    fn start_text(&mut self, headings: &Headings, input: impl Input + 'a) -> Result<Start, Fault> {
        let mut text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input);
        let mut head = Vec::new();
        text.by_ref().take(HEAD_BYTES as u64).read_to_end(&mut head).map_err(Fault::new)?;
        if head.contains(&0) {
            return Err(Fault::new(
                "this is not UTF-8 text: save the table as \"CSV UTF-8\", or name it .xlsx if it is",
            ));
        }
        match head.trim_ascii_start() {
            [] => return Err(empty()),
            [b'[', rest @ ..] if rest.trim_ascii_start().starts_with(b"{") => {
                return Err(Fault::new("this is one JSON array: write one object on each line (JSON Lines)"));
            }
            _ => {}
        }
        let delimiter = find_delimiter(headings, &head).map(|(delimiter, _)| delimiter);
        let input: Box<dyn BufRead + Send> = Box::new(BufReader::with_capacity(1 << 16, Cursor::new(head).chain(text)));
        let mut chunk = Chunk::default();
        self.fault = self.lines.insert(Lines::new(input, delimiter)).fill(&mut chunk).err();
        let header = delimiter.map(|_| {
            let (place, _) = find_header(headings, &chunk).ok_or_else(|| self.fault.clone().unwrap_or_else(empty))?;
            let header = take_header(headings, &mut chunk, place)?;
            let is_finding = |column: &Column| column.reader.as_ref().is_some_and(|reader| reader.is_finding());
            Ok(Header {
                fewest_cells: header.columns.iter().rposition(is_finding).map_or(0, |last| last + 1),
                ..header
            })
        });
        let header = header.transpose()?;
        self.read.push_back(chunk);
        Ok((header, if delimiter == Some(b';') { NumberStyle::Unknown } else { NumberStyle::Plain }))
    }

    /// What the first rows prove about the table's way with numbers and dates.
    fn style(&self, columns: &[Column], numbers: NumberStyle) -> Style {
        let (mut marks, mut orders) = (Vec::new(), Vec::new());
        let rows = self.read.iter().take(1).flat_map(|chunk| chunk.records.iter().map(|record| chunk.cells(record)));
        for (cell, column) in rows.flat_map(|cells| cells.zip(columns)) {
            let text = || std::str::from_utf8(cell).unwrap_or_default().trim();
            match column.reader.as_ref().map(|reader| &reader.declaration.ty) {
                Some(Type::Int(..) | Type::Number(..)) if text().contains(['.', ',']) => {
                    marks.extend(DecimalMark::shown_by(text()));
                }
                Some(Type::Date(..)) => orders.extend(DateOrder::shown_by(text())),
                _ => {}
            }
        }
        let numbers = match marks.iter().all_equal_value() {
            Ok(&mark) if self.lines.is_some() => NumberStyle::Shown(mark),
            _ if self.lines.is_some() => numbers,
            // A sheet's real numbers have a point, whatever those that were typed as text have.
            _ if marks.contains(&DecimalMark::Comma) => numbers,
            Ok(&mark) => NumberStyle::Shown(mark),
            Err(_) => NumberStyle::Plain,
        };
        Style { numbers, dates: orders.into_iter().all_equal_value().ok() }
    }
}

fn empty() -> Fault {
    Fault::new("the table is empty: it needs a header row")
}

/// Takes the header, and the title above it, out of the chunk.
fn take_header(headings: &Headings, chunk: &mut Chunk, place: usize) -> Result<Header, Fault> {
    let record = &chunk.records[place];
    if chunk.cells(record).nth(MAX_COLUMNS).is_some() {
        return Err(too_many_columns().in_row(record.row));
    }
    let columns = headings.header(chunk.cells(record)).map_err(|fault| fault.in_row(record.row))?;
    chunk.records.drain(..=place);
    Ok(Header { absent: headings.absent_findings(&columns), columns, fewest_cells: 0 })
}
