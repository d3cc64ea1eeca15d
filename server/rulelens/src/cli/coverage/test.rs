//! `rulelens test`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use itertools::Itertools;
use rulelens_ide::Model;
use rulelens_ide::testing::Effort;
use rulelens_ide::testing::measures::{Measure, Obligations, Score};
use rulelens_ide::testing::run::{self, Plan};

use super::reports::{self, Tested};
use super::{Format, Outcome, note, note_ignored};
use crate::cli::input::{load_runnable, suite_with, with_context};
use crate::{cli, files, search};

#[derive(clap::Args)]
pub struct Arguments {
    /// A rule file, or a folder to search for those that have tests
    path: PathBuf,
    /// More case tables, besides those that the file names
    cases: Vec<PathBuf>,
    /// Take the cases from a log that CLIPS wrote under (watch rules); may be repeated
    #[arg(long, value_name = "LOG", conflicts_with_all = ["cases", "measure", "strength"])]
    trace: Vec<PathBuf>,
    /// Fail if a measure covers less of what is feasible, as in all-edges=80 or 2-way=100; may be repeated
    #[arg(long, value_name = "MEASURE=PERCENT", value_parser = threshold)]
    fail_under: Vec<(Yardstick, f64)>,
    /// Measure only these: each-class, each-hypoth, each-class-every-sub, each-class-every-finding, all-edges,
    /// each-rule, mcdc
    #[arg(long, value_name = "MEASURE", value_delimiter = ',')]
    measure: Vec<Measure>,
    /// Measure too how many combinations of values of any T findings the valid cases have, for T from 1 to 6
    #[arg(long, value_name = "T", value_parser = cli::configuration::strength)]
    strength: Option<usize>,
    /// List every failure and every uncovered or infeasible obligation, not just the first few
    #[arg(long)]
    all: bool,
    /// In a large rule base, go on proving obligations infeasible however long it takes
    #[arg(long)]
    prove_all: bool,
    /// Write the coverage of rules and conditions as LCOV
    #[arg(long, value_name = "FILE")]
    lcov: Option<PathBuf>,
    /// Write the outcomes as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write one self-contained page with the measures, the annotated source and the class overlap
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

/// What a threshold is set on.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Yardstick {
    Measure(Measure),
    /// The combinations of values at this strength.
    Tuples(usize),
}

fn threshold(text: &str) -> Result<(Yardstick, f64), String> {
    let (measure, percent) = text.split_once('=').ok_or("write it as MEASURE=PERCENT, such as all-edges=80")?;
    let percent = percent.trim().trim_end_matches('%').parse().ok().filter(|percent| (0.0..=100.0).contains(percent));
    let yardstick = match measure.trim().to_ascii_lowercase().strip_suffix("-way") {
        Some(strength) => Yardstick::Tuples(cli::configuration::strength(strength)?),
        None => Yardstick::Measure(measure.trim().parse().map_err(|cause| format!("{cause}, or 1-way to 6-way"))?),
    };
    Ok((yardstick, percent.ok_or("the percentage must be a number from 0 to 100")?))
}

pub fn run(arguments: Arguments) -> Result<Outcome> {
    let (models, mut outcome) = models(&arguments)?;
    let mut tested = Vec::from_iter(traced(&arguments)?);
    let mut tuple_scores = BTreeMap::<usize, Score>::new();
    for model in models {
        let suite = suite_with(&model, &arguments.cases);
        let measured = with_context(&model, &arguments.cases, |context| run::run(context, &suite, &arguments.plan()))??;
        if suite.is_empty() {
            note(format!(
                "note: {} has no tests; `rulelens generate --cover all-edges` writes some",
                files::shown(model.root())
            ));
        } else {
            store(&model, &measured.run);
        }
        let mut tuples = None;
        for strength in arguments.strengths() {
            let coverage = cli::configuration::strength_coverage(&model, &suite, &arguments.cases, strength)?;
            *tuple_scores.entry(strength).or_default() += coverage.score();
            tuples.get_or_insert(coverage);
        }
        tested.push(Tested { model, measured, tuples });
        outcome = outcome.max(judge(&tested[tested.len() - 1], arguments.format));
    }
    cli::print(|out| match arguments.format {
        Format::Text => reports::text(out, &tested, arguments.all),
        Format::Json => reports::json(out, &tested, arguments.all),
    })?;
    let files: [(_, reports::Writer); 3] =
        [(&arguments.lcov, reports::lcov), (&arguments.junit, reports::junit), (&arguments.html, reports::html)];
    for (path, write) in files.into_iter().filter_map(|(path, write)| Some((path.as_ref()?, write))) {
        let mut bytes = Vec::new();
        write(&mut bytes, &tested)?;
        if let Err(error) = files::write_bytes(path, &bytes) {
            outcome = cli::fail(&error);
        }
    }
    for &(yardstick, least) in &arguments.fail_under {
        let (measure, score) = match yardstick {
            Yardstick::Tuples(strength) => (format!("{strength}-way"), tuple_scores.get(&strength).copied()),
            Yardstick::Measure(measure) => {
                let is_measured = !tested.iter().any(|it| it.measured.obligations.too_large.contains(&measure));
                ensure!(is_measured, "{measure} was not measured");
                (measure.to_string(), reports::scores(&tested).get(&measure).copied())
            }
        };
        let percent = score.map_or(100.0, |score| score.percent());
        if percent < least {
            note(format!("error: {measure} is at {}, under the {least}% that is required", reports::percent(percent)));
            outcome = outcome.max(Outcome::Faults);
        }
    }
    Ok(outcome)
}

fn store(model: &Model, run: &run::Run) {
    if let Err(error) = files::write_run(model.root(), run) {
        note(format!("warning: the run is not stored: {error:#}"));
    }
}

fn traced(arguments: &Arguments) -> Result<Option<Tested>> {
    if arguments.trace.is_empty() {
        return Ok(None);
    }
    let is_measured = arguments.fail_under.iter().all(|(measure, _)| *measure == Yardstick::Measure(Measure::EachRule));
    ensure!(is_measured, "a trace tells only which rules fired, so its one measure is {}", Measure::EachRule);
    let tested = super::trace::tested(&arguments.path, &arguments.trace)?;
    store(&tested.model, &tested.measured.run);
    Ok(Some(tested))
}

impl Arguments {
    /// The first is the one that is reported.
    fn strengths(&self) -> impl Iterator<Item = usize> {
        let required = self.fail_under.iter().filter_map(|(yardstick, _)| match yardstick {
            Yardstick::Tuples(strength) => Some(*strength),
            Yardstick::Measure(_) => None,
        });
        self.strength.into_iter().chain(required).unique()
    }

    fn plan(&self) -> Plan {
        let is_required = |measure| self.fail_under.iter().any(|(own, _)| *own == Yardstick::Measure(measure));
        let is_asked = |measure| self.measure.is_empty() || self.measure.contains(&measure);
        let measures = Measure::ALL.into_iter().filter(|&measure| is_asked(measure) || is_required(measure));
        // A threshold must not be missed for want of a proof.
        let effort = |measure| if self.prove_all || is_required(measure) { Effort::Unbounded } else { Effort::Bounded };
        Plan { measures: measures.map(|measure| (measure, effort(measure))).collect() }
    }
}

/// Of a folder, the files that have tests and that none of the others imports, so that no test runs twice.
fn models(arguments: &Arguments) -> Result<(Vec<Model>, Outcome)> {
    if !arguments.trace.is_empty() {
        return Ok((Vec::new(), Outcome::Clean));
    }
    if !arguments.path.is_dir() {
        return Ok((vec![load_runnable(&arguments.path)?], Outcome::Clean));
    }
    ensure!(arguments.cases.is_empty(), "case tables go with one rule file, not with a folder");
    let found = search::rule_files(std::slice::from_ref(&arguments.path))?;
    let imports = search::imports_of(found.clone());
    let imported: BTreeSet<&Path> = imports.iter().flat_map(|(_, imports)| imports).map(PathBuf::as_path).collect();
    let (mut models, mut covered, mut outcome) = (Vec::new(), BTreeSet::new(), Outcome::Clean);
    // Imported files come last, and then count only where files import each other.
    for path in found.iter().sorted_by_key(|path| imported.contains(path.as_path())) {
        if covered.contains(path) {
            continue;
        }
        match load_runnable(path) {
            Ok(model) if !suite_with(&model, &[]).is_empty() => {
                covered.extend(model.files().map(|file| file.to_path_buf()));
                models.push(model);
            }
            Ok(_) => {}
            Err(error) => outcome = cli::fail(&error),
        }
    }
    if models.is_empty() {
        bail!("no rule file in {} has tests to run", files::shown(&files::absolute(&arguments.path)));
    }
    Ok((models, outcome))
}

/// Tells of what kept cases from running.
fn judge(tested: &Tested, format: Format) -> Outcome {
    let (run, totals) = (&tested.measured.run, tested.measured.run.totals());
    let mut outcome =
        if totals.failed + totals.refused + totals.not_run > 0 { Outcome::Faults } else { Outcome::Clean };
    for table in &run.tables {
        note_ignored(&table.path, &table.ignored_columns, &table.ignored_sheets);
        if let Some(fault) = &table.fault {
            outcome = cli::fail(&anyhow::anyhow!("{}: {fault}", files::shown(&table.path)));
        }
    }
    let name = tested.case_namer();
    // The text report has them among its failures.
    for result in run.results().filter(|result| format == Format::Json && result.outcome == run::Outcome::Refused) {
        note(format!("error: {}: {}", name(&result.case), result.problem.iter().format("")));
    }
    for measure in &tested.measured.obligations.too_large {
        let limit = Obligations::MAX_CONE_POINTS;
        note(format!(
            "note: {measure} is not measured, as the classes rest on over {limit} graph nodes; --prove-all allows more"
        ));
    }
    outcome
}
