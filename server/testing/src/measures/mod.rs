//! Barr's five coverage measures, `each-rule` and `mcdc`.
//!
//! Each measure is a list of [`Goal`]s. When a goal is met is written once, over any logic: over lanes it measures
//! what cases cover, and over a solver's literals it proves a goal infeasible or finds a case for it.

mod blame;
mod goal;
mod measure;
mod obligations;
mod region;
mod truths;
mod watch;

pub(crate) use blame::rules_that_invalidate;
pub use goal::Goal;
pub use measure::{Measure, Score};
pub use obligations::{GoalId, Obligation, Obligations, Standing};
pub(crate) use region::Surveyor;
pub(crate) use truths::Truths;
pub(crate) use watch::Watch;
