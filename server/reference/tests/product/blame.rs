//! What a report blames must be enough to bring its fault about.

use std::collections::BTreeSet;

use rulelens_ide::Report;
use rulelens_reference::{Cond, Evaluator, Fault, Outcome, RuleBase, Statement, Status};

use crate::reports::describe;
use crate::seeds::{Notes, Sample};

pub const CHECKED: [&str; 6] = [
    "blame for dead-rule",
    "blame for redundant-rule",
    "blame for no-valid-case",
    "blame for dead-value",
    "blame for forced-value",
    "blame for redundant-constraint",
];

/// `faults` are all those of the rule base.
pub fn check(sample: &Sample, fault: &Fault, report: &Report, faults: &BTreeSet<Fault>, notes: &mut Notes) {
    let base = sample.base;
    let mut blamed = sample.blamed(report);
    let is_dead = |at: &Statement| {
        matches!(at, Statement::Rule(rule) if faults.contains(&Fault::DeadRule(*rule)))
            || matches!(at, Statement::Rule(_)) && base.dangling_tests().iter().any(|test| test.0 == *at)
    };
    let is_valid = |outcome: &Outcome| outcome.status != Status::Invalid;
    let suffices = match *fault {
        // The root cause has its own report, with its own constraints.
        Fault::DeadRule(_) if blamed.iter().any(is_dead) => return,
        Fault::DeadRule(rule) => {
            let constraints = base.constraints_on(rule);
            never(base, &blamed, |outcome| outcome.fired[rule] && outcome.satisfies(&constraints))
        }
        Fault::DeadValue(name, value) => never(base, &blamed, |o| is_valid(o) && o.facts.has(name, value)),
        Fault::ForcedValue(name, value) => never(base, &blamed, |o| is_valid(o) && !o.facts.has(name, value)),
        Fault::RedundantConstraint(index) => {
            !blamed.contains(&Statement::Constraint(index))
                && never(base, &blamed, |o| is_valid(o) && !o.facts.holds(&base.constraints[index].condition))
        }
        Fault::NoValidCase => {
            blamed.extend(sample.statement(&report.at));
            blamed.retain(|statement| matches!(statement, Statement::Constraint(_)));
            let without = |one: &Statement| Vec::from_iter(blamed.iter().copied().filter(|other| other != one));
            never(base, &blamed, is_valid) && !blamed.iter().any(|one| never(base, &without(one), is_valid))
        }
        Fault::RedundantRule(_) if report.message.contains("only what it already needs") => return,
        Fault::RedundantRule(rule) => {
            // A rule of a `first` block speaks for those that can take its turn.
            for later in (0..base.rules.len()).filter(|&later| sample.blamed(report).contains(&Statement::Rule(later)))
            {
                blamed.extend(base.earlier_in_block(later).map(Statement::Rule));
            }
            stand_in_for(base, rule, &blamed)
        }
        _ => return,
    };
    notes.saw(format!("blame for {}", report.code));
    if !suffices {
        notes.mismatch(format!("wrong blame for {}", report.code), describe(report));
    }
}

/// Whether something is never so once only the blamed constraints are left.
fn never(base: &RuleBase, blamed: &[Statement], is_so: impl Fn(&Outcome) -> bool) -> bool {
    let mut rest = base.clone();
    for (index, constraint) in rest.constraints.iter_mut().enumerate() {
        if !blamed.contains(&Statement::Constraint(index)) {
            constraint.condition = Cond::Bool(true);
        }
    }
    let evaluator = Evaluator::new(&rest).expect("constraints make no cycle");
    !base.cases().iter().any(|case| is_so(&evaluator.run(case)))
}

/// Whether the blamed rules and defaults give each value that the rule gave, once it is gone.
fn stand_in_for(base: &RuleBase, rule: usize, blamed: &[Statement]) -> bool {
    let (rest, constraints) = (base.without(&Fault::RedundantRule(rule)), base.constraints_on(rule));
    let (Some(with), Some(without)) = (Evaluator::new(base), Evaluator::new(&rest)) else { return true };
    base.cases().iter().all(|case| {
        let (before, after) = (with.run(case), without.run(case));
        let mut gave = before.facts.all.iter().filter(|fact| fact.source == Some(Statement::Rule(rule)));
        // A default yields to a later rule that is just as redundant, and already counted as gone.
        let by_default =
            |name| blamed.iter().any(|at| matches!(at, Statement::Default(i) if base.defaults[*i].name == name));
        !before.satisfies(&constraints)
            || gave.all(|lost| {
                let mut same = after.facts.of(lost.name).filter(|fact| fact.value == lost.value);
                by_default(lost.name) || same.any(|fact| fact.source.is_some_and(|source| blamed.contains(&source)))
            })
    })
}
