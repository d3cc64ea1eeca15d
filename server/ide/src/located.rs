//! All that is to be said of one project, sorted into its files.

use std::path::Path;
use std::sync::Arc;

use rulelens_model::{Diagnostic, Place};
use rustc_hash::FxHashMap;

use crate::allow::Allows;
use crate::{Project, coverage};

#[derive(Clone)]
pub(crate) struct Located {
    pub place: Place,
    list: Arc<Vec<Diagnostic>>,
    index: usize,
}

impl Located {
    pub fn diagnostic(&self) -> &Diagnostic {
        &self.list[self.index]
    }
}

pub(crate) type ByFile = FxHashMap<Arc<Path>, Vec<Located>>;

/// What reading, the checks and the last run found, less what `allow` comments silence, plus those that are unused.
pub(crate) fn by_file(project: &Project) -> ByFile {
    let model = project.model();
    let lists = [Arc::new(model.source().diagnostics()), project.verdicts(), Arc::new(coverage::diagnostics(project))];
    let allows = Allows::of(project);
    let unused = Arc::new(allows.unused(project, lists.iter().flat_map(|list| list.iter())));
    let mut files = ByFile::default();
    for list in lists.into_iter().chain([unused]) {
        for (index, diagnostic) in list.iter().enumerate().filter(|(_, diagnostic)| !allows.silence(diagnostic)) {
            if let Some(place) = model.locate(diagnostic.span) {
                files.entry(place.file.clone()).or_default().push(Located { place, list: list.clone(), index });
            }
        }
    }
    files
}
