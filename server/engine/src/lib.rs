//! The RuleLens evaluator: many cases at a time in machine words.
//!
//! What rules mean is written once, over any [`Logic`]. With [`Words`] a truth value is one bit for each of 512
//! cases, and that is the evaluator. With a solver's literals it is the SAT encoding.

mod batch;
mod column;
mod conditions;
mod facts;
mod inference;
mod lanes;
mod logic;
mod tally;
mod view;
mod words;

pub use batch::{Batch, Overflows, Refusal, Schedule, Status, Statuses};
pub use column::{Column, Entry};
pub use conditions::{Evaluator, connective};
pub use facts::{Facts, Outcome, Overlay, Store};
pub use inference::rounds;
pub use lanes::Lanes;
pub use logic::{Combination, Logic};
pub use tally::Tally;
pub use view::{Focus, Omission, Omissions, View};
pub use words::Words;
