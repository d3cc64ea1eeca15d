//! Keeping each project's last run in step with the one that is stored, which a terminal may replace.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use itertools::Itertools;
use parking_lot::Mutex;
use rulelens_ide::Project;
use rulelens_ide::coverage::is_measured;
use rulelens_ide::testing::run::{FOLDER, Run, stored_path};
use serde::Serialize;
use serde_json::json;

use crate::files;
use crate::lsp::params::Document;
use crate::lsp::types::MessageType;
use crate::lsp::{Routes, Session};

#[derive(Serialize)]
pub struct Summary {
    passed: u64,
    failed: u64,
    inconclusive: u64,
    rules: usize,
    fired: usize,
    stale: usize,
    percent: f64,
    text: String,
}

/// Held from reading or making a run to adopting it, so that what was read earlier cannot replace a newer run.
static STORE: Mutex<()> = Mutex::new(());

pub fn register(routes: &mut Routes) {
    routes.on_project(load);
    // An editor may report only the folder when it comes and goes with its content.
    routes.watch(&format!("**/{FOLDER}"), changed);
    routes.watch(&format!("**/{FOLDER}/*.json"), changed);
    routes.job("rulelens/coverage", |job, Document { uri }| job.session.view(&uri, |view| summary(view.project)));
}

fn changed(session: &Session, path: &Path) -> Result<()> {
    let roots = session.read().projects().map(|project| project.model().root().clone()).collect_vec();
    roots.iter().filter(|root| stored_path(root).starts_with(path)).try_for_each(|root| load(session, root))
}

fn load(session: &Session, root: &Path) -> Result<()> {
    let _turn = STORE.lock();
    let run = files::read_run(root).unwrap_or_else(|error| {
        session.show(MessageType::Warning, format!("{error:#}"));
        None
    });
    adopt(session, root, run.map(Arc::new));
    Ok(())
}

/// Makes it the project's last run, and stores it.
pub fn keep(session: &Session, root: &Path, run: Arc<Run>) {
    let _turn = STORE.lock();
    adopt(session, root, Some(run.clone()));
    if let Err(error) = files::write_run(root, &run) {
        session.show(MessageType::Warning, format!("The run is not stored: {error:#}"));
    }
}

fn adopt(session: &Session, root: &Path, run: Option<Arc<Run>>) {
    let is_own = |project: &&Project| **project.model().root() == *root;
    let held =
        session.read().projects().find(is_own).map(|project| project.coverage.last().map(|last| last.run.clone()));
    if held.is_some_and(|held| held == run) {
        return;
    }
    session.change(|workspace| workspace.project_mut(root).map(|project| project.set_run(run)));
    session.notify("rulelens/coverageChanged", json!({"uri": session.uri(root)}));
}

fn summary(project: &Project) -> Option<Summary> {
    let (base, last) = (project.model().base(), project.coverage.last()?);
    let (mut rules, mut fired, mut stale) = (0, 0, 0);
    for (rule, _) in base.items().filter(|&(id, _)| is_measured(base, id)) {
        rules += 1;
        match last.fresh(rule) {
            Some(figures) => fired += usize::from(figures.fired() > 0),
            None => stale += 1,
        }
    }
    Some(Summary::new(&last.run, rules, fired, stale))
}

impl Summary {
    pub fn new(run: &Run, rules: usize, fired: usize, stale: usize) -> Self {
        let (totals, percent) = (run.totals(), if rules == 0 { 100.0 } else { fired as f64 * 100.0 / rules as f64 });
        let (passed, failed, inconclusive) = (totals.passed, totals.failed + totals.refused, totals.inconclusive);
        Self { passed, failed, inconclusive, rules, fired, stale, percent, text: run.verdict() }
    }
}
