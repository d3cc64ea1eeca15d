//! What the message thread, the worker and the jobs share.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use anyhow::Result;
use parking_lot::{Mutex, RwLock, RwLockReadGuard, RwLockWriteGuard};
use rayon::{ThreadPool, ThreadPoolBuilder};
use rulelens_ide::Workspace;
use serde::Serialize;
use serde_json::{Value, json};

use super::View;
use super::documents::{self, OpenDocument};
use super::editor::{Editor, without_links};
use super::routes::Hooks;
use super::types::{Location, MessageType, Uri};
use super::watching::OwnWatcher;
use super::worker::Alarm;
use crate::files::{self, FileSystem};
use crate::search::Scope;
use crate::{STACK_BYTES, uri};

pub struct Session {
    pub editor: Editor,
    workspace: RwLock<Workspace>,
    /// For parallel work under the lock. In the common pool it could queue behind a job, and edits behind it.
    pub(super) pool: ThreadPool,
    waiting_writers: Mutex<usize>,
    /// Set while anyone waits to write, so that proofs make way.
    pub(super) interruption: AtomicBool,
    pub(super) proofs_due: Alarm,
    pub(super) publication_due: Alarm,
    /// Versions change only while the workspace is locked for writing.
    pub(super) documents: Mutex<BTreeMap<Arc<Path>, OpenDocument>>,
    pub(super) folders: Mutex<Vec<PathBuf>>,
    pub(super) searched: Mutex<BTreeSet<Scope>>,
    /// The jobs that show progress, by their tokens.
    pub(super) cancellable: Mutex<BTreeMap<String, Arc<AtomicBool>>>,
    pub(super) own_watcher: OnceLock<OwnWatcher>,
    pub(super) hooks: OnceLock<Hooks>,
    pub(super) is_shut_down: AtomicBool,
}

/// The workspace.
impl Session {
    pub(super) fn new(editor: Editor) -> Self {
        Self {
            editor,
            workspace: RwLock::new(Workspace::new(Arc::new(FileSystem))),
            pool: ThreadPoolBuilder::new().stack_size(STACK_BYTES).build().expect("threads can be started"),
            waiting_writers: Mutex::default(),
            interruption: AtomicBool::default(),
            proofs_due: Alarm::default(),
            publication_due: Alarm::default(),
            documents: Mutex::default(),
            folders: Mutex::default(),
            searched: Mutex::default(),
            cancellable: Mutex::default(),
            own_watcher: OnceLock::new(),
            hooks: OnceLock::new(),
            is_shut_down: AtomicBool::default(),
        }
    }

    /// Reads one file's project, beside any proofs. Edits wait meanwhile, and the session must not be locked again.
    pub fn view<T>(&self, uri: &Uri, read: impl FnOnce(&View) -> T) -> Result<T> {
        self.view_in(&self.read(), uri, read)
    }

    /// Like [`Self::view`], with the proofs paused: for what needs the verifier itself.
    pub fn view_paused<T>(&self, uri: &Uri, read: impl FnOnce(&View) -> T) -> Result<T> {
        self.view_in(&self.write_settled(), uri, read)
    }

    fn view_in<T>(&self, workspace: &Workspace, uri: &Uri, read: impl FnOnce(&View) -> T) -> Result<T> {
        let path = self.path(uri);
        let unopened;
        let project = match workspace.project(&path) {
            Some(project) => project,
            None => {
                unopened = workspace.read_project(&path).map_err(|cause| files::cannot_read(&path, &cause))?;
                &unopened
            }
        };
        Ok(read(&View { session: self, workspace, project, path }))
    }

    /// Changes what diagnostics and lenses are made from, and has them shown again.
    pub fn change<T>(&self, change: impl FnOnce(&mut Workspace) -> T) -> T {
        let result = change(&mut self.write_settled());
        self.refresh_lenses();
        result
    }

    /// Up to date with every edit.
    pub fn read(&self) -> RwLockReadGuard<'_, Workspace> {
        let workspace = self.workspace.read();
        if workspace.is_settled() {
            return workspace;
        }
        drop(workspace);
        RwLockWriteGuard::downgrade(self.write_settled())
    }

    fn write_settled(&self) -> RwLockWriteGuard<'_, Workspace> {
        let mut guard = self.write();
        let workspace = &mut *guard;
        self.pool.install(|| workspace.settle());
        guard
    }

    /// Interrupts the worker, which starts again when the lock is released.
    pub(super) fn write(&self) -> RwLockWriteGuard<'_, Workspace> {
        let count_writer = |change: isize| {
            let mut waiting = self.waiting_writers.lock();
            *waiting = waiting.saturating_add_signed(change);
            self.interruption.store(*waiting > 0, Ordering::Relaxed);
        };
        count_writer(1);
        let workspace = self.workspace.write();
        count_writer(-1);
        self.proofs_due.ring();
        workspace
    }

    pub(super) fn hooks(&self) -> &Hooks {
        self.hooks.get().expect("routes are registered before the first message")
    }
}

/// Names of files.
impl Session {
    pub fn path(&self, uri: &Uri) -> Arc<Path> {
        let of_buffer =
            || self.documents.lock().iter().find(|(_, open)| open.uri == *uri).map(|(path, _)| path.clone());
        uri::to_path(&uri.0).map(Arc::from).or_else(of_buffer).unwrap_or_else(|| documents::unsaved_path(uri, ""))
    }

    /// Spelt as the editor spelt it, if the file is open.
    pub fn uri(&self, path: &Path) -> Uri {
        self.documents.lock().get(path).map_or_else(|| Uri(uri::from_path(path)), |open| open.uri.clone())
    }

    /// In the place's own text, which may be older than the editor's.
    pub fn location(&self, at: &rulelens_ide::Location) -> Location {
        Location { uri: self.uri(&at.place.file), range: self.editor.encoding().range(&at.text, &at.place.bytes) }
    }

    /// `None` unless the file is open.
    pub fn version(&self, path: &Path) -> Option<i32> {
        self.documents.lock().get(path).map(|open| open.version)
    }
}

/// Speaking to the editor.
impl Session {
    pub fn notify(&self, method: &'static str, params: impl Serialize) {
        self.editor.notify(method, params);
    }

    pub fn show(&self, kind: MessageType, message: impl AsRef<str>) {
        self.notify("window/showMessage", json!({"type": kind, "message": without_links(message.as_ref())}));
    }

    pub fn log(&self, kind: MessageType, message: impl Into<String>) {
        self.notify("window/logMessage", json!({"type": kind, "message": message.into()}));
    }

    /// As a page if the editor can, else as a message.
    pub fn show_markdown(&self, title: &str, markdown: &str) {
        if self.editor.options().shows_markdown {
            self.notify("rulelens/showMarkdown", json!({"title": title, "markdown": markdown}));
        } else {
            self.show(MessageType::Info, markdown);
        }
    }

    pub fn refresh_tokens(&self) {
        if self.editor.can("/workspace/semanticTokens/refreshSupport") {
            self.editor.request("workspace/semanticTokens/refresh", Value::Null);
        }
    }

    pub fn refresh_lenses(&self) {
        if self.editor.can("/workspace/codeLens/refreshSupport") {
            self.editor.request("workspace/codeLens/refresh", Value::Null);
        }
    }
}
