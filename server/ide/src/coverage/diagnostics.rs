//! `failed-test`, `uncovered-rule` and `uncovered-condition`.

use itertools::Itertools;
use rulelens_model::graph::Parts;
use rulelens_model::{Changes, Code, Diagnostic, ItemId, ItemKind, RuleBase, Subject, message};
use rulelens_testing::Rules;
use rulelens_testing::run::{CaseResult, LastRun, Outcome};
use rulelens_testing::suite::table_path;
use rustc_hash::FxHashSet;

use super::is_measured;
use super::lenses::is_test;
use crate::{Model, Project, counted};

/// How many rules get hints. More would slow typing, and the lenses tell of all.
const MOST_HINTED: usize = 1000;
const MOST_ROWS_SHOWN: usize = 5;

/// The items that may have a diagnostic, so that an edit need not look at all the others.
#[derive(Default)]
pub(super) struct Notable(FxHashSet<ItemId>);

impl Notable {
    pub fn new(base: &RuleBase, last: &LastRun) -> Self {
        let rules = base.items_in_order(|item| item.as_rule().is_some());
        let uncovered = rules.iter().filter(|&&rule| last.fresh(rule).is_some_and(|it| it.counts.contains(&0)));
        // Undoing an edit can make these fresh again.
        let stale = rules.iter().filter(|&&rule| last.fresh(rule).is_none());
        let is_fine = |id| last.test(id).is_some_and(|result| result.problem.is_none());
        let tests = base.items().filter(|&(id, item)| is_test(item) && !is_fine(id)).map(|(id, _)| id);
        Self(uncovered.take(MOST_HINTED).chain(stale.take(MOST_HINTED)).copied().chain(tests).collect())
    }

    pub fn update(&mut self, base: &RuleBase, changes: &Changes) {
        for &(id, _) in &changes.items {
            match base.get(id) {
                Some(item) if is_test(item) || self.0.len() < 3 * MOST_HINTED => self.0.insert(id),
                _ => self.0.remove(&id),
            };
        }
    }
}

pub fn diagnostics(project: &Project) -> Vec<Diagnostic> {
    let (model, Some(last)) = (project.model(), project.coverage.last()) else { return Vec::new() };
    let of_item = |&id: &ItemId| match model.base().item(id).kind {
        ItemKind::Rule(_) if last.run.counted > 0 && is_measured(model.base(), id) => uncovered(model, last, id),
        ItemKind::Cases(_) => Vec::from_iter(failed_table(model, last, id)),
        ItemKind::Test(_) | ItemKind::Suitability { .. } => Vec::from_iter(failed_test(model, last, id)),
        _ => Vec::new(),
    };
    project.coverage.notable.0.iter().flat_map(of_item).collect()
}

fn uncovered(model: &Model, last: &LastRun, id: ItemId) -> Vec<Diagnostic> {
    let Some(figures) = last.fresh(id).filter(|figures| figures.counts.contains(&0)) else { return Vec::new() };
    let (rule, cases) = (model.base().item(id), counted(last.run.counted, "case"));
    let parts = Parts::of(model.base(), rule);
    let mut found = Vec::new();
    if figures.fired() == 0 {
        let message = message![id, format!(" never fired in the last run of {cases}")];
        found.push(Diagnostic::new(Code::UncoveredRule, Subject::Item(id), rule.span, message));
    }
    // An operator is worth a hint only when none of its operands explains it.
    let never_true = parts.iter().zip(&figures.counts).enumerate().skip(1).filter(|(_, (_, count))| **count == 0);
    let explained: FxHashSet<_> = never_true.clone().map(|(_, (part, _))| part.parent).collect();
    let innermost = never_true.filter(|(place, _)| !explained.contains(&Some(*place)));
    for span in innermost.map(|(_, (part, _))| rule.nodes[part.node].span).dedup() {
        let message = format!("`{}` was never true in the last run of {cases}", model.quote(span));
        found.push(Diagnostic::new(Code::UncoveredCondition, Subject::Item(id), span, message));
    }
    found
}

/// What went wrong and why, unless the rules have changed in a way that may have mended it.
fn complaint(last: &LastRun, result: &CaseResult) -> Option<(String, String)> {
    let problem = result.problem.as_ref().filter(|it| result.outcome != Outcome::NotRun && last.still_stands(it))?;
    Some((problem.to_string(), problem.why.iter().flat_map(|line| ["\n", line]).collect()))
}

fn failed_test(model: &Model, last: &LastRun, id: ItemId) -> Option<Diagnostic> {
    let (problem, why) = complaint(last, last.test(id)?)?;
    let message = message![id, format!(" failed: {problem}{why}")];
    Some(Diagnostic::new(Code::FailedTest, Subject::Item(id), model.base().item(id).span, message))
}

fn failed_table(model: &Model, last: &LastRun, id: ItemId) -> Option<Diagnostic> {
    let table = last.table(&table_path(model.source(), id)?)?;
    let rows = table.rows.iter().filter_map(|row| Some((last.run.describe(&row.case), complaint(last, row)?)));
    let rows = rows.take(MOST_ROWS_SHOWN).enumerate().map(|(place, (name, (problem, why)))| {
        format!("\n{name}: {problem}{}", if place == 0 { why.replace('\n', "\n  ") } else { String::new() })
    });
    let message = match (&table.fault, rows.collect::<String>()) {
        (Some(fault), rows) => format!("the table could not be read in the last run: {fault}{rows}"),
        (None, rows) if rows.is_empty() => return None,
        (None, rows) => {
            let (failed, all) = (table.totals.failed + table.totals.refused, counted(table.totals.all(), "row"));
            format!("{failed} of {all} failed in the last run{rows}")
        }
    };
    Some(Diagnostic::new(Code::FailedTest, Subject::Item(id), model.base().item(id).span, message))
}
