//! Configuration knowledge bases.

mod condition;
mod review;
mod verdict;

pub use condition::parse_condition;
pub use review::{Over, Question, Round, round};
pub use verdict::{Addition, Verdict, record};
