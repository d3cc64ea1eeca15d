//! Generates large rule bases, and times the `rulelens` binary on them from outside, beside its peers.

mod base;
mod editor;
mod jobs;
mod process;
mod shapes;
mod table;
mod workload;
mod write;

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::{Args, Parser, Subcommand, ValueEnum};
use itertools::iproduct;

use crate::jobs::{Job, Settings};
use crate::shapes::Shape;
use crate::table::{NOTHING, figure, growth};
use crate::workload::Workload;
use crate::write::Format;

/// Prints a Markdown table for each job. Peers are measured too: OPA if `opa` is on PATH, and CLIPS and flamapy if
/// `python3` has `clipspy` and `flamapy-sat`.
#[derive(Parser)]
#[command(args_conflicts_with_subcommands = true)]
struct Arguments {
    #[command(subcommand)]
    action: Option<Action>,
    #[command(flatten)]
    run: Run,
}

#[derive(Subcommand)]
enum Action {
    /// Writes a rule base, its case table and its CLIPS and Rego equivalents to a new folder, for profiling.
    Generate {
        shape: Shape,
        rules: usize,
        folder: PathBuf,
        #[arg(long, value_enum, default_value_t = Format::Rulebase)]
        format: Format,
        /// Rows of the case table [default: as many as make about 50 MB]
        #[arg(long)]
        cases: Option<usize>,
    },
}

#[derive(Args)]
struct Run {
    #[arg(long, value_enum, value_delimiter = ',', default_values_t = Shape::value_variants().to_vec())]
    shapes: Vec<Shape>,
    #[arg(long, value_enum, value_delimiter = ',', default_values_t = Format::value_variants().to_vec())]
    formats: Vec<Format>,
    /// Numbers of rules.
    #[arg(long, value_delimiter = ',', default_values_t = [100, 1_000, 10_000, 100_000])]
    sizes: Vec<usize>,
    #[arg(long, value_enum, value_delimiter = ',', default_values_t = Job::value_variants().to_vec())]
    jobs: Vec<Job>,
    /// The program to measure [default: a release build of this checkout, made first]
    #[arg(long)]
    binary: Option<PathBuf>,
    /// Seconds that one command or one answer may take. Edits and requests stop early once they have taken this long.
    #[arg(long, default_value_t = 60)]
    timeout: u64,
    /// How often a command that takes under five seconds is run; the median counts.
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u16).range(1..))]
    runs: u16,
    /// Faults to bring in and take out, and requests of each kind.
    #[arg(long, default_value_t = 150)]
    samples: usize,
    /// Rows of the case table [default: as many as make about 50 MB]
    #[arg(long)]
    cases: Option<usize>,
    /// Edits in the endurance job.
    #[arg(long, default_value_t = 100_000)]
    edits: usize,
    /// UVL files to check beside flamapy, in place of the generated rule bases.
    #[arg(long, num_args = 1..)]
    models: Vec<PathBuf>,
    /// Leaves out the peers.
    #[arg(long)]
    no_peers: bool,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    match arguments.action {
        Some(Action::Generate { shape, rules, folder, format, cases }) => {
            std::fs::create_dir(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
            let workload = Workload::write(shape.generate(rules), format, &folder)?;
            workload.write_cases("cases.csv", cases.unwrap_or(workload.usual_cases()))?;
            workload.write_clips(jobs::CLIPS_CASES)?;
            workload.write_rego()?;
            Ok(())
        }
        None => run(arguments.run),
    }
}

fn run(run: Run) -> Result<()> {
    let settings = Settings {
        binary: std::path::absolute(run.binary.clone().map_or_else(build, Ok)?)?,
        timeout: Duration::from_secs(run.timeout),
        runs: run.runs.into(),
        samples: run.samples,
        edits: run.edits,
        cases: run.cases,
        peers: !run.no_peers,
    };
    let failures = match run.models.as_slice() {
        [] => run.jobs.iter().map(|&job| run_job(job, &run, &settings)).sum::<Result<usize>>()?,
        models => check_models(models, &settings),
    };
    ensure!(failures == 0, "{failures} measurements failed");
    Ok(())
}

/// Returns how many measurements failed.
fn run_job(job: Job, run: &Run, settings: &Settings) -> Result<usize> {
    let labels = ["Shape", "Format", "Rules", "Time, memory per 10× rules"].map(String::from);
    let columns = [labels.to_vec(), job.columns()].concat();
    table::print_header(job.title(), &columns);
    let mut failures = 0;
    for (&format, &shape) in iproduct!(&run.formats, &run.shapes) {
        let mut smaller = None;
        for &size in run.sizes.iter().filter(|&&size| job.takes(format, shape, size)) {
            let folder = tempfile::tempdir()?;
            let workload = Workload::write(shape.generate(size), format, &folder.path().canonicalize()?)?;
            let row = job.measure(&workload, settings);
            let measured = row.as_ref().ok().map(|row| (size as f64, row.cost));
            let grown = smaller.zip(measured).map(|((from, before), (to, after))| growth(to / from, before, after));
            let labels =
                [shape.to_string(), format.extension().into(), figure(size as f64), grown.unwrap_or(NOTHING.into())];
            table::print_row(&labels, &columns, &row);
            failures += usize::from(row.is_err());
            smaller = measured;
        }
    }
    Ok(failures)
}

/// Returns how many measurements failed.
fn check_models(models: &[PathBuf], settings: &Settings) -> usize {
    let columns = ["Model", "RuleLens", "flamapy", "Ratio"].map(String::from);
    table::print_header("`check` on feature models", &columns);
    let fails = |model: &&PathBuf| {
        let row = jobs::races::feature_model(model, settings);
        table::print_row(&[model.file_stem().unwrap_or_default().display().to_string()], &columns, &row);
        row.is_err()
    };
    models.iter().filter(fails).count()
}

fn build() -> Result<PathBuf> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--release", "--package", "rulelens"]).current_dir(env!("CARGO_MANIFEST_DIR"));
    ensure!(cargo.status()?.success(), "rulelens did not build");
    let this = std::env::current_exe()?;
    let target = this.ancestors().nth(2).context("cannot find the target folder: give --binary")?;
    Ok(target.join("release/rulelens").with_extension(std::env::consts::EXE_EXTENSION))
}
