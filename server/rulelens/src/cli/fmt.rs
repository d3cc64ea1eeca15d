//! `rulelens fmt`.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rayon::prelude::*;
use rulelens_ide::{Format, syntax};

use super::{Outcome, counted, fail, note, print, print_diff};
use crate::{files, search};

#[derive(clap::Args)]
pub struct Arguments {
    /// Rule files, folders to search for them, or `-` for standard input [default: the current folder]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Change nothing: list the files that are not formatted, and exit with 1 if there are any
    #[arg(long)]
    check: bool,
    /// Like --check, but print the changes
    #[arg(long)]
    diff: bool,
}

/// A file whose formatted text differs.
struct Untidy {
    path: PathBuf,
    before: String,
    after: String,
}

pub fn run(arguments: Arguments) -> Result<Outcome> {
    if arguments.paths == [Path::new("-")] {
        return filter(&arguments);
    }
    let (paths, others): (Vec<_>, Vec<_>) =
        search::rule_files(&arguments.paths)?.into_iter().partition(|path| Format::of(path).is_rule_language());
    for named in arguments.paths.iter().filter(|path| others.binary_search(&files::absolute(path)).is_ok()) {
        note(format!("{} was left alone: only .rulebase files are formatted", named.display()));
    }
    let writes = !arguments.check && !arguments.diff;
    let (total, mut untidy, mut outcome) = (paths.len(), Vec::new(), Outcome::Clean);
    for result in paths.into_par_iter().map(|path| format_file(path, writes)).collect::<Vec<_>>() {
        match result {
            Ok(file) => untidy.extend(file),
            Err(error) => outcome = fail(&error),
        }
    }
    let verb = if writes { "Formatted" } else { "Would format" };
    let found = if writes { Outcome::Clean } else { show(&untidy, &arguments)? };
    note(format!("{verb} {} of {}.", untidy.len(), counted(total, "file")));
    Ok(outcome.max(found))
}

fn format_file(path: PathBuf, writes: bool) -> Result<Option<Untidy>> {
    let before = files::read(&path)?;
    let after = syntax::format(&before);
    if writes && after != before {
        files::write_text(&path, &before, &after)?;
    }
    Ok((after != before).then_some(Untidy { path, before, after }))
}

fn filter(arguments: &Arguments) -> Result<Outcome> {
    let mut before = String::new();
    std::io::stdin().read_to_string(&mut before).context("cannot read standard input")?;
    let after = syntax::format(&before);
    if arguments.check || arguments.diff {
        return show((after != before).then_some(Untidy { path: "-".into(), before, after }).as_slice(), arguments);
    }
    print(|out| out.write_all(after.as_bytes()))?;
    Ok(Outcome::Clean)
}

fn show(untidy: &[Untidy], arguments: &Arguments) -> Result<Outcome> {
    print(|out| {
        untidy.iter().try_for_each(|file| match arguments.diff {
            true => print_diff(out, &file.path, &file.before, &file.after),
            false => writeln!(out, "{}", files::shown(&file.path)),
        })
    })?;
    Ok(if untidy.is_empty() { Outcome::Clean } else { Outcome::Faults })
}
