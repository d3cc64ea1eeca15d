//! `rulelens explain`.

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;

use anyhow::{Error, Result};
use itertools::Itertools;
use rulelens_ide::explain::{self, Explanation};
use rulelens_ide::logic::Limits;
use rulelens_ide::{Case, Location};
use serde::Serialize;

use super::input::{load, parse_given, proof_budget};
use super::render::printable;
use super::{Outcome, print};
use crate::files::shown;

#[derive(clap::Args)]
pub struct Arguments {
    file: PathBuf,
    /// A class or hypothesis, one value of it ("risk = high"), or the name of a test
    name: String,
    /// The case, as in a test: "fever, not rash, age = 4"
    #[arg(long, value_name = "CASE")]
    given: Option<String>,
    #[arg(long, value_enum, default_value_t = Output::Text)]
    format: Output,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Output {
    Text,
    /// An object on each line: one for a name, and for a test one for each name that decides it
    Json,
}

#[derive(Serialize)]
struct Json<'a> {
    holds: bool,
    headline: &'a str,
    steps: Vec<JsonStep<'a>>,
    change: Option<&'a Case>,
    advice: Option<&'a str>,
}

#[derive(Serialize)]
struct JsonStep<'a> {
    depth: usize,
    message: &'a str,
    file: Option<String>,
    line: Option<usize>,
}

pub fn run(Arguments { file, name, given, format }: Arguments) -> Result<Outcome> {
    let model = load(&file)?;
    let limits = Limits { budget: proof_budget(&model)?, cancel: &AtomicBool::new(false) };
    let explanations = match explain::test_named(&model, &name).filter(|_| given.is_none()) {
        Some(test) => explain::test(&model, test, limits),
        None => {
            let case = parse_given(&model, &given.unwrap_or_default())?;
            explain::conclusion(&model, &name, &case, limits).map(|explanation| vec![explanation])
        }
    };
    let explanations = explanations.map_err(Error::msg)?;
    let cite = |at: &Location| format!("{}:{}", shown(&at.place.file), at.start().line);
    print(|out| match format {
        Output::Text if explanations.is_empty() => writeln!(out, "{}", explain::NOTHING_TO_EXPLAIN),
        Output::Text => writeln!(out, "{}", explanations.iter().map(|it| it.outline(printable, cite)).join("\n\n")),
        Output::Json => explanations.iter().try_for_each(|it| writeln!(out, "{}", serde_json::to_string(&json(it))?)),
    })?;
    Ok(Outcome::Clean)
}

fn json(explanation: &Explanation) -> Json<'_> {
    let steps = explanation.steps.iter().map(|step| JsonStep {
        depth: step.depth,
        message: &step.message,
        file: step.at.as_ref().map(|at| shown(&at.place.file)),
        line: step.at.as_ref().map(|at| at.start().line),
    });
    Json {
        holds: explanation.holds,
        headline: &explanation.headline,
        steps: steps.collect(),
        change: explanation.change.as_ref(),
        advice: explanation.advice.as_deref(),
    }
}
