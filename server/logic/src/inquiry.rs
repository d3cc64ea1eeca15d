//! Deciding whether some valid case answers a question, as cheaply as that can be done.

use itertools::Itertools;
use rulelens_engine::{Column, Evaluator, Lanes, Omission, Overlay, Store, View, Words};
use rulelens_model::{Given, ItemId, RuleBase, Vertex};

use crate::gates::{Bit, Limits, Verdict};
use crate::prover::{Prover, Validity};
use crate::question::Question;
use crate::session::{Session, Setup};
use crate::window::{Dependents, Window};

/// How far each window in turn reaches beyond the roots. Growing this fast, the earlier ones cost little of the last.
pub(crate) const REACHES: [usize; 6] = [0, 48, 512, 4096, 32_768, usize::MAX];

/// Questions about the same few vertices, which share their solvers.
pub struct Inquiry<'a> {
    pub(crate) prover: &'a Prover,
    pub(crate) view: View<'a>,
    pub(crate) roots: Vec<Vertex>,
    pub(crate) limits: Limits<'a>,
    pub(crate) sessions: Vec<Session<'a>>,
    pub(crate) judged: Option<ItemId>,
    pub(crate) doubts_typos: bool,
    dependents: Option<Dependents>,
    evaluator: Evaluator<Words>,
}

impl<'a> Inquiry<'a> {
    /// The questions may read the roots, the rules that conclude those, and what those rules test.
    /// What the view omits must change no value in any valid case.
    pub fn new(prover: &'a Prover, view: View<'a>, roots: Vec<Vertex>, limits: Limits<'a>) -> Self {
        let (sessions, judged, doubts_typos, dependents, evaluator) = Default::default();
        Self { prover, view, roots, limits, sessions, judged, doubts_typos, dependents, evaluator }
    }

    /// Leaves out the constraints that depend on this item, or that are this item.
    pub fn judging(self, item: ItemId) -> Self {
        Self { judged: Some(item), ..self }
    }

    /// From now on a dangling condition may be true, so that no verdict rests on a typo.
    pub fn doubt_typos(&mut self) {
        self.doubts_typos = true;
    }

    pub fn possible(&mut self, question: &impl Question) -> Verdict {
        if !self.simulate(question, &[], usize::MAX).is_empty() {
            return Verdict::Possible;
        }
        for level in 0..REACHES.len() {
            let doubts_typos = self.doubts_typos;
            let session = self.session(level);
            let goal = session.ask(question);
            match session.can(goal, doubts_typos) {
                Verdict::Possible if !session.window.is_closed && !self.extends(question, level, goal) => {}
                verdict => return verdict,
            }
        }
        Verdict::Undecided
    }

    /// Whether the findings that the last model rests on, laid over the pool, give a real case.
    fn extends(&mut self, question: &impl Question, level: usize, goal: Bit) -> bool {
        let session = &mut self.sessions[level];
        let case = session.case();
        let cube = session.cube();
        let needed =
            session.force(cube, goal).map(|cube| cube.into_iter().map(|(literal, _)| literal.name).collect_vec());
        let givens = case.into_iter().filter(|given| needed.as_ref().is_none_or(|needed| needed.contains(&given.name)));
        let limit = REACHES.get(level + 1).map_or(usize::MAX, |reach| reach.saturating_mul(32));
        !self.simulate(question, &givens.collect_vec(), limit).is_empty()
    }

    /// The valid cases of the pool that answer yes once they have these findings; none if finding out takes too long.
    pub(crate) fn simulate(&mut self, question: &impl Question, givens: &[Given], limit: usize) -> Lanes {
        let base = self.view.base;
        let (batch, mut valid) = self.prover.simulation();
        if valid.is_empty() || (givens.is_empty() && !self.view.has_omissions()) {
            return valid & question.ask(&mut self.evaluator, self.view, batch);
        }
        let mut facts = Overlay::on(batch);
        if !givens.is_empty() {
            lay_over(&mut facts, givens);
            let horizon = self.roots.iter().map(|&root| base.rank(root)).max().unwrap_or(0);
            let is_wanted = |vertex| base.rank(vertex) <= horizon || base.is_guarded(vertex);
            let changed = givens.iter().map(|given| Vertex::Name(given.name));
            if !self.evaluator.propagate(base.into(), &mut facts, changed, is_wanted, limit) {
                return Lanes::NONE;
            }
            for (item, outcome) in facts.outcomes().filter(|(item, _)| base.item(*item).constrains()) {
                if !(valid & !outcome.holds).is_empty() && self.counts(item) {
                    valid &= outcome.holds;
                }
            }
        }
        // The pool runs the whole rule base. Omissions change no values in it, but they do change which rules fire.
        for rule in self.rules_near_omissions() {
            self.evaluator.settle(self.view, &mut facts, rule);
        }
        valid & question.ask(&mut self.evaluator, self.view, &facts)
    }

    fn rules_near_omissions(&self) -> Vec<Vertex> {
        let view = self.view;
        if !view.has_omissions() {
            return Vec::new();
        }
        let mut rules = RuleBase::reach(self.roots.iter().copied(), |vertex| match vertex {
            Vertex::Name(name) => view.concluders(name).iter().map(|&rule| Vertex::Item(rule)).collect_vec(),
            Vertex::Item(rule) => Vec::from_iter(view.follows(rule).map(Vertex::Item)),
        });
        rules.retain(|rule| {
            rule.as_item().is_some_and(|id| view.omits(Omission::Item(id)) || view.follows(id).is_some())
        });
        rules.sort_by_key(|&rule| view.base.rank(rule));
        rules
    }

    /// Whether a constraint has a say in which cases count.
    fn counts(&mut self, constraint: ItemId) -> bool {
        let base = self.view.base;
        let Some(judged) = self.judged.filter(|&judged| base.is_guarded(Vertex::Item(judged))) else { return true };
        !self.dependents.get_or_insert_with(|| Dependents::of(base, judged)).include(base, constraint)
    }

    pub(crate) fn session(&mut self, level: usize) -> &mut Session<'a> {
        while self.sessions.len() <= level {
            let session = self.build(self.sessions.len(), Setup::default());
            self.sessions.push(session);
        }
        &mut self.sessions[level]
    }

    pub(crate) fn build(&mut self, level: usize, setup: Setup) -> Session<'a> {
        let uses_constraints = !matches!(self.prover.validity(), Validity::Undecided(_));
        let window =
            Window::around(self.view, &self.roots, REACHES[level], uses_constraints.then_some(&self.prover.ties));
        Session::new(self.view, window, self.limits, setup, |constraint| uses_constraints && self.counts(constraint))
    }
}

/// Gives every case these findings.
pub(crate) fn lay_over(facts: &mut Overlay<Words>, givens: &[Given]) {
    for given in givens {
        facts.set_column(given.name, Column::from_masks(given.values.iter().map(|value| (value.clone(), Lanes::ALL))));
    }
}
