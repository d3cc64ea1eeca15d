//! `rulelens/tryCase` and `rulelens/saveCase`.

use anyhow::{Error, Result};
use rulelens_ide::explain::Explanation;
use rulelens_ide::logic::Limits;
use rulelens_ide::views::{Concluded, Entries, Field, Form, Trial, case_named, entries_of};
use serde::{Deserialize, Serialize};

use super::{Offered, offered_cases};
use crate::lsp::types::{Location, Uri};
use crate::lsp::{Job, Session};

#[derive(Deserialize)]
pub struct Order {
    uri: Uri,
    #[serde(default)]
    entries: Entries,
    /// A test or witness, whose findings take the place of the entries.
    case: Option<String>,
    #[serde(default)]
    search: String,
    /// The name to explain.
    why: Option<String>,
}

#[derive(Deserialize)]
pub struct Saving {
    uri: Uri,
    entries: Entries,
    name: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Tried {
    entries: Entries,
    fields: Vec<Field>,
    more_fields: usize,
    cases: Vec<Offered>,
    can_save: bool,
    outcome: Outcome,
}

#[derive(Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
enum Outcome {
    Refused { refused: String },
    Ran { status: &'static str, conclusions: Vec<Concluded>, more_conclusions: usize, reasons: Vec<Reason> },
}

#[derive(Serialize)]
struct Reason {
    headline: String,
    steps: Vec<Step>,
    advice: Option<String>,
}

#[derive(Serialize)]
struct Step {
    depth: usize,
    message: String,
    location: Option<Location>,
}

pub fn try_case(job: &Job, order: Order) -> Result<Tried> {
    let (model, budget, cases, chosen) = job.session.view(&order.uri, |view| {
        let chosen = order.case.as_ref().and_then(|label| case_named(view.workspace, view.project, label));
        (view.model().clone(), view.project.settings().budget, offered_cases(view), chosen)
    })?;
    let entries = chosen.map_or(order.entries, |case| entries_of(model.base(), &case));
    let form = Form::new(model.base(), &entries);
    let ran = Trial::of_form(&model, &form).and_then(|trial| {
        let explanations = trial.explain(order.why.as_deref(), Limits { budget, cancel: job.cancel })?;
        let reasons = explanations.into_iter().map(|it| reason(job.session, it)).collect();
        let (conclusions, more_conclusions) = trial.conclusions();
        Ok(Outcome::Ran { status: trial.status.as_str(), conclusions, more_conclusions, reasons })
    });
    job.stop_if_cancelled()?;
    let (outcome, can_save) = (ran.unwrap_or_else(|refused| Outcome::Refused { refused }), model.program().is_some());
    let (fields, more_fields) = form.fields(&order.search);
    Ok(Tried { entries, fields, more_fields, cases, can_save, outcome })
}

/// Answers with where the test was put.
pub fn save_case(job: &Job, Saving { uri, entries, name }: Saving) -> Result<Option<Location>> {
    let saved = job.session.view(&uri, |view| {
        let edits = Trial::of_form(view.model(), &Form::new(view.model().base(), &entries))?.as_test(&name)?;
        Ok::<_, String>((view.workspace_edit(&edits), edits.first().map(|edit| view.location(&edit.place))))
    })?;
    let (edit, location) = saved.map_err(Error::msg)?;
    job.apply(edit)?;
    Ok(location)
}

fn reason(session: &Session, Explanation { headline, steps, advice, .. }: Explanation) -> Reason {
    let steps = steps.into_iter().map(|step| Step {
        depth: step.depth,
        message: step.message,
        location: step.at.map(|at| session.location(&at)),
    });
    Reason { headline, steps: steps.collect(), advice }
}
