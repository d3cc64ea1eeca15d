//! `rulelens generate`.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use rulelens_ide::Model;
use rulelens_ide::formats::cases::Separator;
use rulelens_ide::testing::generate::{Generated, cover, write_table};
use rulelens_ide::testing::measures::Measure;

use super::reports::percent;
use super::{Outcome, note, note_ignored};
use crate::cli::input::{load_runnable, suite_with, with_context};
use crate::{cli, files};

#[derive(clap::Args)]
pub struct Arguments {
    /// The rule file
    file: PathBuf,
    /// More case tables whose coverage counts, besides those that the file names
    cases: Vec<PathBuf>,
    /// What to cover: each-class, each-hypoth, each-class-every-sub, each-class-every-finding, all-edges, each-rule,
    /// mcdc; several may be named [default: all-edges]
    #[arg(long, value_name = "MEASURE", value_delimiter = ',', conflicts_with = "combining")]
    cover: Vec<Measure>,
    /// Another seed gives other cases
    #[arg(long, default_value_t = 0)]
    seed: u64,
    #[arg(long, value_enum, default_value_t = TableFormat::Csv)]
    format: TableFormat,
    #[command(flatten)]
    combining: cli::configuration::GenerateArgs,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum TableFormat {
    Csv,
    Tsv,
}

pub fn run(arguments: Arguments) -> Result<Outcome> {
    let model = load_runnable(&arguments.file)?;
    let separator = if arguments.format == TableFormat::Tsv { Separator::Tab } else { Separator::Comma };
    if arguments.combining.is_asked() || arguments.cover.is_empty() && model.base().dialect.combining.is_some() {
        ensure!(arguments.cases.is_empty(), "name the tables that a covering array builds on with --extend");
        return cli::configuration::generate(&model, &arguments.combining, arguments.seed, separator);
    }
    for_measures(&model, &arguments, separator)
}

fn for_measures(model: &Model, arguments: &Arguments, separator: Separator) -> Result<Outcome> {
    let measures = if arguments.cover.is_empty() { &[Measure::AllEdges] } else { &arguments.cover[..] };
    let suite = suite_with(model, &arguments.cases);
    let Generated { cases, run, scores } =
        with_context(model, &arguments.cases, |context| cover(context, &suite, measures, arguments.seed))??;
    for table in &run.tables {
        note_ignored(&table.path, &table.ignored_columns, &table.ignored_sheets);
        // The shell empties the table that is being generated anew, and the file may already name it.
        table.fault.iter().for_each(|fault| {
            note(format!("warning: {} counts as far as it was read: {fault}", files::shown(&table.path)))
        });
    }
    if let Some(measure) = measures.iter().find(|&&measure| !scores.iter().any(|(own, ..)| *own == measure)) {
        bail!("the classes rest on too much of the graph for {measure}; all-edges has no such limit");
    }
    cli::print(|out| write_table(model.base(), &cases, separator, out))?;
    for (measure, before, after) in &scores {
        let (from, to) = (percent(before.percent()), percent(after.percent()));
        let infeasible =
            if after.infeasible > 0 { format!(", and {} proved infeasible", after.infeasible) } else { String::new() };
        note(format!("{measure}: from {from} to {to}, with {} covered{infeasible}", after.covered));
        if after.uncovered > 0 {
            note(format!(
                "warning: for {} neither a case nor a proof was found; `rulelens test` lists them",
                after.uncovered
            ));
        }
    }
    note(match cases.len() {
        0 => "No case is needed or could be found.".into(),
        count => format!(
            "Generated {}. The expected results say what the rules do today, right or wrong: an expert must review them.",
            cli::counted(count, "case")
        ),
    });
    Ok(Outcome::Clean)
}
