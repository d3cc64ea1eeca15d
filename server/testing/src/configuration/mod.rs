//! Configuration knowledge bases.

use rulelens_model::ItemId;

use crate::Context;
use crate::run::{Outcome, Problem};

/// The outcome of each `require … suits …` test.
pub(crate) fn judge(_context: &Context, tests: &[ItemId]) -> Vec<(Outcome, Option<Problem>)> {
    vec![
        (Outcome::NotRun, Some(Problem::stating("`require … suits …` tests cannot be run yet".into())));
        tests.len()
    ]
}
