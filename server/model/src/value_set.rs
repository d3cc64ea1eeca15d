//! Sets of values, as unions of intervals.

use std::ops::Bound;

use itertools::Itertools;

use crate::{Comparison, Value};

/// A place between values: just below or just above one.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Cut {
    pub value: Value,
    pub above: bool,
}

impl Cut {
    pub fn below(value: Value) -> Self {
        Self { value, above: false }
    }

    pub fn above(value: Value) -> Self {
        Self { value, above: true }
    }

    /// Whether `value` lies on the upper side of this cut.
    #[inline]
    pub fn precedes(&self, value: &Value) -> bool {
        if self.above { *value > self.value } else { *value >= self.value }
    }
}

/// Equal sets of cuts have equal representations.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ValueSet(Repr);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Repr {
    /// By far the commonest set, kept free of allocation.
    One(Value),
    /// Membership flips at each of the ascending cuts.
    Cuts { starts_inside: bool, cuts: Box<[Cut]> },
}

impl ValueSet {
    pub const TRUE: Self = Self(Repr::One(Value::TRUE));

    pub fn all() -> Self {
        Self::from_cuts(true, Vec::new())
    }

    pub fn one(value: Value) -> Self {
        Self(Repr::One(value))
    }

    pub fn of(values: impl IntoIterator<Item = Value>) -> Self {
        Self::union(values.into_iter().map(Self::one))
    }

    pub fn range(low: Bound<Value>, high: Bound<Value>) -> Self {
        let cut = |bound, is_high: bool| match bound {
            Bound::Included(value) => Some(Cut { value, above: is_high }),
            Bound::Excluded(value) => Some(Cut { value, above: !is_high }),
            Bound::Unbounded => None,
        };
        Self::between(cut(low, false), cut(high, true))
    }

    /// What lies between two cuts; `None` is no bound.
    pub fn between(low: Option<Cut>, high: Option<Cut>) -> Self {
        if low.is_some() && high.is_some() && low >= high {
            return Self::from_cuts(false, Vec::new());
        }
        Self::from_cuts(low.is_none(), low.into_iter().chain(high).collect())
    }

    /// The values `x` for which `x comparison value` holds.
    pub fn comparing(comparison: Comparison, value: Value) -> Self {
        match comparison {
            Comparison::Equal => Self::one(value),
            Comparison::NotEqual => Self::one(value).complement(),
            Comparison::Less => Self::between(None, Some(Cut::below(value))),
            Comparison::LessOrEqual => Self::between(None, Some(Cut::above(value))),
            Comparison::Greater => Self::between(Some(Cut::above(value)), None),
            Comparison::GreaterOrEqual => Self::between(Some(Cut::below(value)), None),
        }
    }

    pub fn union(sets: impl IntoIterator<Item = Self>) -> Self {
        let mut depth = 0;
        let mut steps = Vec::new();
        for (low, high) in sets.into_iter().flat_map(|set| set.intervals()) {
            match low {
                Some(cut) => steps.push((cut, 1)),
                None => depth += 1,
            }
            steps.extend(high.map(|cut| (cut, -1)));
        }
        steps.sort();
        let starts_inside = depth > 0;
        let mut cuts = Vec::new();
        for same_cut in steps.chunk_by(|a, b| a.0 == b.0) {
            let was_inside = depth > 0;
            depth += same_cut.iter().map(|(_, step)| step).sum::<i64>();
            if was_inside != (depth > 0) {
                cuts.push(same_cut[0].0.clone());
            }
        }
        Self::from_cuts(starts_inside, cuts)
    }

    pub fn complement(&self) -> Self {
        match &self.0 {
            Repr::One(value) => Self::from_cuts(true, vec![Cut::below(value.clone()), Cut::above(value.clone())]),
            Repr::Cuts { starts_inside, cuts } => Self::from_cuts(!starts_inside, cuts.to_vec()),
        }
    }

    pub fn intersection(&self, other: &Self) -> Self {
        match (&self.0, &other.0) {
            (Repr::One(value), _) if other.contains(value) => self.clone(),
            (_, Repr::One(value)) if self.contains(value) => other.clone(),
            (
                Repr::Cuts { starts_inside: mine, cuts: my_cuts },
                Repr::Cuts { starts_inside: theirs, cuts: their_cuts },
            ) => {
                let mut inside = (*mine, *theirs);
                let cuts = my_cuts.iter().merge_join_by(their_cuts, Ord::cmp).filter_map(|passed| {
                    let was_in_both = inside.0 && inside.1;
                    inside = (inside.0 != passed.has_left(), inside.1 != passed.has_right());
                    (was_in_both != (inside.0 && inside.1)).then(|| passed.into_left().clone())
                });
                Self::from_cuts(*mine && *theirs, cuts.collect())
            }
            _ => Self::from_cuts(false, Vec::new()),
        }
    }

    #[inline]
    pub fn contains(&self, value: &Value) -> bool {
        match &self.0 {
            Repr::One(only) => only == value,
            Repr::Cuts { starts_inside, cuts } => {
                *starts_inside != (cuts.partition_point(|cut| cut.precedes(value)) % 2 == 1)
            }
        }
    }

    pub fn as_one(&self) -> Option<&Value> {
        match &self.0 {
            Repr::One(value) => Some(value),
            Repr::Cuts { .. } => None,
        }
    }

    /// Whether it is made of single values.
    pub fn is_finite(&self) -> bool {
        self.intervals().iter().all(|ends| matches!(ends, (Some(low), Some(high)) if low.value == high.value))
    }

    pub fn is_all(&self) -> bool {
        matches!(&self.0, Repr::Cuts { starts_inside: true, cuts } if cuts.is_empty())
    }

    /// The ascending, disjoint intervals that make up the set; `None` is no bound.
    pub fn intervals(&self) -> smallvec::SmallVec<[(Option<Cut>, Option<Cut>); 2]> {
        match &self.0 {
            Repr::One(value) => smallvec::smallvec![(Some(Cut::below(value.clone())), Some(Cut::above(value.clone())))],
            Repr::Cuts { starts_inside, cuts } => {
                let mut ends = starts_inside.then_some(None).into_iter().chain(cuts.iter().cloned().map(Some));
                std::iter::from_fn(|| Some((ends.next()?, ends.next().flatten()))).collect()
            }
        }
    }

    /// Whether it holds the lowest values, and the ascending cuts at which that changes. `None` for one value.
    #[inline]
    pub fn as_cuts(&self) -> Option<(bool, &[Cut])> {
        match &self.0 {
            Repr::One(_) => None,
            Repr::Cuts { starts_inside, cuts } => Some((*starts_inside, cuts)),
        }
    }

    /// The values at which it starts and ends, whether or not it holds them.
    pub fn edges(&self) -> impl Iterator<Item = &Value> {
        let (_, cuts) = self.as_cuts().unwrap_or_default();
        self.as_one().into_iter().chain(cuts.iter().map(|cut| &cut.value))
    }

    fn from_cuts(starts_inside: bool, cuts: Vec<Cut>) -> Self {
        match cuts.as_slice() {
            [low, high] if !starts_inside && low.value == high.value => Self::one(low.value.clone()),
            _ => Self(Repr::Cuts { starts_inside, cuts: cuts.into() }),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn set_algebra_agrees_with_comparing_each_value() {
        use Comparison::*;
        let tests: Vec<(Comparison, i64)> = [Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual]
            .into_iter()
            .flat_map(|comparison| [2, 4].map(|bound| (comparison, bound)))
            .collect();
        for &(first, a) in &tests {
            for &(second, b) in &tests {
                let (left, right) = (ValueSet::comparing(first, a.into()), ValueSet::comparing(second, b.into()));
                let by_union = ValueSet::union([left.complement(), right.complement()]).complement();
                assert_eq!(left.intersection(&right), by_union);
                for x in 1..=5 {
                    let (in_left, in_right) = (first.holds(x.cmp(&a)), second.holds(x.cmp(&b)));
                    let value = Value::from(x);
                    assert_eq!(left.complement().contains(&value), !in_left);
                    assert_eq!(left.intersection(&right).contains(&value), in_left && in_right);
                    assert_eq!(ValueSet::union([left.clone(), right.clone()]).contains(&value), in_left || in_right);
                }
            }
        }
    }

    #[test]
    fn a_range_of_one_value_is_that_value() {
        let three = || Bound::Included(Value::from(3));
        assert_eq!(ValueSet::range(three(), three()), ValueSet::one(3.into()));
        assert!(ValueSet::range(three(), Bound::Excluded(3.into())).intervals().is_empty());
    }
}
