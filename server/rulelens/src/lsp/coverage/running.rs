//! Running tests from the editor. They run on a copy of the rules, so that typing goes on meanwhile.

use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use rulelens_ide::coverage::{RUN_TESTS, obstacle};
use rulelens_ide::logic::Budget;
use rulelens_ide::model::TextEdit;
use rulelens_ide::testing::measures::Measure;
use rulelens_ide::testing::run::{Plan, Run, run};
use rulelens_ide::testing::suite::Suite;
use rulelens_ide::testing::{Context, Effort, Progress};
use rulelens_ide::{Model, Project, counted};
use serde::Deserialize;

use super::explorer::{Explorer, RunReport};
use super::stored;
use crate::files::open_table;
use crate::lsp::types::{MessageType, Uri};
use crate::lsp::{Job, Routes};

#[derive(Deserialize)]
struct Order {
    uri: Uri,
    /// Only what the edits since the last run can affect.
    #[serde(default)]
    affected: bool,
    /// Only the tests and tables with these ids, and the tables of such rows.
    include: Option<Vec<String>>,
}

pub struct Snapshot {
    pub model: Model,
    pub last: Option<Arc<Run>>,
    budget: Budget,
}

pub fn register(routes: &mut Routes) {
    routes.job("rulelens/runTests", |job, order| run_tests(job, order).map(|(report, _)| report));
    routes.command(RUN_TESTS, |job, order| {
        let (report, run) = run_tests(job, order)?;
        let totals = run.totals();
        let unread = run
            .tables
            .iter()
            .filter_map(|table| Some(format!(" {}: {}.", table.path.display(), table.fault.as_ref()?)));
        let unread = unread.collect::<String>();
        let kind = if totals.failed + totals.refused > 0 || !unread.is_empty() {
            MessageType::Warning
        } else {
            MessageType::Info
        };
        job.session.show(kind, format!("{totals}: {}.{unread}", run.verdict()));
        Ok(report)
    });
}

impl Snapshot {
    pub fn of(project: &Project) -> Self {
        let last = project.coverage.last().map(|last| last.run.clone());
        Self { model: project.model().clone(), last, budget: project.settings().budget }
    }

    pub fn edited(self, edits: &[TextEdit]) -> Self {
        Self { model: self.model.edited(edits), ..self }
    }

    /// The file's own tests, and the tables that the last run was given besides.
    pub fn last_suite(&self) -> Suite {
        Suite::of(self.model.source()).with_tables(self.last.iter().flat_map(|last| last.extra_tables()))
    }

    fn refuse_unrunnable(&self) -> Result<()> {
        obstacle(&self.model).map_or(Ok(()), |obstacle| bail!("the rules cannot be run, as {obstacle}"))
    }

    pub fn with_context<T>(&self, job: &Job, title: &str, work: impl FnOnce(&Context) -> T) -> Result<T> {
        self.refuse_unrunnable()?;
        let shown = job.progress(title);
        let progress = |progress| match progress {
            Progress::Cases(count) => shown.report(&counted(count, "case"), None),
            Progress::Proofs(done, all) => shown.report("proving", Some((done * 100 / all.max(1)) as u32)),
        };
        Ok(work(&Context {
            rules: &self.model,
            open: &open_table,
            progress: &progress,
            cancel: job.cancel,
            budget: self.budget,
        }))
    }

    pub fn run(&self, job: &Job, suite: &Suite, effort: Effort) -> Result<Arc<Run>> {
        let plan = Plan::measuring((effort != Effort::None).then_some(Measure::AllEdges), effort);
        Ok(Arc::new(self.with_context(job, "Running the tests", |context| run(context, suite, &plan))??.run))
    }
}

fn run_tests(job: &Job, order: Order) -> Result<(RunReport, Arc<Run>)> {
    let (snapshot, affected) = job.session.view(&order.uri, |view| {
        let last = view.project.coverage.last().filter(|_| order.affected);
        (Snapshot::of(view.project), last.map(|last| last.affected(view.model().source()).suite))
    })?;
    let (model, own) = (&snapshot.model, Suite::of(snapshot.model.source()));
    let whole = if own.is_empty() { snapshot.last_suite() } else { own };
    snapshot.refuse_unrunnable()?;
    ensure!(!whole.is_empty(), "this file has no tests yet: {}", how_to_add_tests(model));
    let explorer = Explorer { session: job.session, model };
    let chosen = order.include.as_ref().map(|ids| explorer.choose(&whole, ids));
    let suite = chosen.or(affected).unwrap_or_else(|| whole.clone());
    let run = snapshot.run(job, &suite, if suite == whole { Effort::Bounded } else { Effort::None })?;
    match &snapshot.last {
        _ if suite == whole => stored::keep(job.session, model.root(), run.clone()),
        Some(last) if order.affected => stored::keep(job.session, model.root(), Arc::new(last.with_outcomes_of(&run))),
        _ => {}
    }
    Ok((explorer.report(&run, order.include.as_deref()), run))
}

fn how_to_add_tests(model: &Model) -> String {
    let file = model.root().file_name().unwrap_or_default().display();
    match model.program() {
        Some(_) => "add a `test` or a `cases` statement".into(),
        None => format!("run `rulelens test {file} TABLE` once, and that table of cases is run from here on"),
    }
}
