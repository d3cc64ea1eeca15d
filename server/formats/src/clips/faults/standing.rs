//! Whether the program supplies what a pattern needs, leaves that to its host, or has a fault there.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::liveness::Liveness;
use super::spelling::{Lexicon, is_slip};
use crate::clips::fields::{Field, can_match, distance};
use crate::clips::matching::{Key, Matching};
use crate::clips::read::Program;
use crate::clips::read::effects::{EXISTENCE, Origin};

pub const INITIAL_FACT: &str = "initial-fact";

/// A slot with more doubtful patterns than this evidently gets facts from outside.
const MOST_UNMATCHED: usize = 2;
/// A relation that more patterns than this spell alike is taken to be meant, if its near spelling is in use too.
const MOST_MISSPELT: usize = 1;
/// A near miss is sought among this many assertions of a slot.
const MOST_COMPARED: usize = 1000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Supplied,
    /// It may be met from outside the rules at hand.
    Input,
    /// Nothing can meet it. With the shape that comes nearest.
    Unmet(usize, Miss),
}

/// From the surest sign of a mistake to the weakest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Miss {
    Slip,
    /// The wrong number of fields for an assertion that nothing else matches.
    Length,
    /// It could as well be meant for a fact from outside.
    Doubtful,
}

/// For each need.
pub fn standings<'p>(program: &'p Program<'p>, matching: &Matching<'p>) -> Vec<Standing> {
    let judge = Judge::new(program, matching);
    let mut standings = (0..matching.needs.len()).map(|need| judge.standing(need)).collect_vec();
    open_busy_slots(matching, &mut standings);
    open_unseeded(program, matching, &mut standings);
    standings
}

fn is_doubtful(standing: Standing) -> bool {
    matches!(standing, Standing::Unmet(_, Miss::Doubtful))
}

fn open_busy_slots(matching: &Matching, standings: &mut [Standing]) {
    let slot = |need: usize| (matching.needs[need].key.relation, matching.needs[need].key.slot);
    let doubtful =
        matching.needs_of.iter().flatten().copied().filter(|&need| is_doubtful(standings[need])).collect_vec();
    let counts = doubtful.iter().counts_by(|&need| slot(need));
    for need in doubtful.into_iter().filter(|&need| counts[&slot(need)] > MOST_UNMATCHED) {
        standings[need] = Standing::Input;
    }
}

/// Rules that only turn facts of a relation into more of them, or that wait for one another, are there for the host
/// to start.
fn open_unseeded(program: &Program, matching: &Matching, standings: &mut [Standing]) {
    let if_mended = |standings: &[Standing], weakest: Miss| {
        let mend = |&standing: &Standing| match standing {
            Standing::Unmet(_, miss) if miss <= weakest => Standing::Input,
            _ => standing,
        };
        Liveness::new(program, matching, &standings.iter().map(mend).collect_vec())
    };
    let live = if_mended(standings, Miss::Length);
    let shapes = matching.shapes.all.iter().zip(live.shapes).filter(|(_, is_live)| *is_live);
    let seeded: FxHashSet<&str> = shapes.map(|(shape, _)| shape.key.relation).collect();
    for (standing, need) in standings.iter_mut().zip(&matching.needs) {
        if is_doubtful(*standing) && !seeded.contains(need.key.relation) {
            *standing = Standing::Input;
        }
    }
    let live = if_mended(standings, Miss::Doubtful);
    live.needs.iter().positions(|is_met| !is_met).for_each(|need| standings[need] = Standing::Input);
}

struct Judge<'p, 'm> {
    program: &'p Program<'p>,
    matching: &'m Matching<'p>,
    asserted: Lexicon<'p>,
    /// The rules that test each relation, once for each pattern.
    testers: FxHashMap<&'p str, Vec<usize>>,
    matched_shapes: FxHashSet<usize>,
}

impl<'p, 'm> Judge<'p, 'm> {
    fn new(program: &'p Program<'p>, matching: &'m Matching<'p>) -> Self {
        let testers = program.patterns.iter().map(|pattern| (pattern.relation(), pattern.rule)).into_group_map();
        Self {
            program,
            matching,
            asserted: Lexicon::new(matching.shapes.all.iter().map(|shape| shape.key.relation)),
            testers: testers.into_iter().collect(),
            matched_shapes: matching.needs.iter().flat_map(|need| &need.shapes).copied().collect(),
        }
    }

    fn standing(&self, need: usize) -> Standing {
        let (key, shapes) = (self.matching.needs[need].key, &self.matching.shapes);
        let is_open = self.program.is_dynamic || self.program.effects.open.contains(key.relation);
        if is_open || key.relation == INITIAL_FACT && !shapes.asserts(INITIAL_FACT) {
            Standing::Input
        } else if !shapes.asserts(key.relation) {
            self.misspelt_relation(key).map_or(Standing::Input, |shape| Standing::Unmet(shape, Miss::Slip))
        } else if self.matching.needs[need].shapes.is_empty() {
            self.near_miss(key).map_or(Standing::Input, |(shape, miss)| Standing::Unmet(shape, miss))
        } else {
            Standing::Supplied
        }
    }

    /// An assertion that would meet the need if its relation were spelt a little differently.
    fn misspelt_relation(&self, key: Key<'p>) -> Option<usize> {
        let template = self.program.templates.get(key.relation);
        if template.is_some_and(|template| template.is_defined || key.slot != EXISTENCE) {
            return None;
        }
        let testers = &self.testers[key.relation];
        let is_plausible = |meant: &&str| testers.len() <= MOST_MISSPELT || !self.testers.contains_key(meant);
        let shapes = self.asserted.slips_for(key.relation).filter(is_plausible);
        // `(parent ?x) => (assert (parents ?x))` is no slip.
        let is_from_another_rule = |&shape: &usize| {
            let mut origins = self.matching.shapes.all[shape].supplies.iter().map(|supply| supply.origin);
            origins.any(|origin| !matches!(origin, Origin::Rule(rule) if testers.binary_search(&rule).is_ok()))
        };
        shapes.flat_map(|relation| self.matching.shapes.matching(Key { relation, ..key })).find(is_from_another_rule)
    }

    fn near_miss(&self, key: Key<'p>) -> Option<(usize, Miss)> {
        let candidates = self.matching.shapes.of_slot(key.relation, key.slot).iter().take(MOST_COMPARED);
        let rated = candidates.map(|&shape| {
            let (fields, is_matched) =
                (self.matching.shapes.all[shape].key.fields, self.matched_shapes.contains(&shape));
            let miss = match changed_word(key.fields, fields) {
                Some((written, meant)) if is_slip(written, meant) => Miss::Slip,
                _ if key.slot.is_empty() && key.fields.len() != fields.len() && !is_matched => Miss::Length,
                _ => Miss::Doubtful,
            };
            (miss, distance(key.fields, fields), is_matched, shape)
        });
        // Facts that have little more than their first word in common, such as `(car has wheels)`, are unrelated.
        let near = rated.filter(|&(_, distance, ..)| distance <= 1 || !key.slot.is_empty()).min();
        near.map(|(miss, .., shape)| (shape, miss))
    }
}

/// The one constant of a pattern that keeps it from matching, and the value there that is most like it.
pub fn changed_word<'p>(pattern: &[Field<'p>], asserted: &[Field<'p>]) -> Option<(&'p str, &'p str)> {
    let position = pattern.iter().zip(asserted).position(|(one, other)| !one.meets(other))?;
    let (written, Field::OneOf(values)) = (pattern[position].constant()?, &asserted[position]) else { return None };
    let meant = values.iter().find(|meant| is_slip(written, meant)).or(values.iter().exactly_one().ok())?;
    can_match(&pattern[position + 1..], &asserted[position + 1..]).then_some((written, meant))
}
