//! The names and statements of a file, and the search for them by name.

use std::ops::Range;
use std::path::Path;

use itertools::Itertools;
use rulelens_model::{Item, ItemId, ItemKind, NameId, Place, Type};
use rulelens_syntax::{Head, Outline, Symbol};

use super::Kind;
use super::matching::{Fit, Query};
use super::spans::{as_written, find_word, home, is_shown};
use crate::{Model, shortened};

const MAX_TITLE_LETTERS: usize = 80;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub name: String,
    pub kind: Kind,
    pub detail: String,
    /// Where its name is.
    pub place: Place,
    /// All of it, in the same file.
    pub whole: Range<usize>,
    pub children: Vec<Entry>,
}

impl Entry {
    fn new(name: &str, kind: Kind, detail: &str, place: Place) -> Self {
        // Editors refuse a whole outline for one blank name.
        let name = if name.trim().is_empty() { format!("`{name}`") } else { name.into() };
        Self { name, kind, detail: detail.into(), whole: place.bytes.clone(), place, children: Vec::new() }
    }
}

/// `bytes` narrows it in the rule language. The other formats are read whole at each edit anyway.
pub fn outline(model: &Model, path: &Path, bytes: Range<usize>) -> Vec<Entry> {
    let Some(program) = model.program() else { return outline_of_spans(model, path) };
    let mut entries: Vec<Entry> = Vec::new();
    for statement in program.statements(path, bytes) {
        let new = statement_entries(model, path, &statement);
        let is_around =
            |last: &&mut Entry| last.kind == Kind::Statement(Head::OpenBlock) && statement.bytes.end <= last.whole.end;
        match entries.last_mut().filter(is_around) {
            Some(block) => block.children.extend(new),
            None => entries.extend(new),
        }
    }
    entries
}

fn statement_entries(model: &Model, path: &Path, statement: &Outline) -> Vec<Entry> {
    let base = model.base();
    let place = |bytes: &Range<usize>| Place { file: path.into(), bytes: bytes.clone() };
    let item = statement.item.map(|id| base.item(id));
    let named = statement.names.iter().map(|(name, bytes)| match statement.head {
        Head::Declaration(role) => {
            let detail = base.lookup(name).map_or_else(|| role.to_string(), |name| signature(model, name));
            Entry::new(name, Kind::Name(Some(role)), &detail, place(bytes))
        }
        Head::Let => Entry::new(name, Kind::Let, "let", place(bytes)),
        head => Entry::new(name, Kind::Statement(head), item.map_or("", Item::noun), place(bytes)),
    });
    let mut entries = named.collect_vec();
    if entries.is_empty() && !matches!(statement.head, Head::Unknown) {
        let whole = place(&statement.bytes);
        let name = match item {
            Some(item) => title(model, item),
            None if statement.head == Head::OpenBlock => "first".into(),
            None => opening(model, &whole),
        };
        let detail = item.filter(|item| !item.conclusions().is_empty()).map_or("", Item::noun);
        let start = place(&(statement.bytes.start..statement.bytes.start));
        entries.push(Entry::new(&name, Kind::Statement(statement.head), detail, start));
    }
    if let [only] = entries.as_mut_slice() {
        only.whole = statement.bytes.clone();
    }
    entries
}

fn outline_of_spans(model: &Model, path: &Path) -> Vec<Entry> {
    let base = model.base();
    let items = model.items_in(path, 0..usize::MAX).into_iter().filter_map(|id| item_entry(model, id));
    let names = base.names().map(|(name, _)| name).filter(|&name| is_listed(model, name));
    let names = names.filter_map(|name| name_entry(model, name)).filter(|entry| *entry.place.file == *path);
    let in_order = |one: &Entry, other: &Entry| (one.whole.start, &one.name).cmp(&(other.whole.start, &other.name));
    // A fact stands where a rule first has it, and is no part of the outline there.
    let mut statement_end = 0;
    let stands_alone = |entry: &Entry| {
        let is_statement = matches!(entry.kind, Kind::Statement(_));
        statement_end = if is_statement { entry.whole.end } else { statement_end };
        is_statement || statement_end <= entry.whole.start
    };
    items.chain(names).sorted_by(in_order).filter(stands_alone).collect()
}

/// The best `limit` of the names, `let`s and named statements of a rule base, each with how well it fits.
pub fn search(model: &Model, query: &Query, limit: usize) -> Vec<(Fit, Entry)> {
    enum Found {
        Name(NameId),
        Let(NameId),
        Item(ItemId),
    }
    let base = model.base();
    let names = base.names().map(|(name, _)| (&**base.text(name), 0, Found::Name(name)));
    let lets = model.program().into_iter().flat_map(|program| program.lets());
    let lets = lets.map(|name| (&**base.text(name), 0, Found::Let(name)));
    let items =
        base.items().filter_map(|(id, item)| Some((item.label.as_deref()?, base.position(id), Found::Item(id))));
    let fitting = names.chain(lets).chain(items).filter_map(|(text, position, found)| {
        let fit = query.fit(text)?;
        let is_wanted = match found {
            Found::Name(name) => is_listed(model, name),
            Found::Let(_) => true,
            Found::Item(id) => !base.dialect.structural.contains(&id),
        };
        is_wanted.then_some(((fit, text.len(), text, position), found))
    });
    let entry = |found: Found| match found {
        Found::Name(name) => name_entry(model, name),
        Found::Let(name) => {
            let place = model.locate(model.program()?.definition(&Symbol::Let(name))?)?;
            Some(Entry::new(base.text(name), Kind::Let, "let", place))
        }
        Found::Item(id) => item_entry(model, id),
    };
    let best = fitting.k_smallest_by_key(limit, |(key, _)| *key);
    best.filter_map(|((fit, ..), found)| Some((fit, entry(found)?))).collect()
}

pub(super) fn is_listed(model: &Model, name: NameId) -> bool {
    model.program().is_some() || (is_shown(model.base(), name) && as_written(model.base(), name) == name)
}

pub(super) fn name_entry(model: &Model, name: NameId) -> Option<Entry> {
    let base = model.base();
    Some(Entry::new(base.text(name), Kind::Name(base.role(name)), &signature(model, name), home(model, name)?))
}

fn item_entry(model: &Model, id: ItemId) -> Option<Entry> {
    let item = model.base().item(id);
    let whole = model.locate(item.span)?;
    let head = match item.kind {
        ItemKind::Rule(_) | ItemKind::Default(_) => Head::Rule,
        ItemKind::Constraint(_) => Head::Constraint,
        ItemKind::Assertion(_) => Head::Assertion,
        ItemKind::Requirement(_) => Head::Requirement,
        ItemKind::Test(_) | ItemKind::Suitability { .. } => Head::Test,
        ItemKind::Cases(_) | ItemKind::Broken(_) => return None,
    };
    let start = || Place { file: whole.file.clone(), bytes: whole.bytes.start..whole.bytes.start };
    let place = item.label.as_ref().and_then(|label| find_word(model, &whole, label)).unwrap_or_else(start);
    Some(Entry { whole: whole.bytes, ..Entry::new(&title(model, item), Kind::Statement(head), item.noun(), place) })
}

/// Its name; else what it concludes; else how it starts.
fn title(model: &Model, item: &Item) -> String {
    let text = |span| model.locate(span).map(|place| opening(model, &place)).unwrap_or_default();
    match (&item.label, item.conclusions()) {
        (Some(label), _) => label.to_string(),
        (None, []) => text(item.span),
        (None, conclusions) => shortened(&conclusions.iter().map(|it| text(it.span)).join(", "), MAX_TITLE_LETTERS),
    }
}

fn opening(model: &Model, place: &Place) -> String {
    let text = model.text(&place.file).and_then(|text| text.get_byte_slice(place.bytes.clone()));
    let start: String = text.into_iter().flat_map(|text| text.chars()).take(4 * MAX_TITLE_LETTERS).collect();
    shortened(&start.split_whitespace().join(" "), MAX_TITLE_LETTERS)
}

/// "finding: int 0..120".
pub(super) fn signature(model: &Model, name: NameId) -> String {
    let Some(declared) = model.base().declaration(name) else { return "never concluded".into() };
    let set = if declared.is_set { "set of " } else { "" };
    let ty = match &declared.ty {
        Type::Listed(values) => values.iter().take(MAX_TITLE_LETTERS).join(" | "),
        ty => ty.to_string(),
    };
    shortened(&format!("{}: {set}{ty}", declared.role), MAX_TITLE_LETTERS)
}
