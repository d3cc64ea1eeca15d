//! What a name is concluded from, and what it leads to.

use std::path::Path;

use itertools::Itertools;
use rulelens_model::{ItemId, Message, NameId, Place, RuleBase, Vertex};
use rulelens_syntax::{Symbol, Usage};

use super::Entry;
use super::mentions::symbol_at;
use super::outline::name_entry;
use super::spans::{Use, is_shown, uses, written};
use crate::Model;

/// No tree is read that has more branches at one point.
const MAX_RULES: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    ConcludedFrom,
    LeadsTo,
}

pub struct Step {
    pub entry: Entry,
    /// Where the rules between the two names have this one.
    pub places: Vec<Place>,
}

/// The name at the offset, or else what the rule there concludes.
pub fn hierarchy_roots(model: &Model, path: &Path, offset: usize) -> Vec<Entry> {
    let base = model.base();
    let names = match symbol_at(model, path, offset) {
        Some((Symbol::Name(name) | Symbol::Value(name, _), _)) => vec![name],
        _ => {
            let rules = model.items_in(path, offset..offset).into_iter();
            rules.flat_map(|id| base.item(id).conclusions()).map(|conclusion| conclusion.name).unique().collect()
        }
    };
    names.into_iter().filter(|&name| is_shown(base, name)).filter_map(|name| name_entry(model, name)).collect()
}

/// One rule away, in the order of the rules.
pub fn steps(model: &Model, name: &str, direction: Direction) -> Vec<Step> {
    let base = model.base();
    let Some(start) = base.lookup(name) else { return Vec::new() };
    let links_of = |name: NameId| links(base, name, direction);
    let hidden = |vertex: Vertex| {
        let next = vertex.as_name().into_iter().flat_map(links_of).map(|(_, (name, ..))| name);
        next.filter(|&name| !is_shown(base, name)).map(Vertex::Name).collect_vec()
    };
    let through = RuleBase::reach([Vertex::Name(start)], hidden).into_iter().filter_map(Vertex::as_name);
    let found = through.flat_map(links_of).filter(|(_, (name, ..))| is_shown(base, *name)).collect_vec();
    let by_name = found.iter().into_group_map_by(|(_, (name, ..))| *name);
    // Editors speak of callers and calls, so each row says what is meant.
    let way = if direction == Direction::LeadsTo { "concluded by" } else { "tested by" };
    let step = |name: NameId| {
        let (entry, links) = (name_entry(model, name)?, &by_name[&name]);
        let rules = links.iter().map(|(rule, _)| model.mention(*rule).replace('`', "")).unique().collect_vec();
        let detail = format!("{way} {} · {}", model.render(&Message::list(rules)), entry.detail);
        let places = links.iter().filter_map(|(_, used)| Some(written(model, *used)?.place)).dedup().collect();
        Some(Step { entry: Entry { detail, ..entry }, places })
    };
    found.iter().map(|(_, (name, ..))| *name).unique().filter_map(step).collect()
}

fn links(base: &RuleBase, name: NameId, direction: Direction) -> Vec<(ItemId, Use)> {
    let (rules, usage) = match direction {
        Direction::ConcludedFrom => (base.concluders(name), Usage::Tests),
        Direction::LeadsTo => (base.readers(name), Usage::Concludes),
    };
    let rules = rules.iter().copied().filter(|&id| !base.item(id).conclusions().is_empty());
    let first = rules.k_smallest_by_key(MAX_RULES, |&id| base.position(id));
    first.flat_map(|id| uses(base, id).filter(move |it| it.1 == usage).map(move |it| (id, it))).collect()
}
