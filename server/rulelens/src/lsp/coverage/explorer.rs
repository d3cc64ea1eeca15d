//! Tests, their outcomes and their coverage as data, for a test explorer and for the lists behind lenses.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use itertools::Itertools;
use rulelens_ide::coverage::{SHOW_CASES, Whereabouts, first_rows, rule_coverage, whereabouts};
use rulelens_ide::model::{ItemId, ItemKind, Span, Subject};
use rulelens_ide::testing::Rules;
use rulelens_ide::testing::run::{CaseResult, Outcome, Run, TableResult};
use rulelens_ide::testing::suite::{Suite, table_path};
use rulelens_ide::{Model, counted};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::STALE;
use super::stored::Summary;
use crate::files::open_table;
use crate::lsp::params::Cursor;
use crate::lsp::types::{Location, MessageType, Position, Range, Uri};
use crate::lsp::{Job, Routes, Session};

#[derive(Deserialize)]
struct Listing {
    uri: Uri,
    parent: Option<String>,
}

#[derive(Serialize)]
struct Test {
    id: String,
    label: String,
    kind: &'static str,
    location: Location,
}

#[derive(Serialize)]
struct TestResult {
    #[serde(flatten)]
    test: Test,
    parent: Option<String>,
    outcome: &'static str,
    message: Option<String>,
    expected: Option<String>,
    actual: Option<String>,
}

#[derive(Serialize)]
pub struct RunReport {
    summary: Summary,
    results: Vec<TestResult>,
    coverage: Vec<Value>,
}

#[derive(Serialize)]
struct Firings {
    title: String,
    total: u64,
    cases: Vec<Firing>,
}

#[derive(Serialize)]
struct Firing {
    label: String,
    location: Option<Location>,
}

pub fn register(routes: &mut Routes) {
    routes.job("rulelens/tests", tests);
    routes.job("rulelens/cases", firings);
    routes.command(SHOW_CASES, |job, at| {
        const MOST_SHOWN: usize = 30;
        let firings = firings(job, at)?.context(STALE)?;
        let shown = firings.cases.iter().take(MOST_SHOWN).map(|case| case.label.clone()).collect_vec();
        let more =
            (firings.total > shown.len() as u64).then(|| format!("and {} more", firings.total - shown.len() as u64));
        let list = shown.into_iter().chain(more).join("; ");
        job.session
            .show(MessageType::Info, format!("{}{}{list}", firings.title, if list.is_empty() { "" } else { ": " }));
        Ok(firings)
    });
}

fn tests(job: &Job, Listing { uri, parent }: Listing) -> Result<Vec<Test>> {
    let session = job.session;
    let Some(parent) = parent else {
        return session.view(&uri, |view| {
            let (explorer, suite) = (Explorer { session, model: view.model() }, Suite::of(view.model().source()));
            let tests = suite.tests.iter().filter_map(|&test| explorer.test(test));
            tests.chain(suite.tables.iter().map(|table| explorer.table(table))).collect()
        });
    };
    // Edits must not wait while the table is read.
    let model = session.view(&uri, |view| view.model().clone())?;
    let explorer = Explorer { session, model: &model };
    let Some(table) = explorer.choose(&Suite::of(model.source()), &[parent]).tables.pop() else {
        return Ok(Vec::new());
    };
    let rows =
        first_rows(model.base(), &table, &open_table).map_err(|cause| anyhow!("{}: {cause}", table.display()))?;
    Ok(rows.into_iter().map(|(row, label)| explorer.row(&table, row, &label)).collect())
}

fn firings(job: &Job, at: Cursor) -> Result<Option<Firings>> {
    job.session.view(&at.uri, |view| {
        let (model, last, offset) = (view.model(), view.project.coverage.last()?, view.offset(at.position));
        let mut rules = model.items_in(&view.path, offset..offset).into_iter().rev();
        let (rule, figures) = rules.find_map(|rule| Some((rule, last.fresh(rule)?)))?;
        let (explorer, find) = (Explorer { session: job.session, model }, whereabouts(model.base(), &last.run));
        let cases = figures.cases.iter().filter_map(|&case| last.run.cases.get(case as usize)).map(|case| {
            let location = find(case).and_then(|found| explorer.case(found, "")).map(|test| test.location);
            Firing { label: last.run.describe(case), location }
        });
        let (rule, all) = (model.mention(rule), counted(last.run.counted, "case"));
        Some(Firings {
            title: format!("{rule} fired in {} of {all}", figures.fired()),
            total: figures.fired(),
            cases: cases.collect(),
        })
    })
}

/// Spells one version of the rules, which need not be the editor's latest.
pub struct Explorer<'a> {
    pub session: &'a Session,
    pub model: &'a Model,
}

impl Explorer<'_> {
    /// The tests and tables with these ids, and the tables of the rows with these ids.
    pub fn choose(&self, suite: &Suite, ids: &[String]) -> Suite {
        let owners =
            ids.iter().map(|id| id.strip_prefix("row:").and_then(|rest| rest.split_once(':')).map_or(&**id, |it| it.1));
        let (owners, mut suite) = (owners.collect::<BTreeSet<_>>(), suite.clone());
        suite.tests.retain(|&test| self.test(test).is_some_and(|test| owners.contains(&*test.id)));
        suite.tables.retain(|table| owners.contains(&*table_id(table)));
        suite
    }

    pub fn report(&self, run: &Run, include: Option<&[String]>) -> RunReport {
        let find = whereabouts(self.model.base(), run);
        let cases = run.results().filter_map(|result| {
            let parent = result.case.row.map(|(table, _)| table_id(&run.tables[table].path));
            Some(outcome_of(self.case(find(&result.case)?, &result.case.label)?, parent, result))
        });
        let mut results = cases.chain(run.tables.iter().map(|table| self.outcome_of_table(table))).collect_vec();
        if let Some(ids) = include.map(|ids| ids.iter().collect::<BTreeSet<_>>()) {
            results.retain(|result| ids.contains(&result.test.id) || result.parent.iter().any(|id| ids.contains(id)));
        }
        let rules = rule_coverage(self.model.base(), run);
        let summary = Summary::new(run, rules.len(), rules.iter().filter(|rule| rule.fired > 0).count(), 0);
        let mut files = BTreeMap::<String, Vec<Value>>::new();
        for coverage in rules {
            let rule = self.model.base().item(coverage.rule);
            let Some(at) = self.location(rule.span) else { continue };
            let conditions = coverage.conditions.iter().filter_map(|&(node, count)| {
                let span = rule.nodes[node].span;
                Some(json!({"label": self.model.quote(span), "range": self.location(span)?.range, "count": count}))
            });
            let (label, conditions) = (self.model.subject(&Subject::Item(coverage.rule)), conditions.collect_vec());
            let entry = json!({"label": label, "range": at.range, "fired": coverage.fired, "conditions": conditions});
            files.entry(at.uri.0).or_default().push(entry);
        }
        RunReport {
            summary,
            results,
            coverage: files.into_iter().map(|(uri, rules)| json!({"uri": uri, "rules": rules})).collect(),
        }
    }

    fn outcome_of_table(&self, table: &TableResult) -> TestResult {
        let outcome = match table.totals {
            _ if table.fault.is_some() => "errored",
            totals if totals.failed + totals.refused > 0 => "failed",
            totals if totals.passed > 0 => "passed",
            _ => "inconclusive",
        };
        let message = table.fault.clone().or((outcome == "failed").then(|| table.totals.to_string()));
        TestResult { test: self.table(&table.path), parent: None, outcome, message, expected: None, actual: None }
    }

    fn location(&self, span: Span) -> Option<Location> {
        Some(self.session.location(&self.model.location(span)?))
    }

    fn case(&self, found: Whereabouts, label: &str) -> Option<Test> {
        match found {
            Whereabouts::Test(test) => self.test(test),
            Whereabouts::Row(table, row) => Some(self.row(table, row, label)),
        }
    }

    fn test(&self, test: ItemId) -> Option<Test> {
        let label = self.model.subject(&Subject::Item(test))?;
        Some(Test {
            id: format!("test:{label}"),
            label,
            kind: "test",
            location: self.location(self.model.base().item(test).span)?,
        })
    }

    /// It stands at its `cases` statement, if it has one.
    fn table(&self, path: &Path) -> Test {
        let statements = self.model.base().items_in_order(|item| matches!(item.kind, ItemKind::Cases(_)));
        let statement = statements.into_iter().find(|&id| table_path(self.model.source(), id).as_deref() == Some(path));
        let location = statement.and_then(|id| self.location(self.model.base().item(id).span));
        let label = path.file_name().unwrap_or_default().display().to_string();
        Test {
            id: table_id(path),
            label,
            kind: "table",
            location: location.unwrap_or_else(|| self.row(path, 1, "").location),
        }
    }

    fn row(&self, table: &Path, row: u64, label: &str) -> Test {
        let start = Position { line: row.saturating_sub(1) as u32, character: 0 };
        let label = if label.is_empty() { format!("row {row}") } else { format!("row {row}: {label}") };
        let location = Location { uri: self.session.uri(table), range: Range { start, end: start } };
        Test { id: format!("row:{row}:{}", table_id(table)), label, kind: "row", location }
    }
}

fn table_id(path: &Path) -> String {
    format!("table:{}", path.display())
}

fn outcome_of(test: Test, parent: Option<String>, result: &CaseResult) -> TestResult {
    let outcome = match result.outcome {
        Outcome::Passed => "passed",
        Outcome::Failed => "failed",
        Outcome::Inconclusive => "inconclusive",
        Outcome::Refused => "errored",
        Outcome::NotRun => "skipped",
    };
    let problem = result.problem.as_deref();
    let message = problem.map(|problem| [problem.to_string()].iter().chain(&problem.why).join("\n"));
    let (expected, actual) =
        problem.and_then(|problem| Some((problem.expected.clone()?, problem.actual.clone()))).unzip();
    TestResult { test, parent, outcome, message, expected, actual }
}
