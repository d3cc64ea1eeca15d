//! The thread that proves and publishes. It sleeps when there is nothing to do.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use anyhow::Result;
use itertools::Itertools;
use parking_lot::{Condvar, Mutex};

use super::Session;
use super::diagnostics::Publisher;
use super::routes::guarded;
use super::types::MessageType;

#[derive(Default)]
pub struct Alarm {
    has_rung: Mutex<bool>,
    bell: Condvar,
}

impl Alarm {
    pub fn ring(&self) {
        *self.has_rung.lock() = true;
        self.bell.notify_one();
    }

    fn wait(&self) {
        let mut has_rung = self.has_rung.lock();
        self.bell.wait_while(&mut has_rung, |has_rung| !*has_rung);
        *has_rung = false;
    }
}

/// With as much stack as the main thread has, on which the command line runs the same code.
pub fn spawn(name: &str, work: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().name(name.into()).stack_size(8 << 20).spawn(work).expect("a thread can be started");
}

pub fn start(session: Arc<Session>) {
    spawn("proofs", move || {
        let mut worker = Worker { session: &session, publisher: Publisher::default(), last_failure: None };
        loop {
            session.alarm.wait();
            worker.work();
        }
    });
}

struct Worker<'a> {
    session: &'a Session,
    publisher: Publisher,
    last_failure: Option<String>,
}

impl Worker<'_> {
    fn work(&mut self) {
        loop {
            match guarded(|| self.step()).map_err(|error| format!("{error:#}")) {
                Ok(true) => {}
                Ok(false) => return,
                // The same failure again would only recur, until something changes.
                Err(failure) if self.last_failure.as_ref() == Some(&failure) => return,
                Err(failure) => self.session.show(MessageType::Error, self.last_failure.insert(failure).as_str()),
            }
        }
    }

    /// Tells whether there is more to do.
    fn step(&mut self) -> Result<bool> {
        let session = self.session;
        let workspace = session.read();
        let new_roots =
            workspace.projects().filter(|project| project.take_is_new()).map(|it| it.model().root().clone());
        let new_roots = new_roots.collect_vec();
        if !new_roots.is_empty() {
            drop(workspace);
            self.announce(&new_roots);
            return Ok(true);
        }
        workspace.unfinished_project().inspect(|project| project.advance(&session.interruption));
        if session.interruption.load(Ordering::Relaxed) {
            return Ok(true);
        }
        let (has_proofs, has_importers) =
            (workspace.unfinished_project().is_some(), workspace.has_unloaded_importers());
        let publication = self.publisher.prepare(session, &workspace);
        drop(workspace);
        self.publisher.send(session, publication);
        if has_importers && !has_proofs {
            session.write().load_importer();
        }
        Ok(has_proofs || has_importers)
    }

    fn announce(&self, roots: &[Arc<Path>]) {
        for (root, hook) in roots.iter().cartesian_product(&self.session.hooks().on_project) {
            if let Err(error) = guarded(|| hook(self.session, root)) {
                self.session.show(MessageType::Warning, format!("{error:#}"));
            }
        }
    }
}
