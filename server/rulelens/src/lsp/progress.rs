//! Work that the editor shows as under way.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde_json::{Value, json};

use super::types::WorkDoneProgressCancelParams;
use super::{Routes, Session};

const BETWEEN_REPORTS: Duration = Duration::from_millis(100);
/// An editor that takes longer to grant a token shows no progress.
const PATIENCE: Duration = Duration::from_secs(5);

pub fn register(routes: &mut Routes) {
    routes.notification("window/workDoneProgress/cancel", |session, params: WorkDoneProgressCancelParams| {
        if let Some(cancel) = session.cancellable.lock().get(&json!(params.token).to_string()) {
            cancel.store(true, Ordering::Relaxed);
        }
        Ok(())
    });
}

/// It ends when it is dropped.
pub struct Progress<'a> {
    session: &'a Session,
    /// `None` if the editor shows no progress.
    token: Option<Value>,
    last_report: Mutex<Instant>,
}

impl<'a> Progress<'a> {
    /// Without a token it waits for the editor to grant one. With `cancel` the editor offers a button that sets it.
    pub(super) fn begin(
        session: &'a Session,
        token: Option<Value>,
        title: &str,
        cancel: Option<&Arc<AtomicBool>>,
    ) -> Self {
        let token = token.or_else(|| create_token(session));
        session.cancellable.lock().extend(token.as_ref().map(Value::to_string).zip(cancel.cloned()));
        let progress = Self { session, token, last_report: Mutex::new(Instant::now()) };
        progress.send(json!({"kind": "begin", "title": title, "cancellable": cancel.is_some(), "percentage": 0}));
        progress
    }

    /// May be called as often as is convenient.
    pub fn report(&self, message: &str, percent: Option<u32>) {
        let mut last_report = self.last_report.lock();
        if last_report.elapsed() >= BETWEEN_REPORTS {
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

fn create_token(session: &Session) -> Option<Value> {
    static COUNT: AtomicU64 = AtomicU64::new(0);
    let token = json!(format!("rulelens/{}", COUNT.fetch_add(1, Ordering::Relaxed)));
    let ask = || session.editor.request("window/workDoneProgress/create", json!({"token": token}));
    session.editor.can("/window/workDoneProgress").then(ask)?.recv_timeout(PATIENCE).ok()?.ok()?;
    Some(token)
}

/// Shows that proofs are running, once they have run for long enough to be wondered about.
#[derive(Default)]
pub(super) struct Busy<'a> {
    since: Option<Instant>,
    shown: Option<Progress<'a>>,
}

impl<'a> Busy<'a> {
    const UNNOTICED: Duration = Duration::from_secs(1);

    /// Tells when to call again, if that will matter.
    pub fn update(&mut self, session: &'a Session, is_busy: bool) -> Option<Duration> {
        if !is_busy {
            *self = Self::default();
            return None;
        }
        let delay = Self::UNNOTICED.checked_sub(self.since.get_or_insert_with(Instant::now).elapsed());
        if delay.is_none() {
            self.shown.get_or_insert_with(|| Progress::begin(session, None, "Proving rules", None));
        }
        delay
    }
}
