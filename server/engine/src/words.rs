//! The logic of the evaluator: a truth value is one bit for each case.

use rulelens_model::{Cut, Excess, Function, Number, Value, ValueSet};
use smallvec::SmallVec;

use crate::{Column, Entry, Lanes, Logic, Overflows};

/// The most combinations of values that one expression may go through in a batch. Only names that hold many values
/// at once come near it.
const MAX_COMBINATIONS: usize = 1 << 16;

#[derive(Default)]
pub struct Words {
    pub overflowed: Overflows,
}

impl Logic for Words {
    type Bit = Lanes;
    type Term = Value;

    const TRUE: Lanes = Lanes::ALL;
    const FALSE: Lanes = Lanes::NONE;

    #[inline]
    fn and(&mut self, a: Lanes, b: Lanes) -> Lanes {
        a & b
    }

    #[inline]
    fn or(&mut self, a: Lanes, b: Lanes) -> Lanes {
        a | b
    }

    #[inline]
    fn xor(&mut self, a: Lanes, b: Lanes) -> Lanes {
        a ^ b
    }

    #[inline]
    fn as_value(term: &Value) -> Option<&Value> {
        Some(term)
    }

    #[inline]
    fn member(&mut self, column: &Column<Self>, set: &ValueSet) -> Lanes {
        column.lanes_in(set)
    }

    fn equal(&mut self, a: &Value, b: &Value) -> Lanes {
        if a == b { Lanes::ALL } else { Lanes::NONE }
    }

    fn apply(&mut self, function: &Function, operands: &[&Column<Self>]) -> Column<Self> {
        // Pairing every value with every other is cheaper than visiting each case only while there are few.
        let absent = usize::from(!function.is_strict());
        let pairings =
            operands.iter().fold(1, |product: usize, operand| product.saturating_mul(operand.entries().len() + absent));
        let paired = match pairings {
            ..=Lanes::COUNT => Lanes::ALL,
            _ => operands.iter().fold(Lanes::NONE, |several, operand| several | operand.overlaps()),
        };
        let mut entries = Vec::new();
        if paired != Lanes::ALL {
            entries = merge_lanes(self.apply_to_each_case(function, operands, !paired));
        }
        let combinations = self.combinations(function, operands, paired, MAX_COMBINATIONS).unwrap_or_else(|| {
            self.overflowed.add(Excess::Values, paired);
            Vec::new()
        });
        for (values, when) in combinations {
            match function.apply(&values) {
                Ok(result) => entries.extend(result.map(|value| Entry::certain(value, when))),
                Err(excess) => self.overflowed.add(excess, when),
            }
        }
        Column::new(self, entries)
    }
}

impl Words {
    /// Each operand has at most one value in each of the lanes.
    fn apply_to_each_case(
        &mut self,
        function: &Function,
        operands: &[&Column<Self>],
        lanes: Lanes,
    ) -> Vec<(Value, usize)> {
        let operands: Vec<_> = operands.iter().map(|operand| operand.by_lane()).collect();
        let mut results = Vec::with_capacity(Lanes::COUNT);
        for lane in lanes.iter() {
            match function.apply(&operands.iter().map(|values| values[lane]).collect::<SmallVec<[_; 4]>>()) {
                Ok(result) => results.extend(result.map(|value| (value, lane))),
                Err(excess) => self.overflowed.add(excess, Lanes::from_iter([lane])),
            }
        }
        results
    }
}

#[inline]
fn floor(value: &Value) -> Option<i64> {
    let number = value.as_number()?;
    number.to_i64().or_else(|| number.floor().to_i64())
}

fn merge_lanes(mut values: Vec<(Value, usize)>) -> Vec<Entry<Words>> {
    values.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    let groups = values.chunk_by(|a, b| a.0 == b.0);
    groups.map(|same| Entry::certain(same[0].0.clone(), same.iter().map(|(_, lane)| *lane).collect())).collect()
}

impl Column<Words> {
    /// A finding's column from its values, each with the cases that hold it. The values may repeat.
    pub fn from_masks(values: impl IntoIterator<Item = (Value, Lanes)>) -> Self {
        let entries = values.into_iter().map(|(value, when)| Entry::certain(value, when)).collect();
        Self::new(&mut Words::default(), entries).indexed()
    }

    /// A finding's column with the same values in every case.
    pub fn everywhere(values: &[Value]) -> Self {
        Self::from_masks(values.iter().map(|value| (value.clone(), Lanes::ALL)))
    }

    /// A finding's column from its value in each lane. A lane comes once for each value that it holds.
    pub fn from_lanes(values: Vec<(Value, usize)>) -> Self {
        Self::new(&mut Words::default(), merge_lanes(values)).indexed()
    }

    /// The cases in which one of the values is in the set.
    #[inline]
    pub fn lanes_in(&self, set: &ValueSet) -> Lanes {
        let entries = self.entries();
        if self.running.is_empty() {
            let mut lanes = Lanes::NONE;
            entries.iter().filter(|entry| set.contains(&entry.term)).for_each(|entry| lanes |= entry.when);
            return lanes;
        }
        let Some((starts_inside, cuts)) = set.as_cuts() else {
            let place = set.as_one().and_then(|value| entries.binary_search_by(|entry| entry.term.cmp(value)).ok());
            return place.map_or(Lanes::NONE, |place| entries[place].when);
        };
        // Each cut turns round the answer for all values below it.
        let ends_inside = starts_inside != (cuts.len() % 2 == 1);
        let highest = self.running[if ends_inside { entries.len() } else { 0 }];
        cuts.iter().fold(highest, |lanes, cut| lanes ^ self.running[self.count_below(cut)])
    }

    #[inline]
    fn count_below(&self, cut: &Cut) -> usize {
        let is_below = |entry: &Entry<Words>| !cut.precedes(&entry.term);
        let Some(floor) = floor(&cut.value).filter(|_| !self.floors.is_empty()) else {
            return self.entries().partition_point(is_below);
        };
        let surely = self.floors.partition_point(|&other| other < floor);
        let alike = self.floors[surely..].iter().take_while(|&&other| other == floor).count();
        surely + self.entries()[surely..surely + alike].partition_point(is_below)
    }

    /// The values in one case, ascending, each with its highest certainty.
    pub fn in_lane(&self, lane: usize) -> impl Iterator<Item = (&Value, &Number)> {
        let values = self.entries().chunk_by(|a, b| a.term == b.term);
        let surest = values.filter_map(move |same| same.iter().rfind(|entry| entry.when.contains(lane)));
        surest.map(|entry| (&entry.term, &entry.certainty))
    }

    /// One value, if any, for each lane.
    pub fn by_lane(&self) -> Vec<Option<&Value>> {
        let mut values = vec![None; Lanes::COUNT];
        for entry in self.entries() {
            entry.when.iter().for_each(|lane| values[lane] = Some(&entry.term));
        }
        values
    }

    /// The cases in which two entries hold.
    fn overlaps(&self) -> Lanes {
        Lanes::in_several(self.entries().iter().map(|entry| entry.when))
    }

    /// Lets a range be tested by two binary searches.
    fn indexed(mut self) -> Self {
        if self.entries().len() > 8 && self.overlaps().is_empty() {
            let unions = self.entries().iter().scan(Lanes::NONE, |union, entry| {
                *union |= entry.when;
                Some(*union)
            });
            self.running = [Lanes::NONE].into_iter().chain(unions).collect();
            let floors: Option<Box<[i64]>> = self.entries().iter().map(|entry| floor(&entry.term)).collect();
            self.floors = floors.unwrap_or_default();
        }
        self
    }
}
