//! Pieces of messages.

use std::fmt::Display;

use itertools::Itertools;
use rulelens_model::nearest;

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

/// The ending for a message about an unknown word. It is empty if no candidate is near.
pub fn suggestion<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    nearest(word, candidates).map(|near| format!("; did you mean `{near}`?")).unwrap_or_default()
}
