//! The assertion that a pattern without a match may have been meant for.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::spelling::{Lexicon, is_slip};
use crate::clips::fields::{Field, can_match, distance};
use crate::clips::matching::{Key, Matching};
use crate::clips::read::Program;
use crate::clips::read::effects::{EXISTENCE, Origin};

/// A relation that more patterns than this spell alike is taken to be meant, if its near spelling is in use too.
const MOST_MISSPELT: usize = 1;
/// Where a slot has more different patterns than this without a match, only slips are sought.
const MOST_COMPARED: usize = 50;

/// From the surest sign of a mistake to the weakest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Miss {
    Slip,
    /// The wrong number of fields for an assertion that nothing else matches.
    Length,
    /// It could as well be meant for a fact from outside.
    Doubtful,
}

pub struct Finder<'p, 'm> {
    program: &'p Program<'p>,
    matching: &'m Matching<'p>,
    relations: Lexicon<'p>,
    /// For each relation and slot with patterns that lack a match: how many those are, and the words asserted there.
    wanting: FxHashMap<(&'p str, &'p str), (usize, Lexicon<'p>)>,
    /// The rules that test each relation, once for each pattern.
    testers: FxHashMap<&'p str, Vec<usize>>,
    matched_shapes: FxHashSet<usize>,
}

impl<'p, 'm> Finder<'p, 'm> {
    pub fn new(program: &'p Program<'p>, matching: &'m Matching<'p>) -> Self {
        let shapes = &matching.shapes;
        let testers = program.patterns.iter().map(|pattern| (pattern.relation(), pattern.rule)).into_group_map();
        let unmatched = matching.needs.iter().filter(|need| need.shapes.is_empty());
        let wanting =
            unmatched.counts_by(|need| (need.key.relation, need.key.slot)).into_iter().map(|(slot, count)| {
                let fields = shapes.of_slot(slot.0, slot.1).iter().flat_map(|&shape| shapes.all[shape].key.fields);
                let words = fields.flat_map(|field| if let Field::OneOf(words) = field { &words[..] } else { &[] });
                (slot, (count, Lexicon::new(words.copied())))
            });
        Self {
            program,
            matching,
            relations: Lexicon::new(shapes.all.iter().map(|shape| shape.key.relation)),
            wanting: wanting.collect(),
            testers: testers.into_iter().collect(),
            matched_shapes: matching.needs.iter().flat_map(|need| &need.shapes).copied().collect(),
        }
    }

    /// A shape that would meet the need if its relation were spelt a little differently.
    pub fn of_relation(&self, key: Key<'p>) -> Option<(usize, Miss)> {
        let template = self.program.templates.get(key.relation);
        if template.is_some_and(|template| template.is_defined || key.slot != EXISTENCE) {
            return None;
        }
        let testers = &self.testers[key.relation];
        let is_plausible = |meant: &&str| testers.len() <= MOST_MISSPELT || !self.testers.contains_key(meant);
        let relation = self.relations.meant_by(key.relation).filter(is_plausible)?;
        // `(parent ?x) => (assert (parents ?x))` is no slip.
        let is_from_another_rule = |&shape: &usize| {
            let mut origins = self.matching.shapes.all[shape].supplies.iter().map(|supply| supply.origin);
            origins.any(|origin| !matches!(origin, Origin::Rule(rule) if testers.binary_search(&rule).is_ok()))
        };
        let shape = self.matching.shapes.matching(Key { relation, ..key }).into_iter().find(is_from_another_rule)?;
        Some((shape, Miss::Slip))
    }

    /// The nearest shape of the same slot, for a need that none meets.
    pub fn of_fields(&self, key: Key<'p>) -> Option<(usize, Miss)> {
        let ((unmatched, words), shapes) = (&self.wanting[&(key.relation, key.slot)], &self.matching.shapes);
        let respelt = key.fields.iter().enumerate().find_map(|(position, field)| {
            let meant = words.meant_by(field.constant()?)?;
            let mut fields = key.fields.to_vec();
            fields[position] = Field::OneOf(vec![meant]);
            Some((*shapes.matching(Key { fields: &fields, ..key }).first()?, Miss::Slip))
        });
        // A pattern with `~` is often there to catch bad data, and then is meant not to match.
        let is_net = key.fields.iter().any(|field| matches!(field, Field::NoneOf(excluded) if !excluded.is_empty()));
        if respelt.is_some() || is_net || *unmatched > MOST_COMPARED {
            return respelt;
        }
        let rated = shapes.of_slot(key.relation, key.slot).iter().map(|&shape| {
            let (fields, is_matched) = (shapes.all[shape].key.fields, self.matched_shapes.contains(&shape));
            let is_length = key.slot.is_empty() && key.fields.len() != fields.len() && !is_matched;
            (if is_length { Miss::Length } else { Miss::Doubtful }, distance(key.fields, fields), is_matched, shape)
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
