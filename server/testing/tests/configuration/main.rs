//! Covering arrays and suitable configurations, against plain enumeration.

mod benchmarks;
mod checker;
mod parameters;
mod random;

use std::sync::atomic::AtomicBool;

use rulelens_logic::{Budget, Limits};
use rulelens_model::{Given, RuleBase};
use rulelens_testing::configuration::{Effort, Existing, Plan, Request};

static NEVER: AtomicBool = AtomicBool::new(false);

fn limits() -> Limits<'static> {
    Limits { budget: Budget::default(), cancel: &NEVER }
}

fn cover(base: &RuleBase, strength: usize, effort: Effort) -> Vec<Vec<Given>> {
    let plan = Plan::new(base, &Request { strength, ..Request::default() }, limits()).expect("a plan");
    let covering = plan.cover(&Existing::default(), effort, 0, &|_, _| ()).expect("an array");
    assert_eq!(covering.before.undecided, 0);
    covering.cases
}
