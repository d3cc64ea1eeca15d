//! The sheets of an `.xlsx` workbook, as rows of text.

use std::io::{Read, Seek, Write};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};

use super::Fault;
use super::chunk::{CELL_END, Chunk};

/// Unlike text tables, a workbook is held in memory.
const MAX_BYTES: usize = 512 << 20;

/// The name and the rows of each visible sheet.
pub(super) fn read_sheets(input: impl Read + Seek) -> Result<Vec<(String, Vec<Chunk>)>, Fault> {
    let unreadable = |error| Fault::new(format!("this is no readable .xlsx workbook: {error}"));
    let mut workbook = Xlsx::new(input).map_err(unreadable)?;
    let mut sheets = workbook.sheets_metadata().to_vec();
    sheets.retain(|sheet| sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible);
    let mut size = 0;
    let mut read = Vec::new();
    for sheet in sheets {
        let mut cells = workbook.worksheet_cells_reader(&sheet.name).map_err(unreadable)?;
        let mut rows = RowBuilder::default();
        while let Some(cell) = cells.next_cell().map_err(unreadable)? {
            let (row, column) = cell.get_position();
            size += rows.add(u64::from(row) + 1, column as usize, cell.get_value());
            if size > MAX_BYTES {
                let limit = MAX_BYTES >> 20;
                return Err(Fault::new(format!("the workbook holds more than {limit} MB of text: save it as CSV")));
            }
        }
        rows.close_row();
        rows.full.push(rows.chunk);
        read.push((sheet.name, rows.full));
    }
    Ok(read)
}

#[derive(Default)]
struct RowBuilder {
    full: Vec<Chunk>,
    chunk: Chunk,
    row: u64,
    start: usize,
    cells: usize,
}

impl RowBuilder {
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
            self.full.push(std::mem::take(&mut self.chunk));
        }
        (self.start, self.cells) = (self.chunk.text.len(), 0);
    }
}

fn spell(value: &DataRef, text: &mut Vec<u8>) -> std::io::Result<()> {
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
        DataRef::DateTime(moment) => match moment.to_ymd_hms_milli() {
            (year, month, day, 0, 0, 0, 0) => write!(text, "{year:04}-{month:02}-{day:02}"),
            (year, month, day, hour, minute, second, _) => {
                write!(text, "{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
            }
        },
        DataRef::Error(error) => write!(text, "{error}"),
    }
}
