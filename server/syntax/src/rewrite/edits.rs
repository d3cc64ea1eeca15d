//! Edits of text that keep comments, and leave neither blank litter nor words run together.

use std::ops::Range;

use itertools::Itertools;
use rulelens_model::{Place, TextEdit};

use crate::comments::is_directive;
use crate::document::Document;
use crate::token::{self, Kind};
use crate::tree::Head;

#[derive(Default)]
pub(super) struct Edits<'a>(Vec<Edit<'a>>);

struct Edit<'a> {
    document: &'a Document,
    bytes: Range<usize>,
    text: String,
}

impl<'a> Edits<'a> {
    pub fn replace(&mut self, document: &'a Document, bytes: Range<usize>, text: impl Into<String>) {
        self.0.push(Edit { document, bytes, text: text.into() });
    }

    pub fn insert(&mut self, document: &'a Document, offset: usize, text: impl Into<String>) {
        self.replace(document, offset..offset, text);
    }

    /// Replaces code, and keeps the comments in it.
    pub fn replace_code(&mut self, document: &'a Document, bytes: Range<usize>, code: &str) {
        let old = document.text(bytes.clone());
        let mut text = code.to_string();
        let mut indent = None;
        for comment in token::lex(&old).filter(|token| token.kind == Kind::Comment) {
            let below = token::after_line_break(&old[comment.extent.end as usize..]).unwrap_or(0);
            match indent.replace(indentation(&old[comment.extent.end as usize + below..])) {
                Some(indent) => text.extend([document.line_break(), indent]),
                None if document.letter_before(bytes.start) == Some(' ') && code.is_empty() => {}
                None => text.push(' '),
            }
            text += comment.text(&old);
        }
        if let Some(indent) = indent.filter(|_| !matches!(document.letter_at(bytes.end), None | Some('\r' | '\n'))) {
            text.extend([document.line_break(), indent]);
        }
        self.replace(document, bytes, text);
    }

    /// Removes the marked members of a list, with their separators. At least one must stay.
    pub fn remove_members(&mut self, document: &'a Document, members: &[(Range<usize>, bool)]) -> Option<()> {
        let first_kept = members.iter().position(|(_, is_removed)| !is_removed)?;
        if first_kept > 0 {
            self.replace_code(document, members[0].0.start..members[first_kept].0.start, "");
        }
        for run in members[first_kept..].chunk_by(|_, (_, is_removed)| *is_removed).filter(|run| run.len() > 1) {
            self.replace_code(document, run[0].0.end..run[run.len() - 1].0.end, "");
        }
        Some(())
    }

    /// Removes neighbouring statements. Of their comments, only those that silence them go too.
    pub fn remove_statements(&mut self, document: &'a Document, indexes: Range<usize>) {
        let (first, last) = (&document.slots[indexes.start], &document.slots[indexes.end - 1]);
        let next = document.slots.get(indexes.end);
        let code = first.origin()..last.code().end;
        if next.is_some() && !document.starts_line(indexes.end) {
            return self.replace_code(document, code.start..last.text_range().end, "");
        }
        if !document.starts_line(indexes.start) {
            let previous = &document.slots[indexes.start - 1];
            return self.replace_code(document, previous.code().end..code.end, "");
        }
        let mut start = first.text_range().start + first.statement.comments_start();
        start += if document.letter_at(start) == Some('\u{FEFF}') { '\u{FEFF}'.len_utf8() } else { 0 };
        let mut bytes = start..last.text_range().end;
        let old = document.text(bytes.clone());
        let comments = token::lex(&old).filter(|token| token.kind == Kind::Comment && !is_directive(token.text(&old)));
        let line = |comment: token::Token| [indentation(&old), comment.text(&old), document.line_break()];
        let mut kept: String = comments.flat_map(line).collect();

        let blank_below = next.map_or(0, |next| blank_lines(&next.statement.text));
        let is_last = next.is_none_or(|next| next.head == Head::CloseBlock);
        let above = document.text(first.text_range().start..start);
        let is_first = indexes.start.checked_sub(1).is_none_or(|index| document.slots[index].head == Head::OpenBlock);
        if !kept.is_empty() {
            // Otherwise it would pass for the documentation of the next declaration.
            let needs_gap = matches!(first.head, Head::Declaration(_)) && blank_below == 0 && !is_last;
            kept.extend(needs_gap.then(|| document.line_break()));
        } else if is_first && !above.contains(['\r', '\n']) {
            bytes.end += blank_below;
        } else if is_last || blank_below > 0 {
            let last_comment = above.trim_end().len();
            let gap = if last_comment == 0 { Some(0) } else { token::after_line_break(&above[last_comment..]) };
            bytes.start -= gap.map_or(0, |line_break| above.len() - last_comment - line_break);
        }
        self.replace(document, bytes, kept);
    }

    /// Adds lines after a statement; `None` is the top of the file.
    pub fn add_lines(&mut self, document: &'a Document, after: Option<usize>, lines: &str) {
        let (offset, lines) = match (after, document.slots.first()) {
            (Some(index), _) => {
                let end = document.slots[index].text_range().end;
                (end, format!("{}{lines}", if document.starts_line(index + 1) { "" } else { "\n" }))
            }
            (None, Some(first)) => {
                let mark = if first.statement.text.starts_with('\u{FEFF}') { '\u{FEFF}'.len_utf8() } else { 0 };
                (first.statement.comments_start().max(mark), format!("{lines}\n"))
            }
            (None, None) => (0, lines.into()),
        };
        self.insert(document, offset, lines.replace('\n', document.line_break()));
    }

    pub fn finish(mut self) -> Vec<TextEdit> {
        self.0.sort_by_key(|edit| (edit.document.path(), edit.bytes.start, edit.bytes.end));
        let merged = self.0.into_iter().coalesce(|mut earlier, later| {
            if earlier.document.path() != later.document.path() || earlier.bytes.end < later.bytes.start {
                return Err((earlier, later));
            }
            earlier.bytes.end = earlier.bytes.end.max(later.bytes.end);
            earlier.text += &later.text;
            Ok(earlier)
        });
        merged.map(Edit::spaced).collect()
    }
}

impl Edit<'_> {
    fn spaced(self) -> TextEdit {
        let Self { document, bytes, mut text } = self;
        let run_together =
            |pair: [Option<char>; 2]| pair.iter().all(|it| it.is_some_and(|it| it.is_alphanumeric() || it == '_'));
        let (before, after) = (document.letter_before(bytes.start), document.letter_at(bytes.end));
        if run_together([text.chars().next_back().or(before), after]) {
            text.push(' ');
        }
        if run_together([before, text.chars().next()]) {
            text.insert(0, ' ');
        }
        TextEdit { place: Place { file: document.path().clone(), bytes }, text }
    }
}

fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// The length of the blank lines that a text starts with.
fn blank_lines(text: &str) -> usize {
    token::line_start(text, text.len() - text.trim_start().len())
}
