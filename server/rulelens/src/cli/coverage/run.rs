//! `rulelens run`.

use std::fmt::Write as _;
use std::io::{self, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use itertools::Itertools;
use rulelens_ide::Model;
use rulelens_ide::engine::{Batch, Facts, Lanes, Schedule, Statuses};
use rulelens_ide::formats::dmn::to_json;
use rulelens_ide::model::{NameId, Number, Role, RuleBase, Value};
use rulelens_ide::testing::suite::{Cases, Origin, Suite, Visitor, stream};

use super::{Format, Outcome, heed, note};
use crate::cli::input::{load_runnable, parse_given, with_context};
use crate::{cli, files};

#[derive(clap::Args)]
pub struct Arguments {
    /// The rule file
    file: PathBuf,
    /// A case table: CSV, TSV, .xlsx or JSON Lines
    #[arg(required_unless_present = "given", conflicts_with = "given")]
    cases: Option<PathBuf>,
    /// One case, such as "rash, age = 4"
    #[arg(long, value_name = "FINDINGS")]
    given: Option<String>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(arguments: Arguments) -> Result<Outcome> {
    let model = load_runnable(&arguments.file)?;
    let speller = Speller::new(model.base(), arguments.format);
    match arguments.cases {
        Some(table) => run_table(&model, speller, &files::absolute(&table)),
        None => run_one(&model, &speller, &arguments.given.unwrap_or_default()),
    }
}

fn run_one(model: &Model, speller: &Speller, given: &str) -> Result<Outcome> {
    let (base, case) = (model.base(), parse_given(model, given)?);
    let (schedule, mut batch) = (Schedule::new(base), Batch::default());
    if let Some((_, refusal)) = batch.load(base, &schedule, &[case]).pop() {
        return Err(anyhow!("in --given: {refusal}"));
    }
    let statuses = batch.run(base, &schedule);
    statuses.of(0)?;
    cli::print(|out| writeln!(out, "{}", speller.spell(&batch, &statuses, 1)[0]))?;
    Ok(Outcome::Clean)
}

fn run_table(model: &Model, speller: Speller, table: &Path) -> Result<Outcome> {
    let mut printer = Printer { speller, table: files::shown(table), outcome: Outcome::Clean, written: Ok(()) };
    let suite = Suite { tests: Vec::new(), tables: vec![table.into()] };
    let (_, notes) = with_context(model, &suite.tables, |context| stream(context, &suite, &mut printer))??;
    printer.written?;
    notes.iter().try_for_each(|notes| heed(table, notes))?;
    Ok(printer.outcome)
}

struct Printer<'a> {
    speller: Speller<'a>,
    table: String,
    outcome: Outcome,
    written: io::Result<()>,
}

impl Visitor for Printer<'_> {
    type Worker = ();
    /// The lines of the results, and the errors.
    type Output = (String, Vec<String>);

    fn visit(&self, _: &mut (), cases: &Cases) -> Self::Output {
        let (mut text, mut errors) = Self::Output::default();
        let Origin::Rows(_, rows) = cases.origin else { return (text, errors) };
        let results = self.speller.spell(cases.batch, &cases.statuses, rows.numbers.len());
        for (lane, (result, row, label)) in itertools::izip!(results, &rows.numbers, &rows.labels).enumerate() {
            errors.extend(cases.refusal(lane).map(|cause| format!("{}, row {row}: {cause}", self.table)));
            let _ = match (self.speller.format, cases.refusal(lane)) {
                // So that the lines still match the rows.
                (Format::Json, Some(cause)) => {
                    writeln!(text, "{}", serde_json::json!({"status": "error", "row": row, "message": cause}))
                }
                (Format::Json, None) => writeln!(text, "{result}"),
                (Format::Text, Some(_)) => Ok(()),
                (Format::Text, None) if label.is_empty() => writeln!(text, "row {row}: {result}"),
                (Format::Text, None) => {
                    writeln!(text, "row {row} ({}): {result}", cli::printable(label).replace('\n', " "))
                }
            };
        }
        (text, errors)
    }

    fn merge(&mut self, (text, errors): Self::Output) -> ControlFlow<()> {
        self.written = io::stdout().write_all(text.as_bytes());
        for error in errors {
            self.outcome = Outcome::Faults;
            note(format!("error: {error}"));
        }
        if self.written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }
}

/// Spells the results of a batch name by name, so that a name costs nothing in the cases that do not conclude it.
struct Speller<'a> {
    base: &'a RuleBase,
    format: Format,
    /// The classes, then the hypotheses, each as it is spelt.
    names: Vec<(NameId, String)>,
}

impl<'a> Speller<'a> {
    fn new(base: &'a RuleBase, format: Format) -> Self {
        let names = [Role::Class, Role::Hypothesis].into_iter().flat_map(|role| base.names_with_role(role));
        let names = names.filter(|name| !base.dialect.internal.contains(name)).map(|name| match format {
            Format::Json => (name, json_text(base.text(name))),
            Format::Text => (name, cli::printable(base.text(name))),
        });
        Self { base, format, names: names.collect() }
    }

    fn spell(&self, batch: &Batch, statuses: &Statuses, count: usize) -> Vec<String> {
        let (mut conclusions, mut certainties) = (vec![String::new(); count], vec![String::new(); count]);
        let shown = Lanes::first(count) & (statuses.ok | statuses.conflict);
        for (name, spelt) in &self.names {
            let column = batch.column(*name);
            let mut add = |lanes: Lanes, held: &[(&Value, &Number)]| {
                let (conclusion, certainty) = self.conclusion(*name, spelt, held);
                for lane in lanes.iter() {
                    append(&mut conclusions[lane], &conclusion);
                    certainty.iter().for_each(|certainty| append(&mut certainties[lane], certainty));
                }
            };
            let (mut once, mut twice) = (Lanes::NONE, Lanes::NONE);
            column.entries().iter().for_each(|entry| (once, twice) = (once | entry.when, twice | once & entry.when));
            for entry in column.entries().iter().filter(|entry| !(entry.when & shown & !twice).is_empty()) {
                add(entry.when & shown & !twice, &[(&entry.term, &entry.certainty)]);
            }
            (shown & twice)
                .iter()
                .for_each(|lane| add([lane].into_iter().collect(), &column.in_lane(lane).collect_vec()));
        }
        let results = conclusions.into_iter().zip(certainties).enumerate().map(|(lane, (conclusions, certainties))| {
            let status = statuses.of(lane).map_or("", |status| status.as_str());
            match self.format {
                Format::Json => [
                    r#"{"status": ""#,
                    status,
                    r#"", "conclusions": {"#,
                    &conclusions,
                    r#"}, "cf": {"#,
                    &certainties,
                    "}}",
                ]
                .concat(),
                Format::Text if !shown.contains(lane) => status.into(),
                Format::Text if conclusions.is_empty() => format!("{status}: nothing is concluded"),
                Format::Text => format!("{status}: {conclusions}"),
            }
        });
        results.collect()
    }

    /// With, for JSON, its certainty if that is not 1.
    fn conclusion(&self, name: NameId, spelt: &str, held: &[(&Value, &Number)]) -> (String, Option<String>) {
        let certainty = held.iter().map(|(_, certainty)| *certainty).max().filter(|&highest| *highest != Number::ONE);
        if self.format == Format::Json {
            let values = match held {
                [(only, _)] => json_value(only),
                _ => format!("[{}]", held.iter().map(|(value, _)| json_value(value)).join(", ")),
            };
            return ([spelt, ": ", &values].concat(), certainty.map(|it| format!("{spelt}: {}", json_number(it))));
        }
        let values = held.iter().map(|(value, _)| cli::printable(&self.base.quote(name, value))).join(", ");
        let conclusion = match held {
            [(Value::Bool(true), _)] => spelt.into(),
            [(Value::Bool(false), _)] => format!("not {spelt}"),
            [_] => format!("{spelt} = {values}"),
            _ => format!("{spelt} = ({values})"),
        };
        (certainty.map(|certainty| format!("{conclusion} cf {certainty}")).unwrap_or(conclusion), None)
    }
}

fn append(list: &mut String, item: &str) {
    list.push_str(if list.is_empty() { "" } else { ", " });
    list.push_str(item);
}

fn json_text(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// Digit for digit, since a float would round it. A fraction has to be a string.
fn json_number(number: &Number) -> String {
    let digits = number.to_string();
    if digits.contains('/') { json_text(&digits) } else { digits }
}

fn json_value(value: &Value) -> String {
    value.as_number().map_or_else(|| to_json(value), json_number)
}
