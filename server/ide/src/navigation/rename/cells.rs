//! Where the cells of a case table are in its text. The reader that runs tables keeps no places.

use std::ops::Range;

use itertools::Itertools;

pub(super) struct Cell {
    /// With any quotes, and without the spaces around.
    pub bytes: Range<usize>,
    pub text: String,
    pub is_quoted: bool,
}

/// The rows that are not blank.
pub(super) fn rows(text: &str, delimiter: char) -> impl Iterator<Item = Vec<Cell>> {
    let mut at = 0;
    let row = move || {
        let mut cells = Vec::new();
        while at < text.len() {
            let rest = &text[at..];
            let quoted = if rest.starts_with('"') { quoted_length(rest) } else { 0 };
            let length = rest[quoted..].find([delimiter, '\r', '\n']).map_or(rest.len(), |end| quoted + end);
            let written = rest[..length].trim();
            let start = at + length - rest[..length].trim_start().len();
            let inner = written.strip_prefix('"').and_then(|it| it.strip_suffix('"')).filter(|_| quoted > 0);
            let text = inner.map_or_else(|| written.into(), |inner| inner.replace("\"\"", "\""));
            cells.push(Cell { bytes: start..start + written.len(), text, is_quoted: inner.is_some() });
            at += length + 1;
            if !rest[length..].starts_with(delimiter) {
                break;
            }
        }
        (!cells.is_empty()).then_some(cells)
    };
    std::iter::from_fn(row).filter(|cells| cells.iter().any(|cell| !cell.text.trim().is_empty()))
}

/// Up to and with the first quote that is not doubled.
fn quoted_length(text: &str) -> usize {
    let quotes = text.match_indices('"').map(|(at, _)| at).skip(1).step_by(2);
    quotes.map(|at| at + 1).find(|&end| !text[end..].starts_with('"')).unwrap_or(text.len())
}

/// Each key of JSON Lines, with the strings of its value.
pub(super) fn fields(text: &str) -> impl Iterator<Item = (Cell, Vec<Cell>)> {
    let mut at = 0;
    let string = move || {
        let start = at + text[at..].find('"')?;
        let mut stream = serde_json::Deserializer::from_str(&text[start..]).into_iter::<String>();
        let content = stream.next()?.unwrap_or_default();
        at = start + stream.byte_offset().max(1);
        let is_key = text[at..].trim_start().starts_with(':');
        Some((Cell { bytes: start..at, text: content, is_quoted: true }, is_key))
    };
    std::iter::from_fn(string).peekable().batching(|strings| {
        let (key, _) = strings.next()?;
        Some((key, strings.peeking_take_while(|(_, is_key)| !is_key).map(|(cell, _)| cell).collect()))
    })
}
