//! One solver that holds one window, and answers any number of questions about it.

use rulelens_engine::{Batch, Column, Evaluator, Facts, Logic, Outcome, Overlay, Store, View, rounds};
use rulelens_model::{Cycle, Given, ItemId, Literal, NameId, RuleBase, Value, ValueSet, Vertex};

use crate::circuit::{Circuit, Switches, Term};
use crate::gates::{Bit, Budget, Gates, Limits, Taste, Verdict};
use crate::question::Question;
use crate::sample::representative;
use crate::window::{Ties, Window};

/// A cycle that takes more steps than this to unroll is opaque.
const MAX_UNROLLED: usize = 250_000;

#[derive(Default)]
pub(crate) struct Setup<'a> {
    pub(crate) taste: Taste,
    /// A case to stay as close to as it can.
    pub(crate) guide: Option<Guide<'a>>,
    pub(crate) switches: Option<Switches>,
    pub(crate) keeps_clauses: bool,
}

impl<'a> Setup<'a> {
    pub(crate) fn guided_by(guide: Guide<'a>) -> Self {
        Self { taste: Taste::Guided, guide: Some(guide), ..Self::default() }
    }
}

/// One case of a batch that has been run.
#[derive(Clone, Copy)]
pub(crate) struct Guide<'a> {
    pub(crate) batch: &'a Batch,
    pub(crate) lane: usize,
}

pub struct Session<'a> {
    pub(crate) view: View<'a>,
    pub(crate) window: Window,
    pub(crate) evaluator: Evaluator<Circuit<'a>>,
    pub(crate) facts: Overlay<'a, Circuit<'a>>,
    /// The constraints that count, and when they are all true.
    pub(crate) constraints: Vec<ItemId>,
    pub(crate) valid: Bit,
    /// In the order in which the roots come to them.
    pub(crate) findings: Vec<NameId>,
    /// What is just outside the window, and may hold or do anything.
    pub(crate) borders: Vec<Vertex>,
    guide: Option<Guide<'a>>,
}

impl<'a> Session<'a> {
    /// A solver for all that the roots depend on, and all that constraints tie that to.
    pub fn closed(view: View<'a>, roots: &[Vertex], limits: Limits<'a>) -> Self {
        let window = Window::around(view, roots, usize::MAX, Some(&Ties::default()));
        Self::new(view, window, limits, Setup::default(), |_| true)
    }

    pub(crate) fn new(
        view: View<'a>,
        window: Window,
        limits: Limits<'a>,
        setup: Setup<'a>,
        counts: impl FnMut(ItemId) -> bool,
    ) -> Self {
        // Even an easy proof about a large table takes a dead end or two for each row.
        let budget = Budget(limits.budget.0.saturating_add(limits.budget.0.min(4) * window.vertices.len() as u64));
        let gates = Gates::new(Limits { budget, ..limits }, setup.taste, setup.keeps_clauses);
        let circuit = Circuit::new(view.base, gates, setup.switches);
        let (evaluator, guide, valid) = (Evaluator::new(circuit), setup.guide, Bit::TRUE);
        let (facts, constraints, findings, borders) = Default::default();
        let mut session = Self { view, window, evaluator, facts, constraints, valid, findings, borders, guide };
        session.encode_from(0, limits, counts);
        session
    }

    /// Takes in vertices at the border, and constraints that count. What was supposed of a border is tied to what it
    /// really does, but certainties and values computed from it stay free.
    pub(crate) fn extend(&mut self, vertices: impl IntoIterator<Item = Vertex>, limits: Limits) {
        let start = self.window.vertices.len();
        self.window.extend(self.view, vertices);
        let admitted: Vec<Vertex> = self.borders.extract_if(.., |border| self.window.contains(*border)).collect();
        let supposed = self.facts.take(&admitted);
        self.encode_from(start, limits, |_| true);
        let circuit = &mut self.evaluator.logic;
        for vertex in admitted {
            match vertex {
                Vertex::Name(name) => circuit.identify(supposed.column(name), self.facts.column(name)),
                Vertex::Item(id) => circuit.gates.equate(supposed.outcome(id).taken, self.facts.outcome(id).taken),
            }
        }
    }

    fn encode_from(&mut self, start: usize, limits: Limits, mut counts: impl FnMut(ItemId) -> bool) {
        for vertex in self.window.in_order(self.view, start) {
            // The solver then gives no verdict, so nothing rests on what is left unencoded.
            if limits.is_cancelled() {
                return;
            }
            if !self.facts.has(vertex) {
                self.encode(vertex);
            }
        }
        let known = self.constraints.len();
        self.constraints
            .extend(self.window.constraints(self.view.base, start).filter(|&constraint| counts(constraint)));
        let truths = self.constraints[known..].iter().map(|&constraint| self.facts.outcome(constraint).holds);
        self.valid = self.evaluator.logic.all(truths.chain([self.valid]));
    }

    pub fn ask(&mut self, question: &impl Question) -> Bit {
        question.ask(&mut self.evaluator, self.view, &self.facts)
    }

    /// The evaluator and what it has worked out, for building bits without a [`Question`].
    pub fn parts(&mut self) -> (&mut Evaluator<Circuit<'a>>, &Overlay<'a, Circuit<'a>>) {
        (&mut self.evaluator, &self.facts)
    }

    /// Looks for a valid case in which all the goals are true.
    pub fn solve(&mut self, goals: &[Bit]) -> Verdict {
        let fixed = [self.valid, !self.evaluator.logic.typos];
        self.gates().solve(fixed.into_iter().chain(goals.iter().copied()))
    }

    /// Whether the bit is true in the case just found.
    pub fn holds(&self, bit: Bit) -> bool {
        self.evaluator.logic.gates.holds(bit)
    }

    /// The findings of the case just found. If the window has opaque conditions, it may not really meet the goals.
    pub fn case(&self) -> Vec<Given> {
        self.findings.iter().map(|&finding| self.given(finding)).collect()
    }

    /// The findings that bear on the roots or on the constraints tied to them.
    pub fn findings(&self) -> &[NameId] {
        &self.findings
    }

    /// Whether anything asked so far rests on an opaque condition.
    pub fn is_guessing(&self) -> bool {
        !self.evaluator.logic.functions.guesses.is_empty()
    }

    /// As [`Session::solve`], but a dangling condition may be true if typos are doubted.
    pub(crate) fn can(&mut self, goal: Bit, doubts_typos: bool) -> Verdict {
        let assumptions = self.assuming(goal, doubts_typos);
        self.gates().solve(assumptions)
    }

    pub(crate) fn assuming(&self, goal: Bit, doubts_typos: bool) -> [Bit; 3] {
        [self.valid, if doubts_typos { Bit::TRUE } else { !self.evaluator.logic.typos }, goal]
    }

    pub(crate) fn gates(&mut self) -> &mut Gates<'a> {
        &mut self.evaluator.logic.gates
    }

    pub(crate) fn given(&self, name: NameId) -> Given {
        let circuit = &self.evaluator.logic;
        let entries = self.facts.column(name).entries().iter().filter(|entry| self.holds(entry.when));
        let values = entries.filter_map(|entry| match &entry.term {
            Term::Value(value) => Some(value.clone()),
            symbol => circuit.scale(symbol).and_then(|scale| representative(&scale.ty, &scale.cell(&circuit.gates))),
        });
        Given { name, values: values.collect() }
    }

    /// All that the last model says of a finding, or of a name at the border.
    pub(crate) fn literals(&self, name: NameId) -> Vec<Literal> {
        let circuit = &self.evaluator.logic;
        let literal = |set, holds| Literal { name, set, holds };
        let entries = self.facts.column(name).entries();
        if self.view.base.is_set(name) && self.view.base.is_finding(name) {
            let each =
                entries.iter().filter_map(|entry| Some((Circuit::as_value(&entry.term)?, self.holds(entry.when))));
            return each.map(|(value, holds)| literal(ValueSet::one(value.clone()), holds)).collect();
        }
        let held = entries.iter().find(|entry| self.holds(entry.when)).map(|entry| &entry.term);
        match held {
            _ if let Some(open) = entries.first().filter(|entry| circuit.is_open(&entry.term)) => {
                let answers = circuit.tests_of(&open.term).iter();
                answers
                    .map(|(set, bit)| literal(set.clone(), held.is_some() && self.holds(*bit)))
                    .chain([literal(ValueSet::all(), held.is_some())])
                    .collect()
            }
            None => vec![literal(ValueSet::all(), false)],
            Some(Term::Value(Value::Bool(false))) if !self.view.base.may_be_unknown(name) => {
                vec![literal(ValueSet::TRUE, false)]
            }
            Some(Term::Value(value)) => vec![literal(ValueSet::one(value.clone()), true)],
            Some(symbol) => {
                circuit.scale(symbol).map(|scale| literal(scale.cell(&circuit.gates), true)).into_iter().collect()
            }
        }
    }

    /// All that the last model says of the findings and the border, with the bit for each. The plainest come first.
    pub(crate) fn cube(&mut self) -> Vec<(Literal, Bit)> {
        let names =
            self.borders.iter().filter_map(|border| border.as_name()).chain(self.findings.iter().rev().copied());
        let mut literals: Vec<Literal> = names.flat_map(|name| self.literals(name)).collect();
        literals.sort_by_key(|literal| (self.view.base.is_finding(literal.name), literal.holds));
        literals.into_iter().map(|literal| (literal.clone(), self.evaluator.literal(&self.facts, &literal))).collect()
    }

    /// A minimal part of the cube that makes the goal true whatever else is so.
    pub(crate) fn force(&mut self, cube: Vec<(Literal, Bit)>, goal: Bit) -> Option<Vec<(Literal, Bit)>> {
        let fixed = [!self.evaluator.logic.typos, !goal];
        self.gates().shrink(&fixed, cube)
    }

    fn encode(&mut self, vertex: Vertex) {
        let base = self.view.base;
        if let Some(name) = vertex.as_name().filter(|&name| base.is_finding(name))
            && let Some(declaration) = base.declaration(name)
        {
            let column = self.evaluator.logic.finding(name, declaration, self.preferred(name));
            self.facts.set_column(name, column);
            return self.findings.push(name);
        }
        if !self.window.contains(vertex) {
            self.borders.push(vertex);
            return self.leave_free(vertex);
        }
        match base.cycle(vertex) {
            Some(cycle) if cycle.negation.is_some() => self.evaluator.logic.is_in_doubt = true,
            Some(cycle) if !can_unroll(base, cycle) => self.evaluator.logic.functions.guesses.push(Bit::TRUE),
            _ => {
                self.evaluator.settle(self.view, &mut self.facts, vertex);
                return;
            }
        }
        base.members(&vertex).iter().for_each(|&member| self.leave_free(member));
    }

    fn leave_free(&mut self, vertex: Vertex) {
        match vertex {
            Vertex::Name(name) => {
                let entries = vec![self.evaluator.logic.open_entry(self.preferred(name))];
                self.facts.set_column(name, Column::new(&mut self.evaluator.logic, entries));
            }
            Vertex::Item(item) => {
                let preferred = self.guide.is_some_and(|guide| guide.batch.outcome(item).taken.contains(guide.lane));
                let outcome = Outcome { holds: self.gates().fresh(), taken: self.gates().preferring(preferred) };
                self.facts.set_outcome(item, outcome);
            }
        }
    }

    fn preferred(&self, name: NameId) -> Vec<Value> {
        let values = self.guide.iter().flat_map(|guide| guide.batch.column(name).in_lane(guide.lane));
        values.map(|(value, _)| value.clone()).collect()
    }
}

fn can_unroll(base: &RuleBase, cycle: &Cycle) -> bool {
    rounds(base, cycle).saturating_mul(cycle.members.len()) <= MAX_UNROLLED
}
