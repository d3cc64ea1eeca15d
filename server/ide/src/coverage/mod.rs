//! The last test run, as the editor shows it.

use std::ops::Range;
use std::path::Path;

use rulelens_model::{Changes, Diagnostic};

use crate::{Action, Lens, Model, Project, Target};

#[derive(Default)]
pub struct State {}

impl State {
    /// Follows an edit; without `changes` the rule base was read anew.
    pub fn absorb(&mut self, _model: &Model, _changes: Option<&Changes>) {}
}

pub fn diagnostics(_project: &Project) -> Vec<Diagnostic> {
    Vec::new()
}

pub fn lenses(_project: &Project, _path: &Path, _bytes: Range<usize>) -> Vec<Lens> {
    Vec::new()
}

pub fn hover(_project: &Project, _target: Target) -> Vec<String> {
    Vec::new()
}

pub fn actions(_project: &Project, _path: &Path, _bytes: Range<usize>) -> Vec<Action> {
    Vec::new()
}
