//! All of a large set of constraints, encoded once for the thousands of questions about it to share.

use std::sync::OnceLock;

use itertools::Itertools;
use rulelens_engine::{Facts, Logic};
use rulelens_model::{ItemId, NameId, RuleBase, Value, Vertex};
use rustc_hash::FxHashMap;

use crate::circuit::Circuit;
use crate::detour::{Answer, Detour, Terrain};
use crate::gates::{Bit, Limits, Verdict};
use crate::inquiry::Inquiry;
use crate::question::{Holds, Not, Question, Within};
use crate::session::{Session, Setup};
use crate::window::Window;

/// The constraints must read findings alone, and share none with any others. A survey of no constraints leaves every
/// question to its inquiry.
pub struct Survey<'a> {
    base: &'a RuleBase,
    constraints: &'a [ItemId],
    limits: Limits<'a>,
    /// Drawn for the first question that the pool leaves open. There is none without a valid case.
    chart: OnceLock<Option<Chart>>,
}

pub struct Chart {
    terrain: Terrain,
    /// The terrain's premises, as they stand in the source.
    constraints: Vec<ItemId>,
    truths: FxHashMap<ItemId, Bit>,
    values: FxHashMap<(NameId, Value), Bit>,
    typos: Bit,
}

/// A question that needs no gates of its own.
pub trait Charted: Question {
    fn goals(&self, chart: &Chart) -> Option<Vec<Bit>>;
}

impl Charted for Not<Holds> {
    fn goals(&self, chart: &Chart) -> Option<Vec<Bit>> {
        Some(vec![!*chart.truths.get(&self.0.0)?])
    }
}

impl Charted for Within<'_> {
    fn goals(&self, chart: &Chart) -> Option<Vec<Bit>> {
        let has = |name, value: &Value| chart.values.get(&(name, value.clone()));
        self.0.iter().map(|literal| Some(has(literal.name, literal.set.as_one()?)?.is(literal.holds))).collect()
    }
}

impl<'a> Survey<'a> {
    pub fn new(base: &'a RuleBase, constraints: &'a [ItemId], limits: Limits<'a>) -> Self {
        Self { base, constraints, limits, chart: OnceLock::new() }
    }

    pub fn surveyor(&self) -> Surveyor<'_> {
        Surveyor { survey: self, detour: None }
    }

    fn draw_chart(&self) -> Option<Chart> {
        let (base, view) = (self.base, self.base.into());
        let constraints = self.constraints.iter().copied().sorted_by_cached_key(|&id| base.position(id)).collect_vec();
        let window =
            Window::around(view, &constraints.iter().map(|&id| Vertex::Item(id)).collect_vec(), usize::MAX, None);
        let setup = Setup { keeps_clauses: true, ..Setup::default() };
        let mut session = Session::new(view, window, self.limits, setup, |_| false);
        let truths = constraints.iter().map(|&id| session.facts.outcome(id).holds).collect_vec();
        let values = session.findings.iter().flat_map(|&name| {
            let entries = session.facts.column(name).entries().iter();
            entries.filter_map(move |entry| Some(((name, Circuit::as_value(&entry.term)?.clone()), entry.when)))
        });
        let (values, typos) = (values.collect(), session.evaluator.logic.typos);
        let (clauses, model) = session.gates().clauses_and_model(&truths)?;
        drop(session);
        let terrain = Terrain::new(clauses, model, &truths);
        Some(Chart { terrain, truths: constraints.iter().copied().zip(truths).collect(), constraints, values, typos })
    }
}

/// One thread's way into a survey.
pub struct Surveyor<'a> {
    survey: &'a Survey<'a>,
    detour: Option<Detour<'a>>,
}

impl Surveyor<'_> {
    /// As [`Inquiry::possible`].
    pub fn possible(&mut self, inquiry: &mut Inquiry, question: &impl Charted) -> Verdict {
        if inquiry.is_simulated(question) {
            return Verdict::Possible;
        }
        match self.answer(inquiry, question) {
            Some((Answer::Possible, _)) => Verdict::Possible,
            Some((Answer::Impossible(_), _)) => Verdict::Impossible,
            Some((Answer::TooHard, _)) | None => inquiry.possible(question),
        }
    }

    /// As [`Inquiry::blame`].
    pub fn blame(&mut self, inquiry: &mut Inquiry, question: &impl Charted) -> Vec<ItemId> {
        let Some((Answer::Impossible(used), chart)) = self.answer(inquiry, question) else {
            return inquiry.blame(question);
        };
        let used = used.into_iter().map(|premise| Vertex::Item(chart.constraints[premise as usize]));
        let window =
            Window::around(inquiry.view, &inquiry.roots.iter().copied().chain(used).collect_vec(), usize::MAX, None);
        inquiry.blame_within(window, question)
    }

    fn answer(&mut self, inquiry: &Inquiry, question: &impl Charted) -> Option<(Answer, &Chart)> {
        let survey =
            Some(self.survey).filter(|survey| !survey.constraints.is_empty() && !survey.limits.is_cancelled())?;
        let chart = survey.chart.get_or_init(|| survey.draw_chart()).as_ref()?;
        let mut goals = question.goals(chart)?;
        goals.extend((!inquiry.doubts_typos).then_some(!chart.typos));
        let detour = self.detour.get_or_insert_with(|| Detour::new(&chart.terrain));
        Some((detour.solve(&goals, &|premise| !inquiry.ignores(chart.constraints[premise as usize])), chart))
    }
}
