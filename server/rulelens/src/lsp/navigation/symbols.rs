//! The outline of a file, and the search for names in the workspace.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use itertools::Itertools;
use rayon::prelude::*;
use rulelens_ide::model::Role;
use rulelens_ide::navigation::{self, Entry, Fit, Kind, Query};
use rulelens_ide::syntax::Head;
use rulelens_ide::{Disk, Model};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{InFile, window};
use crate::files::FileSystem;
use crate::lsp::types::SymbolKind;
use crate::lsp::{Job, Routes, Session, View};
use crate::search::Scope;

const MAX_FOUND: usize = 200;
/// Closed files are read so many at a time, until enough is found.
const FILES_AT_ONCE: usize = 32;

#[derive(Deserialize)]
struct Search {
    query: String,
}

/// Sorts by fit, then by name, then by place.
type Rank = (Fit, usize, String, PathBuf, usize);

pub fn register(routes: &mut Routes) {
    routes.capability("documentSymbolProvider", json!(true));
    routes.capability("workspaceSymbolProvider", json!(true));
    routes.request("textDocument/documentSymbol", outline);
    routes.job("workspace/symbol", search);
}

fn outline(session: &Session, params: InFile) -> Result<Vec<Value>> {
    session.view(&params.text_document.uri, |view| {
        let entries = navigation::outline(view.model(), &view.path, window(view));
        if session.editor.can("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport") {
            return entries.iter().map(|entry| nested(view, entry)).collect();
        }
        let flat = |entry: &Entry| {
            let range = session.editor.encoding().range(view.text(), &entry.whole);
            json!({"name": entry.name, "kind": kind(entry), "location": {"uri": params.text_document.uri, "range": range}})
        };
        entries.iter().flat_map(|entry| std::iter::once(entry).chain(&entry.children)).map(flat).collect()
    })
}

fn nested(view: &View, entry: &Entry) -> Value {
    let [range, name] =
        [&entry.whole, &entry.place.bytes].map(|it| view.session.editor.encoding().range(view.text(), it));
    let children = entry.children.iter().map(|child| nested(view, child)).collect_vec();
    json!({
        "name": entry.name,
        "detail": entry.detail,
        "kind": kind(entry),
        "range": range,
        "selectionRange": name,
        "children": children,
    })
}

fn search(job: &Job, params: Search) -> Result<Vec<Value>> {
    let (session, query) = (job.session, Query::new(params.query.trim()));
    let (mut found, mut seen) = (Vec::new(), BTreeSet::new());
    for project in session.read().projects() {
        found.extend(found_in(session, project.model(), &query));
        seen.extend(project.model().files().map(|file| file.to_path_buf()));
    }
    let folders = session.folders.lock().clone();
    let searched = folders.iter().filter(|_| !params.query.trim().is_empty());
    let on_disk = searched.flat_map(|folder| Scope { folder: folder.clone(), is_deep: true }.rule_files());
    let closed = on_disk.filter(|file| !seen.contains(file)).sorted().collect_vec();
    let read = |file: &PathBuf| {
        FileSystem.read(file).ok().filter(|text| query.is_part_of(text))?;
        Some(found_in(session, &Model::open(file, &FileSystem).ok()?, &query))
    };
    for files in closed.chunks(FILES_AT_ONCE) {
        job.stop_if_cancelled()?;
        if found.iter().filter(|((fit, ..), _)| *fit < Fit::Scattered).count() >= MAX_FOUND {
            break;
        }
        found.extend(files.par_iter().filter_map(read).flatten().collect::<Vec<_>>());
        found.sort_by(|one, other| one.0.cmp(&other.0));
        found.dedup_by(|one, other| one.0 == other.0);
        found.truncate(MAX_FOUND);
    }
    let best = found.into_iter().sorted_by(|one, other| one.0.cmp(&other.0)).dedup_by(|one, other| one.0 == other.0);
    Ok(best.take(MAX_FOUND).map(|(_, symbol)| symbol).collect())
}

fn found_in(session: &Session, model: &Model, query: &Query) -> Vec<(Rank, Value)> {
    let spell = |(fit, entry): (Fit, Entry)| {
        let (file, bytes): (&Path, _) = (&entry.place.file, &entry.place.bytes);
        let range = session.editor.encoding().range(model.text(file)?, bytes);
        let symbol =
            json!({"name": entry.name, "kind": kind(&entry), "location": {"uri": session.uri(file), "range": range}});
        Some(((fit, entry.name.len(), entry.name.clone(), file.to_path_buf(), bytes.start), symbol))
    };
    navigation::search(model, query, MAX_FOUND).into_iter().filter_map(spell).collect()
}

/// Only kinds that every editor knows.
pub(super) fn kind(entry: &Entry) -> SymbolKind {
    match entry.kind {
        Kind::Name(Some(Role::Class)) => SymbolKind::Class,
        Kind::Name(Some(Role::Hypothesis)) => SymbolKind::Function,
        Kind::Let => SymbolKind::Constant,
        Kind::Statement(Head::Rule | Head::Default) => SymbolKind::Method,
        Kind::Statement(Head::OpenBlock) => SymbolKind::Namespace,
        Kind::Statement(Head::Import | Head::Cases) => SymbolKind::File,
        Kind::Statement(Head::Test) => SymbolKind::Property,
        Kind::Statement(Head::Requirement) => SymbolKind::Enum,
        Kind::Statement(_) => SymbolKind::Boolean,
        _ => SymbolKind::Variable,
    }
}
