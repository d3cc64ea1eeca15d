//! Joining partial cases that agree on the findings that they share.

use rulelens_engine::Lanes;
use rulelens_model::{Given, NameId};
use rustc_hash::FxHashMap;

use crate::search::Case;

/// Joined cases, one to a lane, so that a partial case is compared with all of them at once.
#[derive(Default)]
struct Shelf<'a> {
    setting: FxHashMap<NameId, Lanes>,
    holding: FxHashMap<&'a Given, Lanes>,
    cases: Vec<Case>,
}

/// Each goes into the first case that agrees with it.
pub(super) fn merge(partial: &[Case]) -> Vec<Case> {
    let mut shelves: Vec<Shelf> = Vec::new();
    for case in partial {
        match shelves.iter_mut().find_map(|shelf| Some((shelf.room_for(case)?, shelf))) {
            Some((lane, shelf)) => shelf.put(lane, case),
            None => shelves.push_mut(Shelf::default()).put(0, case),
        }
    }
    shelves.into_iter().flat_map(|shelf| shelf.cases).collect()
}

impl<'a> Shelf<'a> {
    /// An unused lane agrees with anything.
    fn room_for(&self, case: &[Given]) -> Option<usize> {
        let narrow = |open: Lanes, given: &Given| {
            let [setting, holding] = [self.setting.get(&given.name), self.holding.get(given)];
            let agreeing = !setting.copied().unwrap_or_default() | holding.copied().unwrap_or_default();
            Some(open & agreeing).filter(|open| !open.is_empty())
        };
        case.iter().try_fold(Lanes::ALL, narrow)?.iter().next()
    }

    fn put(&mut self, lane: usize, case: &'a [Given]) {
        self.cases.resize_with(self.cases.len().max(lane + 1), Case::new);
        for given in case {
            let setting = self.setting.entry(given.name).or_default();
            if !setting.contains(lane) {
                setting.insert(lane);
                self.holding.entry(given).or_default().insert(lane);
                self.cases[lane].push(given.clone());
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;
    use rulelens_model::Id;

    use super::*;

    #[test]
    fn each_case_joins_the_first_that_agrees_with_it() {
        let mut rng = Rng::with_seed(1);
        let mut case = || -> Case {
            let names = rng.choose_multiple(0..6, 4).into_iter();
            names.map(|name| Given::one(NameId::from_index(name), rng.i64(0..12).into())).collect()
        };
        let partial: Vec<Case> = (0..3000).map(|_| case()).collect();
        let mut expected: Vec<Case> = Vec::new();
        for case in &partial {
            let agrees =
                |other: &&mut Case| itertools::iproduct!(case, other.iter()).all(|(a, b)| a.name != b.name || a == b);
            match expected.iter_mut().find(agrees) {
                Some(other) => other.extend(case.iter().filter(|it| !other.contains(it)).cloned().collect::<Case>()),
                None => expected.push(case.clone()),
            }
        }
        assert!((Lanes::COUNT + 1..partial.len()).contains(&expected.len()));
        assert_eq!(merge(&partial), expected);
    }
}
