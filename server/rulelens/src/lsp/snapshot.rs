//! A copy of a project for a job to run cases on, so that typing goes on meanwhile.

use std::sync::Arc;

use anyhow::{Result, bail};
use rulelens_ide::coverage::obstacle;
use rulelens_ide::logic::Budget;
use rulelens_ide::model::TextEdit;
use rulelens_ide::testing::measures::Measure;
use rulelens_ide::testing::run::{Plan, Run, run};
use rulelens_ide::testing::suite::Suite;
use rulelens_ide::testing::{Context, Effort, Progress};
use rulelens_ide::{Model, Project, counted};

use super::Job;
use crate::files::open_table;

pub struct Snapshot {
    pub model: Model,
    pub last: Option<Arc<Run>>,
    budget: Budget,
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

    pub fn refuse_unrunnable(&self) -> Result<()> {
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
