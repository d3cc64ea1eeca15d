//! All that is to be said of one project, in an order that finds those of any stretch of text.
//!
//! This is made anew after each edit, so it takes no diagnostic's exact place: that is for the few that are shown.

use std::ops::{Range, RangeInclusive};
use std::path::Path;
use std::sync::Arc;

use itertools::chain;
use rulelens_model::{Diagnostic, Span, Subject};
use rustc_hash::FxHashMap;

use crate::allow::Allows;
use crate::{Model, Project, coverage};

#[derive(Default)]
pub(crate) struct Located {
    /// Each file's are together, statement by statement.
    in_order: Vec<(u64, Arc<Diagnostic>)>,
    /// In a format without statements, the upper half of an order is the file's number and the lower an offset.
    files: FxHashMap<Arc<Path>, u64>,
}

impl Located {
    /// What reading, the checks and the last run found, less what `allow` comments silence, plus those that are unused.
    pub fn of(project: &Project) -> Self {
        let (model, verdicts, allows) = (project.model(), project.verdicts(), Allows::of(project));
        let others = chain(model.source().diagnostics(), coverage::diagnostics(project)).collect::<Vec<_>>();
        let unused = allows.unused(project, chain(&others, verdicts.iter().map(Arc::as_ref)));
        let all = chain(chain(others, unused).map(Arc::new), verdicts.iter().cloned());
        let mut located = Self::default();
        // In two passes, so that the processor can overlap the many waits for memory in each.
        let shown = all.filter(|it| !allows.silence(it)).map(|it| (it.span, it)).collect::<Vec<_>>();
        located.in_order = shown.into_iter().filter_map(|(span, it)| Some((located.order(model, span)?, it))).collect();
        located.in_order.sort_unstable_by(|(order, one), (next, other)| {
            order.cmp(next).then_with(|| within_statement(one).cmp(&within_statement(other)))
        });
        located
    }

    /// Those that touch the bytes, and others of the same statements.
    pub fn near(&self, model: &Model, path: &Path, bytes: Range<usize>) -> impl Iterator<Item = &Arc<Diagnostic>> {
        let found = self.orders(model, path, bytes).map(|orders| {
            let rest = &self.in_order[self.in_order.partition_point(|(order, _)| order < orders.start())..];
            &rest[..rest.partition_point(|(order, _)| order <= orders.end())]
        });
        found.unwrap_or_default().iter().map(|(_, diagnostic)| diagnostic)
    }

    fn order(&mut self, model: &Model, span: Span) -> Option<u64> {
        if let Some(program) = model.program() {
            return program.order(span);
        }
        let (place, next) = (model.locate(span)?, self.files.len() as u64);
        Some(*self.files.entry(place.file).or_insert(next) << 32 | place.bytes.start as u64)
    }

    fn orders(&self, model: &Model, path: &Path, bytes: Range<usize>) -> Option<RangeInclusive<u64>> {
        match model.program() {
            Some(program) => program.orders(path, bytes),
            None => self.files.get(path).map(|file| file << 32..=file << 32 | u64::from(u32::MAX)),
        }
    }
}

fn within_statement(diagnostic: &Diagnostic) -> impl Ord {
    let text = if let Subject::Text(text) = &diagnostic.subject { Some(text) } else { None };
    (diagnostic.span.start, diagnostic.span.end, diagnostic.code, text)
}
