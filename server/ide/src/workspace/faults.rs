//! The diagnostics of one file, out of those of all the projects that it is part of.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use rulelens_model::{Code, Diagnostic, Place, Severity, Subject, Text};
use rustc_hash::FxHashSet;

use super::Workspace;
use crate::allow::Allows;
use crate::document::touch;
use crate::{Case, Project, Report, coverage};

/// A diagnostic that is to be shown. It is cheap until its report is asked for.
#[derive(Clone)]
pub struct Fault<'a> {
    pub project: &'a Project,
    pub place: Place,
    pub severity: Severity,
    list: Arc<Vec<Diagnostic>>,
    index: usize,
}

impl Fault<'_> {
    pub fn diagnostic(&self) -> &Diagnostic {
        &self.list[self.index]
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
        (self.place.bytes.start, self.place.bytes.end, self.diagnostic().code, subject)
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
        let settings = self.settings.of(path);
        if settings.excludes(path, false) {
            return Vec::new();
        }
        let mut by_project = self.projects_of(path).map(|project| faults_in(project, path));
        let mut faults = by_project.next().unwrap_or_default();
        let needs_all = |fault: &Fault| must_hold_in_all(fault.diagnostic().code);
        for others in by_project {
            let keys = |faults: &[Fault]| faults.iter().map(Fault::key).collect::<FxHashSet<_>>();
            let (ours, theirs) = (keys(&faults), keys(&others));
            faults.retain(|fault| !needs_all(fault) || theirs.contains(&fault.key()));
            faults.extend(others.into_iter().filter(|fault| !needs_all(fault) && !ours.contains(&fault.key())));
        }
        let knows_all = self.knows_all_importers(path);
        let leveled = faults.into_iter().filter(|fault| knows_all || !needs_all(fault)).filter_map(|fault| {
            Some(Fault { severity: settings.level(fault.diagnostic().code, fault.severity)?, ..fault })
        });
        leveled.sorted_by_cached_key(Fault::key).collect()
    }

    pub fn faults_at<'a>(&'a self, path: &Path, bytes: Range<usize>) -> Vec<Fault<'a>> {
        let mut faults = self.faults(path);
        faults.retain(|fault| touch(&fault.place.bytes, &bytes));
        faults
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

fn faults_in<'a>(project: &'a Project, path: &Path) -> Vec<Fault<'a>> {
    let model = project.model();
    let lists = [Arc::new(model.source().diagnostics()), project.verdicts(), Arc::new(coverage::diagnostics(project))];
    let allows = Allows::of(project);
    let unused = Arc::new(allows.unused(project, lists.iter().flat_map(|list| list.iter())));
    let mut faults = Vec::new();
    for list in lists.into_iter().chain([unused]) {
        for (index, diagnostic) in list.iter().enumerate().filter(|(_, diagnostic)| !allows.silence(diagnostic)) {
            if let Some(place) = model.locate(diagnostic.span).filter(|place| *place.file == *path) {
                faults.push(Fault { project, place, severity: diagnostic.severity, list: list.clone(), index });
            }
        }
    }
    faults
}
