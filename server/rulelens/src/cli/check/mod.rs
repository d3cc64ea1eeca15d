//! `rulelens check`.

mod github;
mod json;
mod sarif;
mod text;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use itertools::Itertools;
use rayon::prelude::*;
use rulelens_ide::model::Severity;
use rulelens_ide::{Fault, Format, ImportIndex, Report, SettingsFinder, Workspace};

use super::{Outcome, fail, print};
use crate::files::{self, FileSystem};
use crate::search::{self, Scope};

#[derive(clap::Args)]
pub struct Arguments {
    /// Rule files, or folders to search for them [default: the current folder]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// How to print what is found
    #[arg(long, value_enum, default_value_t = Output::Text)]
    format: Output,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Output {
    /// For people
    Text,
    /// One array of diagnostics, with their witnesses
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
}

/// All that came of checking one file.
#[derive(Default)]
struct Checked {
    reports: Vec<Report>,
    failure: Option<anyhow::Error>,
}

pub fn run(arguments: Arguments) -> Result<Outcome> {
    let named = search::rule_files(&arguments.paths)?;
    let index = index_imports(&named, &arguments.paths);
    let files = index.with_imports(named.iter().map(|file| file.as_path().into()));
    let settings = Arc::new(SettingsFinder::new(Arc::new(FileSystem)));
    let check = |family| check_family(&family, &files, &index, &settings, &arguments);
    let checked: BTreeMap<Arc<Path>, Checked> = families(&files, &index).into_par_iter().flat_map(check).collect();
    search::refuse_faulty(&settings)?;

    // A file is called what the user called it.
    let typed: BTreeMap<PathBuf, &PathBuf> = arguments.paths.iter().map(|path| (files::absolute(path), path)).collect();
    let name = |path: &Path| typed.get(path).map_or_else(|| files::shown(path), |typed| typed.display().to_string());
    let reports = checked.values().flat_map(|file| &file.reports).collect_vec();
    print(|out| match arguments.format {
        Output::Text => text::print(out, &reports, &checked, &name),
        Output::Json => json::print(out, &reports, &name),
        Output::Sarif => sarif::print(out, &reports),
        Output::Github => github::print(out, &reports),
    })?;
    let failures = checked.values().filter_map(|file| file.failure.as_ref()).map(fail);
    let has_faults = reports.iter().any(|report| report.severity >= Severity::Warning);
    Ok(failures.max().unwrap_or(if has_faults { Outcome::Faults } else { Outcome::Clean }))
}

/// The imports of the named files, of the files around them, and of all that any of those import.
fn index_imports(named: &[PathBuf], paths: &[PathBuf]) -> ImportIndex {
    let importable = named.iter().filter(|file| Format::of(file).imports.is_some());
    let scopes = importable.unique_by(|file| file.parent()).filter_map(|file| Scope::around(file));
    let is_searched = |scope: &Scope| paths.iter().any(|path| scope.folder.starts_with(files::absolute(path)));
    let mut index = ImportIndex::default();
    let mut found =
        scopes.sorted().dedup().filter(|scope| !is_searched(scope)).flat_map(|scope| scope.imports()).collect_vec();
    let mut unknown = named.to_vec();
    loop {
        for (file, imports) in found {
            unknown.extend(imports.iter().cloned());
            index.set(&file, imports);
        }
        found = search::imports_of(unknown.drain(..).filter(|file| !index.knows(file)).unique().collect());
        if found.is_empty() {
            return index;
        }
    }
}

/// Groups that share no import, and so can be checked side by side and then forgotten.
fn families(files: &BTreeSet<Arc<Path>>, index: &ImportIndex) -> Vec<BTreeSet<Arc<Path>>> {
    let (mut left, mut families) = (files.clone(), Vec::new());
    while let Some(file) = left.pop_first() {
        let family = index.family(&file);
        family.iter().for_each(|member| _ = left.remove(member));
        families.push(family);
    }
    families
}

fn check_family(
    family: &BTreeSet<Arc<Path>>,
    files: &BTreeSet<Arc<Path>>,
    index: &ImportIndex,
    settings: &Arc<SettingsFinder>,
    arguments: &Arguments,
) -> Vec<(Arc<Path>, Checked)> {
    let mut workspace = Workspace::with_settings(Arc::new(FileSystem), settings.clone());
    let imports = |file: &Arc<Path>| (file.clone(), index.imports(file).map(|import| import.to_path_buf()).collect());
    workspace.begin_search_for_importers();
    workspace.end_search_for_importers(family.iter().map(imports));
    family.intersection(files).for_each(|file| workspace.include(file));
    workspace.finish();
    let report = if arguments.format == Output::Json { Fault::report_with_witness } else { Fault::report };
    let check = |file: &Arc<Path>| Checked {
        reports: workspace.faults(file).iter().filter_map(report).collect(),
        failure: workspace.unreadable().get(file).map(|cause| files::cannot_read(file, cause)),
    };
    family.intersection(files).map(|file| (file.clone(), check(file))).collect()
}
