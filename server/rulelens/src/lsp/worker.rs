//! The thread that proves and the thread that publishes. Both sleep when there is nothing to do.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use itertools::Itertools;
use parking_lot::{Condvar, Mutex};

use super::Session;
use super::diagnostics::Publisher;
use super::routes::{catching, guarded};
use super::types::MessageType;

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

/// With as much stack as the main thread has, on which the command line runs the same code.
pub fn spawn(name: &str, work: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().name(name.into()).stack_size(8 << 20).spawn(work).expect("a thread can be started");
}

pub fn start(session: &Arc<Session>) {
    let (mut watched, mut publisher) = (Vec::new(), Publisher::default());
    repeat("proofs", session.clone(), |session| &session.proofs_due, move |session| prove(session, &mut watched));
    repeat("publisher", session.clone(), |session| &session.publication_due, move |session| publisher.publish(session));
}

fn repeat(
    name: &str,
    session: Arc<Session>,
    alarm: fn(&Session) -> &Alarm,
    mut step: impl FnMut(&Session) + Send + 'static,
) {
    spawn(name, move || {
        let mut last_failure = String::new();
        loop {
            alarm(&session).wait();
            let failure = catching(|| step(&session)).err().map(|error| format!("{error:#}"));
            // The same failure again would only recur, until something changes.
            if let Some(failure) = failure.filter(|failure| *failure != last_failure) {
                session.show(MessageType::Error, &failure);
                last_failure = failure;
                alarm(&session).ring();
            }
        }
    });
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
    if let Some(project) = workspace.unfinished_project() {
        session.proofs_due.ring();
        session.publication_due.ring_within(HEAD_START);
        project.advance(&session.interruption);
    } else if workspace.has_unloaded_importers() {
        drop(workspace);
        session.write().load_importer();
    }
    if !session.interruption.load(Ordering::Relaxed) {
        session.publication_due.ring();
    }
}

fn announce(session: &Session, roots: &[Arc<Path>]) {
    for (root, hook) in roots.iter().cartesian_product(&session.hooks().on_project) {
        if let Err(error) = guarded(|| hook(session, root)) {
            session.show(MessageType::Warning, format!("{error:#}"));
        }
    }
}
