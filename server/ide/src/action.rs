//! What a user can click.

use std::ops::Range;

use rulelens_model::TextEdit;
use serde_json::{Map, Value};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Command {
    pub title: String,
    pub name: &'static str,
    /// The fields of its one argument, besides the document and position that it was invoked at.
    pub fields: Map<String, Value>,
}

impl Command {
    pub fn new(title: impl Into<String>, name: &'static str) -> Self {
        Self { title: title.into(), name, fields: Map::new() }
    }

    pub fn with(mut self, field: &str, value: impl Into<Value>) -> Self {
        self.fields.insert(field.into(), value.into());
        self
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lens {
    pub bytes: Range<usize>,
    pub command: Command,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ActionKind {
    QuickFix,
    Refactor,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Action {
    pub title: String,
    pub kind: ActionKind,
    pub edits: Vec<TextEdit>,
    /// Runs after the edits are made.
    pub command: Option<Command>,
    /// An editor may apply it without asking which.
    pub is_preferred: bool,
}

impl Action {
    pub fn editing(title: impl Into<String>, edits: Vec<TextEdit>) -> Self {
        Self { title: title.into(), kind: ActionKind::QuickFix, edits, command: None, is_preferred: false }
    }

    pub fn running(command: Command) -> Self {
        Self { command: Some(command.clone()), ..Self::editing(command.title, Vec::new()) }
    }
}
