//! `rulelens mutate`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use rulelens_ide::coverage::as_test;
use rulelens_ide::model::Subject;
use rulelens_ide::testing::mutate::{Fate, Mutant, Mutation, mutants, mutate};
use rulelens_ide::{Case, Model};
use serde::Serialize;

use super::reports::percent;
use super::{Format, Outcome, heed, note, write_json};
use crate::cli::input::{load_runnable, suite_with, with_context};
use crate::cli::{self, printable};
use crate::files;

#[derive(clap::Args)]
pub struct Arguments {
    /// The rule file
    file: PathBuf,
    /// More case tables, besides those that the file names
    cases: Vec<PathBuf>,
    /// Seed only this many faults, chosen at random
    #[arg(long, value_name = "COUNT")]
    sample: Option<usize>,
    /// Another seed gives another sample
    #[arg(long, default_value_t = 0)]
    seed: u64,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Serialize)]
struct Report {
    mutants: usize,
    killed: usize,
    survived: usize,
    equivalent: usize,
    undecided: usize,
    /// The percentage killed, of those that are not equivalent.
    score: f64,
    survivors: Vec<Survivor>,
}

#[derive(Serialize)]
struct Survivor {
    file: String,
    line: usize,
    subject: Option<String>,
    kind: &'static str,
    fault: String,
    /// These three are absent if it is undecided.
    witness: Option<Case>,
    test: Option<String>,
    instead: Option<String>,
}

pub fn run(arguments: Arguments) -> Result<Outcome> {
    let model = load_runnable(&arguments.file)?;
    let suite = suite_with(&model, &arguments.cases);
    let seeded = mutants(model.base(), arguments.sample, arguments.seed);
    let mutation = with_context(&model, &arguments.cases, |context| mutate(context, &suite, seeded))??;
    suite.tables.iter().zip(&mutation.tables).try_for_each(|(table, notes)| heed(table, notes))?;
    if mutation.failing > 0 {
        note(format!(
            "warning: {} failed on the rules as they are, and killed nothing",
            cli::counted(mutation.failing, "case")
        ));
    }
    let report = Report::new(&model, &mutation);
    cli::print(|out| match arguments.format {
        Format::Text => report.text(out),
        Format::Json => write_json(out, &report),
    })?;
    Ok(if report.survivors.is_empty() { Outcome::Clean } else { Outcome::Faults })
}

impl Report {
    fn new(model: &Model, mutation: &Mutation) -> Self {
        let count = |wanted| mutation.mutants.iter().filter(|(_, fate)| *fate == wanted).count();
        let (mutants, [killed, equivalent, undecided]) =
            (mutation.mutants.len(), [Fate::Killed, Fate::Equivalent, Fate::Undecided].map(count));
        let score = if mutants == equivalent {
            100.0
        } else {
            (killed as f64 * 1e4 / (mutants - equivalent) as f64).floor() / 100.0
        };
        let survivors =
            mutation.mutants.iter().filter_map(|(mutant, fate)| Survivor::new(model, mutant, fate)).collect();
        Self {
            mutants,
            killed,
            survived: mutants - killed - equivalent - undecided,
            equivalent,
            undecided,
            score,
            survivors,
        }
    }

    fn text(&self, out: &mut dyn Write) -> io::Result<()> {
        for Survivor { file, line, subject, fault, test, instead, .. } in &self.survivors {
            let verdict = match test.as_ref().zip(instead.as_ref()) {
                Some((test, instead)) => {
                    format!("this test would catch it: {test}\n  the faulty rules give: {instead}")
                }
                None => "no case was found that would catch it, nor a proof that there is none".into(),
            };
            let subject = subject.as_deref().unwrap_or_default();
            writeln!(out, "{}\n", printable(&format!("MISSED {file}:{line}: in {subject}, {fault}\n  {verdict}")))?;
        }
        let Self { mutants, killed, survived, equivalent, undecided, score, .. } = *self;
        let undecided = if undecided > 0 { format!(", {undecided} undecided") } else { String::new() };
        write!(out, "{}: {killed} killed, {survived} survived{undecided}, ", cli::counted(mutants, "mutant"))?;
        writeln!(out, "{equivalent} proved to change nothing\nMutation score: {}", percent(score))
    }
}

impl Survivor {
    fn new(model: &Model, mutant: &Mutant, fate: &Fate) -> Option<Self> {
        let difference = match fate {
            Fate::Survived(difference) => Some(difference),
            Fate::Undecided => None,
            Fate::Killed | Fate::Equivalent => return None,
        };
        let (base, at) = (model.base(), model.location(mutant.span(model.base()))?);
        Some(Self {
            file: files::shown(&at.place.file),
            line: at.start().line,
            subject: model.subject(&Subject::Item(mutant.item)),
            kind: mutant.kind.as_str(),
            fault: mutant.describe(base),
            witness: difference.map(|difference| Case::new(base, &difference.given)),
            test: difference.map(|difference| as_test(model, difference)),
            instead: difference.map(|difference| difference.variant.clone()),
        })
    }
}
