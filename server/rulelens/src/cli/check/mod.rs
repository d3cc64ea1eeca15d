//! `rulelens check`.

mod github;
mod json;
mod sarif;
mod text;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use anyhow::Result;
use itertools::Itertools;
use rayon::prelude::*;
use rulelens_ide::model::Severity;
use rulelens_ide::{Fault, Fixed, Format, ImportIndex, Location, Report, SettingsFinder, Workspace};

use super::{Outcome, counted, fail, note, print, print_diff};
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
    /// Apply the fixes that provably change no case's result, then report what is left
    #[arg(long)]
    fix: bool,
    /// Print the changes that --fix would make, and exit with 1 if there are any
    #[arg(long, conflicts_with = "format")]
    diff: bool,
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
    opaque: Vec<Location>,
    fixed: Option<Fixed>,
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

    let found = if arguments.diff { print_diffs(&checked)? } else { print_reports(&checked, &arguments)? };
    if arguments.fix || arguments.diff {
        let fixes = checked.values().filter_map(|file| file.fixed.as_ref()).map(|fixed| fixed.count).collect_vec();
        let verb = if arguments.diff { "Would apply" } else { "Applied" };
        note(format_args!("{verb} {} in {}.", counted(fixes.iter().sum(), "safe fix"), counted(fixes.len(), "file")));
    }
    let failures = checked.values().filter_map(|file| file.failure.as_ref()).map(fail);
    Ok(failures.max().unwrap_or(if found { Outcome::Faults } else { Outcome::Clean }))
}

/// Tells whether there is an error or a warning among them.
fn print_reports(checked: &BTreeMap<Arc<Path>, Checked>, arguments: &Arguments) -> Result<bool> {
    // A file is called what the user called it.
    let typed: BTreeMap<PathBuf, &PathBuf> = arguments.paths.iter().map(|path| (files::absolute(path), path)).collect();
    let name = |path: &Path| typed.get(path).map_or_else(|| files::shown(path), |typed| typed.display().to_string());
    let reports = checked.values().flat_map(|file| &file.reports).collect_vec();
    print(|out| match arguments.format {
        Output::Text => text::print(out, &reports, checked, &name),
        Output::Json => json::print(out, &reports, &name),
        Output::Sarif => sarif::print(out, &reports),
        Output::Github => github::print(out, &reports),
    })?;
    Ok(reports.iter().any(|report| report.severity >= Severity::Warning))
}

/// Tells whether there are any.
fn print_diffs(checked: &BTreeMap<Arc<Path>, Checked>) -> Result<bool> {
    let fixed = checked.iter().filter_map(|(path, file)| Some((path, file.fixed.as_ref()?))).collect_vec();
    print(|out| fixed.iter().try_for_each(|(path, fixed)| print_diff(out, path, &fixed.before, &fixed.after)))?;
    Ok(!fixed.is_empty())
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
    let fix = |file: &Arc<Path>| (file.clone(), fix_file(&mut workspace, file, arguments));
    let mut checked = family.intersection(files).map(fix).collect_vec();
    let report = if arguments.format == Output::Json { Fault::report_with_witness } else { Fault::report };
    for (file, checked) in &mut checked {
        checked.reports = workspace.faults(file).par_iter().filter_map(report).collect();
        if let Some(project) = workspace.project(file).filter(|_| arguments.format == Output::Text) {
            checked.opaque = project.model().opaque_conditions(file);
        }
    }
    checked
}

/// Applies the safe fixes, if asked to.
fn fix_file(workspace: &mut Workspace, file: &Path, arguments: &Arguments) -> Checked {
    if let Some(cause) = workspace.unreadable().get(file) {
        return Checked { failure: Some(files::cannot_read(file, cause)), ..Checked::default() };
    }
    let fixed = (arguments.fix || arguments.diff).then(|| workspace.fix_all(file, &AtomicBool::new(false))).flatten();
    let to_write = fixed.as_ref().filter(|_| !arguments.diff);
    match to_write.map_or(Ok(()), |fixed| files::write_text(file, &fixed.before, &fixed.after)) {
        Ok(()) => Checked { fixed, ..Checked::default() },
        Err(failure) => {
            // What is reported must be true of the file as it stays.
            workspace.close(file);
            workspace.include(file);
            workspace.finish();
            Checked { failure: Some(failure), ..Checked::default() }
        }
    }
}
