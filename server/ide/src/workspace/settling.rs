//! Catches up with changes: updates the edited projects, loads those that are needed, and runs their checks.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use itertools::Itertools;
use rayon::prelude::*;

use super::Workspace;
use crate::{Disk, Format, Project};

impl Workspace {
    pub fn is_settled(&self) -> bool {
        self.is_planned && !self.projects.values().any(Project::is_edited)
    }

    /// Brings the projects up to date, and gives each wanted file at least one. Must precede any reading.
    pub fn settle(&mut self) {
        let edited = self.projects.iter().filter(|(_, project)| project.is_edited()).map(|(root, _)| root.clone());
        let (edited, edited_files) = (edited.collect_vec(), std::mem::take(&mut self.edited));
        for root in edited {
            // Out of the map meanwhile, so that a panic leaves no half-updated project behind.
            let Some(mut project) = self.projects.remove(&root) else { continue };
            let was_planned = std::mem::replace(&mut self.is_planned, false);
            project.update(&self.texts);
            self.is_planned = was_planned;
            self.adopt(project, |file| edited_files.contains(file));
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

    /// Loads a few more of the files that import a wanted file.
    pub fn load_importers(&mut self) {
        const AT_ONCE: usize = 16;
        self.load(self.unloaded.iter().take(AT_ONCE).cloned().collect());
        self.settle();
    }

    /// The projects with checks left to do, those that changed last first.
    pub fn unfinished_projects(&self) -> Vec<&Project> {
        let unfinished = self.projects.values().filter(|project| !project.is_finished());
        unfinished.sorted_by_cached_key(|project| Reverse(project.stamp())).collect()
    }

    /// Does all the checks.
    pub fn finish(&mut self) {
        self.finish_unless(&AtomicBool::new(false));
    }

    pub(super) fn finish_unless(&mut self, cancel: &AtomicBool) {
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
                Ok(project) => self.adopt(project, |_| true),
                Err(cause) => {
                    self.is_planned &= !self.imports.set(&root, Vec::new());
                    self.unreadable.insert(root, cause);
                }
            }
        }
    }

    fn adopt(&mut self, project: Project, may_have_new_imports: impl Fn(&Path) -> bool) {
        for file in project.model().files().filter(|file| may_have_new_imports(file)) {
            self.is_planned &= !self.imports.set(file, project.model().imports(file));
        }
        self.projects.insert(project.model().root().clone(), project);
    }
}
