//! The commands behind "Prune …" and "Add a test that covers this".

use anyhow::{Context as _, Result, anyhow};
use rulelens_ide::coverage::{ADD_TEST, PRUNE, Uncovered};
use rulelens_ide::model::TextEdit;
use rulelens_ide::testing::Effort;
use serde::Deserialize;

use super::{STALE, stored};
use crate::lsp::snapshot::Snapshot;
use crate::lsp::types::{MessageType, Uri};
use crate::lsp::{Job, Routes};

/// The bytes of what is uncovered.
#[derive(Deserialize)]
struct Order {
    uri: Uri,
    start: usize,
    end: usize,
}

pub fn register(routes: &mut Routes) {
    routes.command(PRUNE, |job, order: Order| {
        let (snapshot, uncovered) = find(job, &order)?;
        let pruned = snapshot.with_context(job, "Trying the cut", |context| {
            uncovered.prune(&snapshot.model, context, &snapshot.last_suite())
        })?;
        let (edits, effect) = pruned.map_err(|cause| anyhow!(cause))?;
        apply(job, &order.uri, snapshot, &edits)?;
        job.session.show(MessageType::Warning, &effect);
        Ok(effect)
    });
    routes.command(ADD_TEST, |job, order: Order| {
        let (snapshot, uncovered) = find(job, &order)?;
        match snapshot
            .with_context(job, "Looking for a case", |context| uncovered.add_test(&snapshot.model, context))?
        {
            Ok(edits) => {
                apply(job, &order.uri, snapshot, &edits)?;
                let review = "Added a test. It expects what the rules do today, so an expert must review it.";
                job.session.show(MessageType::Info, review);
            }
            Err(cause) => job.session.show(MessageType::Warning, cause),
        }
        Ok(())
    });
}

fn find(job: &Job, order: &Order) -> Result<(Snapshot, Uncovered)> {
    let found = job.session.view(&order.uri, |view| {
        Uncovered::at(view.project, &view.path, order.start..order.end).map(|it| (Snapshot::of(view.project), it))
    })?;
    found.context(STALE)
}

/// Makes the edits, and runs the tests on the result so that its figures are fresh.
fn apply(job: &Job, uri: &Uri, snapshot: Snapshot, edits: &[TextEdit]) -> Result<()> {
    let edit = job.session.view(uri, |view| {
        let is_as_it_was =
            |edit: &TextEdit| view.model().text(&edit.place.file) == snapshot.model.text(&edit.place.file);
        edits.iter().all(is_as_it_was).then(|| view.workspace_edit(edits))
    })?;
    job.apply(edit.context("the file was edited meanwhile, so nothing was changed")?)?;
    let edited = snapshot.edited(edits);
    stored::keep(job.session, edited.model.root(), edited.run(job, &edited.last_suite(), Effort::Bounded)?);
    Ok(())
}
