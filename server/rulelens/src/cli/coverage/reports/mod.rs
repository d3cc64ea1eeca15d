//! The reports of `rulelens test`.

mod html;
mod json;
mod junit;
mod lcov;
mod text;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::{self, Write};

use rulelens_ide::Model;
use rulelens_ide::coverage::{Whereabouts, whereabouts};
use rulelens_ide::model::Span;
use rulelens_ide::testing::configuration::TupleCoverage;
use rulelens_ide::testing::measures::{Measure, Score, Standing};
use rulelens_ide::testing::run::{CaseName, Measured, Totals};

pub use html::html;
pub use json::json;
pub use junit::junit;
pub use lcov::lcov;
pub use text::text;

use crate::files;

pub type Writer = fn(&mut dyn Write, &[Tested]) -> io::Result<()>;

pub struct Tested {
    pub model: Model,
    pub measured: Measured,
    pub tuples: Option<TupleCoverage>,
}

/// An obligation that is not covered, in words.
struct Gap {
    place: String,
    text: String,
    standing: Standing,
}

impl Tested {
    /// "loan.rulebase:14".
    fn place(&self, span: Option<Span>) -> String {
        match span.and_then(|span| self.model.location(span)) {
            Some(at) => format!("{}:{}", files::shown(&at.place.file), at.start().line),
            None => files::shown(self.model.root()),
        }
    }

    /// Gives "cases/patients.csv, row 12 (Ann)", or "classic_child (measles.rulebase:30)".
    pub fn case_namer(&self) -> impl Fn(&CaseName) -> String {
        let (base, find) = (self.model.base(), whereabouts(self.model.base(), &self.measured.run));
        move |case| match find(case) {
            Some(Whereabouts::Row(table, row)) => {
                let label = if case.label.is_empty() { String::new() } else { format!(" ({})", case.label) };
                format!("{}, row {row}{label}", files::shown(table))
            }
            Some(Whereabouts::Test(test)) => format!("{} ({})", case.label, self.place(Some(base.item(test).span))),
            None => format!("{} ({})", case.label, self.place(None)),
        }
    }

    /// The obligations of a measure that are infeasible, or else those that are uncovered.
    fn gaps(&self, measure: Measure, infeasible: bool) -> impl Iterator<Item = Gap> {
        let Measured { obligations, standings, .. } = &self.measured;
        let is_wanted =
            move |standing| standing != Standing::Covered && (standing == Standing::Infeasible) == infeasible;
        obligations.list(measure, standings).filter(move |it| is_wanted(it.standing)).map(|it| Gap {
            place: self.place(it.telling.span(self.model.base(), &obligations.graph)),
            text: it.telling.describe(&self.model, &obligations.graph),
            standing: it.standing,
        })
    }
}

impl Gap {
    fn remark(&self) -> &'static str {
        if self.standing == Standing::Undecided { " (may be infeasible)" } else { "" }
    }
}

pub fn scores(tested: &[Tested]) -> BTreeMap<Measure, Score> {
    let mut sums = BTreeMap::<Measure, Score>::new();
    for (&measure, &score) in tested.iter().flat_map(|tested| &tested.measured.run.measures) {
        *sums.entry(measure).or_default() += score;
    }
    sums
}

/// The name and the score of the measure that `--strength` adds.
fn tuple_score(tested: &[Tested]) -> Option<(String, Score)> {
    let all = || tested.iter().flat_map(|tested| &tested.tuples);
    let mut sum = Score::default();
    all().for_each(|tuples| sum += tuples.score());
    all().next().map(|tuples| (format!("{}-way", tuples.strength), sum))
}

fn totals(tested: &[Tested]) -> Totals {
    let mut totals = Totals::default();
    tested.iter().for_each(|tested| totals += tested.measured.run.totals());
    totals
}

/// Rounded down, so that only all is 100%.
pub fn percent(percent: f64) -> String {
    format!("{:.1}%", (percent * 10.0 + 1e-9).floor() / 10.0)
}

/// Text that stays text in HTML and XML, even in an attribute.
fn escape(text: &str) -> Cow<'_, str> {
    let is_forbidden =
        |letter: char| letter.is_control() && !"\n\t".contains(letter) || "\u{fffe}\u{ffff}".contains(letter);
    if !text.contains(|letter| "&<>\"'".contains(letter) || is_forbidden(letter)) {
        return text.into();
    }
    let escaped = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    escaped.replace('"', "&quot;").replace('\'', "&#39;").replace(is_forbidden, "\u{fffd}").into()
}
