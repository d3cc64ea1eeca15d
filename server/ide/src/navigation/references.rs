//! Definitions, references and highlights.

use std::path::Path;

use rulelens_model::{NameId, Place, Role};
use rulelens_syntax::{Symbol, Usage};

use super::mentions::{Mention, everywhere, in_order, located, mentions, symbol_at};
use super::spans::{home, uses, written};
use crate::{Model, Workspace};

/// An editor asks for definitions at every move of the mouse.
const MAX_TARGETS: usize = 1000;
/// How far from the cursor words are highlighted: many screens.
const HIGHLIGHT_BYTES: usize = 50_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Destination {
    /// The rules that conclude a hypothesis, and the declaration of anything else.
    Definition,
    Declaration,
    Conclusions,
}

pub struct Jump {
    pub from: Place,
    pub to: Vec<Place>,
}

pub fn jump(model: &Model, path: &Path, offset: usize, destination: Destination) -> Option<Jump> {
    if let Some((file, bytes)) = model.program().and_then(|program| program.file_at(path, offset)) {
        return Some(Jump {
            from: Place { file: path.into(), bytes },
            to: vec![Place { file: file.into(), bytes: 0..0 }],
        });
    }
    let (symbol, from) = symbol_at(model, path, offset)?;
    let declared = Vec::from_iter(declaration(model, &symbol));
    let concluded = conclusions(model, &symbol, destination == Destination::Conclusions || declared.is_empty());
    let prefers_rules = match (destination, &symbol) {
        (Destination::Conclusions, _) => true,
        (Destination::Definition, Symbol::Name(name)) => {
            model.base().role(*name) == Some(Role::Hypothesis)
                || declared.iter().any(|place| *place == from || concluded.contains(place))
        }
        _ => false,
    };
    let to = if declared.is_empty() || (prefers_rules && !concluded.is_empty()) { concluded } else { declared };
    Some(Jump { from, to })
}

fn declaration(model: &Model, symbol: &Symbol) -> Option<Place> {
    match (model.program(), symbol) {
        (Some(program), _) => model.locate(program.definition(symbol)?),
        (None, Symbol::Name(name)) => model.base().declaration(*name).and_then(|_| home(model, *name)),
        (None, _) => None,
    }
}

/// Those of a value take a pass over its mentions, and so are found only when they are needed.
fn conclusions(model: &Model, symbol: &Symbol, are_needed: bool) -> Vec<Place> {
    match symbol {
        Symbol::Name(name) => conclusions_of_name(model, *name),
        Symbol::Value(..) if are_needed => {
            let concluded = mentions(model, symbol).into_iter().filter(|it| it.usage == Usage::Concludes);
            concluded.map(|it| it.place).take(MAX_TARGETS).collect()
        }
        _ => Vec::new(),
    }
}

fn conclusions_of_name(model: &Model, name: NameId) -> Vec<Place> {
    let base = model.base();
    let concluded = |&id| uses(base, id).find(|it| (it.0, it.1) == (name, Usage::Concludes));
    let places = base.concluders(name).iter().take(MAX_TARGETS).filter_map(|id| written(model, concluded(id)?));
    let mut places: Vec<Place> = places.map(|it| it.place).collect();
    places.dedup();
    places
}

/// In every rule base that shares the word.
pub fn references(workspace: &Workspace, model: &Model, path: &Path, offset: usize) -> Vec<Mention> {
    let Some((symbol, _)) = symbol_at(model, path, offset) else { return Vec::new() };
    in_order(everywhere(workspace, model, symbol).into_iter().flat_map(|sighting| sighting.mentions))
}

pub fn highlights(model: &Model, path: &Path, offset: usize) -> Vec<Mention> {
    let Some((symbol, _)) = symbol_at(model, path, offset) else { return Vec::new() };
    let Some(program) = model.program() else {
        return mentions(model, &symbol).into_iter().filter(|it| *it.place.file == *path).collect();
    };
    let near = program.occurrences_near(path, offset.saturating_sub(HIGHLIGHT_BYTES)..offset + HIGHLIGHT_BYTES);
    near.filter(|it| it.symbol == symbol).filter_map(|it| located(model, &it)).collect()
}
