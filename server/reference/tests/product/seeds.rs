//! Runs a comparison on many seeds, and shrinks what fails.

use std::panic::{AssertUnwindSafe, catch_unwind};

use itertools::Itertools;
use rayon::prelude::*;
use rulelens_reference::{Options, Printed, RuleBase, generate, print, shrink};

pub const SEEDS: u64 = 2_000;

/// A rule base and its text.
pub struct Sample<'a> {
    pub base: &'a RuleBase,
    pub printed: Printed,
    /// For a comparison's own random choices.
    pub seed: u64,
}

/// What a comparison found.
#[derive(Default)]
pub struct Notes {
    /// The kind of each, and its details.
    mismatches: Vec<(String, String)>,
    seen: Vec<String>,
}

impl Notes {
    pub fn mismatch(&mut self, kind: impl Into<String>, details: impl Into<String>) {
        self.mismatches.push((kind.into(), details.into()));
    }

    /// Notes that something was put to the test, so that a test can demand that it was.
    pub fn saw(&mut self, what: impl Into<String>) {
        self.seen.push(what.into());
    }

    fn details(&self, kind: &str) -> Option<&str> {
        self.mismatches.iter().find(|mismatch| mismatch.0 == kind).map(|mismatch| mismatch.1.as_str())
    }
}

/// Fails on any mismatch, and unless all that is `expected` was seen.
pub fn compare(seeds: u64, options: Options, expected: &[&str], check: impl Fn(&Sample, &mut Notes) + Sync) {
    compare_on(seeds, |seed| generate(seed, options), expected, check);
}

pub fn compare_on(
    seeds: u64,
    make: impl Fn(u64) -> RuleBase + Sync,
    expected: &[&str],
    check: impl Fn(&Sample, &mut Notes) + Sync,
) {
    let run = |base: &RuleBase, layout: u64, seed: u64| {
        let mut notes = Notes::default();
        let sample = Sample { base, printed: print(base, layout), seed };
        if let Err(panic) = catch_unwind(AssertUnwindSafe(|| check(&sample, &mut notes))) {
            notes.mismatch("panic", panic.downcast_ref::<String>().cloned().unwrap_or_default());
        }
        notes
    };
    let only = variable("RULELENS_SEED");
    let seeds = only.map_or(0..variable("RULELENS_SEEDS").unwrap_or(seeds), |seed| seed..seed + 1);
    let all: Vec<_> = seeds.into_par_iter().map(|seed| (seed, run(&make(seed), seed, seed))).collect();

    let failures = all.iter().flat_map(|(seed, notes)| notes.mismatches.iter().map(|(kind, _)| (kind, *seed)));
    let kinds = failures.unique().into_group_map().into_iter().sorted().collect_vec();
    for (kind, failing) in &kinds {
        let size = |seed: &u64| print(&make(*seed), 0).text.len();
        let seed = failing.iter().copied().min_by_key(size).expect("a kind has a failure");
        let fails = |base: &RuleBase, layout| run(base, layout, seed).details(kind).is_some();
        let base = make(seed);
        let layout = if fails(&base, 0) { 0 } else { seed };
        let base = shrink(base, |smaller| fails(smaller, layout));
        let (text, notes) = (print(&base, layout).text, run(&base, layout, seed));
        let details = notes.details(kind).unwrap_or("it did not happen again");
        eprintln!("=== {kind}: {} seeds, such as {seed}\n{text}--- {details}\n", failing.len());
    }
    assert!(kinds.is_empty(), "the product and the model differ: {}", kinds.iter().map(|kind| kind.0).join(", "));

    for what in expected.iter().filter(|_| only.is_none()) {
        assert!(all.iter().any(|(_, notes)| notes.seen.iter().any(|seen| seen == what)), "{what} never occurred");
    }
}

fn variable(name: &str) -> Option<u64> {
    Some(std::env::var(name).ok()?.parse().unwrap_or_else(|_| panic!("{name} must be a whole number")))
}
