//! Pieces of messages.

use std::fmt::Display;

use itertools::Itertools;

/// "1 case", "1,200 cases". The count is a natural number of any type.
pub fn counted(count: impl Display, noun: &str) -> String {
    let count = grouped(count);
    let plural = if noun.ends_with(['s', 'x']) { "es" } else { "s" };
    format!("{count} {noun}{}", if count == "1" { "" } else { plural })
}

pub(crate) fn grouped(count: impl Display) -> String {
    count.to_string().as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).join(",")
}

/// Ends in "…" if there is more.
pub fn shortened(text: &str, most_letters: usize) -> String {
    text.char_indices().nth(most_letters).map_or_else(|| text.into(), |(end, _)| format!("{}…", &text[..end]))
}
