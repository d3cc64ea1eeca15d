//! Deciding whether some valid case answers a question, as cheaply as that can be done.

use itertools::Itertools;
use rulelens_engine::{Column, Evaluator, Lanes, Omission, Overlay, Store, View, Words};
use rulelens_model::{Given, ItemId, RuleBase, Vertex};
use rustc_hash::FxHashSet;

use crate::gates::{Limits, Verdict};
use crate::prover::{Prover, Validity};
use crate::question::Question;
use crate::refine::Refinement;
use crate::session::{Guide, Session, Setup};
use crate::window::{Dependents, Window};

/// How many vertices around the roots are near enough to be always worth a solver that starts afresh.
pub(crate) const NEAR: usize = 512;
pub(crate) const NEAREST: usize = 48;

/// Questions about the same few vertices, which share their solvers.
pub struct Inquiry<'a> {
    pub(crate) prover: &'a Prover,
    pub(crate) view: View<'a>,
    pub(crate) roots: Vec<Vertex>,
    pub(crate) limits: Limits<'a>,
    pub(crate) judged: Option<ItemId>,
    ignored: Option<&'a FxHashSet<ItemId>>,
    pub(crate) doubts_typos: bool,
    /// The solver whose window grows by refinement, and the case that it stays close to.
    pub(crate) guided: Option<(Session<'a>, Guide<'a>)>,
    /// The solver for all that bears on the roots.
    pub(crate) whole: Option<Session<'a>>,
    pub(crate) evaluator: Evaluator<Words>,
    dependents: Option<Dependents>,
}

impl<'a> Inquiry<'a> {
    /// The questions may read the roots, the rules that conclude those, and what those rules test.
    /// What the view omits must change no value in any valid case.
    pub fn new(prover: &'a Prover, view: View<'a>, roots: Vec<Vertex>, limits: Limits<'a>) -> Self {
        let (judged, ignored, doubts_typos, guided, whole, evaluator, dependents) = Default::default();
        Self { prover, view, roots, limits, judged, ignored, doubts_typos, guided, whole, evaluator, dependents }
    }

    /// Leaves out the constraints that depend on this item, or that are this item.
    pub fn judging(self, item: ItemId) -> Self {
        Self { judged: Some(item), ..self }
    }

    /// Leaves out these constraints too.
    pub fn ignoring(self, constraints: &'a FxHashSet<ItemId>) -> Self {
        Self { ignored: Some(constraints), ..self }
    }

    pub(crate) fn ignores(&self, constraint: ItemId) -> bool {
        self.judged == Some(constraint) || self.ignored.is_some_and(|ignored| ignored.contains(&constraint))
    }

    /// Lets a dangling condition be true, so that no verdict rests on a typo.
    pub fn doubting_typos(self) -> Self {
        Self { doubts_typos: true, ..self }
    }

    pub fn possible(&mut self, question: &impl Question) -> Verdict {
        if self.is_simulated(question) {
            return Verdict::Possible;
        }
        match self.refine(question) {
            Refinement::Impossible => Verdict::Impossible,
            Refinement::Shown(_) | Refinement::Possible => Verdict::Possible,
            Refinement::Abandoned => {
                let (doubts_typos, session) = (self.doubts_typos, self.whole());
                let goal = session.ask(question);
                session.can(goal, doubts_typos)
            }
        }
    }

    /// Whether a valid case of the pool answers yes.
    pub(crate) fn is_simulated(&mut self, question: &impl Question) -> bool {
        let (batch, valid) = self.prover.simulation();
        !valid.is_empty() && !(valid & self.simulate(question, Overlay::on(batch))).is_empty()
    }

    /// In which cases the answer is yes, given results for the rule base with nothing omitted.
    pub(crate) fn simulate(&mut self, question: &impl Question, mut facts: Overlay<Words>) -> Lanes {
        // Omissions change no values in a valid case, but they do change which rules fire.
        for rule in self.rules_near_omissions() {
            self.evaluator.settle(self.view, &mut facts, rule);
        }
        question.ask(&mut self.evaluator, self.view, &facts)
    }

    fn rules_near_omissions(&self) -> Vec<Vertex> {
        let view = self.view;
        if !view.has_omissions() {
            return Vec::new();
        }
        let mut rules = RuleBase::reach(
            self.roots.iter().flat_map(|root| view.base.members(root)).copied(),
            |vertex| match vertex {
                Vertex::Name(name) => view.concluders(name).iter().map(|&rule| Vertex::Item(rule)).collect_vec(),
                Vertex::Item(rule) => Vec::from_iter(view.follows(rule).map(Vertex::Item)),
            },
        );
        rules.retain(|rule| {
            rule.as_item().is_some_and(|id| view.omits(Omission::Item(id)) || view.follows(id).is_some())
        });
        rules.sort_by_key(|&rule| view.base.rank(rule));
        rules
    }

    /// Whether a constraint has a say in which cases count.
    pub(crate) fn counts(&mut self, constraint: ItemId) -> bool {
        if self.ignores(constraint) {
            return false;
        }
        let base = self.view.base;
        let Some(judged) = self.judged.filter(|&judged| base.is_guarded(Vertex::Item(judged))) else { return true };
        !self.dependents.get_or_insert_with(|| Dependents::of(base, judged)).include(base, constraint)
    }

    /// The smallest near window that rules the question out or is closed, with its verdict. These solvers start afresh
    /// and owe nothing to the pool, so what they give follows from the text alone.
    pub(crate) fn near_sessions(&mut self, question: &impl Question) -> Option<(Session<'a>, Verdict)> {
        for reach in [0, NEAREST, NEAR] {
            let window = Some(self.window(reach)).filter(|window| reach < NEAR || window.is_closed)?;
            let mut session = self.build(window, Setup::default());
            let goal = session.ask(question);
            let verdict = session.can(goal, self.doubts_typos);
            if verdict != Verdict::Possible || session.window.is_closed {
                return Some((session, verdict));
            }
        }
        None
    }

    pub(crate) fn whole(&mut self) -> &mut Session<'a> {
        let session = self.whole.take().unwrap_or_else(|| self.build(self.window(usize::MAX), Setup::default()));
        self.whole.insert(session)
    }

    pub(crate) fn window(&self, reach: usize) -> Window {
        Window::around(self.view, &self.roots, reach, self.uses_constraints().then_some(&self.prover.ties))
    }

    pub(crate) fn build(&mut self, window: Window, setup: Setup<'a>) -> Session<'a> {
        let uses_constraints = self.uses_constraints();
        Session::new(self.view, window, self.limits, setup, |constraint| uses_constraints && self.counts(constraint))
    }

    fn uses_constraints(&self) -> bool {
        !matches!(self.prover.validity(), Validity::Undecided(_))
    }
}

/// Gives every case these findings.
pub(crate) fn lay_over(facts: &mut Overlay<Words>, givens: &[Given]) {
    for given in givens {
        facts.set_column(given.name, Column::everywhere(&given.values));
    }
}
