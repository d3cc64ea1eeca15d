//! Reviewing generated cases from the editor.

use anyhow::{Context as _, Result, anyhow};
use rulelens_ide::configuration::{Over, Question, Round, Verdict, record, round};
use rulelens_ide::model::{Place, TextEdit};
use rulelens_ide::testing::Context;
use serde::{Deserialize, Serialize};

use super::snapshot::Snapshot;
use super::types::Uri;
use super::{Job, Routes};
use crate::files::append_lines;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct RoundOrder {
    uri: Uri,
    #[serde(default)]
    over: Over,
    strength: usize,
    #[serde(default)]
    only_valid: bool,
}

#[derive(Deserialize)]
struct VerdictOrder {
    uri: Uri,
    question: Question,
    verdict: Verdict,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Recorded {
    /// The file that now holds the answer. If that is the rule file, it was edited in the editor.
    Saved(Uri),
    /// What is wrong with the verdict.
    Refused(String),
}

pub fn register(routes: &mut Routes) {
    routes.job("rulelens/review", ask);
    routes.job("rulelens/recordVerdict", answer);
}

fn ask(job: &Job, order: RoundOrder) -> Result<Round> {
    let snapshot = job.session.view(&order.uri, |view| Snapshot::of(view.project))?;
    let ask = |context: &Context| round(&snapshot.model, context, order.over, order.strength, order.only_valid);
    snapshot.with_context(job, "Generating cases", ask)?.map_err(|cause| anyhow!(cause))
}

fn answer(job: &Job, order: VerdictOrder) -> Result<Recorded> {
    let recorded = job.session.view(&order.uri, |view| {
        let model = view.model();
        let addition = record(model, &order.question, &order.verdict)?;
        let edit = model.text(&addition.path).map(|text| {
            let place = Place { file: model.root().clone(), bytes: text.len_bytes()..text.len_bytes() };
            view.workspace_edit(&[TextEdit { place, text: addition.text.clone() }])
        });
        Ok((addition, edit))
    })?;
    let (addition, edit) = match recorded {
        Ok(recorded) => recorded,
        Err(cause) => return Ok(Recorded::Refused(cause)),
    };
    edit.map_or_else(|| append_lines(&addition.path, &addition.text), |edit| job.apply(edit))
        .context("the answer was not saved")?;
    Ok(Recorded::Saved(job.session.uri(&addition.path)))
}
