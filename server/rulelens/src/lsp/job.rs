//! Long requests: their threads, their progress and their cancellation.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use parking_lot::Mutex;
use serde::Serialize;
use serde_json::{Value, json};
use tower_lsp_server::jsonrpc;

use super::routes::{failure, guarded};
use super::types::{WorkDoneProgressCancelParams, WorkspaceEdit};
use super::{Routes, Session, worker};

pub fn register(routes: &mut Routes) {
    routes.notification("window/workDoneProgress/cancel", |session, params: WorkDoneProgressCancelParams| {
        if let Some(cancel) = session.cancellable.lock().get(&json!(params.token).to_string()) {
            cancel.store(true, Ordering::Relaxed);
        }
        Ok(())
    });
}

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

    /// Sends the editor a request, and waits for the answer.
    pub fn ask(&self, method: &'static str, params: impl Serialize) -> Result<Value> {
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
        let token = self.token.clone().or_else(|| self.create_token());
        let progress = Progress { session: self.session, token, last_report: Mutex::new(Instant::now()) };
        if let Some(token) = &progress.token {
            self.session.cancellable.lock().insert(token.to_string(), self.cancel.clone());
        }
        progress.send(json!({"kind": "begin", "title": title, "cancellable": true, "percentage": 0}));
        progress
    }

    fn create_token(&self) -> Option<Value> {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        let token = json!(format!("rulelens/{}", COUNT.fetch_add(1, Ordering::Relaxed)));
        let create = || self.ask("window/workDoneProgress/create", json!({"token": token})).is_ok();
        (self.session.editor.can("/window/workDoneProgress") && create()).then_some(token)
    }
}

pub struct Progress<'a> {
    session: &'a Session,
    /// `None` if the editor shows no progress.
    token: Option<Value>,
    last_report: Mutex<Instant>,
}

impl Progress<'_> {
    /// May be called as often as is convenient.
    pub fn report(&self, message: &str, percent: Option<u32>) {
        let mut last_report = self.last_report.lock();
        if last_report.elapsed() >= Duration::from_millis(100) {
            *last_report = Instant::now();
            let mut report = json!({"kind": "report", "message": message});
            percent.into_iter().for_each(|percent| report["percentage"] = percent.min(100).into());
            self.send(report);
        }
    }

    fn send(&self, value: Value) {
        if let Some(token) = &self.token {
            self.session.notify("$/progress", json!({"token": token, "value": value}));
        }
    }
}

impl Drop for Progress<'_> {
    fn drop(&mut self) {
        self.send(json!({"kind": "end"}));
        self.token.iter().for_each(|token| _ = self.session.cancellable.lock().remove(&token.to_string()));
    }
}
