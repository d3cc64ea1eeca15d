//! Long requests: their threads and their cancellation.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use serde::Serialize;
use serde_json::{Value, json};
use tower_lsp_server::jsonrpc;

use super::progress::Progress;
use super::routes::failure;
use super::types::WorkspaceEdit;
use super::{Session, worker};
use crate::panics::guarded;

pub struct Job<'a> {
    pub session: &'a Session,
    /// Set when the user or the editor no longer wants the result.
    pub cancel: &'a Arc<AtomicBool>,
    /// The progress token that came with the request.
    token: Option<Value>,
}

/// The editor cancels a request by dropping this future.
pub(super) async fn run<R: Send + 'static>(
    session: Arc<Session>,
    token: Option<Value>,
    work: impl FnOnce(&Job) -> Result<R> + Send + 'static,
) -> jsonrpc::Result<R> {
    struct CancelOnDrop(Arc<AtomicBool>);
    impl Drop for CancelOnDrop {
        fn drop(&mut self) {
            self.0.store(true, Ordering::Relaxed);
        }
    }

    let guard = CancelOnDrop(Arc::default());
    let (cancel, (sender, receiver)) = (guard.0.clone(), tokio::sync::oneshot::channel());
    worker::spawn("job", move || {
        let result = guarded(|| work(&Job { session: &session, cancel: &cancel, token }));
        let _ = sender.send(result.map_err(|error| match cancel.load(Ordering::Relaxed) {
            true => jsonrpc::Error::request_cancelled(),
            false => failure(&error),
        }));
    });
    receiver.await.unwrap_or_else(|_| Err(jsonrpc::Error::internal_error()))
}

impl Job<'_> {
    pub fn stop_if_cancelled(&self) -> Result<()> {
        ensure!(!self.cancel.load(Ordering::Relaxed), "cancelled");
        Ok(())
    }

    /// Until the folders have been searched, a file that imports an open one may be unknown.
    pub fn await_importers(&self) -> Result<()> {
        while self.session.read().is_searching_for_importers() {
            self.stop_if_cancelled()?;
            std::thread::sleep(Duration::from_millis(10));
        }
        Ok(())
    }

    /// Sends the editor a request, and waits for the answer.
    fn ask(&self, method: &'static str, params: impl Serialize) -> Result<Value> {
        let answer = self.session.editor.request(method, params);
        loop {
            match answer.recv_timeout(Duration::from_millis(500)) {
                Ok(answer) => return Ok(answer?),
                Err(mpsc::RecvTimeoutError::Timeout) => self.stop_if_cancelled()?,
                Err(mpsc::RecvTimeoutError::Disconnected) => bail!("the editor did not answer"),
            }
        }
    }

    pub fn apply(&self, edit: WorkspaceEdit) -> Result<()> {
        let answer = self.ask("workspace/applyEdit", json!({"edit": edit}))?;
        let reason = answer["failureReason"].as_str().unwrap_or("the file may have changed meanwhile");
        ensure!(answer["applied"] == true, "the editor did not make the change: {reason}");
        Ok(())
    }

    /// Shows the work, with a button to cancel it, until the result is dropped.
    pub fn progress(&self, title: &str) -> Progress<'_> {
        Progress::begin(self.session, self.token.clone(), title, Some(self.cancel))
    }
}
