//! Test runs, coverage, generation, selection, pruning and mutation.

pub mod configuration;
mod context;
pub mod difference;
pub mod generate;
pub mod measures;
pub mod mutate;
pub mod paths;
pub mod prune;
pub mod run;
mod search;
pub mod select;
mod set_cover;
pub mod suite;
mod variant;

pub use context::{Cancelled, Context, Open, Progress, Rules};
pub use search::Effort;
