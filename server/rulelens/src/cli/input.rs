//! What a command works on: a rule base, its settings and its case tables.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Once;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, bail};
use indicatif::{HumanCount, ProgressBar, ProgressDrawTarget, ProgressStyle};
use rulelens_ide::coverage::obstacle;
use rulelens_ide::formats::cases::Input;
use rulelens_ide::logic::Budget;
use rulelens_ide::model::Given;
use rulelens_ide::testing::run::Run;
use rulelens_ide::testing::suite::Suite;
use rulelens_ide::testing::{Context, Progress};
use rulelens_ide::{Model, Report, counted};

use super::{note, render};
use crate::files::{self, FileSystem};
use crate::search;

/// Quick runs show no progress bar.
const PATIENCE: Duration = Duration::from_millis(400);

/// A rule base whose rules have a meaning.
pub fn load_runnable(path: &Path) -> Result<Model> {
    let model = load(path)?;
    match obstacle(&model) {
        Some(obstacle) => bail!("the rules of {} cannot be run: {obstacle}", files::shown(model.root())),
        None => Ok(model),
    }
}

/// A rule base that can be evaluated. Any errors that prevent it are printed.
pub fn load(path: &Path) -> Result<Model> {
    load_unless(path, Model::errors)
}

/// For work that evaluates no case, and so can do with a rule base that only approximates its source.
pub fn load_structure(path: &Path) -> Result<Model> {
    load_unless(path, Model::reading_errors)
}

pub fn load_unless(path: &Path, errors: fn(&Model) -> Vec<Report>) -> Result<Model> {
    let path = files::absolute(path);
    search::require_known_format(&path)?;
    let model = Model::open(&path, &FileSystem).map_err(|cause| files::cannot_read(&path, &cause))?;
    let errors = errors(&model);
    if errors.is_empty() {
        return Ok(model);
    }
    let renderer = render::renderer(&io::stderr());
    for error in &errors {
        writeln!(anstream::stderr(), "{}\n", render::report(&renderer, error, &files::shown))?;
    }
    bail!("{} has {}, so its rules cannot be run", files::shown(&path), counted(errors.len(), "error"))
}

/// Reads the argument of `--given`.
pub fn parse_given(model: &Model, text: &str) -> Result<Vec<Given>> {
    model.parse_given(text).map_err(|cause| anyhow!("in --given: {cause}"))
}

pub fn proof_budget(model: &Model) -> Result<Budget> {
    let settings = files::settings();
    let budget = settings.of(model.root()).budget;
    search::refuse_faulty(&settings)?;
    Ok(budget)
}

/// Does a job with tables from disk, the proof budget of the settings, and a progress bar on a terminal.
/// The tables that the user has `named` on the command line may be pipes.
pub fn with_context<T>(model: &Model, named: &[PathBuf], job: impl FnOnce(&Context) -> T) -> Result<T> {
    let budget = proof_budget(model)?;
    let bar = ProgressBar::hidden().with_style(ProgressStyle::with_template("{bar:30} {percent:>3}% {msg}")?);
    let open = |path: &Path| -> Result<Box<dyn Input>, String> {
        let is_named = named.iter().any(|own| files::absolute(own) == path) && !path.is_dir();
        let file = files::open(path).or_else(|cause| is_named.then(|| File::open(path).ok()).flatten().ok_or(cause))?;
        bar.set_length(file.metadata().map_or(0, |metadata| metadata.len()));
        bar.set_position(0);
        Ok(Box::new(bar.wrap_read(file)))
    };
    let (start, shown) = (Instant::now(), Once::new());
    let progress = |progress| {
        if start.elapsed() < PATIENCE {
            return;
        }
        shown.call_once(|| bar.set_draw_target(ProgressDrawTarget::stderr()));
        match progress {
            Progress::Cases(count) => bar.set_message(format!("{} cases", HumanCount(count))),
            Progress::Proofs(done, all) => {
                bar.set_length(all as u64);
                bar.set_position(done as u64);
                bar.set_message("proving");
            }
        }
    };
    let result =
        job(&Context { rules: model, open: &open, progress: &progress, cancel: &AtomicBool::new(false), budget });
    bar.finish_and_clear();
    Ok(result)
}

/// The file's own tests, and more tables.
pub fn suite_with(model: &Model, tables: &[PathBuf]) -> Suite {
    Suite::of(model.source()).with_tables(tables.iter().map(|table| files::absolute(table)))
}

/// The tables that are named now, or else those that were named for the last run.
pub fn tables_or_last(model: &Model, named: &[PathBuf]) -> Result<Vec<PathBuf>> {
    if !named.is_empty() {
        return Ok(named.iter().map(|table| files::absolute(table)).collect());
    }
    let tables: Vec<PathBuf> = files::read_run(model.root())?.iter().flat_map(Run::extra_tables).collect();
    tables.iter().for_each(|table| note(format!("note: with {}, as in the last run", files::shown(table))));
    Ok(tables)
}
