//! The outcome of each case, as far as cases are listed one by one.

use itertools::Itertools;
use rulelens_engine::Lanes;
use rulelens_model::{Given, NameId, Role, RuleBase, Vertex};

use super::prints::{Print, Prints};
use super::why::{Puzzle, why};
use super::{CaseName, CaseResult, Outcome, Problem, Run, TableResult, Totals};
use crate::Context;
use crate::suite::{Cases, Failure, Origin, Verdicts, case_in_lane};

/// How many failures are explained.
const MAX_EXPLAINED: usize = 10;

/// What one batch adds to a run.
pub(super) struct Results {
    table: Option<usize>,
    totals: Totals,
    listed: Vec<Listed>,
    expects: Vec<NameId>,
}

struct Listed {
    test: Print,
    result: CaseResult,
    to_explain: Option<(Vec<Given>, Puzzle)>,
}

pub(super) struct Recorder<'a> {
    context: &'a Context<'a>,
    pub prints: Prints,
    pub run: Run,
    findings: Vec<NameId>,
    explained: usize,
}

pub(crate) fn name_of(base: &RuleBase, cases: &Cases, lane: usize) -> CaseName {
    let row = if let Origin::Rows(table, rows) = cases.origin { Some((table, rows.numbers[lane])) } else { None };
    CaseName { label: cases.label(base, lane).to_string(), row }
}

impl<'a> Recorder<'a> {
    pub fn new(context: &'a Context<'a>, tables: Vec<TableResult>) -> Self {
        let base = context.base();
        let prints = Prints::new(base, |_| true);
        let run = Run { tables, constraints: prints.of_constraints(), ..Run::default() };
        Self { context, prints, run, findings: base.names_with_role(Role::Finding), explained: 0 }
    }

    pub fn results(&self, cases: &Cases, verdicts: &Verdicts) -> Results {
        let refused: Lanes = cases.refusals.iter().map(|(lane, _)| *lane).collect();
        let outcomes = [
            (Outcome::Passed, verdicts.passed),
            (Outcome::Failed, verdicts.failed),
            (Outcome::Inconclusive, verdicts.inconclusive),
            (Outcome::Refused, refused),
        ];
        let mut results = Results { table: None, totals: Totals::default(), listed: Vec::new(), expects: Vec::new() };
        outcomes.iter().for_each(|(outcome, lanes)| results.totals.add(*outcome, lanes.count() as u64));
        let mut listed = Lanes::first(cases.origin.count());
        if let Origin::Rows(table, rows) = cases.origin {
            results.table = Some(table);
            results.expects = rows.expectations.iter().map(|(name, ..)| *name).dedup().collect();
            listed = match self.run.tables[table].rows.len() / TableResult::MAX_LISTED {
                0 => listed,
                1 => verdicts.failed | refused,
                _ => Lanes::NONE,
            };
        }
        let explained: Lanes = verdicts.failed.iter().take(MAX_EXPLAINED - self.explained).collect();
        for lane in listed.iter() {
            results.listed.push(self.list(cases, lane, verdicts.outcome(lane), explained.contains(lane)));
        }
        results
    }

    fn list(&self, cases: &Cases, lane: usize, outcome: Outcome, is_explained: bool) -> Listed {
        let base = self.context.base();
        let mut problem = cases.refusal(lane).map(|cause| Problem::stating(cause.into()));
        let mut to_explain = None;
        if outcome == Outcome::Failed {
            let Failure { expected, actual, causes, puzzle } = Failure::of(self.context.rules, cases, lane);
            let rests_on = match causes.as_slice() {
                [] => self.run.constraints.clone(),
                causes => causes.iter().filter_map(|&cause| self.prints.of(cause)).collect(),
            };
            problem = Some(Problem { expected: Some(expected), actual, why: Vec::new(), rests_on });
            to_explain = is_explained.then(|| (case_in_lane(base, cases.batch, &self.findings, lane), puzzle));
        }
        let test =
            if let Origin::Tests(tests) = cases.origin { self.prints.of(Vertex::Item(tests[lane])) } else { None };
        let result = CaseResult { case: name_of(base, cases, lane), outcome, problem: problem.map(Box::new) };
        Listed { test: test.unwrap_or_default(), result, to_explain }
    }

    pub fn merge(&mut self, results: Results) {
        for Listed { test, mut result, to_explain } in results.listed {
            if let (Some((case, puzzle)), Some(problem)) = (to_explain, &mut result.problem)
                && self.explained < MAX_EXPLAINED
            {
                self.explained += 1;
                problem.why = why(self.context, &case, &puzzle);
            }
            let Some(table) = results.table.map(|table| &mut self.run.tables[table]) else {
                self.run.tests.push((test, result));
                continue;
            };
            if table.rows.len() < TableResult::MAX_LISTED * if result.problem.is_some() { 2 } else { 1 } {
                table.rows.push(result);
            }
        }
        if let Some(table) = results.table.map(|table| &mut self.run.tables[table]) {
            table.totals += results.totals;
            table.expects.extend(results.expects.iter().filter_map(|&name| self.prints.of(Vertex::Name(name))));
            table.expects.sort();
            table.expects.dedup();
        }
    }
}
