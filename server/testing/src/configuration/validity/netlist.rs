//! A record of what the evaluator does with findings that have a few levels each.

use std::ops::Not;

use rulelens_engine::{Column, Entry, Logic};
use rulelens_logic::MAX_COMBINATIONS;
use rulelens_model::{Function, Value, ValueSet};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::formula::all_levels;
use crate::configuration::bits;

/// The output of a gate, or its opposite.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Wire(u32);

impl Wire {
    pub fn gate(self) -> usize {
        self.0 as usize / 2
    }

    pub fn is_inverted(self) -> bool {
        self.0 % 2 == 1
    }

    pub fn of(gate: usize) -> Self {
        Self(gate as u32 * 2)
    }
}

impl Not for Wire {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

pub type Levels = SmallVec<[u64; 1]>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Gate {
    /// A factor is at one of these levels, which never include its first.
    Within(usize, Levels),
    All(SmallVec<[Wire; 4]>),
}

pub struct Netlist {
    pub sizes: Vec<usize>,
    /// Each comes after its inputs.
    pub gates: Vec<Gate>,
    /// Some arithmetic had too many combinations of values, and is missing.
    pub has_overflowed: bool,
    known: FxHashMap<Gate, Wire>,
}

impl Netlist {
    pub fn new(sizes: Vec<usize>) -> Self {
        Self { sizes, gates: vec![Gate::All(SmallVec::new())], has_overflowed: false, known: FxHashMap::default() }
    }

    pub fn at(&mut self, factor: usize, level: usize) -> Wire {
        self.within(factor, bits::set_of(self.sizes[factor], [level]).into())
    }

    /// The factor and levels that a wire asks for, if that is all it does.
    pub fn as_levels(&self, wire: Wire) -> Option<(usize, Levels)> {
        let Gate::Within(factor, levels) = &self.gates[wire.gate()] else { return None };
        Some((*factor, if wire.is_inverted() { self.others(*factor, levels) } else { levels.clone() }))
    }

    fn others(&self, factor: usize, levels: &[u64]) -> Levels {
        levels.iter().enumerate().map(|(block, levels)| !levels & all_levels(self.sizes[factor], block)).collect()
    }

    fn within(&mut self, factor: usize, levels: Levels) -> Wire {
        if bits::contains(&levels, 0) {
            !self.within(factor, self.others(factor, &levels))
        } else if bits::count(&levels) == 0 {
            Self::FALSE
        } else {
            self.add(Gate::Within(factor, levels))
        }
    }

    fn add(&mut self, gate: Gate) -> Wire {
        *self.known.entry(gate).or_insert_with_key(|gate| {
            self.gates.push(gate.clone());
            Wire::of(self.gates.len() - 1)
        })
    }
}

impl Logic for Netlist {
    type Bit = Wire;
    type Term = Value;

    const TRUE: Wire = Wire(0);
    const FALSE: Wire = Wire(1);

    fn and(&mut self, a: Wire, b: Wire) -> Wire {
        self.all([a, b])
    }

    fn all(&mut self, wires: impl IntoIterator<Item = Wire>) -> Wire {
        let (mut inputs, mut tests) = (SmallVec::<[Wire; 4]>::new(), Vec::new());
        for wire in wires {
            match self.as_levels(wire) {
                Some(test) => tests.push(test),
                None => inputs.push(wire),
            }
        }
        tests.sort_by_key(|(factor, _)| *factor);
        tests.dedup_by(|(factor, levels), (kept_factor, kept)| {
            if factor == kept_factor {
                kept.iter_mut().zip(levels.iter()).for_each(|(kept, levels)| *kept &= levels);
            }
            factor == kept_factor
        });
        inputs.extend(tests.into_iter().map(|(factor, levels)| self.within(factor, levels)));
        inputs.retain(|input| *input != Self::TRUE);
        inputs.sort_unstable();
        inputs.dedup();
        match inputs.as_slice() {
            [] => Self::TRUE,
            [only] => *only,
            [Self::FALSE, ..] => Self::FALSE,
            several if several.windows(2).any(|pair| pair[0] == !pair[1]) => Self::FALSE,
            _ => self.add(Gate::All(inputs)),
        }
    }

    fn xor(&mut self, a: Wire, b: Wire) -> Wire {
        self.choose(a, !b, b)
    }

    fn as_value(term: &Value) -> Option<&Value> {
        Some(term)
    }

    fn member(&mut self, column: &Column<Self>, set: &ValueSet) -> Wire {
        self.any(column.entries().iter().filter(|entry| set.contains(&entry.term)).map(|entry| entry.when))
    }

    fn equal(&mut self, a: &Value, b: &Value) -> Wire {
        if a == b { Self::TRUE } else { Self::FALSE }
    }

    fn apply(&mut self, function: &Function, operands: &[&Column<Self>]) -> Column<Self> {
        let combinations = self.combinations(function, operands, Self::TRUE, MAX_COMBINATIONS);
        self.has_overflowed |= combinations.is_none();
        let mut ways = std::collections::BTreeMap::<Value, Vec<Wire>>::new();
        for (values, when) in combinations.into_iter().flatten() {
            match function.apply(&values) {
                Ok(result) => result.into_iter().for_each(|value| ways.entry(value).or_default().push(when)),
                Err(_) => self.has_overflowed = true,
            }
        }
        let entries = ways.into_iter().map(|(value, ways)| Entry::certain(value, self.any(ways))).collect();
        Column::new(self, entries)
    }
}
