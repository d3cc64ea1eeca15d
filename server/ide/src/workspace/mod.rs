//! Open buffers over the disk, and one live project for each root that they are part of.
//!
//! Edits only change text. [`Workspace::settle`] catches up with them, so a burst of edits costs one update.

mod faults;
mod fixes;
mod imports;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::*;
use ropey::Rope;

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

/// Catching up.
impl Workspace {
    pub fn is_settled(&self) -> bool {
        self.is_planned && !self.projects.values().any(Project::is_edited)
    }

    /// Brings the projects up to date, and gives each wanted file at least one. Must precede any reading.
    pub fn settle(&mut self) {
        let edited = self.projects.iter().filter(|(_, project)| project.is_edited()).map(|(root, _)| root.clone());
        for root in Vec::from_iter(edited) {
            // Out of the map meanwhile, so that a panic leaves no half-updated project behind.
            let Some(mut project) = self.projects.remove(&root) else { continue };
            let was_planned = std::mem::replace(&mut self.is_planned, false);
            project.update(&self.texts);
            self.is_planned = was_planned;
            self.adopt(project);
        }
        while !std::mem::replace(&mut self.is_planned, true) {
            self.plan();
            let homeless = self.wanted.iter().filter(|file| self.project(file).is_none());
            let first_roots = homeless.filter_map(|file| self.roots[file].intersection(&self.unloaded).next().cloned());
            self.load(first_roots.collect());
        }
    }

    pub fn has_unloaded_importers(&self) -> bool {
        !self.unloaded.is_empty()
    }

    /// Loads one more of the files that import a wanted file.
    pub fn load_importer(&mut self) {
        self.load(self.unloaded.first().cloned().into_iter().collect());
        self.settle();
    }

    /// The project with checks left to do that changed last.
    pub fn unfinished_project(&self) -> Option<&Project> {
        self.projects.values().filter(|project| !project.is_finished()).max_by_key(|project| project.stamp())
    }

    /// Does all the checks.
    pub fn finish(&mut self) {
        self.finish_unless(&AtomicBool::new(false));
    }

    fn finish_unless(&mut self, cancel: &AtomicBool) {
        self.settle();
        while self.has_unloaded_importers() {
            self.load(self.unloaded.clone());
            self.settle();
        }
        self.projects.par_iter().for_each(|(_, project)| {
            while !project.is_finished() && !cancel.load(Ordering::Relaxed) {
                project.advance(cancel);
            }
        });
    }

    /// Works out which roots are needed, and drops the projects of all others.
    fn plan(&mut self) {
        let mut unknown = Vec::from_iter(self.imports.with_imports(self.wanted.iter().cloned()));
        while let Some(file) = unknown.pop() {
            if !self.imports.knows(&file) {
                let imports = Format::imports_of(&file, &self.texts.read(&file).unwrap_or_default());
                self.imports.set(&file, imports);
                unknown.extend(self.imports.imports(&file).cloned());
            }
        }
        self.roots = self.imports.roots(&self.imports.with_imports(self.wanted.iter().cloned()));
        let mut needed: BTreeSet<_> = self.wanted.iter().flat_map(|file| &self.roots[file]).cloned().collect();
        self.projects.retain(|root, _| needed.remove(root));
        needed.retain(|root| !self.unreadable.contains_key(root));
        self.unloaded = needed;
    }

    fn load(&mut self, roots: BTreeSet<Arc<Path>>) {
        roots.iter().for_each(|root| _ = self.unloaded.remove(root));
        let loaded: Vec<_> = roots.into_par_iter().map(|root| (self.read_project(&root), root)).collect();
        for (project, root) in loaded {
            match project {
                Ok(project) => self.adopt(project),
                Err(cause) => {
                    self.is_planned &= !self.imports.set(&root, Vec::new());
                    self.unreadable.insert(root, cause);
                }
            }
        }
    }

    fn adopt(&mut self, project: Project) {
        for file in project.model().files() {
            self.is_planned &= !self.imports.set(file, project.model().imports(file));
        }
        self.projects.insert(project.model().root().clone(), project);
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
