//! Which cases of a batch pass.

use rulelens_engine::{Column, Evaluator, Facts, Lanes, Logic, Statuses, Words};
use rulelens_formats::cases::Expected;
use rulelens_model::{Expectation, ItemId, ItemKind, NameId, RuleBase, Value, ValueSet};

use super::Origin;
use crate::run::Outcome;

/// A lane with a status is in exactly one of these.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Verdicts {
    pub passed: Lanes,
    pub failed: Lanes,
    pub inconclusive: Lanes,
}

impl Verdicts {
    /// A lane without a status is taken to hold a refused case.
    pub fn outcome(&self, lane: usize) -> Outcome {
        let outcomes = [
            (self.passed, Outcome::Passed),
            (self.failed, Outcome::Failed),
            (self.inconclusive, Outcome::Inconclusive),
        ];
        outcomes.iter().find(|(lanes, _)| lanes.contains(lane)).map_or(Outcome::Refused, |(_, outcome)| *outcome)
    }

    pub fn of(base: &RuleBase, facts: &impl Facts<Words>, origin: Origin, statuses: &Statuses) -> Self {
        let (mut expect_ok, mut expect_invalid, mut unmet) = (Lanes::NONE, Lanes::NONE, Lanes::NONE);
        match origin {
            Origin::Tests(tests) => {
                let mut evaluator = Evaluator::<Words>::default();
                for (lane, &test) in tests.iter().enumerate() {
                    match expectation(base, test) {
                        Expectation::Unstated => {}
                        Expectation::Invalid => expect_invalid.insert(lane),
                        Expectation::Holds(condition) => {
                            expect_ok.insert(lane);
                            if !evaluator.truth(base.into(), facts, test, condition).contains(lane) {
                                unmet.insert(lane);
                            }
                        }
                    }
                }
            }
            Origin::Rows(_, rows) => {
                (expect_ok, expect_invalid) = (Lanes(rows.expect_ok), Lanes(rows.expect_invalid));
                unmet = Lanes(rows.expect_conflict);
                for (name, expected, mask) in &rows.expectations {
                    expect_ok |= Lanes(*mask);
                    unmet |= Lanes(*mask) & !meets(base, facts, *name, expected);
                }
            }
        }
        let fine = statuses.ok & !expect_invalid & !unmet;
        let (passed, inconclusive) = (fine & expect_ok | statuses.invalid & expect_invalid, fine & !expect_ok);
        Self { passed, inconclusive, failed: (statuses.ok | statuses.conflict | statuses.invalid) & !passed & !fine }
    }
}

pub(super) fn expectation(base: &RuleBase, test: ItemId) -> Expectation {
    match &base.item(test).kind {
        ItemKind::Test(test) => test.expectation,
        _ => Expectation::Unstated,
    }
}

/// The lanes, among those that are ok, in which a name is as a row expects.
pub(super) fn meets(base: &RuleBase, facts: &impl Facts<Words>, name: NameId, expected: &Expected) -> Lanes {
    let (column, logic) = (facts.column(name), &mut Words::default());
    match expected {
        Expected::Near(value) => {
            let near = column.entries().iter().filter(|entry| entry.term.is_near(value));
            logic.any(near.map(|entry| entry.when))
        }
        Expected::NotTrue => !has_value(logic, column, &Value::TRUE),
        Expected::Values(values) if values.len() == 1 && !base.is_set(name) => has_value(logic, column, &values[0]),
        Expected::Values(values) => {
            let has_no_other = !column.lanes_in(&ValueSet::of(values.iter().cloned()).complement());
            values.iter().fold(has_no_other, |lanes, value| lanes & has_value(logic, column, value))
        }
    }
}

/// When a column holds a value. A search, because names with thousands of values are asked about each of them.
pub(crate) fn has_value<L: Logic>(logic: &mut L, column: &Column<L>, value: &Value) -> L::Bit {
    let entries = column.entries();
    if entries.last().is_some_and(|last| L::as_value(&last.term).is_none()) {
        return logic.member(column, &ValueSet::one(value.clone()));
    }
    let from = entries.partition_point(|entry| L::as_value(&entry.term) < Some(value));
    logic.any(entries[from..].iter().take_while(|entry| L::as_value(&entry.term) == Some(value)).map(|it| it.when))
}
