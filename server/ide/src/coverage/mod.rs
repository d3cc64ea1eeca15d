//! Execution paths and the last test run, as the editor and the command line show them.

mod actions;
mod diagnostics;
mod figures;
mod hover;
mod lenses;
mod listing;
mod pruning;
mod wording;

use std::sync::Arc;

use itertools::Itertools;
use parking_lot::Mutex;
use rulelens_model::graph::PathCounts;
use rulelens_model::{Changes, ItemId, Source, Span};
use rulelens_testing::Rules;
use rulelens_testing::run::{LastRun, Run};

pub use actions::{ADD_TEST, PRUNE, Uncovered, actions};
pub use diagnostics::diagnostics;
pub use figures::{RuleCoverage, is_measured, rule_coverage};
pub use hover::hover;
pub use lenses::{RUN_TESTS, SHOW_CASES, lenses};
pub use listing::{Whereabouts, first_rows, whereabouts};
pub use pruning::{Pruned, PruningError, Round, prune};
pub use wording::{as_test, obstacle};

use crate::{Model, Project};

#[derive(Default)]
pub struct State {
    pub(crate) paths: Mutex<PathCounts>,
    last: Option<LastRun>,
    notable: diagnostics::Notable,
}

impl State {
    /// Follows an edit; without `changes` the rule base was read anew.
    pub fn absorb(&mut self, model: &Model, changes: Option<&Changes>) {
        let Some(changes) = changes else {
            self.paths = Mutex::default();
            return self.set_run(model, self.last.as_ref().map(|last| last.run.clone()));
        };
        self.paths.get_mut().update(model.base(), changes);
        if let Some(last) = &mut self.last {
            last.update(model.base(), changes);
            self.notable.update(model.base(), changes);
        }
    }

    pub fn last(&self) -> Option<&LastRun> {
        self.last.as_ref()
    }

    fn set_run(&mut self, model: &Model, run: Option<Arc<Run>>) {
        self.last = run.map(|run| LastRun::new(model.base(), run));
        self.notable = self.last.as_ref().map(|last| diagnostics::Notable::new(model.base(), last)).unwrap_or_default();
    }
}

impl Project {
    /// The run may be of any version of the rules.
    pub fn set_run(&mut self, run: Option<Arc<Run>>) {
        let mut coverage = std::mem::take(&mut self.coverage);
        coverage.set_run(self.model(), run);
        self.coverage = coverage;
    }
}

impl Rules for Model {
    fn source(&self) -> &dyn Source {
        self.source()
    }

    fn quote(&self, span: Span) -> String {
        self.excerpt(span).unwrap_or_default().split_whitespace().join(" ")
    }

    fn mention(&self, item: ItemId) -> String {
        self.mention(item)
    }
}
