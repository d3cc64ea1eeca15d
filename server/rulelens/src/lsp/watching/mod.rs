//! Follows the disk: files that change, and files that import the open ones.

mod own;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use itertools::Itertools;
use rulelens_ide::{Format, SETTINGS_FILE, Workspace};
use serde_json::json;

pub use self::own::OwnWatcher;
use super::types::{DidChangeWatchedFilesParams, DidChangeWorkspaceFoldersParams, MessageType, WorkspaceFolder};
use super::{Routes, Session, worker};
use crate::panics::catching;
use crate::search::Scope;
use crate::uri;

const FILES_CHANGED: &str = "workspace/didChangeWatchedFiles";

pub fn register(routes: &mut Routes) {
    routes.capability("workspace", json!({"workspaceFolders": {"supported": true, "changeNotifications": true}}));
    routes.notification("workspace/didChangeWorkspaceFolders", change_folders);
    routes.notification(FILES_CHANGED, |session, params: DidChangeWatchedFilesParams| {
        let paths = params.changes.iter().filter_map(|change| uri::to_path(&change.uri.0)).unique().collect_vec();
        files_changed(session, &paths)
    });
}

pub fn start(session: &Arc<Session>) {
    let rule_files = Format::all().flat_map(|format| format.extensions).map(|extension| format!("**/*.{extension}"));
    let others = session.hooks().watchers.iter().map(|(pattern, _)| pattern.glob().to_string());
    let globs = rule_files.chain(others).chain([format!("**/{SETTINGS_FILE}")]).collect_vec();
    if session.editor.can("/workspace/didChangeWatchedFiles/dynamicRegistration") {
        return ask_editor_to_watch(session, &globs);
    }
    match OwnWatcher::start(session.clone(), &globs) {
        Ok(watcher) => _ = session.own_watcher.set(watcher),
        Err(error) => session.log(MessageType::Warning, format!("changes on disk will go unnoticed: {error}")),
    }
}

fn ask_editor_to_watch(session: &Session, globs: &[String]) {
    // When a folder is deleted, editors report only the folder.
    const DELETIONS: u8 = 4;
    let deletions = json!({"globPattern": "**", "kind": DELETIONS});
    let watchers = globs.iter().map(|glob| json!({"globPattern": glob})).chain([deletions]).collect_vec();
    let registration = json!({"id": "files", "method": FILES_CHANGED, "registerOptions": {"watchers": watchers}});
    session.editor.request("client/registerCapability", json!({"registrations": [registration]}));
}

fn files_changed(session: &Session, paths: &[PathBuf]) -> Result<()> {
    let mut workspace = session.write();
    paths.iter().for_each(|path| workspace.changed_on_disk(path));
    let touches_a_project = !workspace.is_settled();
    drop(workspace);
    if touches_a_project {
        session.refresh_lenses();
    }
    let hooks = paths.iter().cartesian_product(&session.hooks().watchers);
    let results = hooks.filter(|(path, (glob, _))| glob.is_match(path)).map(|(path, (_, hook))| hook(session, path));
    results.collect_vec().into_iter().collect()
}

fn change_folders(session: &Arc<Session>, params: DidChangeWorkspaceFoldersParams) -> Result<()> {
    let paths = |folders: &[WorkspaceFolder]| folders.iter().filter_map(|it| uri::to_path(&it.uri.0)).collect_vec();
    let removed = paths(&params.event.removed);
    session.folders.lock().retain(|folder| !removed.contains(folder));
    session.folders.lock().extend(paths(&params.event.added));
    let mut workspace = session.write();
    let open = session.documents.lock().keys().cloned().collect_vec();
    open.iter().for_each(|file| search_for_importers(session, &mut workspace, file));
    Ok(())
}

/// Nothing is searched until a file that could be imported is opened; then each folder is, once, in the background.
pub fn search_for_importers(session: &Arc<Session>, workspace: &mut Workspace, file: &Path) {
    if file.is_relative() || Format::of(file).imports.is_none() {
        return;
    }
    let folders = session.folders.lock().iter().map(|it| Scope { folder: it.clone(), is_deep: true }).collect_vec();
    let own = Scope::around(file).filter(|own| !folders.iter().any(|scope| own.folder.starts_with(&scope.folder)));
    let scopes = folders.into_iter().chain(own).filter(|it| session.searched.lock().insert(it.clone())).collect_vec();
    if scopes.is_empty() {
        return;
    }
    workspace.begin_search_for_importers();
    let session = session.clone();
    worker::spawn("search", move || {
        let found = catching(|| scopes.iter().flat_map(Scope::imports).collect_vec());
        session.write().end_search_for_importers(found.unwrap_or_default());
    });
}
