//! The sheets of an `.xlsx` workbook, as rows of text.

use std::io::{Read, Seek, SeekFrom, Write};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx, XlsxError};
use zip::ZipArchive;

use super::Fault;
use super::chunk::{CELL_END, Chunk};
use super::number::point_may_group;

/// A sheet as long as Excel allows takes about 35 MB for each column.
const MAX_UNPACKED_BYTES: u64 = 1 << 30;
/// Real workbooks unpack to some ten times their size. Whatever unpacks to little may have any ratio.
const MAX_UNPACKING_RATIO: u64 = 100;
const LITTLE_BYTES: u64 = 64 << 20;
/// Unlike text tables, a workbook is held in memory, and one stored text may fill any number of cells.
const MAX_TEXT_BYTES: usize = 256 << 20;

#[derive(Default)]
pub(super) struct Sheet {
    pub(super) name: String,
    /// Never empty.
    pub(super) chunks: Vec<Chunk>,
    /// Some cell is text such as `25.000`, whose point may group thousands. That of a real number never does.
    pub(super) has_doubtful_point: bool,
}

/// The visible sheets.
pub(super) fn read_sheets(mut input: impl Read + Seek) -> Result<Vec<Sheet>, Fault> {
    let packed = input.seek(SeekFrom::End(0)).map_err(Fault::new)?;
    let unpacked = unpacked_size(&mut input).unwrap_or(0);
    if unpacked > MAX_UNPACKED_BYTES {
        return Err(too_large(format!("unpacks to more than {} GB", MAX_UNPACKED_BYTES >> 30)));
    }
    if unpacked > LITTLE_BYTES && unpacked / MAX_UNPACKING_RATIO > packed {
        return Err(too_large(format!("unpacks to more than {MAX_UNPACKING_RATIO} times its size")));
    }
    input.rewind().map_err(Fault::new)?;
    let mut workbook = Xlsx::new(input).map_err(unreadable)?;
    let mut sheets = workbook.sheets_metadata().to_vec();
    sheets.retain(|sheet| sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible);
    let mut size = 0;
    let mut read = Vec::new();
    for sheet in sheets {
        let mut cells = workbook.worksheet_cells_reader(&sheet.name).map_err(unreadable)?;
        let mut builder = SheetBuilder::default();
        while let Some(cell) = cells.next_cell().map_err(unreadable)? {
            let (row, column) = cell.get_position();
            size += builder.add(u64::from(row) + 1, column as usize, cell.get_value());
            if size > MAX_TEXT_BYTES {
                return Err(too_large(format!("holds more than {} MB of text", MAX_TEXT_BYTES >> 20)));
            }
        }
        read.push(builder.finish(sheet.name));
    }
    Ok(read)
}

/// As its parts declare it. A part that turns out larger cannot be read.
fn unpacked_size(input: impl Read + Seek) -> Option<u64> {
    let mut archive = ZipArchive::new(input).ok()?;
    let sizes = (0..archive.len()).filter_map(|part| Some(archive.by_index_raw(part).ok()?.size()));
    Some(sizes.fold(0, u64::saturating_add))
}

fn too_large(excess: String) -> Fault {
    Fault::new(format!("the workbook {excess}: save it as CSV, which may have any length"))
}

fn unreadable(error: XlsxError) -> Fault {
    match error {
        XlsxError::Password => Fault::new("the workbook has a password: save a copy without one"),
        _ => Fault::new(format!("this is no readable .xlsx workbook: {error}")),
    }
}

#[derive(Default)]
struct SheetBuilder {
    sheet: Sheet,
    chunk: Chunk,
    row: u64,
    start: usize,
    cells: usize,
}

impl SheetBuilder {
    /// Returns how many bytes it took.
    fn add(&mut self, row: u64, column: usize, value: &DataRef) -> usize {
        const LAST_COLUMN: usize = 16_383;
        if *value == DataRef::Empty || column > LAST_COLUMN {
            return 0;
        }
        if row != self.row {
            self.close_row();
            self.row = row;
        }
        self.sheet.has_doubtful_point |= match value {
            DataRef::String(text) => point_may_group(text),
            DataRef::SharedString(text) => point_may_group(text),
            _ => false,
        };
        let text = &mut self.chunk.text;
        let before = text.len();
        text.resize(before + column.saturating_sub(self.cells), CELL_END);
        spell(value, text).expect("writing to memory cannot fail");
        text.push(CELL_END);
        self.cells = column + 1;
        text.len() - before
    }

    fn close_row(&mut self) {
        self.chunk.close_record(self.row, self.start, CELL_END);
        if self.chunk.is_full() {
            self.chunk.text.shrink_to_fit();
            self.sheet.chunks.push(std::mem::take(&mut self.chunk));
        }
        (self.start, self.cells) = (self.chunk.text.len(), 0);
    }

    fn finish(mut self, name: String) -> Sheet {
        self.close_row();
        self.sheet.chunks.push(self.chunk);
        Sheet { name, ..self.sheet }
    }
}

fn spell(value: &DataRef, text: &mut Vec<u8>) -> std::io::Result<()> {
    /// The day number of 10000-01-01.
    const END_OF_DATES: f64 = 2_958_466.0;
    match value {
        DataRef::Empty => Ok(()),
        DataRef::Int(whole) => write!(text, "{whole}"),
        DataRef::Bool(truth) => write!(text, "{truth}"),
        DataRef::Float(number) => {
            // A spreadsheet shows 15 digits, so that 0.1 + 0.2 is 0.3.
            write!(text, "{}", format!("{number:.14e}").parse().unwrap_or(*number))
        }
        DataRef::String(own) | DataRef::DateTimeIso(own) | DataRef::DurationIso(own) => write!(text, "{own}"),
        DataRef::SharedString(shared) => write!(text, "{shared}"),
        // As a spreadsheet shows it.
        DataRef::DateTime(moment) if !(0.0..END_OF_DATES).contains(&moment.as_f64()) => write!(text, "########"),
        DataRef::DateTime(moment) => match moment.to_ymd_hms_milli() {
            (year, month, day, 0, 0, 0, 0) => write!(text, "{year:04}-{month:02}-{day:02}"),
            (year, month, day, hour, minute, second, _) => {
                write!(text, "{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
            }
        },
        DataRef::Error(error) => write!(text, "{error}"),
    }
}
