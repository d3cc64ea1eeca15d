//! The diagnostics of one file, out of those of all the projects that it is part of.

use std::cmp::Reverse;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use rulelens_model::{Code, Diagnostic, Severity, Subject, Text};
use rustc_hash::FxHashSet;

use super::Workspace;
use crate::document::touch;
use crate::{Case, Project, Report};

/// A diagnostic that is to be shown. It is cheap until its place or its report is asked for.
#[derive(Clone)]
pub struct Fault<'a> {
    pub project: &'a Project,
    pub severity: Severity,
    diagnostic: Arc<Diagnostic>,
}

impl Fault<'_> {
    pub fn diagnostic(&self) -> &Diagnostic {
        &self.diagnostic
    }

    pub fn bytes(&self) -> Range<usize> {
        self.project.model().locate(self.diagnostic.span).map(|place| place.bytes).unwrap_or_default()
    }

    pub fn report(&self) -> Option<Report> {
        Some(Report { severity: self.severity, ..self.project.model().report(self.diagnostic())? })
    }

    pub fn report_with_witness(&self) -> Option<Report> {
        let whole = |witness| Some(Case::new(self.project.model().base(), &self.project.whole_case(witness)?));
        Some(Report { witness: self.diagnostic().witness.as_ref().and_then(whole), ..self.report()? })
    }

    /// The same in every project that finds this fault.
    fn key(&self) -> (usize, usize, Code, Option<Text>) {
        let subject = match &self.diagnostic().subject {
            Subject::Text(text) => Some(text.clone()),
            Subject::Item(_) | Subject::None => None,
        };
        let Range { start, end } = self.bytes();
        (start, end, self.diagnostic().code, subject)
    }
}

/// Whether the code says "never", "unused" or "redundant", which one importer is enough to refute.
fn must_hold_in_all(code: Code) -> bool {
    use Code::*;
    matches!(
        code,
        DeadRule
            | RedundantRule
            | RedundantCondition
            | RedundantConstraint
            | UselessConclusion
            | UnusedFinding
            | UnreachableClass
            | DeadValue
            | ForcedValue
            | FalseOptional
            | UncoveredRule
            | UncoveredCondition
            | UnusedAllow
    )
}

impl Workspace {
    /// As they stand in the file.
    pub fn faults<'a>(&'a self, path: &Path) -> Vec<Fault<'a>> {
        self.faults_at(path, 0..usize::MAX)
    }

    pub fn faults_at<'a>(&'a self, path: &Path, bytes: Range<usize>) -> Vec<Fault<'a>> {
        let near = self.faults_near(path, bytes.clone()).into_iter().map(|fault| (fault.key(), fault));
        let touching = near.filter(|((start, end, ..), _)| touch(&(*start..*end), &bytes));
        touching.sorted_by(|(one, _), (other, _)| one.cmp(other)).map(|(_, fault)| fault).collect()
    }

    /// At most `room`, and how many are left out. Half are those around the offset, and the others the gravest.
    /// Statement by statement, and at little cost for those that are left out.
    pub fn most_useful_faults<'a>(&'a self, path: &Path, offset: usize, room: usize) -> (Vec<Fault<'a>>, usize) {
        let all = self.faults_near(path, 0..usize::MAX);
        let Some(left_out @ 1..) = all.len().checked_sub(room) else { return (all, 0) };
        let here = all.partition_point(|fault| fault.bytes().start < offset);
        let priority = |(index, fault): (usize, &Fault)| {
            let distance = index.abs_diff(here);
            ((distance > room / 4).then_some(Reverse(fault.severity)), distance, index)
        };
        let mut priorities = all.iter().enumerate().map(priority).collect_vec();
        let chosen = priorities.select_nth_unstable(room).0.iter().map(|&(.., index)| index).sorted_unstable();
        (chosen.map(|index| all[index].clone()).collect(), left_out)
    }

    /// Statement by statement. Some may be just beside the bytes.
    fn faults_near<'a>(&'a self, path: &Path, bytes: Range<usize>) -> Vec<Fault<'a>> {
        let settings = self.settings.of(path);
        if settings.excludes(path, false) {
            return Vec::new();
        }
        let mut by_project = self.projects_of(path).map(|project| faults_in(project, path, &bytes));
        let mut faults = by_project.next().unwrap_or_default();
        let needs_all = |fault: &Fault| must_hold_in_all(fault.diagnostic().code);
        for others in by_project {
            let keys = |faults: &[Fault]| faults.iter().map(Fault::key).collect::<FxHashSet<_>>();
            let (ours, theirs) = (keys(&faults), keys(&others));
            faults.retain(|fault| !needs_all(fault) || theirs.contains(&fault.key()));
            faults.extend(others.into_iter().filter(|fault| !needs_all(fault) && !ours.contains(&fault.key())));
            faults.sort_by_cached_key(Fault::key);
        }
        let knows_all = self.knows_all_importers(path);
        let leveled = faults.into_iter().filter(|fault| knows_all || !needs_all(fault)).filter_map(|fault| {
            Some(Fault { severity: settings.level(fault.diagnostic().code, fault.severity)?, ..fault })
        });
        leveled.collect()
    }

    /// With their witnesses.
    pub fn reports(&self, path: &Path) -> Vec<Report> {
        self.faults(path).iter().filter_map(Fault::report_with_witness).collect()
    }

    /// Differs from its earlier value whenever the file's faults may have changed.
    pub fn stamp(&self, path: &Path) -> (Vec<u64>, bool) {
        (self.projects_of(path).map(Project::stamp).collect(), self.knows_all_importers(path))
    }

    /// Whether nothing more will be found in the file until something changes.
    pub fn is_finished(&self, path: &Path) -> bool {
        self.knows_all_importers(path) && self.projects_of(path).all(Project::is_finished)
    }

    fn knows_all_importers(&self, path: &Path) -> bool {
        let is_tried = |root: &Arc<Path>| self.projects.contains_key(root) || self.unreadable.contains_key(root);
        let may_be_imported = crate::Format::of(path).imports.is_some();
        !(may_be_imported && self.is_searching_for_importers())
            && self.roots.get(path).into_iter().flatten().all(is_tried)
    }
}

fn faults_in<'a>(project: &'a Project, path: &Path, bytes: &Range<usize>) -> Vec<Fault<'a>> {
    let fault =
        |diagnostic: &Arc<Diagnostic>| Fault { project, severity: diagnostic.severity, diagnostic: diagnostic.clone() };
    project.located().near(project.model(), path, bytes.clone()).map(fault).collect()
}
