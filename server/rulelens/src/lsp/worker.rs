//! The thread that proves and the thread that publishes. Both sleep when there is nothing to do.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use itertools::Itertools;
use parking_lot::{Condvar, Mutex};
use rulelens_ide::Project;

use super::Session;
use super::diagnostics::Publisher;
use super::types::MessageType;
use crate::STACK_BYTES;
use crate::panics::{catching, guarded};

/// How long syntax errors wait for the first proofs, so that both usually go out together.
const HEAD_START: Duration = Duration::from_millis(30);

#[derive(Default)]
pub struct Alarm {
    due: Mutex<Option<Instant>>,
    bell: Condvar,
}

impl Alarm {
    pub fn ring(&self) {
        self.ring_within(Duration::ZERO);
    }

    pub fn ring_within(&self, delay: Duration) {
        let (mut due, latest) = (self.due.lock(), Instant::now() + delay);
        *due = Some(due.map_or(latest, |due| due.min(latest)));
        self.bell.notify_one();
    }

    fn wait(&self) {
        let mut due = self.due.lock();
        while due.take_if(|due| *due <= Instant::now()).is_none() {
            match *due {
                Some(time) => _ = self.bell.wait_until(&mut due, time),
                None => self.bell.wait(&mut due),
            }
        }
    }
}

pub fn spawn(name: &str, work: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().name(name.into()).stack_size(STACK_BYTES).spawn(work).expect("a thread can be started");
}

pub fn start(session: &Arc<Session>) {
    let (proving, publishing) = (session.clone(), session.clone());
    spawn("proofs", move || {
        let mut watched = Vec::new();
        repeat(&proving, &proving.proofs_due, || prove(&proving, &mut watched));
    });
    spawn("publisher", move || {
        let mut publisher = Publisher::new(&publishing);
        repeat(&publishing, &publishing.publication_due, || publisher.publish());
    });
}

fn repeat(session: &Session, alarm: &Alarm, mut step: impl FnMut()) {
    let mut last_failure = String::new();
    loop {
        alarm.wait();
        let failure = catching(&mut step).err().map(|error| format!("{error:#}"));
        // The same failure again would only recur, until something changes.
        if let Some(failure) = failure.filter(|failure| *failure != last_failure) {
            session.show(MessageType::Error, &failure);
            last_failure = failure;
            alarm.ring();
        }
    }
}

/// Does one piece of work, and rings for the next. `watched` holds the files that our own watcher was last told of.
fn prove(session: &Session, watched: &mut Vec<Arc<Path>>) {
    let workspace = session.read();
    let new_projects = workspace.projects().filter(|project| project.take_is_new());
    let new_roots = new_projects.map(|project| project.model().root().clone()).collect_vec();
    if !new_roots.is_empty() {
        drop(workspace);
        announce(session, &new_roots);
        return session.proofs_due.ring();
    }
    if let Some(watcher) = session.own_watcher.get().filter(|_| !workspace.files().eq(&*watched)) {
        *watched = workspace.files().cloned().collect();
        watcher.follow(watched.clone());
    }
    let unfinished = workspace.unfinished_projects();
    if !unfinished.is_empty() {
        session.proofs_due.ring();
        session.publication_due.ring_within(HEAD_START);
        session.pool.install(|| advance(&unfinished, &session.interruption));
    } else if workspace.has_unloaded_importers() {
        drop(workspace);
        let workspace = &mut *session.write();
        session.pool.install(|| workspace.load_importers());
    }
    if !session.interruption.load(Ordering::Relaxed) {
        session.publication_due.ring();
    }
}

/// One slice of the first project, or as many small ones as fit into that time.
fn advance(projects: &[&Project], interruption: &AtomicBool) {
    let started = Instant::now();
    for project in projects {
        project.advance(interruption);
        if !project.is_finished() || started.elapsed() > HEAD_START {
            return;
        }
    }
}

fn announce(session: &Session, roots: &[Arc<Path>]) {
    for (root, hook) in roots.iter().cartesian_product(&session.hooks().on_project) {
        if let Err(error) = guarded(|| hook(session, root)) {
            session.show(MessageType::Warning, format!("{error:#}"));
        }
    }
}
