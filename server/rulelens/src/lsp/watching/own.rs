//! Watches the disk for an editor that cannot, such as Neovim on Linux.
//!
//! Only the folders that bear on the open files are watched, so a large workspace costs nothing.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{Sender, channel};
use std::time::Duration;

use anyhow::Result;
use globset::{Glob, GlobSet};
use itertools::Itertools;
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};
use rulelens_ide::Disk;
use rulelens_ide::testing::run::FOLDER as RUNS_FOLDER;

use crate::files::FileSystem;
use crate::lsp::types::MessageType;
use crate::lsp::{Session, worker};
use crate::panics::guarded;

/// Saving one file is several events.
const QUIET: Duration = Duration::from_millis(50);

pub struct OwnWatcher(Sender<News>);

enum News {
    Shown(Vec<Arc<Path>>),
    Changed(Event),
}

impl OwnWatcher {
    pub fn start(session: Arc<Session>, globs: &[String]) -> Result<Self> {
        let globs = GlobSet::new(globs.iter().map(|glob| Glob::new(glob)).collect::<Result<Vec<_>, _>>()?)?;
        let (sender, news) = channel();
        let events = sender.clone();
        let watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
            // Our own reading would wake us without end.
            let change = event.into_iter().filter(|event| !matches!(event.kind, EventKind::Access(_)));
            change.for_each(|event| _ = events.send(News::Changed(event)));
        })?;
        let mut folders = Folders { watcher, wanted: BTreeSet::new(), watched: BTreeSet::new() };
        worker::spawn("watcher", move || {
            while let Ok(first) = news.recv() {
                std::thread::sleep(QUIET);
                let paths = [first].into_iter().chain(news.try_iter()).flat_map(|news| folders.take_in(news));
                let paths = paths.filter(|path| globs.is_match(path)).unique().collect_vec();
                if !paths.is_empty()
                    && let Err(error) = guarded(|| super::files_changed(&session, &paths))
                {
                    session.log(MessageType::Error, format!("{error:#}"));
                }
            }
        });
        Ok(Self(sender))
    }

    /// Says which files have diagnostics to show now.
    pub fn follow(&self, files: Vec<Arc<Path>>) {
        let _ = self.0.send(News::Shown(files));
    }
}

struct Folders {
    watcher: RecommendedWatcher,
    /// Some may not exist yet.
    wanted: BTreeSet<PathBuf>,
    watched: BTreeSet<PathBuf>,
}

impl Folders {
    /// Gives the files that may have changed.
    fn take_in(&mut self, news: News) -> Vec<PathBuf> {
        match news {
            News::Shown(files) => {
                self.wanted =
                    files.iter().filter(|file| file.is_absolute()).flat_map(|file| bearing_on(file)).collect();
                for folder in self.watched.extract_if(.., |folder| !self.wanted.contains(folder)) {
                    let _ = self.watcher.unwatch(&folder);
                }
                let new = self.wanted.difference(&self.watched).cloned().collect_vec();
                new.iter().for_each(|folder| self.watch(folder.clone()));
                // All these were read before they were watched.
                let runs = new.iter().filter(|it| it.ends_with(RUNS_FOLDER)).flat_map(|it| FileSystem.list(it));
                files.iter().map(|file| file.to_path_buf()).chain(runs).collect()
            }
            News::Changed(Event { mut paths, .. }) => {
                // A folder that has just appeared was filled before it could be watched.
                for folder in paths.iter().filter(|path| self.wanted.contains(*path)).cloned().collect_vec() {
                    self.watch(folder.clone());
                    paths.extend(FileSystem.list(&folder));
                }
                paths
            }
        }
    }

    fn watch(&mut self, folder: PathBuf) {
        if self.watcher.watch(&folder, RecursiveMode::NonRecursive).is_ok() {
            self.watched.insert(folder);
        }
    }
}

/// The folders of a file's neighbours, its settings and its stored runs.
fn bearing_on(file: &Path) -> Vec<PathBuf> {
    let top = crate::search::Scope::around(file).map(|scope| scope.folder).unwrap_or_default();
    let folders = file.ancestors().skip(1).take_while(|folder| folder.starts_with(&top));
    folders.flat_map(|folder| [folder.into(), folder.join(RUNS_FOLDER)]).collect()
}
