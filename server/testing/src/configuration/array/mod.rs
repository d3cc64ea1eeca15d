//! Covering arrays under constraints: a greedy start, then local search that removes rows.

mod drafts;
mod greedy;
mod ledger;
mod matrix;
mod preference;
mod scan;
mod search;
mod tuple;
mod wanted;

use std::sync::atomic::{AtomicBool, Ordering};

use super::validity::{Choice, Row};

pub use greedy::{Greedy, Start};
pub use ledger::Ledger;
pub use preference::prefer;
pub use search::Search;
pub use tuple::Family;

/// What an array must keep.
pub struct Fixed {
    /// These never change, and are not part of the result.
    pub whole: Vec<Row>,
    /// The result starts with a row for each of these sets of choices. With each stands a valid row that makes them.
    pub partial: Vec<(Vec<Choice>, Row)>,
}

/// The tuples that some valid row has, and whether the rows that were given at the start cover them.
#[derive(Clone, Debug, Default)]
pub struct Census {
    pub covered: u64,
    pub uncovered: u64,
    pub undecided: u64,
    /// The first few that are uncovered.
    pub examples: Vec<Vec<Choice>>,
}

#[derive(Clone, Copy)]
pub struct Watch<'a> {
    pub cancel: &'a AtomicBool,
    /// Gets how much of the present stage is done, and of how much.
    pub progress: &'a dyn Fn(usize, usize),
}

impl Watch<'_> {
    fn is_wanted(&self) -> bool {
        !self.cancel.load(Ordering::Relaxed)
    }

    fn proceed(&self, done: usize, total: usize) -> Option<()> {
        (self.progress)(done, total);
        self.is_wanted().then_some(())
    }
}
