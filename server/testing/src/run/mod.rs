//! A run of the tests: making one, storing it, and telling what it still says after edits.

mod firings;
mod last;
mod prints;
mod record;
mod results;
mod runner;
mod store;
mod tally;
mod why;

pub use firings::from_firings;
pub use last::{Affected, Figures, LastRun};
pub use record::{CaseName, CaseResult, NameFigures, Outcome, Problem, RuleFigures, Run, TableResult, Totals, verdict};
pub(crate) use results::name_of;
pub use runner::{Measured, Plan, run};
pub use store::{FOLDER, StoreError, stored_path};
pub(crate) use why::Puzzle;
