//! What may be typed at the cursor, the likeliest first.

mod files;
mod names;
mod other_formats;
mod snippets;
mod values;

use std::ops::Range;
use std::path::Path;

use itertools::Itertools;
use rulelens_model::{Code, Text, Type};
use rulelens_syntax::{Expected, Program, Wanted};

use super::{Kind, Query};
use crate::{Disk, Model};

/// Of names, and of values. The editor asks again at the next letter if there are more.
const MAX_OFFERED: usize = 200;
const OPENERS: [char; 4] = ['`', '"', '“', '„'];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Completion {
    pub label: String,
    pub kind: Kind,
    /// What is written; for a snippet, in LSP's syntax.
    pub text: String,
    pub detail: Option<String>,
    pub doc: Option<Text>,
}

#[derive(Clone, Debug, Default)]
pub struct Completions {
    pub replaces: Range<usize>,
    /// The backtick or quote that the replaced text starts with.
    pub opener: Option<char>,
    pub items: Vec<Completion>,
    pub is_incomplete: bool,
}

/// The word that is being typed.
struct Typing<'a> {
    model: &'a Model,
    path: &'a Path,
    offset: usize,
    query: Query,
}

impl Completion {
    fn new(label: impl Into<String>, kind: Kind) -> Self {
        let label = label.into();
        Self { text: label.clone(), label, kind, detail: None, doc: None }
    }
}

impl Completions {
    /// Takes one more than can be offered, to know whether that is all.
    fn add_bounded(&mut self, items: impl IntoIterator<Item = Completion>) {
        let mut items = items.into_iter();
        self.items.extend(items.by_ref().take(MAX_OFFERED));
        self.is_incomplete |= items.next().is_some();
    }
}

/// `is_unasked` is for a list that opens by itself after a space or a sign: it holds only what has few choices.
pub fn complete(model: &Model, disk: &dyn Disk, path: &Path, offset: usize, is_unasked: bool) -> Completions {
    match model.program() {
        Some(program) => in_program(model, program, disk, path, offset, is_unasked),
        None if is_unasked => None,
        None => other_formats::complete(model, path, offset),
    }
    .unwrap_or_default()
}

fn in_program(
    model: &Model,
    program: &Program,
    disk: &dyn Disk,
    path: &Path,
    offset: usize,
    is_unasked: bool,
) -> Option<Completions> {
    let (expected, text) = (program.expected_at(path, offset), model.text(path)?);
    // A word that only starts at the cursor stays.
    let replaces = if expected.replaces.start < offset { expected.replaces.clone() } else { offset..offset };
    let typed = text.get_byte_slice(replaces.start..offset)?.to_string();
    if let Wanted::Path(head) = expected.wanted {
        let word = text.get_byte_slice(replaces.clone())?.to_string();
        return files::complete(disk, path, head, replaces.start, &word, typed.len());
    }
    let opener = typed.chars().next().filter(|first| OPENERS.contains(first));
    let typing = Typing { model, path, offset, query: Query::new(typed.trim_start_matches(OPENERS)) };
    let mut list = Completions { replaces, opener, ..Completions::default() };
    match expected.wanted {
        Wanted::Value(Some(name)) | Wanted::GivenValue(name) => list.add_bounded(values::offer(&typing, name)),
        Wanted::Code => {
            let codes = Code::ALL.iter().map(|code| code.as_str()).filter(|code| typing.query.is_part_of(code));
            list.items.extend(codes.map(|code| Completion::new(code, Kind::Value)));
        }
        _ => {}
    }
    if opener == Some('`') || (opener.is_none() && !is_unasked) {
        list.add_bounded(names::offer(&typing, program, expected.wanted));
    }
    if opener.is_none() && !is_unasked {
        let words = keywords(model, &expected).map(|keyword| Completion::new(keyword, Kind::Keyword));
        let fitting = words.chain(snippets::offer(&expected)).filter(|item| typing.query.fit(&item.label).is_some());
        list.items.extend(fitting.sorted_by_key(|item| expected.starts_statement.then(|| snippets::rank(&item.label))));
    }
    Some(list)
}

/// Where a value is wanted, only those that can give one of its type.
fn keywords<'a>(model: &'a Model, expected: &'a Expected) -> impl Iterator<Item = &'static str> {
    let ty = match expected.wanted {
        Wanted::Value(Some(name)) | Wanted::GivenValue(name) => model.base().declaration(name).map(|it| &it.ty),
        _ => None,
    };
    expected.keywords.iter().copied().filter(move |&keyword| match (ty, keyword) {
        (None, _) => true,
        (Some(ty), "true" | "false") => *ty == Type::YesNo,
        (Some(Type::Date(..)), _) => matches!(keyword, "min" | "max"),
        (Some(ty), _) => matches!(ty, Type::Int(..) | Type::Number(..)),
    })
}
