//! Renaming in a case table: a name in its heading, and a value in the cells under one.

use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use rulelens_formats::cases::{Layout, cell_text, label_text};
use rulelens_model::{Declaration, NameId, Place, RuleBase, TextEdit, Value};
use rulelens_syntax::{Symbol, print};

use super::cells::{Cell, fields, rows};
use super::clashes::declared_with;
use crate::Model;

struct Table<'a> {
    base: &'a RuleBase,
    file: Arc<Path>,
    layout: Layout<'a>,
}

pub(super) fn edits(
    model: &Model,
    symbol: &Symbol,
    new: &str,
    file: &Path,
    text: &str,
) -> Result<Vec<TextEdit>, String> {
    let base = model.base();
    let table = Table { base, file: file.into(), layout: Layout::of(base, text) };
    match symbol {
        Symbol::Name(name) if table.is_json() => table.rename_column(fields(text).map(|(key, _)| key), *name, new),
        Symbol::Name(name) => table.rename_column(table.body(text).next().into_iter().flatten(), *name, new),
        Symbol::Value(owner, old) => Ok(table.rename_value(text, &declared_with(base, *owner), old, new)),
        Symbol::Let(_) | Symbol::Label(..) => Ok(Vec::new()),
    }
}

impl Table<'_> {
    fn rename_column(
        &self,
        headings: impl Iterator<Item = Cell>,
        name: NameId,
        new: &str,
    ) -> Result<Vec<TextEdit>, String> {
        let mut edits = Vec::new();
        for heading in headings {
            let word = word(&heading.text);
            if self.name(&heading) == Some(name) {
                edits.push(self.edit(&heading, if self.is_json() { new.into() } else { label_text(new).into() }));
            } else if word.to_lowercase() == new.to_lowercase() && self.exact_name(&word).is_none() {
                let table = self.file.file_name().unwrap_or_default().display();
                return Err(format!("{table} already has a column `{word}`"));
            }
        }
        Ok(edits)
    }

    fn rename_value(&self, text: &str, owners: &[NameId], old: &str, new: &str) -> Vec<TextEdit> {
        let owner = |heading: &Cell| self.base.declaration(self.name(heading).filter(|name| owners.contains(name))?);
        let respelt = |declared: &Declaration, cell: &Cell| {
            let is_old = |member: &String| {
                let is_other_value =
                    declared.ty.listed().is_some_and(|all| all.contains(&Value::from(member.as_str())));
                member == old || (!is_other_value && member.to_lowercase() == old.to_lowercase())
            };
            let members = members(&cell.text, declared.is_set && !self.is_json());
            members.iter().any(is_old).then_some(())?;
            let values = members.iter().map(|member| Value::from(if is_old(member) { new } else { member.as_str() }));
            Some(self.edit(cell, if self.is_json() { new.into() } else { cell_text(declared, &values.collect_vec()) }))
        };
        if self.is_json() {
            let owned = fields(text).filter_map(|(key, cells)| Some((owner(&key)?, cells)));
            return owned
                .flat_map(|(declared, cells)| cells.into_iter().filter_map(move |it| respelt(declared, &it)))
                .collect();
        }
        let mut rows = self.body(text);
        let columns = rows.next().unwrap_or_default().iter().map(owner).collect_vec();
        let cells = rows.flat_map(|row| row.into_iter().zip(&columns));
        cells.filter_map(|(cell, declared)| respelt((*declared)?, &cell)).collect()
    }

    fn is_json(&self) -> bool {
        self.layout.delimiter.is_none()
    }

    /// The header and the rows below it.
    fn body<'t>(&self, text: &'t str) -> impl Iterator<Item = Vec<Cell>> + use<'t> {
        self.layout.delimiter.into_iter().flat_map(|delimiter| rows(text, delimiter)).skip(self.layout.header)
    }

    fn name(&self, heading: &Cell) -> Option<NameId> {
        self.layout.name(&heading.text)
    }

    fn exact_name(&self, word: &str) -> Option<NameId> {
        self.base.lookup(word).filter(|&name| self.base.declaration(name).is_some())
    }

    fn edit(&self, cell: &Cell, content: String) -> TextEdit {
        let text = if self.is_json() {
            serde_json::Value::from(content).to_string()
        } else if cell.is_quoted || content.contains([',', ';', '\t', '|', '"']) {
            format!("\"{}\"", content.replace('"', "\"\""))
        } else {
            content
        };
        TextEdit { place: Place { file: self.file.clone(), bytes: cell.bytes.clone() }, text }
    }
}

/// Without the backticks or quotes that it may have.
fn word(cell: &str) -> String {
    let cell = cell.trim();
    let is_marked = ['`', '"'].into_iter().any(|mark| cell.len() > 1 && cell.starts_with(mark) && cell.ends_with(mark));
    if is_marked { print::unquoted(cell).into() } else { print::unquoted(&format!("`{cell}`")).into() }
}

fn members(cell: &str, is_set: bool) -> Vec<String> {
    let separator = [';', '|', ','].into_iter().find(|&separator| cell.contains(separator));
    match (is_set.then(|| serde_json::from_str(cell).ok()).flatten(), separator) {
        (Some(array), _) => array,
        (None, Some(separator)) if is_set && !cell.starts_with('"') => {
            cell.split(separator).map(word).filter(|member| !member.is_empty()).collect()
        }
        _ => vec![word(cell)],
    }
}
