//! The rows that a suite already has.

use std::ops::ControlFlow;

use itertools::Itertools;
use rulelens_engine::{Batch, Lanes, Schedule};
use rulelens_model::{Change, Diagnostic, Given, ItemId, Place, RuleBase, Source, Span, TextEdit};
use rustc_hash::FxHashSet;

use super::validity::Row;
use super::{Plan, Refusal, TupleCoverage};
use crate::measures::Score;
use crate::suite::{Cases, Origin, Suite, Visitor, case_in_lane, stream};
use crate::{Context, Rules};

#[derive(Default)]
pub struct Existing {
    /// Without repeats.
    pub(super) rows: Vec<Row>,
    /// Every case, if they were asked for.
    pub cases: Vec<Vec<Given>>,
    /// The first table or row that could not be read.
    pub fault: Option<Refusal>,
}

impl Plan<'_> {
    /// The suite's tests belong to the plan's rule base, which need not be that of the context.
    pub fn read(&self, context: &Context, suite: &Suite, keeps_cases: bool) -> Result<Existing, Refusal> {
        let schedule = Schedule::new(self.base);
        let mut reader =
            Reader { plan: self, suite, schedule, keeps_cases, seen: FxHashSet::default(), all: Existing::default() };
        let context = Context { rules: &Bare(self.base), ..*context };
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
            existing.rows.extend(self.rows(&batch, &statuses, Lanes::first(cases.len()) & !refused));
        }
    }
}

struct Reader<'a> {
    plan: &'a Plan<'a>,
    suite: &'a Suite,
    schedule: Schedule,
    keeps_cases: bool,
    seen: FxHashSet<Row>,
    all: Existing,
}

impl Visitor for Reader<'_> {
    type Worker = ();
    type Output = Existing;

    fn visit(&self, (): &mut (), cases: &Cases) -> Existing {
        let kept = if self.keeps_cases { cases.accepted() } else { Lanes::NONE };
        let case = |lane| case_in_lane(self.plan.base, cases.batch, self.schedule.findings(), lane);
        let fault = match (cases.origin, cases.refusals.first()) {
            (Origin::Rows(table, rows), Some((lane, cause))) => {
                Some(Refusal::Table(self.suite.tables[table].clone(), format!("row {}: {cause}", rows.numbers[*lane])))
            }
            _ => None,
        };
        let rows = self.plan.rows(cases.batch, &cases.statuses, cases.accepted());
        Existing { rows, cases: kept.iter().map(case).collect_vec(), fault }
    }

    fn merge(&mut self, more: Existing) -> ControlFlow<()> {
        self.all.rows.extend(more.rows.into_iter().filter(|row| self.seen.insert(row.clone())));
        self.all.cases.extend(more.cases);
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
