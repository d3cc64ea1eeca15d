//! The tie between the model and the text that it came from.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use crate::{Change, Diagnostic, NameId, RuleBase};

/// A stretch of source that only its [`Source`] can locate. Offsets are bytes from an anchor, which for the rule
/// language is a statement, so that an edit moves no span outside the statements that it touches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub anchor: u32,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(anchor: u32, bytes: Range<usize>) -> Self {
        Self { anchor, start: bytes.start as u32, end: bytes.end as u32 }
    }

    /// Counted from its anchor.
    pub fn bytes(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub file: Arc<Path>,
    pub bytes: Range<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TextEdit {
    pub place: Place,
    pub text: String,
}

/// A file and its imports, in any format, lowered into the model.
pub trait Source: Send + Sync {
    fn base(&self) -> &RuleBase;

    /// Where the span is now; `None` once its text is gone.
    fn locate(&self, span: Span) -> Option<Place>;

    /// What stands there in the words of its author, where the text itself is markup.
    fn quote(&self, _: Span) -> Option<String> {
        None
    }

    /// Where expressions spell names, in a format whose structural rules do not keep these places.
    fn mentions(&self) -> Option<Vec<(NameId, Span)>> {
        None
    }

    /// What reading found wrong: syntax, type and name errors.
    fn diagnostics(&self) -> Vec<Diagnostic>;

    /// Why cases cannot be evaluated, where the model only approximates its source.
    fn inexact(&self) -> Option<Diagnostic> {
        None
    }

    /// Puts a check's diagnostic in the format's own terms, or withholds it.
    fn refine(&self, diagnostic: Diagnostic) -> Option<Diagnostic> {
        Some(diagnostic)
    }

    /// The edits that make the change and keep all else, comments included; `None` if the format cannot express it.
    fn rewrite(&self, change: &Change) -> Option<Vec<TextEdit>>;
}
