//! What every job here needs from its caller.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use rulelens_formats::cases::Input;
use rulelens_logic::{Budget, Limits};
use rulelens_model::{ItemId, RuleBase, Source, Span};

/// A rule base without syntax or type errors, and the words for its parts.
pub trait Rules: Sync {
    fn source(&self) -> &dyn Source;

    /// The text of a span, on one line.
    fn quote(&self, span: Span) -> String;

    /// "`reject_young`", or "the rule on line 14".
    fn mention(&self, item: ItemId) -> String;
}

/// Opens a case table, or says why it cannot.
pub type Open<'a> = dyn Fn(&Path) -> Result<Box<dyn Input>, String> + Sync + 'a;

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub rules: &'a dyn Rules,
    pub open: &'a Open<'a>,
    pub progress: &'a (dyn Fn(Progress) + Sync),
    pub cancel: &'a AtomicBool,
    /// For each question to the solver.
    pub budget: Budget,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    /// So many cases have run.
    Cases(u64),
    /// So many of so many questions are settled.
    Proofs(usize, usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cancelled")]
pub struct Cancelled;

impl<'a> Context<'a> {
    pub fn base(&self) -> &'a RuleBase {
        self.rules.source().base()
    }

    pub fn limits(&self) -> Limits<'a> {
        Limits { budget: self.budget, cancel: self.cancel }
    }

    pub(crate) fn report(&self, progress: Progress) -> Result<(), Cancelled> {
        (self.progress)(progress);
        if self.cancel.load(Ordering::Relaxed) { Err(Cancelled) } else { Ok(()) }
    }
}
