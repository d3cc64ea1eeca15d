//! Saving the answer to a question of a review. In the rule language it becomes a test in the file; other formats
//! have no tests of their own, so there it becomes a line of a case table beside the file.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use rulelens_engine::Status;
use rulelens_formats::cases::{cell_text, status_heading};
use rulelens_model::{Expr, Given, NodeId, Nodes, RuleBase, ValueSet};
use serde::Deserialize;

use super::{Over, Question, parse_condition};
use crate::Model;
use crate::document::line_break;

/// Starts the comment that stands for a test that could not be inconclusive.
const UNSURE: &str = "# Reviewed, answer not known:";

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase", tag = "kind", content = "right")]
pub enum Verdict {
    Pass,
    /// With the right answer: a condition, `invalid`, `valid` or `nothing`.
    Fail(String),
    Unknown,
}

/// Whole lines for the end of a file, which may not exist yet.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Addition {
    pub path: PathBuf,
    pub text: String,
}

pub(super) enum Ledger {
    Answers,
    /// The cases that would fail as tests for want of an answer. They are only kept from being asked again.
    Unsure,
}

impl Ledger {
    pub(super) fn path(&self, rules: &Path) -> PathBuf {
        rules.with_added_extension(if matches!(self, Self::Answers) { "review.jsonl" } else { "unsure.jsonl" })
    }
}

/// An error says what is wrong with the verdict.
pub fn record(model: &Model, question: &Question, verdict: &Verdict) -> Result<Addition, String> {
    let claim = match verdict {
        Verdict::Pass => Some(question.claim.clone().ok_or("no test can expect this answer, so it cannot pass")?),
        Verdict::Fail(right) => Some(correction(model, question.over, &right.lines().join(" "))?),
        Verdict::Unknown => None,
    };
    let is_test = claim.is_some() || question.is_ok;
    if model.program().is_none() {
        let path = if is_test { Ledger::Answers } else { Ledger::Unsure }.path(model.root());
        return Ok(Addition {
            path,
            text: format!("{{{}}}\n", [question.subject.clone()].into_iter().chain(claim).join(", ")),
        });
    }
    let text = if is_test {
        let numbers =
            model.base().items().filter_map(|(_, item)| item.label.as_ref()?.strip_prefix("reviewed_")?.parse().ok());
        let number = numbers.max().map_or(1, |last: u32| u64::from(last) + 1);
        let parts = [question.subject.clone()].into_iter().filter(|subject| subject != "given ").chain(claim);
        format!("\ntest reviewed_{number}:{}\n", parts.map(|part| format!("\n  {part}")).join(""))
    } else {
        format!("\n{UNSURE} {}\n", question.subject)
    };
    let rope = model.text(model.root()).ok_or("the file is gone")?;
    let is_in_a_line = rope.chars_at(rope.len_chars()).prev().is_some_and(|last| last != '\n');
    let text = if is_in_a_line { format!("\n{text}") } else { text };
    Ok(Addition { path: model.root().to_path_buf(), text: text.replace('\n', line_break(rope)) })
}

fn correction(model: &Model, over: Over, right: &str) -> Result<String, String> {
    let (base, right) = (model.base(), right.trim());
    let is_word =
        |word: &str| right.eq_ignore_ascii_case(word) && base.lookup(right).and_then(|name| base.role(name)).is_none();
    match (over, model.program()) {
        (Over::Requirements, _) if is_word("nothing") => Ok("suits nothing".into()),
        (Over::Requirements, _) => parse_condition(model, right).map(|_| format!("suits {right}")),
        (_, Some(_)) if is_word("invalid") => Ok("expect invalid".into()),
        (_, Some(_)) if is_word("valid") => Ok("expect true".into()),
        (_, Some(_)) => parse_condition(model, right).map(|_| format!("expect {right}")),
        (_, None) if is_word("invalid") => Ok(members(base, &[], Some(Status::Invalid))),
        (_, None) if is_word("valid") => Ok(members(base, &[], Some(Status::Ok))),
        (_, None) => {
            let (nodes, root) = parse_condition(model, right)?;
            let parts = if let Expr::And(parts) = &nodes[root].expr { parts.to_vec() } else { vec![root] };
            let values: Option<Vec<Given>> = parts.into_iter().map(|part| expected(base, &nodes, part)).collect();
            let values = values.ok_or("a table can only expect values of conclusions, as in `a = 1 and not b`")?;
            Ok(members(base, &values, Some(Status::Ok)))
        }
    }
}

fn expected(base: &RuleBase, nodes: &Nodes, part: NodeId) -> Option<Given> {
    let given = match &nodes[part].expr {
        Expr::Test(name, set) => Given::one(*name, set.as_one()?.clone()),
        Expr::Not(operand) => match &nodes[*operand].expr {
            Expr::Known(name) => Given { name: *name, values: Default::default() },
            Expr::Test(name, set) if *set == ValueSet::TRUE => Given { name: *name, values: Default::default() },
            _ => return None,
        },
        _ => return None,
    };
    (!base.is_finding(given.name)).then_some(given)
}

/// Some members of a row of JSON Lines.
pub(super) fn members(base: &RuleBase, values: &[Given], status: Option<Status>) -> String {
    let quoted = |text: &str| serde_json::Value::from(text).to_string();
    let cells = values
        .iter()
        .filter_map(|given| Some((&**base.text(given.name), cell_text(base.declaration(given.name)?, &given.values))));
    let cells = cells.chain(status.map(|status| (status_heading(base), status.as_str().to_string())));
    let member = |(heading, cell): (&str, String)| match cell.chars().next() {
        None => format!("{}: null", quoted(heading)),
        Some('"' | '[') => format!("{}: {cell}", quoted(heading)),
        _ if cell.parse::<serde_json::Number>().is_ok() => format!("{}: {cell}", quoted(heading)),
        _ => format!("{}: {}", quoted(heading), quoted(&cell)),
    };
    cells.map(member).join(", ")
}

/// What follows the keyword in each comment that was saved for an answer that was not known.
pub(super) fn unsure_subjects(model: &Model, keyword: &str) -> Vec<String> {
    let lines = model.text(model.root()).into_iter().flat_map(|rope| rope.lines()).map(String::from);
    lines.filter_map(|line| Some(line.strip_prefix(UNSURE)?.trim().strip_prefix(keyword)?.to_string())).collect()
}
