//! Configuration knowledge bases: suitable configurations, covering arrays, and the review of generated cases.

mod array;
mod bits;
mod configure;
mod count;
mod cover;
mod effort;
mod factor;
mod obstacle;
mod parts;
mod refusal;
mod requirements;
mod seeds;
mod space;
mod suitability;
mod suite;
mod table;
mod validity;

pub use configure::{Condition, Configurator, Suitable};
pub use cover::{Covering, MAX_STRENGTH, Plan, Request, TupleCoverage};
pub use effort::Effort;
pub use obstacle::Obstacle;
pub use refusal::Refusal;
pub use requirements::Requirements;
pub use seeds::Remark;
pub use suitability::{Judgement, Suitability};
pub use suite::Existing;
pub use table::CaseWriter;

use rulelens_model::ItemId;

use crate::Context;
use crate::run::{Outcome, Problem};

/// The outcome of each `require … suits …` test.
pub(crate) fn judge(context: &Context, tests: &[ItemId]) -> Vec<(Outcome, Option<Problem>)> {
    let suitability = std::cell::LazyCell::new(|| Suitability::new(context.base(), context.limits()));
    let outcome = |&test: &ItemId| match suitability.judge(test) {
        Judgement::Passed => (Outcome::Passed, None),
        Judgement::Failed { expected, actual } => {
            (Outcome::Failed, Some(Problem { expected: Some(expected), ..Problem::stating(actual) }))
        }
        Judgement::Undecided => {
            let why = "it could be neither proved nor refuted, for an opaque condition or the solver's budget";
            (Outcome::NotRun, Some(Problem::stating(why.into())))
        }
    };
    tests.iter().map(outcome).collect()
}
