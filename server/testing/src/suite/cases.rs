//! One batch of cases that has been run.

use rulelens_engine::{Batch, Facts, Lanes, Statuses, Words};
use rulelens_formats::cases::Rows;
use rulelens_model::{Given, ItemId, NameId, RuleBase};

#[derive(Clone, Copy)]
pub enum Origin<'a> {
    /// The test in each lane.
    Tests(&'a [ItemId]),
    /// The place of the table in the suite, and its rows.
    Rows(usize, &'a Rows),
}

pub struct Cases<'a> {
    pub origin: Origin<'a>,
    /// How many cases came before these.
    pub first: u64,
    pub batch: &'a Batch,
    /// A lane that holds no case, or a refused one, has no status.
    pub statuses: Statuses,
    /// The lanes whose cases are refused, ascending, each with the cause.
    pub refusals: Vec<(usize, String)>,
}

impl Origin<'_> {
    pub fn count(&self) -> usize {
        match self {
            Self::Tests(tests) => tests.len(),
            Self::Rows(_, rows) => rows.numbers.len(),
        }
    }
}

impl Cases<'_> {
    pub fn refusal(&self, lane: usize) -> Option<&str> {
        let place = self.refusals.binary_search_by_key(&lane, |(lane, _)| *lane).ok()?;
        Some(&self.refusals[place].1)
    }

    /// The lanes that have a status.
    pub fn accepted(&self) -> Lanes {
        self.statuses.ok | self.statuses.conflict | self.statuses.invalid
    }

    /// The name of a test, or what labels a row; a row may have nothing.
    pub fn label<'s>(&'s self, base: &'s RuleBase, lane: usize) -> &'s str {
        match self.origin {
            Origin::Tests(tests) => base.item(tests[lane]).label.as_deref().unwrap_or_default(),
            Origin::Rows(_, rows) => &rows.labels[lane],
        }
    }
}

/// What the findings hold in one lane, without those that hold the same when left out.
pub fn case_in_lane(base: &RuleBase, facts: &impl Facts<Words>, findings: &[NameId], lane: usize) -> Vec<Given> {
    let given = |&name: &NameId| {
        let given = Given { name, values: facts.column(name).in_lane(lane).map(|(value, _)| value.clone()).collect() };
        (base.declaration(name)?.values_when_left_out() != Some(&given.values)).then_some(given)
    };
    findings.iter().filter_map(given).collect()
}
