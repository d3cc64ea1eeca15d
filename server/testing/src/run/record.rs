//! What a run found, in terms that outlive edits: fingerprints, never ids or places.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::AddAssign;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::prints::Print;
use crate::measures::{Measure, Score};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Run {
    /// The cases that count for coverage: those that are ok, and those that are invalid as expected.
    pub counted: u64,
    pub measures: BTreeMap<Measure, Score>,
    /// The inline tests, each with its print.
    pub tests: Vec<(Print, CaseResult)>,
    pub tables: Vec<TableResult>,
    /// The rules and defaults, as they stood in the source.
    pub rules: Vec<RuleFigures>,
    pub names: Vec<NameFigures>,
    /// The cases that some rule lists.
    pub cases: Vec<CaseName>,
    pub constraints: Vec<Print>,
    /// Prints that are known but have no figures, as of the rules when only the affected tests ran again.
    pub retested: Vec<Print>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Passed,
    Failed,
    Inconclusive,
    /// It is no case of this rule base, such as a row with a bad value.
    Refused,
    NotRun,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Totals {
    pub passed: u64,
    pub failed: u64,
    pub inconclusive: u64,
    pub refused: u64,
    pub not_run: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct CaseName {
    /// The name of an inline test, or the label of a row, which may be empty.
    pub label: String,
    /// The place of its table in the run, and its row.
    pub row: Option<(usize, u64)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CaseResult {
    pub case: CaseName,
    pub outcome: Outcome,
    pub problem: Option<Box<Problem>>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Problem {
    pub expected: Option<String>,
    /// What came instead, or why the case was not run.
    pub actual: String,
    /// How that came about, a line for each step. Only the first few failures have it.
    pub why: Vec<String>,
    /// It still stands while all of these do.
    pub rests_on: Vec<Print>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TableResult {
    pub path: PathBuf,
    /// No `cases` statement names it.
    pub is_extra: bool,
    pub totals: Totals,
    /// Its first [`Self::MAX_LISTED`] rows, and as many later ones that failed or were refused.
    pub rows: Vec<CaseResult>,
    /// Why it could not be read, or not to its end.
    pub fault: Option<String>,
    pub ignored_columns: Vec<String>,
    pub ignored_sheets: Vec<String>,
    /// The names that its rows expect something of.
    pub expects: Vec<Print>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RuleFigures {
    pub print: Print,
    pub traits: [Option<u32>; 4],
    /// For each of its parts, in how many cases it was true; for the first, in how many the rule fired.
    pub counts: Vec<u64>,
    /// The first few cases that fired it, as places among [`Run::cases`].
    pub cases: Vec<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct NameFigures {
    pub print: Print,
    /// Each value of a class or hypothesis (`None` for all computed ones) with the number of cases that concluded it.
    /// A yes/no finding has its `true`.
    pub counts: Vec<(Option<String>, u64)>,
}

impl Run {
    pub fn totals(&self) -> Totals {
        let mut totals = Totals::default();
        self.tests.iter().for_each(|(_, test)| totals.add(test.outcome, 1));
        self.tables.iter().for_each(|table| totals += table.totals);
        totals
    }

    /// The tables that were named on the command line only.
    pub fn extra_tables(&self) -> impl Iterator<Item = PathBuf> {
        self.tables.iter().filter(|table| table.is_extra).map(|table| table.path.clone())
    }

    /// The tests, then the rows that are listed.
    pub fn results(&self) -> impl Iterator<Item = &CaseResult> {
        self.tests.iter().map(|(_, test)| test).chain(self.tables.iter().flat_map(|table| &table.rows))
    }

    pub fn verdict(&self) -> String {
        verdict(&self.totals(), &self.measures)
    }

    pub fn describe(&self, case: &CaseName) -> String {
        case.describe(|table| self.tables.get(table).map(|table| table.path.as_path()))
    }
}

impl CaseName {
    /// "patients.csv, row 12 (Ann)", or the name of a test.
    pub fn describe<'a>(&self, path_of: impl Fn(usize) -> Option<&'a Path>) -> String {
        let Some((table, row)) = self.row else { return self.label.clone() };
        let file = path_of(table).and_then(Path::file_name).unwrap_or_default().display();
        if self.label.is_empty() { format!("{file}, row {row}") } else { format!("{file}, row {row} ({})", self.label) }
    }
}

/// Accuracy beside coverage, as Barr demands: "98% passed, on 61% of the edges".
pub fn verdict(totals: &Totals, measures: &BTreeMap<Measure, Score>) -> String {
    let accuracy = match totals.passed + totals.failed + totals.refused {
        0 => "no case checks a result".into(),
        judged => format!("{}% passed", whole_percent(totals.passed as f64 * 100.0 / judged as f64)),
    };
    match measures.get_key_value(&Measure::AllEdges).or(measures.first_key_value()) {
        Some((measure, score)) => {
            format!("{accuracy}, on {}% of the {}", whole_percent(score.percent()), measure.noun())
        }
        None => accuracy,
    }
}

/// Only all is 100.
fn whole_percent(percent: f64) -> f64 {
    if percent < 100.0 { percent.round().min(99.0) } else { 100.0 }
}

impl RuleFigures {
    pub fn fired(&self) -> u64 {
        self.counts.first().copied().unwrap_or(0)
    }
}

impl TableResult {
    pub const MAX_LISTED: usize = 1000;
}

impl Problem {
    pub fn stating(actual: String) -> Self {
        Self { actual, ..Self::default() }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.expected {
            Some(expected) => write!(f, "expected {expected}, but got {}", self.actual),
            None => f.write_str(&self.actual),
        }
    }
}

impl Totals {
    pub(super) fn add(&mut self, outcome: Outcome, count: u64) {
        *match outcome {
            Outcome::Passed => &mut self.passed,
            Outcome::Failed => &mut self.failed,
            Outcome::Inconclusive => &mut self.inconclusive,
            Outcome::Refused => &mut self.refused,
            Outcome::NotRun => &mut self.not_run,
        } += count;
    }

    pub fn by_outcome(&self) -> [(Outcome, u64); 5] {
        [
            (Outcome::Passed, self.passed),
            (Outcome::Failed, self.failed),
            (Outcome::Inconclusive, self.inconclusive),
            (Outcome::Refused, self.refused),
            (Outcome::NotRun, self.not_run),
        ]
    }

    pub fn all(&self) -> u64 {
        self.by_outcome().iter().map(|(_, count)| count).sum()
    }
}

impl AddAssign for Totals {
    fn add_assign(&mut self, other: Self) {
        other.by_outcome().into_iter().for_each(|(outcome, count)| self.add(outcome, count));
    }
}

/// "3 passed, 0 failed, 1 inconclusive".
impl fmt::Display for Totals {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_shown =
            |&(outcome, count): &(Outcome, u64)| count > 0 || matches!(outcome, Outcome::Passed | Outcome::Failed);
        self.by_outcome()
            .into_iter()
            .filter(is_shown)
            .map(|(outcome, count)| format!("{count} {outcome}"))
            .format(", ")
            .fmt(f)
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::Inconclusive => "inconclusive",
            Self::Refused => "refused",
            Self::NotRun => "not run",
        })
    }
}
