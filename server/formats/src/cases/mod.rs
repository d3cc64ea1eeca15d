//! Case tables: CSV, TSV, `.xlsx` and JSON Lines.
//!
//! A [`Table`] only cuts its input into [`Chunk`]s of rows, which is quick. Its [`Decoder`] turns a chunk into
//! [`Rows`] on any thread: column by column, each distinct cell with the rows that hold it, so that a cell is parsed
//! once for hundreds of rows and the result is already in the evaluator's shape.

mod cell;
mod chunk;
mod copy;
mod date;
mod decoder;
mod delimited;
mod fault;
mod grouping;
mod header;
mod json_lines;
mod layout;
mod number;
mod sheet;
mod table;
mod vocabulary;
mod writer;

pub use cell::Expected;
pub use chunk::{Chunk, Mask, ROWS};
pub use copy::copy_rows;
pub use decoder::{Decoder, Rows};
pub use fault::Fault;
pub use layout::Layout;
pub use table::{Input, Table};
pub use writer::{Separator, TableWriter, cell_text, label_text, status_heading};
