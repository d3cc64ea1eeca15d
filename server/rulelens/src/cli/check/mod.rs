//! `rulelens check`.

mod github;
mod json;
mod plan;
mod sarif;
mod text;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Duration;

use anyhow::{Result, anyhow};
use indicatif::ProgressBar;
use itertools::Itertools;
use rayon::prelude::*;
use rulelens_ide::model::Severity;
use rulelens_ide::{Fault, Fixed, Location, Report, SettingsFinder, Workspace};

use self::plan::{Files, Plan};
use super::{Outcome, counted, fail, note, print, print_diff};
use crate::files::{self, FileSystem};
use crate::panics::catching;
use crate::search;

/// A shorter run shows no progress bar.
const UNNOTICED: Duration = Duration::from_secs(1);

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

impl Checked {
    fn failed(failure: anyhow::Error) -> Self {
        Self { failure: Some(failure), ..Self::default() }
    }
}

pub fn run(arguments: Arguments) -> Result<Outcome> {
    let plan = Plan::new(&arguments.paths)?;
    let settings = files::settings();
    let families = plan.families();
    let (progress, done) = (ProgressBar::new(families.len() as u64), AtomicU64::new(1));
    let check = |family: &Files| {
        let checked = catching(|| check_family(family, &plan, &settings, &arguments)).unwrap_or_else(|panic| {
            let failed = |file: &Path| Checked::failed(anyhow!("cannot check {}: {panic}", files::shown(file)));
            family.intersection(&plan.files).map(|file| (file.clone(), failed(file))).collect()
        });
        let done = done.fetch_add(1, Ordering::Relaxed);
        if progress.elapsed() > UNNOTICED {
            progress.set_position(done);
        }
        checked
    };
    let checked: BTreeMap<Arc<Path>, Checked> = families.par_iter().flat_map_iter(check).collect();
    progress.finish_and_clear();
    search::refuse_faulty(&settings)?;

    let found = if arguments.diff { print_diffs(&checked)? } else { print_reports(&checked, &arguments)? };
    if arguments.fix || arguments.diff {
        let fixes = checked.values().filter_map(|file| file.fixed.as_ref()).map(|fixed| fixed.count).collect_vec();
        let verb = if arguments.diff { "Would apply" } else { "Applied" };
        note(format!(
            "{verb} {} in {}.",
            counted(fixes.iter().sum::<usize>(), "safe fix"),
            counted(fixes.len(), "file")
        ));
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

fn check_family(
    family: &Files,
    plan: &Plan,
    settings: &Arc<SettingsFinder>,
    arguments: &Arguments,
) -> BTreeMap<Arc<Path>, Checked> {
    let mut workspace = Workspace::with_settings(Arc::new(FileSystem), settings.clone());
    let imports = |file: &Arc<Path>| (file.clone(), plan.index.imports(file).map(|it| it.to_path_buf()).collect());
    workspace.begin_search_for_importers();
    workspace.end_search_for_importers(family.iter().map(imports));
    family.intersection(&plan.files).for_each(|file| workspace.include(file));
    workspace.finish();
    let fix = |file: &Arc<Path>| (file.clone(), fix_file(&mut workspace, file, arguments));
    let mut checked: BTreeMap<_, _> = family.intersection(&plan.files).map(fix).collect();
    let report = if arguments.format == Output::Json { Fault::report_with_witness } else { Fault::report };
    for (file, checked) in &mut checked {
        checked.reports = workspace.faults(file).iter().filter_map(report).collect();
    }
    let summarised = workspace.projects().filter(|_| arguments.format == Output::Text);
    let opaque = summarised.flat_map(|project| project.model().opaque_conditions());
    for at in opaque.unique_by(|at| at.place.clone()).sorted_by_key(|at| (at.place.bytes.start, at.place.bytes.end)) {
        checked.get_mut(&at.place.file).into_iter().for_each(|file| file.opaque.push(at.clone()));
    }
    if family.is_superset(&plan.files) {
        // The process is about to end, and freeing a large rule base piece by piece takes a while.
        std::mem::forget(workspace);
    }
    checked
}

/// Applies the safe fixes, if asked to.
fn fix_file(workspace: &mut Workspace, file: &Path, arguments: &Arguments) -> Checked {
    if let Some(cause) = workspace.unreadable().get(file) {
        return Checked::failed(files::cannot_read(file, cause));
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
            Checked::failed(failure)
        }
    }
}
