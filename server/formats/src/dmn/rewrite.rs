//! Fixes, as edits of the one row or cell that they concern.

use rulelens_model::{Change, Span};

use super::lower::Lowered;

/// What to replace in the root file, and by what.
pub fn rewrite(source: &str, lowered: &Lowered, change: &Change) -> Option<(Span, String)> {
    match change {
        Change::RemoveItem(id) => {
            let row = lowered.rows.get(id)?;
            let span = Some(row.table.rows[row.index].span).filter(|span| span.anchor == 0)?;
            Some((Span { start: source[..span.start as usize].trim_end().len() as u32, ..span }, String::new()))
        }
        Change::Respell { within, from, to } if within.anchor == 0 => {
            let (before, cell) = source.get(..within.end as usize)?.split_at(within.start as usize);
            let is_cdata = before.rfind("<![CDATA[") > before.rfind("]]>");
            let spelled =
                |text: &str| if is_cdata { text.into() } else { text.replace('&', "&amp;").replace('<', "&lt;") };
            let (from, is_part) = (spelled(from), |letter: char| letter.is_alphanumeric() || letter == '_');
            let is_whole =
                |&start: &usize| !cell[..start].ends_with(is_part) && !cell[start + from.len()..].starts_with(is_part);
            let start = within.start + cell.match_indices(&from).map(|(start, _)| start).find(is_whole)? as u32;
            // Without a cell of its own, the name stands in an attribute.
            (!before.ends_with(['"', '\'']))
                .then(|| (Span { start, end: start + from.len() as u32, ..*within }, spelled(to)))
        }
        _ => None,
    }
}
