//! Random valid cases.

use std::collections::HashMap;

use fastrand::Rng;
use itertools::Itertools;

use crate::base::Base;

/// The same endless series each time. A case has a number for each finding; yes is 1.
pub fn random(base: &Base) -> impl Iterator<Item = Vec<u32>> {
    let column: HashMap<&String, usize> = base.findings().map(|finding| &finding.name).zip(0..).collect();
    let constraints = base.constraints().map(|c| (column[&c.premise], column[&c.other], c.required)).collect_vec();
    let mut rng = Rng::with_seed(2);
    std::iter::repeat_with(move || {
        let mut case = Vec::from_iter(base.findings().map(|finding| match finding.max {
            Some(max) => rng.u32(..=max),
            None => u32::from(rng.f32() < base.truth_rate),
        }));
        for &(premise, other, required) in &constraints {
            if (case[other] == 1) != required {
                case[premise] = 0;
            }
        }
        case
    })
}

pub fn csv(base: &Base, cases: usize) -> impl Iterator<Item = String> {
    let header = base.findings().map(|finding| &finding.name).join(",");
    [header].into_iter().chain(random(base).take(cases).map(|case| case.iter().join(",")))
}
