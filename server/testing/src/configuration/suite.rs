//! The rows that a suite already has.

use std::ops::ControlFlow;
use std::path::PathBuf;

use rulelens_engine::{Batch, Lanes, Schedule};
use rulelens_model::{Change, Diagnostic, Given, ItemId, Place, RuleBase, Source, Span, TextEdit};
use rustc_hash::FxHashSet;

use super::seeds::{Seed, loosened};
use super::validity::Row;
use super::{Plan, Refusal, TupleCoverage};
use crate::measures::Score;
use crate::suite::{Cases, Origin, Suite, Visitor, stream};
use crate::{Context, Rules};

#[derive(Default)]
pub struct Existing {
    /// Without repeats.
    pub(super) rows: Vec<Row>,
    /// Every row, if they are to be extended.
    pub(super) seeds: Vec<Seed>,
    /// The first table or row that could not be read.
    fault: Option<Refusal>,
}

impl Plan<'_> {
    /// The suite's tests belong to the plan's rule base, which need not be that of the context.
    pub fn read(&self, context: &Context, suite: &Suite) -> Result<Existing, Refusal> {
        self.read_as(self.base, context, suite, false)
    }

    /// Tables to extend. All of each must be readable, but a row may leave findings open.
    pub fn read_seeds(&self, context: &Context, tables: Vec<PathBuf>) -> Result<Existing, Refusal> {
        if tables.is_empty() {
            return Ok(Existing::default());
        }
        let mut existing = self.read_as(&loosened(self.base), context, &Suite::default().with_tables(tables), true)?;
        existing.fault.take().map_or(Ok(existing), Err)
    }

    fn read_as(
        &self,
        base: &RuleBase,
        context: &Context,
        suite: &Suite,
        keeps_seeds: bool,
    ) -> Result<Existing, Refusal> {
        let mut reader =
            Reader { plan: self, suite, keeps_seeds, seen: FxHashSet::default(), all: Existing::default() };
        let context = Context { rules: &Bare(base), ..*context };
        let (_, notes) = stream(&context, suite, &mut reader).map_err(|_| Refusal::Cancelled)?;
        let mut faults = suite.tables.iter().zip(notes).filter_map(|(path, notes)| Some((path.clone(), notes.fault?)));
        let unread = faults.next().map(|(path, fault)| Refusal::Table(path, fault.to_string()));
        Ok(Existing { fault: unread.or(reader.all.fault), ..reader.all })
    }

    /// Counts these cases as existing too, except those that are refused.
    pub fn include(&self, cases: &[Vec<Given>], existing: &mut Existing) {
        let (schedule, mut batch) = (Schedule::new(self.base), Batch::default());
        for cases in cases.chunks(Lanes::COUNT) {
            let refused: Lanes = batch.load(self.base, &schedule, cases).into_iter().map(|(lane, _)| lane).collect();
            let statuses = batch.run(self.base, &schedule);
            existing
                .rows
                .extend(self.space.rows(&batch, self.counted(&statuses) & Lanes::first(cases.len()) & !refused));
        }
    }
}

struct Reader<'a> {
    plan: &'a Plan<'a>,
    suite: &'a Suite,
    keeps_seeds: bool,
    seen: FxHashSet<Row>,
    all: Existing,
}

impl Visitor for Reader<'_> {
    type Worker = ();
    type Output = Existing;

    fn visit(&self, (): &mut (), cases: &Cases) -> Existing {
        let (mut read, mut lanes) = (Existing::default(), self.plan.counted(&cases.statuses));
        if let (Origin::Rows(table, rows), true) = (cases.origin, self.keeps_seeds) {
            let table = &self.suite.tables[table];
            let refused = cases.refusals.first().map(|(lane, cause)| format!("row {}: {cause}", rows.numbers[*lane]));
            match self.plan.seeds(cases, table, &rows.numbers) {
                Ok((seeds, whole)) => (read.seeds, lanes) = (seeds, lanes & whole),
                Err(refusal) => read.fault = Some(refusal),
            }
            read.fault = refused.map(|cause| Refusal::Table(table.clone(), cause)).or(read.fault);
        }
        Existing { rows: self.plan.space.rows(cases.batch, lanes), ..read }
    }

    fn merge(&mut self, more: Existing) -> ControlFlow<()> {
        self.all.rows.extend(more.rows.into_iter().filter(|row| self.seen.insert(row.clone())));
        self.all.seeds.extend(more.seeds);
        self.all.fault = self.all.fault.take().or(more.fault);
        ControlFlow::Continue(())
    }
}

/// A rule base without text, which is all that reading cases needs.
struct Bare<'a>(&'a RuleBase);

impl Source for Bare<'_> {
    fn base(&self) -> &RuleBase {
        self.0
    }

    fn locate(&self, _: Span) -> Option<Place> {
        None
    }

    fn diagnostics(&self) -> Vec<Diagnostic> {
        Vec::new()
    }

    fn rewrite(&self, _: &Change) -> Option<Vec<TextEdit>> {
        None
    }
}

impl Rules for Bare<'_> {
    fn source(&self) -> &dyn Source {
        self
    }

    fn quote(&self, _: Span) -> String {
        String::new()
    }

    fn mention(&self, item: ItemId) -> String {
        format!("a {}", self.0.item(item).noun())
    }
}

impl TupleCoverage {
    pub fn score(&self) -> Score {
        let [covered, uncovered, infeasible, undecided] =
            [self.covered, self.uncovered + self.undecided, self.infeasible, self.undecided]
                .map(|count| count as usize);
        Score { covered, uncovered, infeasible, undecided }
    }
}
