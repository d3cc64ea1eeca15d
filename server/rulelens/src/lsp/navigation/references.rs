//! Definitions, references, highlights and renaming.

use anyhow::{Error, Result};
use itertools::Itertools;
use rulelens_ide::model::Place;
use rulelens_ide::navigation::{self, Destination, Jump, Mention};
use rulelens_ide::syntax::Usage;
use serde::Deserialize;
use serde_json::{Value, json};

use super::At;
use crate::files::shown;
use crate::lsp::types::{Location, MessageType, WorkspaceEdit};
use crate::lsp::{Job, Routes, Session, View};

#[derive(Deserialize)]
struct Referring {
    #[serde(default)]
    context: Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Renaming {
    new_name: String,
}

pub fn register(routes: &mut Routes) {
    for feature in ["definition", "declaration", "implementation", "references", "documentHighlight"] {
        routes.capability(&format!("{feature}Provider"), json!(true));
    }
    routes.capability("renameProvider", json!({"prepareProvider": true}));
    routes.request("textDocument/definition", |session, at| jump(session, &at, Destination::Definition));
    routes.request("textDocument/declaration", |session, at| jump(session, &at, Destination::Declaration));
    routes.request("textDocument/implementation", |session, at| jump(session, &at, Destination::Conclusions));
    routes.request("textDocument/documentHighlight", highlights);
    routes.request("textDocument/prepareRename", prepare_rename);
    routes.job("textDocument/references", references);
    routes.job("textDocument/rename", rename);
}

fn jump(session: &Session, at: &At, destination: Destination) -> Result<Option<Value>> {
    let takes_links = session.editor.can(match destination {
        Destination::Definition => "/textDocument/definition/linkSupport",
        Destination::Declaration => "/textDocument/declaration/linkSupport",
        Destination::Conclusions => "/textDocument/implementation/linkSupport",
    });
    at.view(session, |view, offset| {
        let Jump { from, mut to } = navigation::jump(view.model(), &view.path, offset, destination)?;
        to.retain(|place| view.model().text(&place.file).is_some() || view.workspace.disk().exists(&place.file));
        let (origin, targets) = (view.range(&from), locations(view, &to));
        let link = |Location { uri, range }| {
            json!({"originSelectionRange": origin, "targetUri": uri, "targetRange": range, "targetSelectionRange": range})
        };
        Some(if takes_links { targets.into_iter().map(link).collect() } else { json!(targets) })
    })
}

fn highlights(session: &Session, at: At) -> Result<Vec<Value>> {
    const READ: u8 = 2;
    const WRITE: u8 = 3;
    at.view(session, |view, offset| {
        let spell = |Mention { place, usage }| {
            json!({"range": view.range(&place), "kind": if usage == Usage::Tests { READ } else { WRITE }})
        };
        navigation::highlights(view.model(), &view.path, offset).into_iter().map(spell).collect()
    })
}

fn references(job: &Job, at: At<Referring>) -> Result<Vec<Location>> {
    job.await_importers()?;
    let with_declaration = at.more.context["includeDeclaration"] != false;
    at.view(job.session, |view, offset| {
        let mentions = navigation::references(view.workspace, view.model(), &view.path, offset).into_iter();
        let wanted = mentions.filter(|mention| with_declaration || mention.usage != Usage::Declares);
        locations(view, &wanted.map(|mention| mention.place).collect_vec())
    })
}

fn prepare_rename(session: &Session, at: At) -> Result<Value> {
    at.view(session, |view, offset| {
        let (place, word) = navigation::prepare_rename(view.model(), &view.path, offset).map_err(Error::msg)?;
        Ok(json!({"range": view.range(&place), "placeholder": *word}))
    })?
}

fn rename(job: &Job, at: At<Renaming>) -> Result<WorkspaceEdit> {
    job.await_importers()?;
    at.view(job.session, |view, offset| {
        let renamed = navigation::rename(view.workspace, view.model(), &view.path, offset, &at.more.new_name);
        let renamed = renamed.map_err(Error::msg)?;
        if !renamed.left_alone.is_empty() {
            let tables = renamed.left_alone.iter().map(|table| shown(table)).join(", ");
            let message = format!("RuleLens cannot edit {tables}. If the old word is there, change it by hand.");
            job.session.show(MessageType::Warning, message);
        }
        Ok(view.workspace_edit(&renamed.edits))
    })?
}

/// A file that is not loaded is read once for each run of places in it.
fn locations(view: &View, places: &[Place]) -> Vec<Location> {
    let of_file = |places: &[Place]| {
        let (file, encoding) = (&places[0].file, view.session.editor.encoding());
        let is_at_start = places.iter().all(|place| place.bytes.end == 0);
        let read = || if is_at_start { String::new() } else { view.workspace.disk().read(file).unwrap_or_default() };
        let (uri, text) = (view.session.uri(file), view.model().text(file).cloned().unwrap_or_else(|| read().into()));
        places
            .iter()
            .map(|place| Location { uri: uri.clone(), range: encoding.range(&text, &place.bytes) })
            .collect_vec()
    };
    places.chunk_by(|one, other| one.file == other.file).flat_map(of_file).collect()
}
