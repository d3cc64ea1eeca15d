//! Definitions, references, symbols, completion and the like.

mod completion;
mod hierarchy;
mod ranges;
mod references;
mod symbols;
mod tokens;

use std::ops;

use anyhow::Result;
use serde::Deserialize;

use super::types::{Position, Range, TextDocumentIdentifier};
use super::{Routes, Session, View};

/// Editors ask for the symbols, folds and tokens of a whole file after each edit. Past this they get a part.
const LONG_FILE_LINES: usize = 5000;
/// How far that part reaches from the user's line.
const REACH: usize = 500;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct InFile<More = Nothing> {
    text_document: TextDocumentIdentifier,
    #[serde(flatten)]
    more: More,
}

#[derive(Deserialize)]
struct Nothing {}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct At<More = Nothing> {
    text_document: TextDocumentIdentifier,
    position: Position,
    #[serde(flatten)]
    more: More,
}

impl<More> At<More> {
    fn view<T>(&self, session: &Session, read: impl FnOnce(&View, usize) -> T) -> Result<T> {
        session.view(&self.text_document.uri, |view| read(view, view.offset(self.position)))
    }
}

#[derive(Deserialize)]
struct Within {
    range: Range,
}

impl Within {
    /// Some editors ask for the range of a whole file, however long.
    fn bytes(&self, view: &View) -> ops::Range<usize> {
        let (asked, near) = (view.bytes(self.range), window(view));
        let is_short = self.range.end.line.abs_diff(self.range.start.line) as usize <= LONG_FILE_LINES;
        if is_short { asked } else { near.start.clamp(asked.start, asked.end)..near.end.clamp(asked.start, asked.end) }
    }
}

pub fn register(routes: &mut Routes) {
    completion::register(routes);
    hierarchy::register(routes);
    ranges::register(routes);
    references::register(routes);
    symbols::register(routes);
    tokens::register(routes);
}

/// The other formats are read whole at each edit, which costs more than any answer.
fn is_long(view: &View) -> bool {
    view.model().program().is_some() && view.text().len_lines() > LONG_FILE_LINES
}

/// All of a file, or of a long one the part where the user is.
fn window(view: &View) -> ops::Range<usize> {
    let text = view.text();
    if !is_long(view) {
        return 0..text.len_bytes();
    }
    let focus = view.session.documents.lock().get(&view.path).map_or(0, |open| open.focus).min(text.len_lines());
    text.line_to_byte(focus.saturating_sub(REACH))..text.line_to_byte((focus + REACH).min(text.len_lines()))
}
