//! Every diagnostic of a well-formed rule base, found by trying every case.

mod behaviour;
mod redundancy;
mod structure;

use std::collections::BTreeSet;

use crate::{Cycle, Evaluator, Name, RuleBase, Value};

/// A diagnostic: its code, and what it is about. A `usize` is an index into the list of its kind.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    /// Once for the name, however often it is tested.
    DanglingCondition(Name),
    Cycle(Cycle),
    /// The later rule, and the name.
    Contradiction(usize, Name),
    DeadRule(usize),
    RedundantRule(usize),
    /// The rule, and the indices into [`Cond::operands`](crate::Cond::operands) that lead to the part.
    RedundantCondition(usize, Vec<usize>),
    /// The later rule.
    Ambiguity(usize),
    /// A hypothesis, or one word of it.
    UselessConclusion(Name, Option<Value>),
    UnusedFinding(Name),
    /// A class, or one value of it.
    UnreachableClass(Name, Option<Value>),
    MissingRule(Name),
    FailedAssertion(usize),
    NoValidCase,
    DeadValue(Name, Value),
    ForcedValue(Name, Value),
    RedundantConstraint(usize),
}

impl Fault {
    pub fn code(&self) -> &'static str {
        match self {
            Self::DanglingCondition(..) => "dangling-condition",
            Self::Cycle(_) => "cycle",
            Self::Contradiction(..) => "contradiction",
            Self::DeadRule(_) => "dead-rule",
            Self::RedundantRule(_) => "redundant-rule",
            Self::RedundantCondition(..) => "redundant-condition",
            Self::Ambiguity(_) => "ambiguity",
            Self::UselessConclusion(..) => "useless-conclusion",
            Self::UnusedFinding(_) => "unused-finding",
            Self::UnreachableClass(..) => "unreachable-class",
            Self::MissingRule(_) => "missing-rule",
            Self::FailedAssertion(_) => "failed-assertion",
            Self::NoValidCase => "no-valid-case",
            Self::DeadValue(..) => "dead-value",
            Self::ForcedValue(..) => "forced-value",
            Self::RedundantConstraint(_) => "redundant-constraint",
        }
    }
}

/// Where a cycle has no meaning, only the faults that need no evaluation.
pub fn diagnose(base: &RuleBase) -> BTreeSet<Fault> {
    let mut faults: BTreeSet<Fault> = structure::faults(base).into_iter().collect();
    let Some(evaluator) = Evaluator::new(base) else { return faults };
    let cases = base.cases();
    let outcomes: Vec<_> = cases.iter().map(|case| evaluator.run(case)).collect();
    let behaviour = behaviour::Behaviour::new(base, &outcomes);
    if behaviour.valid.is_empty() {
        faults.insert(Fault::NoValidCase);
    } else {
        faults.extend(behaviour.faults());
        faults.extend(redundancy::faults(base, &cases, &behaviour.live));
    }
    faults
}
