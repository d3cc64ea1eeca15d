//! Open buffers over the disk, and one live project for each root that they are part of.
//!
//! Edits only change text. [`Workspace::settle`] catches up with them, so a burst of edits costs one update.

mod faults;
mod fixes;
mod imports;
mod settling;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ropey::Rope;
use rustc_hash::FxHashSet;

pub use faults::Fault;
pub use fixes::{Fixed, fix_text};
pub use imports::ImportIndex;

use crate::disk::{LONE_FILE, no_files};
use crate::document::splice;
use crate::{Disk, Format, Model, Project, Report, SETTINGS_FILE, SettingsFinder};

pub struct Workspace {
    texts: Texts,
    settings: Arc<SettingsFinder>,
    imports: ImportIndex,
    /// The files that are open, or were asked for.
    wanted: BTreeSet<Arc<Path>>,
    /// The roots of each wanted file and of what it imports.
    roots: BTreeMap<Arc<Path>, BTreeSet<Arc<Path>>>,
    projects: BTreeMap<Arc<Path>, Project>,
    /// Roots of wanted files that have no project yet.
    unloaded: BTreeSet<Arc<Path>>,
    unreadable: BTreeMap<Arc<Path>, String>,
    /// The buffers whose imports may have changed since they were indexed.
    edited: FxHashSet<Arc<Path>>,
    searches_under_way: usize,
    is_planned: bool,
}

#[derive(Clone)]
struct Texts {
    buffers: BTreeMap<Arc<Path>, Rope>,
    disk: Arc<dyn Disk>,
}

impl Disk for Texts {
    fn read(&self, path: &Path) -> Result<String, String> {
        self.buffers.get(path).map_or_else(|| self.disk.read(path), |buffer| Ok(buffer.into()))
    }

    fn exists(&self, path: &Path) -> bool {
        self.buffers.contains_key(path) || self.disk.exists(path)
    }

    fn list(&self, folder: &Path) -> Vec<PathBuf> {
        self.disk.list(folder)
    }
}

/// Changing.
impl Workspace {
    pub fn new(disk: Arc<dyn Disk>) -> Self {
        Self::with_settings(disk.clone(), Arc::new(SettingsFinder::new(disk)))
    }

    pub fn with_settings(disk: Arc<dyn Disk>, settings: Arc<SettingsFinder>) -> Self {
        Self {
            texts: Texts { buffers: BTreeMap::new(), disk },
            settings,
            imports: ImportIndex::default(),
            wanted: BTreeSet::new(),
            roots: BTreeMap::new(),
            projects: BTreeMap::new(),
            unloaded: BTreeSet::new(),
            unreadable: BTreeMap::new(),
            edited: FxHashSet::default(),
            searches_under_way: 0,
            is_planned: true,
        }
    }

    /// Asks for the diagnostics of a file on disk.
    pub fn include(&mut self, path: &Path) {
        self.is_planned &= !self.wanted.insert(path.into());
    }

    /// Puts a buffer over the file, or replaces the buffer's whole text.
    pub fn open(&mut self, path: &Path, text: &str) {
        self.texts.buffers.insert(path.into(), Rope::from_str(text));
        self.include(path);
        self.replace(path, Some(text));
    }

    /// Panics unless the offsets lie between characters of an open buffer.
    pub fn edit(&mut self, path: &Path, bytes: Range<usize>, text: &str) {
        splice(self.texts.buffers.get_mut(path).expect("only open buffers are edited"), bytes.clone(), text);
        for project in self.projects.values_mut().filter(|project| project.model().depends_on(path)) {
            project.model_mut().edit(path, bytes.clone(), text);
        }
        self.edited.insert(path.into());
        // A project that a panic took is loaded again.
        self.is_planned &= self.project(path).is_some();
    }

    pub fn close(&mut self, path: &Path) {
        self.texts.buffers.remove(path);
        self.is_planned &= !self.wanted.remove(path);
        self.reload(path);
    }

    /// A file or folder was created, changed or deleted on disk.
    pub fn changed_on_disk(&mut self, path: &Path) {
        if path.ends_with(SETTINGS_FILE) {
            self.settings.forget();
            self.projects.clear();
            self.is_planned = false;
            return;
        }
        let may_be_folder = Format::of_found(path).is_none();
        let inside = self.imports.files().take_while(|_| may_be_folder).filter(|file| file.starts_with(path)).cloned();
        for file in BTreeSet::from_iter(inside.chain([path.into()])) {
            let is_of_interest = Format::of_found(&file).is_some_and(|format| format.imports.is_some())
                && !self.settings.of(&file).excludes(&file, false)
                || self.projects.values().any(|project| project.model().depends_on(&file));
            if is_of_interest && !self.texts.buffers.contains_key(&file) {
                self.reload(&file);
            }
        }
    }

    /// Until the search ends, nothing is said that an importer yet to be found could make untrue.
    pub fn begin_search_for_importers(&mut self) {
        self.searches_under_way += 1;
    }

    pub fn is_searching_for_importers(&self) -> bool {
        self.searches_under_way > 0
    }

    /// Takes files on disk, each with what it imports.
    pub fn end_search_for_importers(&mut self, found: impl IntoIterator<Item = (Arc<Path>, Vec<PathBuf>)>) {
        self.searches_under_way -= 1;
        for (path, imports) in found {
            if !self.imports.knows(&path) {
                self.is_planned &= !self.imports.set(&path, imports);
            }
        }
    }

    /// For its coverage. Its diagnostics count as changed.
    pub fn project_mut(&mut self, root: &Path) -> Option<&mut Project> {
        let project = self.projects.get_mut(root)?;
        project.restamp();
        Some(project)
    }

    fn reload(&mut self, path: &Path) {
        let text = self.texts.read(path).ok();
        if text.is_none() {
            self.is_planned &= self.projects.remove(path).is_none();
        }
        self.replace(path, text.as_deref());
    }

    fn replace(&mut self, path: &Path, text: Option<&str>) {
        self.is_planned &= self.unreadable.remove(path).is_none();
        self.is_planned &= !self.imports.set(path, Format::imports_of(path, text.unwrap_or_default()));
        for project in self.projects.values_mut().filter(|project| project.model().depends_on(path)) {
            project.model_mut().replace(path, text);
        }
    }
}

/// Reading.
impl Workspace {
    /// The open buffers over the disk.
    pub fn disk(&self) -> &dyn Disk {
        &self.texts
    }

    pub fn buffer(&self, path: &Path) -> Option<&Rope> {
        self.texts.buffers.get(path)
    }

    pub fn settings(&self) -> &SettingsFinder {
        &self.settings
    }

    pub fn imports(&self) -> &ImportIndex {
        &self.imports
    }

    /// The files that have diagnostics to show: the wanted ones, and what they import.
    pub fn files(&self) -> impl Iterator<Item = &Arc<Path>> {
        self.roots.keys()
    }

    pub fn unreadable(&self) -> &BTreeMap<Arc<Path>, String> {
        &self.unreadable
    }

    pub fn projects(&self) -> impl Iterator<Item = &Project> {
        self.projects.values()
    }

    /// The loaded projects that a file is part of, by the names of their roots.
    pub fn projects_of<'a>(&'a self, path: &Path) -> impl Iterator<Item = &'a Project> {
        let loaded = self.roots.get(path).into_iter().flatten().filter_map(|root| self.projects.get(root));
        loaded.filter(|project| project.model().text(path).is_some())
    }

    pub fn project(&self, path: &Path) -> Option<&Project> {
        self.projects_of(path).next()
    }

    /// A project of its own for any file, which the workspace does not keep up to date.
    pub fn read_project(&self, root: &Path) -> Result<Project, String> {
        Ok(Project::new(Model::open(root, &self.texts)?, self.settings.of(root)))
    }
}

fn lone_file(text: &str) -> Workspace {
    let mut workspace = Workspace::new(Arc::new(no_files));
    workspace.open(Path::new(LONE_FILE), text);
    workspace.finish();
    workspace
}

/// All that `rulelens check` says of a rule file without imports.
pub fn check_text(text: &str) -> Vec<Report> {
    lone_file(text).reports(Path::new(LONE_FILE))
}
