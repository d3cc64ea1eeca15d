//! Copying some rows of a table, with all their columns.

use std::borrow::Cow;
use std::path::Path;

use itertools::Itertools;
use rulelens_model::RuleBase;

use super::cell::{Expected, Style};
use super::header::Column;
use super::number::NumberStyle;
use super::{Chunk, Fault, Input, Separator, Table, TableWriter, cell_text, label_text};

/// The rows with these ascending numbers: as JSON Lines if the table is, as TSV if it is named so, otherwise as CSV.
pub fn copy_rows(base: &RuleBase, path: &Path, input: impl Input, rows: &[u64]) -> Result<Vec<u8>, Fault> {
    let (mut table, decoder) = Table::open(base, path, input)?;
    let (mut chunk, mut copy, mut kept) = (Chunk::default(), Vec::new(), Vec::new());
    while kept.len() < rows.len() && table.read(&mut chunk)? {
        for record in chunk.records.iter().filter(|record| rows.binary_search(&record.row).is_ok()) {
            kept.push(chunk.cells(record).map(|cell| String::from_utf8_lossy(cell).trim().to_string()).collect_vec());
        }
    }
    let Some(header) = &decoder.header else {
        return Ok(kept.into_iter().map(|line| line.concat() + "\n").join("").into());
    };
    let is_tsv = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("tsv"));
    let headings = header.columns.iter().map(|column| super::cell::unquote(&column.heading).0).collect_vec();
    let mut write = || {
        let separator = if is_tsv { Separator::Tab } else { Separator::Comma };
        let mut writer = TableWriter::new(&mut copy, separator, headings.iter().map(|heading| &**heading))?;
        for cells in &kept {
            let cells = header.columns.iter().zip(cells.iter().map(String::as_str).chain(std::iter::repeat("")));
            writer.row(cells.map(|(column, cell)| respell(column, cell, decoder.style)))?;
        }
        writer.finish()
    };
    write().map_err(Fault::new)?;
    Ok(copy)
}

/// A cell stays as it is, unless it is a formula, or only the rows that are left behind told what it means.
fn respell<'a>(column: &Column, cell: &'a str, style: Style) -> Cow<'a, str> {
    let is_formula = cell.starts_with(['=', '+', '-', '@']) && cell != "-" && cell.parse::<f64>().is_err();
    let Some(reader) = &column.reader else { return if is_formula { label_text(cell) } else { cell.into() } };
    let meaning = |style| match reader.is_finding() {
        true => reader.given(cell, style).map(|values| Some(Expected::Values(values))),
        false => reader.expected(cell, style),
    };
    let has_local_number = cell.contains(',') && cell.contains(char::is_numeric);
    match meaning(style) {
        own if own == meaning(Style { numbers: NumberStyle::Plain, dates: None })
            && !is_formula
            && !has_local_number =>
        {
            cell.into()
        }
        Ok(Some(Expected::Values(values))) => cell_text(&reader.declaration, &values).into(),
        _ => label_text(cell),
    }
}
