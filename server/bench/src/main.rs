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

use crate::jobs::{Job, Settings};
use crate::shapes::Shape;
use crate::workload::Workload;

/// Prints a Markdown table for each job. CLIPS and OPA are measured too when `clips` and `opa` are on PATH.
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
        /// Rows of the case table [default: as many as make about 50 MB]
        #[arg(long)]
        cases: Option<usize>,
    },
}

#[derive(Args)]
struct Run {
    #[arg(long, value_enum, value_delimiter = ',', default_values_t = Shape::value_variants().to_vec())]
    shapes: Vec<Shape>,
    /// Numbers of rules.
    #[arg(long, value_delimiter = ',', default_values_t = [1_000, 10_000, 100_000])]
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
    /// Leaves out CLIPS and OPA.
    #[arg(long)]
    no_peers: bool,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    match arguments.action {
        Some(Action::Generate { shape, rules, folder, cases }) => {
            std::fs::create_dir(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
            let workload = Workload::write(shape.generate(rules), &folder)?;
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
        binary: std::path::absolute(run.binary.map_or_else(build, Ok)?)?,
        timeout: Duration::from_secs(run.timeout),
        runs: run.runs.into(),
        samples: run.samples,
        cases: run.cases,
        peers: !run.no_peers,
    };
    let mut failures = 0;
    for job in run.jobs {
        table::print_header(job.title(), job.columns());
        for &shape in &run.shapes {
            let mut smaller = None;
            for &size in &run.sizes {
                let folder = tempfile::tempdir()?;
                let workload = Workload::write(shape.generate(size), &folder.path().canonicalize()?)?;
                let row = job.measure(&workload, &settings);
                table::print_row(shape, size, job.columns(), &row, smaller);
                failures += usize::from(row.is_err());
                smaller = row.ok().map(|row| (size, row.cost));
            }
        }
    }
    ensure!(failures == 0, "{failures} measurements failed");
    Ok(())
}

fn build() -> Result<PathBuf> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--release", "--package", "rulelens"]).current_dir(env!("CARGO_MANIFEST_DIR"));
    ensure!(cargo.status()?.success(), "rulelens did not build");
    let this = std::env::current_exe()?;
    let target = this.ancestors().nth(2).context("cannot find the target folder: give --binary")?;
    Ok(target.join("release/rulelens").with_extension(std::env::consts::EXE_EXTENSION))
}
