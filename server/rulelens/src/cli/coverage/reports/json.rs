//! The report for scripts.

use std::io::{self, Write};

use itertools::Itertools;
use rulelens_ide::coverage::rule_coverage;
use rulelens_ide::model::Subject;
use rulelens_ide::testing::run::CaseResult;
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::{Tested, scores, totals, tuple_score};
use crate::cli::coverage::write_json;
use crate::files;

const MOST_GAPS: usize = 100;

#[derive(Serialize)]
struct Report {
    passed: u64,
    failed: u64,
    inconclusive: u64,
    refused: u64,
    not_run: u64,
    rules: Vec<Rule>,
    measures: Value,
    uncovered: Map<String, Value>,
    infeasible: Map<String, Value>,
    problems: Vec<Value>,
}

#[derive(Serialize)]
struct Rule {
    subject: Option<String>,
    file: String,
    line: usize,
    fired: u64,
}

pub fn json(out: &mut dyn Write, tested: &[Tested], lists_all: bool) -> io::Result<()> {
    let (totals, scores) = (totals(tested), scores(tested));
    let gaps = |infeasible| {
        let of_measure = |measure| {
            let gaps = tested.iter().flat_map(|tested| tested.gaps(measure, infeasible));
            let gaps = gaps.take(if lists_all { usize::MAX } else { MOST_GAPS });
            gaps.map(|gap| json!({"place": gap.place, "obligation": gap.text})).collect()
        };
        scores.keys().map(|&measure| (measure.to_string(), of_measure(measure))).collect()
    };
    let mut measures = json!(scores);
    tuple_score(tested).into_iter().for_each(|(name, score)| measures[name] = json!(score));
    let report = Report {
        passed: totals.passed,
        failed: totals.failed,
        inconclusive: totals.inconclusive,
        refused: totals.refused,
        not_run: totals.not_run,
        rules: tested.iter().flat_map(rules).collect(),
        measures,
        uncovered: gaps(false),
        infeasible: gaps(true),
        problems: tested.iter().flat_map(|own| own.measured.run.results().filter_map(|it| problem(own, it))).collect(),
    };
    write_json(out, &report)
}

fn rules(Tested { model, measured, .. }: &Tested) -> Vec<Rule> {
    let rules = rule_coverage(model.base(), &measured.run).into_iter().filter_map(|coverage| {
        let at = model.location(model.base().item(coverage.rule).span)?;
        let subject = model.subject(&Subject::Item(coverage.rule));
        Some(Rule { subject, file: files::shown(&at.place.file), line: at.start().line, fired: coverage.fired })
    });
    rules.collect_vec()
}

fn problem(tested: &Tested, result: &CaseResult) -> Option<Value> {
    let (problem, run) = (result.problem.as_ref()?, &tested.measured.run);
    let file = result.case.row.map_or(&**tested.model.root(), |(table, _)| &run.tables[table].path);
    Some(json!({
        "name": result.case.label,
        "file": files::shown(file),
        "row": result.case.row.map(|(_, row)| row),
        "outcome": result.outcome,
        "expected": problem.expected,
        "actual": problem.actual,
        "why": problem.why,
    }))
}
