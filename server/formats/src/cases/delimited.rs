//! Cutting text into rows. Most rows have no quotes, and are taken as they stand.

use std::io::BufRead;

use csv_core::{ReadFieldResult, ReaderBuilder};

use super::Fault;
use super::chunk::{CELL_END, Chunk};

const MAX_ROW_BYTES: usize = 16 << 20;

pub(super) struct Lines<Input> {
    input: Input,
    /// `None` for JSON Lines, where a line is one cell.
    delimiter: Option<u8>,
    unquoter: csv_core::Reader,
    lines_read: u64,
    /// The last line ended in a carriage return, so a line feed may follow as part of its end.
    is_after_return: bool,
}

impl<Input: BufRead> Lines<Input> {
    pub(super) fn new(input: Input, delimiter: Option<u8>) -> Self {
        let unquoter = ReaderBuilder::new().delimiter(delimiter.unwrap_or(b',')).build();
        Self { input, delimiter, unquoter, lines_read: 0, is_after_return: false }
    }

    /// Adds rows until the chunk is full or the input ends.
    pub(super) fn fill(&mut self, chunk: &mut Chunk) -> Result<(), Fault> {
        while !chunk.is_full() && self.read_record(chunk)? {}
        Ok(())
    }

    /// False at the end of the input. A blank row is read, but not added.
    pub(super) fn read_record(&mut self, chunk: &mut Chunk) -> Result<bool, Fault> {
        let (row, start) = (self.lines_read + 1, chunk.text.len());
        if !self.read_line(&mut chunk.text).map_err(|fault| fault.in_row(row))? {
            return Ok(false);
        }
        let cell_end = match self.delimiter {
            Some(_) if memchr::memchr(b'"', &chunk.text[start..]).is_some() => {
                let line = chunk.text.split_off(start);
                self.unquote(line, &mut chunk.text).map_err(|fault| fault.in_row(row))?;
                CELL_END
            }
            delimiter => {
                chunk.text.push(delimiter.unwrap_or(CELL_END));
                delimiter.unwrap_or(CELL_END)
            }
        };
        chunk.close_record(row, start, cell_end);
        Ok(true)
    }

    /// Appends the cells of the record that starts with this line and, within quotes, may go on.
    fn unquote(&mut self, mut line: Vec<u8>, cells: &mut Vec<u8>) -> Result<(), Fault> {
        let (start, mut buffer) = (cells.len(), [0; 1024]);
        loop {
            // The byte is no UTF-8 either way; this one cannot pass for the end of a cell.
            line.iter_mut().filter(|byte| **byte == CELL_END).for_each(|byte| *byte = CELL_END - 1);
            line.push(b'\n');
            let mut rest = line.as_slice();
            while !rest.is_empty() {
                let (result, read, written) = self.unquoter.read_field(rest, &mut buffer);
                rest = &rest[read..];
                cells.extend_from_slice(&buffer[..written]);
                if let ReadFieldResult::Field { record_end } = result {
                    cells.push(CELL_END);
                    if record_end {
                        return Ok(());
                    }
                }
            }
            line.clear();
            if cells.len() - start > MAX_ROW_BYTES || !self.read_line(&mut line)? {
                return Err(Fault::new("a quote (\") opens here and is never closed"));
            }
        }
    }

    /// Appends a line without its end. False at the end of the input.
    fn read_line(&mut self, text: &mut Vec<u8>) -> Result<bool, Fault> {
        let start = text.len();
        loop {
            let available = self.input.fill_buf().map_err(Fault::new)?;
            if std::mem::take(&mut self.is_after_return) && available.first() == Some(&b'\n') {
                self.input.consume(1);
                continue;
            }
            let (length, end) = (available.len(), memchr::memchr2(b'\n', b'\r', available));
            text.extend_from_slice(&available[..end.unwrap_or(length)]);
            self.is_after_return = end.is_some_and(|end| available[end] == b'\r');
            self.input.consume(end.map_or(length, |end| end + 1));
            if text.len() - start > MAX_ROW_BYTES {
                return Err(Fault::new(format!("the row is longer than {} MB", MAX_ROW_BYTES >> 20)));
            }
            if end.is_some() || length == 0 {
                self.lines_read += 1;
                return Ok(end.is_some() || text.len() > start);
            }
        }
    }
}
