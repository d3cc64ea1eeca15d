//! An unknown value of an ordered type, encoded by which of the thresholds that anything asks about it has passed.

use std::collections::BTreeMap;
use std::ops::Bound;

use itertools::Itertools;
use rulelens_model::{Cut, Number, Rich, Type, Value, ValueSet};

use crate::gates::{Bit, Gates};
use crate::sample::{from_ordinal, ordinal, plain_value};

pub(crate) struct Scale {
    pub(crate) ty: Type,
    /// When the value lies on the upper side of each cut.
    thresholds: BTreeMap<Cut, Bit>,
    /// Whether anything asked more than which of some values it equals.
    is_ranked: bool,
    preferred: Option<Value>,
}

impl Scale {
    pub(crate) fn new(ty: Type, preferred: Option<Value>) -> Self {
        Self { is_ranked: ty != Type::Text, ty, thresholds: BTreeMap::new(), preferred }
    }

    pub(crate) fn member(&mut self, gates: &mut Gates, set: &ValueSet) -> Bit {
        self.is_ranked = self.is_ranked || !(set.is_finite() || set.complement().is_finite());
        let outside = set.intervals().into_iter().map(|(low, high)| {
            let reached = low.map_or(Bit::TRUE, |cut| self.passes(gates, cut));
            let passed = high.map_or(Bit::FALSE, |cut| self.passes(gates, cut));
            !gates.all([reached, !passed])
        });
        let outside = outside.collect_vec();
        !gates.all(outside)
    }

    /// How many values the type has, if that is finite.
    pub(crate) fn size(&self) -> Option<usize> {
        let (min, max) = self.ty.bounds();
        let span = (&ordinal(max?)? - &ordinal(min?)?).to_i64().filter(|_| self.is_discrete())?;
        usize::try_from(span.checked_add(1)?).ok()
    }

    /// Every value of a finite type.
    pub(crate) fn values(&self) -> Vec<Value> {
        let Some(min) = self.ty.bounds().0 else { return Vec::new() };
        let step = |offset: usize| from_ordinal(min, &(&ordinal(min)? + &Number::from(offset as i64)));
        (0..self.size().unwrap_or(0)).filter_map(step).collect()
    }

    /// The values that no question so far tells apart from that of the last model.
    pub(crate) fn cell(&self, gates: &Gates) -> ValueSet {
        let low = self.thresholds.iter().rfind(|(_, bit)| gates.holds(**bit)).map(|(cut, _)| cut);
        let high = self.thresholds.iter().find(|(_, bit)| gates.holds(!**bit)).map(|(cut, _)| cut);
        match self.span(low, high) {
            cell if self.is_ranked || cell.as_one().is_some() => cell,
            _ => ValueSet::of(self.landmarks().cloned()).complement(),
        }
    }

    /// The ends of the stretches that the thresholds divide a ranked scale into; `None` at either end.
    pub(crate) fn edges(&self) -> Option<Vec<Option<&Cut>>> {
        self.is_ranked.then(|| [None].into_iter().chain(self.thresholds.keys().map(Some)).chain([None]).collect())
    }

    pub(crate) fn landmarks(&self) -> impl Iterator<Item = &Value> {
        self.thresholds.keys().map(|cut| &cut.value).dedup()
    }

    /// What lies between two thresholds, with the ends that a reader expects: `18..20`, not `18 <= x < 21`.
    pub(crate) fn span(&self, low: Option<&Cut>, high: Option<&Cut>) -> ValueSet {
        let last_before = |cut: &Cut| from_ordinal(&cut.value, &(&ordinal(&cut.value)? - &Number::ONE));
        let high = high.map(|cut| last_before(cut).filter(|_| self.is_discrete()).map_or(cut.clone(), Cut::above));
        ValueSet::between(low.cloned(), high)
    }

    fn is_discrete(&self) -> bool {
        match &self.ty {
            Type::Like(example) => matches!(**example, Rich::Months(_)),
            ty => matches!(ty, Type::Int(..) | Type::Date(..)),
        }
    }

    fn passes(&mut self, gates: &mut Gates, mut cut: Cut) -> Bit {
        if let Some(example) = plain_value(&self.ty).filter(|v| self.ty != Type::Any && !v.is_same_kind(&cut.value)) {
            return Bit::TRUE.is(cut.precedes(&example));
        }
        if let Some(place) = ordinal(&cut.value).filter(|_| self.is_discrete()) {
            // Nothing lies between 3 and 4, so "above 3" and "from 3.5" are both "from 4".
            let first = if cut.above { &place.floor() + &Number::ONE } else { place.ceil() };
            let Some(first) = from_ordinal(&cut.value, &first) else { return Bit::FALSE };
            cut = Cut::below(first);
        }
        let (min, max) = self.ty.bounds();
        if min.is_some_and(|min| cut.precedes(min)) {
            return Bit::TRUE;
        }
        if max.is_some_and(|max| !cut.precedes(max)) {
            return Bit::FALSE;
        }
        if let Some(&bit) = self.thresholds.get(&cut) {
            return bit;
        }
        let bit = gates.preferring(self.preferred.as_ref().is_some_and(|value| cut.precedes(value)));
        if let Some((_, &lower)) = self.thresholds.range(..&cut).next_back() {
            gates.require([!bit, lower]);
        }
        if let Some((_, &higher)) = self.thresholds.range((Bound::Excluded(&cut), Bound::Unbounded)).next() {
            gates.require([!higher, bit]);
        }
        self.thresholds.insert(cut, bit);
        bit
    }
}
