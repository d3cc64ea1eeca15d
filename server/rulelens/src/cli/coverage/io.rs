//! The files that running tests reads and writes, for the command line and the language server alike.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, anyhow};
use indicatif::{HumanCount, ProgressBar, ProgressDrawTarget, ProgressStyle};
use rulelens_ide::formats::cases::Input;

use rulelens_ide::testing::run::{Run, stored_path};
use rulelens_ide::testing::suite::Suite;
use rulelens_ide::testing::{Context, Progress};
use rulelens_ide::{Model, SettingsFinder};

use crate::files::{self, FileSystem};

/// Quick runs show no progress bar.
const PATIENCE: Duration = Duration::from_millis(400);

/// A table that a rule file names must be an ordinary file: a pipe or a device could block for ever.
pub fn open_table(path: &Path) -> Result<File, String> {
    match fs::metadata(path) {
        Ok(metadata) if metadata.is_file() => File::open(path).map_err(|error| error.to_string()),
        Ok(metadata) => Err(if metadata.is_dir() { "it is a folder" } else { "it is not an ordinary file" }.into()),
        Err(error) if error.kind() == ErrorKind::NotFound => Err("there is no such file".into()),
        Err(error) => Err(error.to_string()),
    }
}

/// Does a job with tables from disk, the proof budget of the settings, and a progress bar on a terminal.
/// The tables that the user has `named` on the command line may be pipes.
pub fn with_context<T>(model: &Model, named: &[PathBuf], job: impl FnOnce(&Context) -> T) -> Result<T> {
    let settings = SettingsFinder::new(Arc::new(FileSystem));
    let budget = settings.of(model.root()).budget;
    crate::search::refuse_faulty(&settings)?;
    let bar = ProgressBar::hidden().with_style(ProgressStyle::with_template("{bar:30} {percent:>3}% {msg}")?);
    let open = |path: &Path| -> Result<Box<dyn Input>, String> {
        let is_named = named.iter().any(|own| files::absolute(own) == path) && !path.is_dir();
        let file = open_table(path).or_else(|cause| is_named.then(|| File::open(path).ok()).flatten().ok_or(cause))?;
        bar.set_length(file.metadata().map_or(0, |metadata| metadata.len()));
        bar.set_position(0);
        Ok(Box::new(bar.wrap_read(file)))
    };
    let (start, shown) = (Instant::now(), std::sync::Once::new());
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

/// `None` if there is no stored run.
pub fn read_run(rules: &Path) -> Result<Option<Run>> {
    let path = stored_path(rules);
    if rules.is_relative() || !path.is_file() {
        return Ok(None);
    }
    let stored = fs::read(&path).with_context(|| format!("cannot read {}", files::shown(&path)))?;
    Run::decode(&stored, rules).map(Some).map_err(|error| anyhow!("{}: {error}", files::shown(&path)))
}

/// Stores nothing for a file that was never saved.
pub fn write_run(rules: &Path, run: &Run) -> Result<()> {
    let path = stored_path(rules);
    let Some(folder) = path.parent().filter(|_| rules.is_absolute()) else { return Ok(()) };
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", files::shown(folder)))?;
    if !folder.join(".gitignore").exists() {
        files::write_bytes(&folder.join(".gitignore"), b"*\n")?;
    }
    files::write_bytes(&path, &run.encode(rules)?)
}

/// The tables that are named now, or else those that were named for the last run.
pub fn tables_or_last(model: &Model, named: &[PathBuf]) -> Result<Vec<PathBuf>> {
    if !named.is_empty() {
        return Ok(named.iter().map(|table| files::absolute(table)).collect());
    }
    let tables: Vec<PathBuf> = read_run(model.root())?.iter().flat_map(Run::extra_tables).collect();
    tables.iter().for_each(|table| super::tell(format!("note: with {}, as in the last run", files::shown(table))));
    Ok(tables)
}
