//! Running tests from the editor.

use std::sync::Arc;

use anyhow::{Result, ensure};
use rulelens_ide::Model;
use rulelens_ide::coverage::RUN_TESTS;
use rulelens_ide::testing::Effort;
use rulelens_ide::testing::run::Run;
use rulelens_ide::testing::suite::Suite;
use serde::Deserialize;

use super::explorer::{Explorer, RunReport};
use super::stored;
use crate::lsp::snapshot::Snapshot;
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
