//! What stands above each rule, and above the tests.

use std::ops::Range;
use std::path::Path;

use rulelens_model::{Item, ItemId, ItemKind, Message};
use rulelens_testing::run::{Figures, LastRun, RuleFigures};

use super::figures::RuleCoverage;
use crate::wording::{counted, grouped};
use crate::{Command, Lens, Model, Project};

pub const RUN_TESTS: &str = "rulelens.runTests";
pub const SHOW_CASES: &str = "rulelens.showCases";

pub fn lenses(project: &Project, path: &Path, bytes: Range<usize>) -> Vec<Lens> {
    let (model, last) = (project.model(), project.coverage.last());
    let mut has_met_a_test = false;
    let mut lenses = Vec::new();
    for id in model.items_in(path, bytes).into_iter().filter(|id| !model.base().dialect.structural.contains(id)) {
        let item = model.base().item(id);
        let commands = match item.kind {
            ItemKind::Rule(_) => vec![above_rule(model, last, id)],
            // One is enough, and in a long file it comes along with the window.
            _ if is_test(item) && !std::mem::replace(&mut has_met_a_test, true) => above_tests(model, last),
            _ => continue,
        };
        let Some(place) = model.locate(item.span) else { continue };
        let start = place.bytes.start;
        lenses.extend(commands.into_iter().map(|command| Lens { bytes: start..start, command }));
    }
    lenses
}

pub(super) fn is_test(item: &Item) -> bool {
    matches!(item.kind, ItemKind::Test(_) | ItemKind::Suitability { .. } | ItemKind::Cases(_))
}

fn above_rule(model: &Model, last: Option<&LastRun>, rule: ItemId) -> Command {
    // Only its own engine can run such a rule, and the command says how.
    let (never, again) = match model.source().inexact() {
        Some(_) => ("no trace yet", "trace again"),
        None => ("not run yet", "run again"),
    };
    match last.map(|last| (last, last.figures(model.base(), rule))) {
        Some((last, Figures::Fresh(figures))) => Command::new(summary(model, last, rule, figures), SHOW_CASES),
        Some((last, Figures::Stale(figures))) => {
            Command::new(format!("stale: {} before the edit · {again}", firing(last, figures)), RUN_TESTS)
        }
        Some((_, Figures::Unknown)) | None => Command::new(never, RUN_TESTS),
    }
}

/// "fired in 12 of 40 cases · 3 of 4 conditions covered", or "never fired".
pub(super) fn summary(model: &Model, last: &LastRun, rule: ItemId, figures: &RuleFigures) -> String {
    let coverage = RuleCoverage::new(model.base(), rule, figures);
    match coverage.conditions.len() {
        conditions @ 1.. if coverage.fired > 0 => {
            let (covered, conditions) = (coverage.covered_conditions(), counted(conditions, "condition"));
            format!("{} · {covered} of {conditions} covered", firing(last, figures))
        }
        _ => firing(last, figures),
    }
}

pub(super) fn firing(last: &LastRun, figures: &RuleFigures) -> String {
    match figures.fired() {
        0 => "never fired".into(),
        fired => format!("fired in {} of {}", grouped(fired), counted(last.run.counted, "case")),
    }
}

fn above_tests(model: &Model, last: Option<&LastRun>) -> Vec<Command> {
    let Some(last) = last else { return vec![Command::new("Run tests", RUN_TESTS)] };
    let run_all = Command::new(format!("Run tests · last run: {}", last.run.verdict()), RUN_TESTS);
    let affected = last.affected(model.source());
    let classes = affected.classes.iter().map(|&class| model.base().text(class).to_string());
    let classes = (classes.len() > 0).then(|| format!("Edits can affect {}", model.render(&Message::list(classes))));
    let tests =
        affected.suite.tests.iter().map(|&test| model.base().item(test).label.as_deref().unwrap_or("test").to_string());
    let tables = affected.suite.tables.iter().map(|table| table.file_name().unwrap_or_default().display().to_string());
    let tests = (!affected.suite.is_empty()).then(|| model.render(&Message::list(tests.chain(tables))));
    let title = match (classes, tests) {
        (Some(classes), Some(tests)) => format!("{classes} · run the affected tests: {tests}"),
        (Some(classes), None) => format!("{classes}, which no test checks"),
        (None, Some(tests)) => format!("Run the affected tests: {tests}"),
        (None, None) => return vec![run_all],
    };
    vec![run_all, Command::new(title, RUN_TESTS).with("affected", !affected.suite.is_empty())]
}
