//! The values of one name or expression, each with when it holds.

use rulelens_model::{Comparison, Number, Value};
use smallvec::SmallVec;

use crate::Logic;

pub struct Entry<L: Logic> {
    pub term: L::Term,
    pub certainty: Number,
    pub when: L::Bit,
}

pub struct Column<L: Logic> {
    /// Ascending by term and then certainty, without repeats.
    entries: Vec<Entry<L>>,
    /// When any of the first `i` entries holds. Kept only where there are many and no two hold together.
    pub(crate) running: Box<[L::Bit]>,
    /// With `running`, the whole part of each entry if all are numbers, since those compare far more quickly.
    pub(crate) floors: Box<[i64]>,
}

impl<L: Logic> Entry<L> {
    pub fn certain(term: impl Into<L::Term>, when: L::Bit) -> Self {
        Self { term: term.into(), certainty: Number::ONE, when }
    }
}

impl<L: Logic> Column<L> {
    /// The entries may come in any order, and repeat.
    pub fn new(logic: &mut L, mut entries: Vec<Entry<L>>) -> Self {
        entries.retain(|entry| entry.when != L::FALSE);
        entries.sort_by(|a, b| (&a.term, &a.certainty).cmp(&(&b.term, &b.certainty)));
        entries.dedup_by(|later, kept| {
            let is_repeat = later.term == kept.term && later.certainty == kept.certainty;
            if is_repeat {
                kept.when = logic.or(kept.when, later.when);
            }
            is_repeat
        });
        Self { entries, running: Box::default(), floors: Box::default() }
    }

    pub fn constant(value: Value) -> Self {
        Self { entries: vec![Entry::certain(value, L::TRUE)], running: Box::default(), floors: Box::default() }
    }

    pub fn entries(&self) -> &[Entry<L>] {
        &self.entries
    }

    /// When it has a value.
    pub fn known(&self, logic: &mut L) -> L::Bit {
        self.running.last().copied().unwrap_or_else(|| logic.any(self.entries.iter().map(|entry| entry.when)))
    }

    /// When it has two different values.
    pub fn conflicts(&self, logic: &mut L) -> L::Bit {
        self.disagrees_with(logic, self)
    }

    /// When it has a value that differs from one of the other's.
    pub fn disagrees_with(&self, logic: &mut L, other: &Self) -> L::Bit {
        let ((values, symbols), (other_values, other_symbols)) = (self.split(), other.split());
        let mut clashes = SmallVec::<[L::Bit; 4]>::new();
        for (lower, higher) in [(values, other_values), (other_values, values)] {
            let mut lower = lower.iter().peekable();
            let mut has_lower = L::FALSE;
            for entry in higher {
                while let Some(below) = lower.next_if(|below| below.term < entry.term) {
                    has_lower = logic.or(has_lower, below.when);
                }
                clashes.push(logic.and(has_lower, entry.when));
            }
        }
        for (some, others) in [(symbols, other.entries()), (other_symbols, values)] {
            for (a, b) in itertools::iproduct!(some, others) {
                let differ = logic.differ(&a.term, &b.term);
                clashes.push(logic.all([a.when, b.when, differ]));
            }
        }
        logic.any(clashes)
    }

    /// When it has a value that the other lacks, or holds with less certainty.
    pub fn exceeds(&self, logic: &mut L, other: &Self) -> L::Bit {
        let (values, symbols) = other.split();
        let mut excess = L::FALSE;
        for entry in &self.entries {
            let candidates = match L::as_value(&entry.term) {
                Some(_) => {
                    let from = values.partition_point(|other| other.term < entry.term);
                    &values[from..values.partition_point(|other| other.term <= entry.term)]
                }
                None => values,
            };
            let mut unmatched = entry.when;
            for rival in candidates.iter().chain(symbols).filter(|rival| rival.certainty >= entry.certainty) {
                let equal = logic.equal(&entry.term, &rival.term);
                let matched = logic.and(equal, rival.when);
                unmatched = logic.and(unmatched, !matched);
            }
            excess = logic.or(excess, unmatched);
        }
        excess
    }

    /// When the name is concluded and its highest certainty compares so. Being false is not being concluded.
    pub fn certainty(&self, logic: &mut L, comparison: Comparison, bound: &Number) -> L::Bit {
        let mut concluded: Vec<(&Number, L::Bit)> = Vec::new();
        for entry in &self.entries {
            let is_false = logic.equal(&entry.term, &Value::FALSE.into());
            concluded.push((&entry.certainty, logic.and(entry.when, !is_false)));
        }
        concluded.sort_by(|a, b| a.0.cmp(b.0));
        let holds = concluded.into_iter().fold(L::FALSE, |so_far, (certainty, when)| {
            match comparison.holds(certainty.cmp(bound)) {
                true => logic.or(so_far, when),
                false => logic.and(so_far, !when),
            }
        });
        logic.doubtful_certainty(self).map_or(holds, |(is_unknown, guess)| logic.choose(is_unknown, guess, holds))
    }

    /// The entries that are plain values, and those that only stand for one.
    fn split(&self) -> (&[Entry<L>], &[Entry<L>]) {
        self.entries.split_at(self.entries.partition_point(|entry| L::as_value(&entry.term).is_some()))
    }
}

// Derives would ask the same of `L` itself.
impl<L: Logic> Clone for Entry<L> {
    fn clone(&self) -> Self {
        Self { term: self.term.clone(), certainty: self.certainty.clone(), when: self.when }
    }
}

impl<L: Logic> Clone for Column<L> {
    fn clone(&self) -> Self {
        Self { entries: self.entries.clone(), running: self.running.clone(), floors: self.floors.clone() }
    }
}

impl<L: Logic> Default for Column<L> {
    fn default() -> Self {
        Self { entries: Vec::new(), running: Box::default(), floors: Box::default() }
    }
}

impl<L: Logic> PartialEq for Column<L> {
    fn eq(&self, other: &Self) -> bool {
        let same = |(a, b): (&Entry<L>, &Entry<L>)| a.when == b.when && a.term == b.term && a.certainty == b.certainty;
        self.entries.len() == other.entries.len() && self.entries.iter().zip(&other.entries).all(same)
    }
}
