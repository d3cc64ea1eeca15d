//! Which assertions can match which patterns, slot by slot. Equal ones are looked at once.

use std::collections::BTreeMap;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::fields::{Field, can_match};
use super::read::Program;
use super::read::effects::{EXISTENCE, Supply};

/// Shapes are indexed by this many of their first fields.
const INDEXED_FIELDS: usize = 6;

/// Fields in one slot of one relation.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key<'p> {
    pub relation: &'p str,
    pub slot: &'p str,
    pub fields: &'p [Field<'p>],
}

/// All the supplies that look alike.
pub struct Shape<'p> {
    pub key: Key<'p>,
    pub supplies: Vec<&'p Supply<'p>>,
}

/// What one or more patterns ask of a slot.
pub struct Need<'p> {
    pub key: Key<'p>,
    /// The shapes that can meet it.
    pub shapes: Vec<usize>,
}

#[derive(Default)]
struct SlotIndex<'p> {
    all: Vec<usize>,
    /// The shapes that have a value at a position, and under `None` those that may have any there.
    by_field: BTreeMap<(usize, Option<&'p str>), Vec<usize>>,
}

#[derive(Default)]
pub struct Shapes<'p> {
    pub all: Vec<Shape<'p>>,
    slots: FxHashMap<(&'p str, &'p str), SlotIndex<'p>>,
}

impl<'p> Shapes<'p> {
    pub fn new(supplies: &'p [Supply<'p>]) -> Self {
        let (mut shapes, mut places) = (Self::default(), FxHashMap::default());
        for supply in supplies {
            let key = Key { relation: supply.relation, slot: supply.slot, fields: &supply.fields };
            let place = *places.entry(key).or_insert_with(|| shapes.add(key));
            shapes.all[place].supplies.push(supply);
        }
        shapes
    }

    fn add(&mut self, key: Key<'p>) -> usize {
        let (place, index) = (self.all.len(), self.slots.entry((key.relation, key.slot)).or_default());
        index.all.push(place);
        let fixed = key.fields.iter().position(|field| *field == Field::Many);
        for position in 0..fixed.map_or(key.fields.len().min(INDEXED_FIELDS), |_| INDEXED_FIELDS) {
            let is_fixed = fixed.is_none_or(|fixed| position < fixed);
            let value = key.fields.get(position).filter(|_| is_fixed).and_then(Field::constant);
            index.by_field.entry((position, value)).or_default().push(place);
        }
        self.all.push(Shape { key, supplies: Vec::new() });
        place
    }

    pub fn of_slot(&self, relation: &'p str, slot: &'p str) -> &[usize] {
        self.slots.get(&(relation, slot)).map_or(&[], |index| &index.all)
    }

    /// Whether any fact of the relation is asserted, rather than only modified.
    pub fn asserts(&self, relation: &'p str) -> bool {
        ["", EXISTENCE].iter().any(|slot| !self.of_slot(relation, slot).is_empty())
    }

    pub fn matching(&self, need: Key<'p>) -> Vec<usize> {
        let Some(index) = self.slots.get(&(need.relation, need.slot)) else { return Vec::new() };
        let at = |position, value| index.by_field.get(&(position, value)).map_or(&[][..], Vec::as_slice);
        let leading = need.fields.iter().take(INDEXED_FIELDS).take_while(|field| **field != Field::Many).enumerate();
        let narrowed =
            leading.filter_map(|(position, field)| Some([at(position, Some(field.constant()?)), at(position, None)]));
        let candidates = narrowed.min_by_key(|[some, more]| some.len() + more.len()).unwrap_or([&index.all, &[]]);
        let candidates = candidates.into_iter().flatten().copied();
        candidates.filter(|&shape| can_match(need.fields, self.all[shape].key.fields)).sorted().collect()
    }
}

pub struct Matching<'p> {
    pub shapes: Shapes<'p>,
    pub needs: Vec<Need<'p>>,
    /// For each pattern, the needs of its slots in their order. That for a template's existence comes last.
    pub needs_of: Vec<Vec<usize>>,
}

impl<'p> Matching<'p> {
    pub fn new(program: &'p Program<'p>) -> Self {
        let shapes = Shapes::new(&program.effects.supplies);
        let (mut needs, mut needs_of, mut places) = (Vec::new(), Vec::new(), FxHashMap::default());
        for pattern in &program.patterns {
            let relation = pattern.relation();
            let slots = pattern.slots.iter().map(|slot| Key { relation, slot: slot.name, fields: &slot.fields });
            let existence = program.templates.get(relation).map(|_| Key { relation, slot: EXISTENCE, fields: &[] });
            let place = |key| {
                *places.entry(key).or_insert_with(|| {
                    needs.push(Need { key, shapes: shapes.matching(key) });
                    needs.len() - 1
                })
            };
            needs_of.push(slots.chain(existence).map(place).collect());
        }
        Self { shapes, needs, needs_of }
    }

    /// The supplies that can meet a need.
    pub fn supplies(&self, need: usize) -> impl Iterator<Item = &'p Supply<'p>> {
        self.needs[need].shapes.iter().flat_map(|&shape| self.shapes.all[shape].supplies.iter().copied())
    }
}
