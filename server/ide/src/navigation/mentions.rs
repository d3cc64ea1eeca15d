//! What a word stands for and where else it is written, in any format and in every rule base that shares its files.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use rulelens_model::Place;
use rulelens_syntax::{Occurrence, Symbol, Usage};

use super::spans::{Written, all_written, written_in};
use super::xml;
use crate::{Model, Workspace};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mention {
    pub place: Place,
    pub usage: Usage,
}

/// A symbol as one rule base knows it.
pub(super) struct Sighting<'a> {
    pub model: Cow<'a, Model>,
    pub symbol: Symbol,
    pub mentions: Vec<Mention>,
}

pub(super) fn symbol_at(model: &Model, path: &Path, offset: usize) -> Option<(Symbol, Place)> {
    if let Some(program) = model.program() {
        let Occurrence { symbol, span, .. } = program.symbol_at(path, offset)?;
        return Some((symbol, model.locate(span)?));
    }
    let key = |it: &Written| (!it.is_spelt_out, it.place.bytes.len(), model.base().text(it.name).clone());
    let best = written_in(model, path, &(offset..offset)).into_iter().min_by_key(key);
    let is_sure = best.as_ref().is_some_and(|it| it.is_spelt_out) || !xml::is_xml(path);
    let in_xml = if is_sure { None } else { xml::name_at(model, path, offset) };
    in_xml.or(best.map(|it| (it.name, it.place))).map(|(name, place)| (Symbol::Name(name), place))
}

pub(super) fn mentions(model: &Model, symbol: &Symbol) -> Vec<Mention> {
    match (model.program(), symbol) {
        (Some(program), _) => program.occurrences(symbol).iter().filter_map(|it| located(model, it)).collect(),
        (None, Symbol::Name(name)) => {
            let all = all_written(model, |it| it.0 == *name).into_iter();
            in_order(all.map(|Written { place, usage, .. }| Mention { place, usage }))
        }
        (None, _) => Vec::new(),
    }
}

pub(super) fn located(model: &Model, occurrence: &Occurrence) -> Option<Mention> {
    Some(Mention { place: model.locate(occurrence.span)?, usage: occurrence.usage })
}

/// Of two at one place, the first stays.
pub(super) fn in_order(mentions: impl Iterator<Item = Mention>) -> Vec<Mention> {
    let by_place = |one: &Mention, other: &Mention| {
        let is_same_file = Arc::ptr_eq(&one.place.file, &other.place.file);
        let files = if is_same_file { std::cmp::Ordering::Equal } else { one.place.file.cmp(&other.place.file) };
        files.then(one.place.bytes.start.cmp(&other.place.bytes.start))
    };
    mentions.sorted_by(by_place).dedup_by(|one, other| one.place == other.place).collect()
}

/// The symbol in this rule base, and in each other one that shares a file in which it is written. Those that are not
/// loaded are read for the purpose.
pub(super) fn everywhere<'a>(workspace: &'a Workspace, model: &'a Model, symbol: Symbol) -> Vec<Sighting<'a>> {
    let sight = |model: Cow<'a, Model>, symbol: Symbol| Sighting { mentions: mentions(&model, &symbol), model, symbol };
    let mut sightings = vec![sight(Cow::Borrowed(model), symbol)];
    let (mut seen_roots, mut seen_files) = (BTreeSet::from([model.root().clone()]), BTreeSet::new());
    let mut done = 0;
    while let Some(sighting) = sightings.get(done) {
        let firsts = sighting.mentions.iter().map(|it| &it.place).dedup_by(|one, other| one.file == other.file);
        let firsts = firsts.filter(|place| seen_files.insert(place.file.clone())).cloned().collect_vec();
        let roots = workspace.imports().roots(&firsts.iter().map(|place| place.file.clone()).collect());
        for place in &firsts {
            for root in roots.get(&place.file).into_iter().flatten().filter(|&root| seen_roots.insert(root.clone())) {
                let Some(other) = model_of(workspace, root) else { continue };
                let symbol = symbol_at(&other, &place.file, place.bytes.start);
                sightings.extend(symbol.map(|(symbol, _)| sight(other, symbol)));
            }
        }
        done += 1;
    }
    sightings
}

fn model_of<'a>(workspace: &'a Workspace, root: &Path) -> Option<Cow<'a, Model>> {
    let loaded = workspace.project(root).map(|project| Cow::Borrowed(project.model()));
    loaded.or_else(|| Model::open(root, workspace.disk()).ok().map(Cow::Owned))
}
