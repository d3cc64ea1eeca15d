//! Commands that run rules on cases and measure the tests.

mod generate;
mod metrics;
mod mutate;
mod paths;
mod prune;
mod reports;
mod run;
mod select;
mod test;
mod trace;

use std::io::Write;
use std::path::Path;

use anyhow::{Result, bail};
use rulelens_ide::testing::suite::TableNotes;

use super::{Outcome, note};
use crate::files;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print what the rules conclude for each case of a table, or for one case
    Run(run::Arguments),
    /// Run the tests, print their coverage, and store the run for the editor
    Test(test::Arguments),
    /// Count execution paths, and show how far the classes overlap
    Metrics(metrics::Arguments),
    /// List the execution paths to a class
    Paths(paths::Arguments),
    /// Write a case table that covers what the tests leave uncovered
    Generate(generate::Arguments),
    /// Choose a few cases from a pool that keep all of its coverage
    Select(select::Arguments),
    /// Show, as a diff, what static analysis and the tests allow to cut
    Prune(prune::Arguments),
    /// Seed faults into the rules, and report those that the tests miss
    Mutate(mutate::Arguments),
}

impl Command {
    pub fn run(self) -> Result<Outcome> {
        match self {
            Self::Run(arguments) => run::run(arguments),
            Self::Test(arguments) => test::run(arguments),
            Self::Metrics(arguments) => metrics::run(arguments),
            Self::Paths(arguments) => paths::run(arguments),
            Self::Generate(arguments) => generate::run(arguments),
            Self::Select(arguments) => select::run(arguments),
            Self::Prune(arguments) => prune::run(arguments),
            Self::Mutate(arguments) => mutate::run(arguments),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
}

/// Says what was ignored in a table.
fn note_ignored(table: &Path, columns: &[String], sheets: &[String]) {
    const MOST_NAMED: usize = 20;
    for (kind, names) in [("column", columns), ("sheet", sheets)].into_iter().filter(|(_, names)| !names.is_empty()) {
        let plural = if names.len() == 1 { "" } else { "s" };
        let (shown, rest) = names.split_at(names.len().min(MOST_NAMED));
        let others = if rest.is_empty() { "" } else { " and others" };
        note(format!("note: {}: ignored the {kind}{plural} `{}`{others}", files::shown(table), shown.join("`, `")));
    }
}

/// Fails if the table could not be read to its end.
fn heed(table: &Path, notes: &TableNotes) -> Result<()> {
    note_ignored(table, &notes.ignored_columns, &notes.ignored_sheets);
    notes.fault.as_ref().map_or(Ok(()), |fault| bail!("{}: {fault}", files::shown(table)))
}

fn write_json(out: &mut dyn Write, value: &impl serde::Serialize) -> std::io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, value)?;
    writeln!(out)
}
