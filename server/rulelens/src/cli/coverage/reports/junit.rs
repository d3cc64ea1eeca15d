//! JUnit XML: a suite for the inline tests of each file, and one for each table.

use std::io::{self, Write};
use std::path::Path;

use rulelens_ide::testing::run::{Outcome, Problem, Run, TableResult};

use super::{Tested, escape};
use crate::files;

struct Entry {
    name: String,
    outcome: Outcome,
    problem: Option<Problem>,
}

pub fn junit(out: &mut dyn Write, tested: &[Tested]) -> io::Result<()> {
    let mut suites: Vec<(&Path, Vec<Entry>)> = Vec::new();
    for Tested { model, measured, .. } in tested {
        let entry = |(_, test): &(_, _)| entry(&measured.run, test);
        suites.push((model.root(), measured.run.tests.iter().map(entry).collect()));
        suites.extend(measured.run.tables.iter().map(|table| (table.path.as_path(), rows(&measured.run, table))));
    }
    suites.retain(|(_, entries)| !entries.is_empty());
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(out, r#"<testsuites name="rulelens" {}>"#, counts(suites.iter().flat_map(|(_, entries)| entries)))?;
    for (file, entries) in &suites {
        let (name, skipped) = (files::shown(file), entries.iter().filter(|it| element(it.outcome) == Some("skipped")));
        writeln!(
            out,
            r#"  <testsuite name="{}" {} skipped="{}">"#,
            escape(&name),
            counts(entries.iter()),
            skipped.count()
        )?;
        entries.iter().try_for_each(|entry| case(out, &name, entry))?;
        writeln!(out, "  </testsuite>")?;
    }
    writeln!(out, "</testsuites>")
}

fn entry(run: &Run, result: &rulelens_ide::testing::run::CaseResult) -> Entry {
    Entry { name: run.describe(&result.case), outcome: result.outcome, problem: result.problem.as_deref().cloned() }
}

/// The rows that a long table does not list stand as one entry for each outcome.
fn rows(run: &Run, table: &TableResult) -> Vec<Entry> {
    let mut entries: Vec<Entry> = table.rows.iter().map(|row| entry(run, row)).collect();
    for (outcome, count) in table.totals.by_outcome() {
        if let more @ 1.. = count - table.rows.iter().filter(|row| row.outcome == outcome).count() as u64 {
            let name = format!("{more} more rows: {outcome}");
            entries.push(Entry { problem: Some(Problem::stating(name.clone())), name, outcome });
        }
    }
    let unread = table.fault.clone().map(Problem::stating);
    entries.extend(unread.map(|it| Entry {
        name: "reading the table".into(),
        outcome: Outcome::Refused,
        problem: Some(it),
    }));
    entries
}

fn element(outcome: Outcome) -> Option<&'static str> {
    match outcome {
        Outcome::Passed => None,
        Outcome::Failed => Some("failure"),
        Outcome::Refused => Some("error"),
        Outcome::Inconclusive | Outcome::NotRun => Some("skipped"),
    }
}

fn counts<'a>(entries: impl Iterator<Item = &'a Entry> + Clone) -> String {
    let with = |outcome| entries.clone().filter(|entry| entry.outcome == outcome).count();
    format!(
        r#"tests="{}" failures="{}" errors="{}""#,
        entries.clone().count(),
        with(Outcome::Failed),
        with(Outcome::Refused)
    )
}

fn case(out: &mut dyn Write, suite: &str, entry: &Entry) -> io::Result<()> {
    write!(out, r#"    <testcase name="{}" classname="{}""#, escape(&entry.name), escape(suite))?;
    let Some(element) = element(entry.outcome) else { return writeln!(out, "/>") };
    let message = entry.problem.as_ref().map_or("inconclusive: it expects nothing".into(), Problem::to_string);
    let why = entry.problem.as_ref().map(|problem| problem.why.join("\n")).unwrap_or_default();
    writeln!(out, ">\n      <{element} message=\"{}\">{}</{element}>\n    </testcase>", escape(&message), escape(&why))
}
