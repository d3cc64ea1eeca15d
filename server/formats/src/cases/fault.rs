//! What is wrong with a table or one of its rows.

use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct Fault {
    /// The line of a text file or the row of a sheet, from 1.
    pub row: Option<u64>,
    /// The heading of the column.
    pub column: Option<String>,
    pub cause: String,
}

impl Fault {
    pub fn new(cause: impl fmt::Display) -> Self {
        Self { row: None, column: None, cause: shorten(&cause.to_string()) }
    }

    pub fn in_row(self, row: u64) -> Self {
        Self { row: Some(row), ..self }
    }

    pub fn in_column(self, heading: &str) -> Self {
        Self { column: Some(shorten(heading)), ..self }
    }
}

/// A cause quotes its cell, which may be megabytes long.
fn shorten(text: &str) -> String {
    const KEPT_AT_EACH_END: usize = 200;
    if text.len() <= 3 * KEPT_AT_EACH_END {
        return text.into();
    }
    let [start, end] = [KEPT_AT_EACH_END, text.len() - KEPT_AT_EACH_END].map(|at| text.floor_char_boundary(at));
    format!("{}…{}", &text[..start], &text[end..])
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.row, &self.column) {
            (Some(row), Some(column)) => write!(f, "row {row}, column `{column}`: {}", self.cause),
            (Some(row), None) => write!(f, "row {row}: {}", self.cause),
            (None, Some(column)) => write!(f, "column `{column}`: {}", self.cause),
            (None, None) => f.write_str(&self.cause),
        }
    }
}
