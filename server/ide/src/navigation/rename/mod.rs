//! Renaming a word in every rule base and case table that has it, unless that would change a meaning.

mod cells;
mod clashes;
mod tables;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use rulelens_model::{Place, Text, TextEdit};
use rulelens_syntax::{Symbol, print};
use rulelens_testing::suite::Suite;

use super::mentions::{everywhere, in_order, symbol_at};
use crate::{Model, Workspace};

const QUOTES: [char; 4] = ['"', '“', '”', '„'];

pub struct Renamed {
    pub edits: Vec<TextEdit>,
    /// Case tables that may have the word, but are not text that can be edited.
    pub left_alone: BTreeSet<PathBuf>,
}

/// Where the word is, and its text without backticks or quotes.
pub fn prepare_rename(model: &Model, path: &Path, offset: usize) -> Result<(Place, Text), String> {
    let (symbol, place) = renamable(model, path, offset)?;
    Ok((place, word(model, &symbol)))
}

/// The error says why it is refused.
pub fn rename(
    workspace: &Workspace,
    model: &Model,
    path: &Path,
    offset: usize,
    typed: &str,
) -> Result<Renamed, String> {
    let (symbol, _) = renamable(model, path, offset)?;
    let (new, mut renamed) = (new_word(typed)?, Renamed { edits: Vec::new(), left_alone: BTreeSet::new() });
    if *word(model, &symbol) == *new {
        return Ok(renamed);
    }
    let sightings = everywhere(workspace, model, symbol);
    for sighting in &sightings {
        let respell = |place: &Place| {
            let first = sighting.model.text(&place.file).map(|text| text.char(text.byte_to_char(place.bytes.start)));
            let is_quoted = first.is_some_and(|first| QUOTES.contains(&first));
            TextEdit {
                place: place.clone(),
                text: if is_quoted { print::quoted(&new) } else { print::name(&new).into() },
            }
        };
        let places = in_order(sighting.mentions.iter().cloned());
        let edits = places.iter().map(|mention| respell(&mention.place)).collect_vec();
        clashes::check(&sighting.model, &sighting.symbol, &new, &edits)?;
        renamed.edits.extend(edits);
        if matches!(sighting.symbol, Symbol::Name(_) | Symbol::Value(..)) {
            for table in Suite::of(sighting.model.source()).tables {
                match workspace.disk().read(&table) {
                    Ok(text) if !text.contains('\0') => {
                        renamed.edits.extend(tables::edits(&sighting.model, &sighting.symbol, &new, &table, &text)?);
                    }
                    _ if workspace.disk().exists(&table) => _ = renamed.left_alone.insert(table),
                    _ => {}
                }
            }
        }
    }
    renamed.edits = renamed.edits.into_iter().unique_by(|edit| edit.place.clone()).collect();
    Ok(renamed)
}

fn renamable(model: &Model, path: &Path, offset: usize) -> Result<(Symbol, Place), String> {
    if model.program().is_none() {
        return Err(
            "RuleLens renames only in .rulebase files: in this format it does not see every use of a name".into()
        );
    }
    symbol_at(model, path, offset).ok_or_else(|| "There is no name or value here to rename".into())
}

fn word(model: &Model, symbol: &Symbol) -> Text {
    match symbol {
        Symbol::Name(name) | Symbol::Let(name) => model.base().text(*name).clone(),
        Symbol::Label(_, text) | Symbol::Value(_, text) => text.clone(),
    }
}

/// People may or may not type the backticks.
fn new_word(typed: &str) -> Result<String, String> {
    let typed = typed.trim();
    let inner = ['`', '"'].into_iter().find_map(|mark| typed.strip_prefix(mark)?.strip_suffix(mark)).unwrap_or(typed);
    if inner.trim().is_empty() || inner.contains(|letter: char| letter == '`' || letter.is_control()) {
        return Err("A name cannot be empty, or hold a backtick, a tab or a line break".into());
    }
    Ok(print::unquoted(&format!("`{inner}`")).into())
}
