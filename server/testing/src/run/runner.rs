//! Running a suite and measuring what it covers.

use std::ops::ControlFlow;

use rulelens_model::{ItemId, ItemKind, Vertex};

use super::results::{Recorder, Results};
use super::tally::Tally;
use super::{CaseName, CaseResult, Problem, Run, TableResult};
use crate::measures::{GoalId, Measure, Obligations, Standing, Truths, Watch, rules_that_invalidate};
use crate::search::{Effort, settle};
use crate::suite::{Cases, Suite, Verdicts, Visitor, stream};
use crate::{Cancelled, Context, configuration};

#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// Each with how hard to try to prove its uncovered obligations infeasible.
    pub measures: Vec<(Measure, Effort)>,
}

impl Plan {
    pub fn measuring(measures: impl IntoIterator<Item = Measure>, effort: Effort) -> Self {
        Self { measures: measures.into_iter().map(|measure| (measure, effort)).collect() }
    }
}

/// A run, with what only holds for the rule base as it is now.
pub struct Measured {
    pub run: Run,
    pub obligations: Obligations,
    /// For each goal.
    pub standings: Vec<Standing>,
}

pub fn run(context: &Context, suite: &Suite, plan: &Plan) -> Result<Measured, Cancelled> {
    let base = context.base();
    let measures: Vec<Measure> = plan.measures.iter().map(|(measure, _)| *measure).collect();
    let obligations =
        Obligations::insisting(base, &measures, |measure| !plan.measures.contains(&(measure, Effort::Bounded)));
    let own = Suite::of(context.rules.source()).tables;
    let tables = suite.tables.iter().map(|path| TableResult {
        path: path.clone(),
        is_extra: !own.contains(path),
        ..TableResult::default()
    });
    let mut runner = Runner {
        context,
        obligations: &obligations,
        watch: Watch::new(base, &obligations, obligations.ids()),
        standings: vec![Standing::Undecided; obligations.ids().len()],
        open: obligations.ids().len(),
        recorder: Recorder::new(context, tables.collect()),
    };
    let (workers, notes) = stream(context, suite, &mut runner)?;
    let Runner { mut standings, recorder: Recorder { prints, mut run, .. }, .. } = runner;
    for (table, notes) in run.tables.iter_mut().zip(notes) {
        table.fault = notes.fault.map(|fault| fault.to_string());
        (table.ignored_columns, table.ignored_sheets) = (notes.ignored_columns, notes.ignored_sheets);
    }
    let tallies: Vec<Tally> = workers.into_iter().map(|(_, tally)| tally).collect();
    Tally::record(&tallies, base, &obligations.graph, &prints, &mut run);
    let is_suitability = |(_, test): &(usize, ItemId)| matches!(base.item(*test).kind, ItemKind::Suitability { .. });
    let (places, tests): (Vec<_>, Vec<_>) = suite.tests.iter().copied().enumerate().filter(is_suitability).unzip();
    let judged = if tests.is_empty() { Vec::new() } else { configuration::judge(context, &tests) };
    for (place, test, (outcome, problem)) in itertools::izip!(places, tests, judged) {
        let case = CaseName { label: base.item(test).label.as_deref().unwrap_or_default().into(), row: None };
        let problem = problem.map(|problem| Box::new(Problem { rests_on: run.constraints.clone(), ..problem }));
        run.tests
            .insert(place, (prints.of(Vertex::Item(test)).unwrap_or_default(), CaseResult { case, outcome, problem }));
    }
    settle(context, &obligations, &plan.measures, &mut standings)?;
    run.measures =
        obligations.measures().map(|(measure, _)| (measure, obligations.score(measure, &standings))).collect();
    Ok(Measured { run, obligations, standings })
}

struct Runner<'a> {
    context: &'a Context<'a>,
    obligations: &'a Obligations,
    watch: Watch<'a>,
    standings: Vec<Standing>,
    /// How many goals are not covered.
    open: usize,
    recorder: Recorder<'a>,
}

impl Visitor for Runner<'_> {
    type Worker = (Truths, Tally);
    /// With the goals that are newly covered, and how many cases count.
    type Output = (Results, Vec<GoalId>, usize);

    fn visit(&self, (truths, tally): &mut Self::Worker, cases: &Cases) -> Self::Output {
        let (base, graph) = (self.context.base(), &self.obligations.graph);
        let verdicts = Verdicts::of(base, cases.batch, cases.origin, &cases.statuses);
        let rightly_invalid = verdicts.passed & cases.statuses.invalid;
        let invalidating = rules_that_invalidate(base, cases.batch, rightly_invalid);
        truths.update(base, graph, cases.batch);
        tally.add(base, graph, cases, truths, &invalidating);
        let mut met: Vec<GoalId> =
            invalidating.iter().filter_map(|(rule, _)| self.obligations.firing_of(*rule)).collect();
        self.watch.observe(cases.batch, truths, cases.statuses.ok, |id, _| met.push(id));
        (self.recorder.results(cases, &verdicts), met, (cases.statuses.ok | rightly_invalid).count())
    }

    fn merge(&mut self, (results, met, counted): Self::Output) -> ControlFlow<()> {
        self.recorder.merge(results);
        self.recorder.run.counted += counted as u64;
        for id in met {
            let before = std::mem::replace(&mut self.standings[id as usize], Standing::Covered);
            self.open -= usize::from(before != Standing::Covered);
        }
        self.watch.narrow(self.open, |id| self.standings[id as usize] != Standing::Covered);
        ControlFlow::Continue(())
    }
}
