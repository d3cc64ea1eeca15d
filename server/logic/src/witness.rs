//! Finding a case that shows something, and making sure with the evaluator that it does.

use fastrand::Rng;
use itertools::Itertools;
use rulelens_engine::{Column, Evaluator, Facts, Lanes, Logic, Overlay, Store, Words};
use rulelens_model::{Given, ItemKind, Literal, NameId, Role, RuleBase, Vertex, Witness};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::circuit::Symbol;
use crate::gates::{Bit, Limits, Verdict};
use crate::inquiry::{Inquiry, NEAR, lay_over};
use crate::pool::{draw, plain};
use crate::prover::{Prover, Validity};
use crate::question::{Question, Within};
use crate::refine::Refinement;
use crate::sample::candidates;
use crate::session::{Session, Setup};
use crate::window::Window;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Search<T> {
    Found(T),
    Impossible,
    /// An opaque condition or a broken statement keeps it from being either shown or ruled out.
    Unconfirmed,
    Undecided,
}

/// How many of the solver's guesses at opaque conditions are tried out.
const ATTEMPTS: usize = 8;

impl Inquiry<'_> {
    /// The same text gives the same witness, unless the question is tied to more of the rule base than is near.
    pub fn witness(&mut self, question: &impl Question) -> Search<Witness> {
        let (mut session, verdict) = match self.near_sessions(question) {
            Some(decided) => decided,
            None => {
                match self.refine(question) {
                    Refinement::Impossible => return Search::Impossible,
                    Refinement::Shown(changed) if let Some(found) = self.guided_witness(question, &changed) => {
                        return found;
                    }
                    _ => {}
                }
                let mut session = self.build(self.window(usize::MAX), Setup::default());
                let goal = session.ask(question);
                let verdict = session.solve(&[goal]);
                (session, verdict)
            }
        };
        let found = match verdict {
            Verdict::Impossible => Search::Impossible,
            Verdict::Undecided => Search::Undecided,
            Verdict::Possible if self.prover.validity() != Validity::Exists => Search::Unconfirmed,
            Verdict::Possible => {
                session.confirmed_witness(question).map_or(Search::Unconfirmed, |w| session.unless_awaited(w))
            }
        };
        self.whole = Some(session).filter(|session| session.window.is_closed);
        found
    }

    /// The case that refinement has just shown. It may lean on names at the border rather than on all behind them.
    fn guided_witness(&mut self, question: &impl Question, changed: &[Given]) -> Option<Search<Witness>> {
        let base = self.view.base;
        let (session, guide) = self.guided.as_mut()?;
        let own = |name| changed.iter().find(|given| given.name == name).cloned();
        let case =
            session.findings.iter().map(|&name| own(name).unwrap_or_else(|| given_in(guide.batch, name, guide.lane)));
        let case = case.collect_vec();
        let (cube, goal) = (session.cube(), session.ask(question));
        let needed = session.force(cube, goal)?.into_iter().map(|(literal, _)| literal).collect_vec();
        let (decisive, incidental) =
            case.into_iter().partition(|given| needed.iter().any(|literal| literal.name == given.name));
        let provided = needed.into_iter().filter(|literal| !base.is_finding(literal.name)).collect_vec();
        let is_sure = provided.iter().all(|literal| base.broken_concluders(literal.name).is_empty());
        is_sure.then(|| session.unless_awaited(Witness { decisive, provided, incidental }))
    }
}

impl Session<'_> {
    /// A replayed case that answers the question, among those in which the goals are true. The session is closed.
    pub fn example(&mut self, question: &impl Question, goals: &[Bit]) -> (Verdict, Option<Vec<Given>>) {
        let verdict = self.solve(goals);
        let case = (verdict == Verdict::Possible).then(|| self.confirmed(question, goals, |_, case| Ok(case)));
        (verdict, case.flatten())
    }

    /// The session has just found a model of the goals. Goes on to others until one replays and is accepted;
    /// a refusal gives the bits that the next model must not share.
    fn confirmed<T>(
        &mut self,
        question: &impl Question,
        goals: &[Bit],
        mut accept: impl FnMut(&mut Self, Vec<Given>) -> Result<T, Vec<Bit>>,
    ) -> Option<T> {
        let mut goals = goals.to_vec();
        for _ in 0..ATTEMPTS {
            let guesses =
                self.evaluator.logic.functions.guesses.iter().map(|&guess| guess.is(self.holds(guess))).collect_vec();
            match self.replay(question).ok_or(guesses).and_then(|case| accept(self, case)) {
                Ok(accepted) => return Some(accepted),
                Err(failure) => goals.push(!self.evaluator.logic.all(failure)),
            }
            if self.solve(&goals) != Verdict::Possible {
                break;
            }
        }
        None
    }

    /// The session is closed, and has just found a case that answers the question.
    fn confirmed_witness(&mut self, question: &impl Question) -> Option<Witness> {
        let goal = self.ask(question);
        self.confirmed(question, &[goal], |session, case| {
            let (cube, is_in_doubt) = (session.cube(), session.evaluator.logic.is_in_doubt);
            let sure = if is_in_doubt { session.evaluator.logic.and(goal, session.valid) } else { goal };
            let forcing = session.force(cube.clone(), sure);
            let is_forced = forcing.is_some();
            let needed: FxHashSet<NameId> = match forcing {
                Some(forcing) => forcing.into_iter().map(|(literal, _)| literal.name).collect(),
                None if is_in_doubt => return Err(cube.into_iter().map(|(_, bit)| bit).collect()),
                None => session.findings_that_matter(question, &case),
            };
            let (decisive, mut incidental): (Vec<_>, Vec<_>) =
                case.into_iter().partition(|given| needed.contains(&given.name));
            incidental.retain(|given| !is_forced || session.view.base.is_guarded(Vertex::Name(given.name)));
            incidental.shrink_to_fit();
            Ok(Witness { decisive, provided: Vec::new(), incidental })
        })
    }

    /// The case just found, if the evaluator agrees that it is valid and answers yes. Where opaque conditions read
    /// findings, hundreds of other values that the solver cannot tell from its own are tried as well.
    pub fn replay(&self, question: &impl Question) -> Option<Vec<Given>> {
        let case = self.case();
        let mut facts = Overlay::default();
        lay_over(&mut facts, &case);
        let circuit = &self.evaluator.logic;
        let mut rng = Rng::with_seed(circuit.functions.guesses.len() as u64);
        for &name in circuit.functions.guessed_findings.iter().unique() {
            let (Some(own), Some(literal)) = (facts.column(name).entries().first(), self.literals(name).pop()) else {
                continue;
            };
            let mut values = self.alternatives(name, &mut rng);
            values.retain(|value| literal.set.contains(value));
            let value_in = |lane| (rng.choice(&values).filter(|_| lane > 0).unwrap_or(&own.term).clone(), lane);
            let column = Column::from_lanes((0..Lanes::COUNT).map(value_in).collect());
            facts.set_column(name, column);
        }
        let (answers, valid) = self.evaluate(question, &mut facts);
        let lane = (answers & valid).iter().next()?;
        Some(self.findings.iter().map(|&name| given_in(&facts, name, lane)).collect())
    }

    /// With opaque conditions the solver cannot say which findings matter, so each is tried with other values.
    fn findings_that_matter(&self, question: &impl Question, case: &[Given]) -> FxHashSet<NameId> {
        let base = self.view.base;
        let mut facts = Overlay::default();
        lay_over(&mut facts, case);
        let matters = |given: &&Given| {
            facts.set_column(given.name, draw(base, given.name, 1));
            let matters = self.evaluate(question, &mut facts).0 != Lanes::ALL;
            if matters {
                lay_over(&mut facts, std::slice::from_ref(given));
            }
            matters
        };
        let guessed = &self.evaluator.logic.functions.guessed_findings;
        let (computed_with, others): (Vec<&Given>, Vec<&Given>) =
            case.iter().partition(|given| guessed.contains(&given.name));
        others.into_iter().rev().chain(computed_with).filter(matters).map(|given| given.name).collect()
    }

    /// In which cases the answer is yes, and which are valid.
    fn evaluate(&self, question: &impl Question, facts: &mut Overlay<Words>) -> (Lanes, Lanes) {
        let mut evaluator = Evaluator::<Words>::default();
        for vertex in self.window.in_order(self.view, 0) {
            evaluator.settle(self.view, facts, vertex);
        }
        let valid = self.constraints.iter().fold(Lanes::ALL, |valid, &item| valid & facts.outcome(item).holds);
        (question.ask(&mut evaluator, self.view, facts), valid & !evaluator.logic.overflowed.lanes())
    }

    fn alternatives(&self, name: NameId, rng: &mut Rng) -> Vec<rulelens_model::Value> {
        let circuit = &self.evaluator.logic;
        let thresholds = circuit.symbols.iter().flat_map(|symbol| match symbol {
            Symbol::Finding(_, scale) | Symbol::Computed(scale) => scale.landmarks().take(8).collect_vec(),
            Symbol::Open { .. } => Vec::new(),
        });
        let landmarks = thresholds.chain(&circuit.functions.landmarks).unique().take(32).cloned().collect_vec();
        self.view.base.declaration(name).map_or_else(Vec::new, |declared| candidates(&declared.ty, &landmarks, 64, rng))
    }

    /// A witness is withheld while a half-typed constraint might be about to exclude it.
    fn unless_awaited(&self, witness: Witness) -> Search<Witness> {
        let base = self.view.base;
        let broken =
            self.window.constraints(base, 0).filter(|&item| matches!(base.item(item).kind, ItemKind::Broken(_)));
        let tied = RuleBase::reach(broken.map(Vertex::Item), |vertex| {
            base.ties(vertex).filter(|&tie| self.window.contains(tie))
        });
        let is_awaited = witness.decisive.iter().any(|given| tied.contains(&Vertex::Name(given.name)));
        if is_awaited { Search::Unconfirmed } else { Search::Found(witness) }
    }
}

impl Prover {
    /// A valid case that extends the witness, with every finding, as they stand in the source.
    /// The same text gives the same case, unless the constraints are tied to more of the rule base than is near.
    pub fn whole_case(&self, base: &RuleBase, witness: &Witness, limits: Limits) -> Option<Vec<Given>> {
        let known = [witness.decisive.as_slice(), &witness.incidental].concat();
        let literals =
            known.iter().flat_map(|given| given.literals(base)).chain(witness.provided.iter().cloned()).collect_vec();
        let solve = |roots: &[Vertex], reach| {
            let window =
                Some(Window::around(base.into(), roots, reach, Some(&self.ties))).filter(|window| window.is_closed)?;
            let mut session = Session::new(base.into(), window, limits, Setup::default(), |_| true);
            let goal = session.ask(&Within(&literals));
            session.example(&Within(&literals), &[goal]).1
        };
        let named = literals.iter().map(|literal| Vertex::Name(literal.name)).collect_vec();
        let afresh = (self.constraints.len() < NEAR).then(|| {
            let constraints = self.constraints.iter().copied().sorted_by_key(|&id| base.position(id)).map(Vertex::Item);
            solve(&named.iter().copied().chain(constraints).collect_vec(), NEAR)
        });
        if let Some(solved) = afresh.flatten() {
            let mut solved: FxHashMap<NameId, Given> = solved.into_iter().map(|given| (given.name, given)).collect();
            let findings = base.names_with_role(Role::Finding).into_iter();
            return Some(findings.map(|name| solved.remove(&name).unwrap_or_else(|| plain(base, name))).collect());
        }
        self.complete(base, &known, &witness.provided)
            .or_else(|| self.complete(base, &solve(&named, usize::MAX)?, &witness.provided))
    }

    /// Takes the other findings from the plainest case of the pool that stays valid and meets the provisos.
    pub fn complete(&self, base: &RuleBase, known: &[Given], provisos: &[Literal]) -> Option<Vec<Given>> {
        let (batch, valid) = self.simulation();
        let mut facts = Overlay::on(batch);
        lay_over(&mut facts, known);
        let horizon = provisos.iter().map(|literal| base.rank(Vertex::Name(literal.name))).fold(0, u32::max);
        let mut evaluator = Evaluator::<Words>::default();
        let changed = known.iter().map(|given| Vertex::Name(given.name));
        evaluator.propagate(base.into(), &mut facts, changed, |v| base.rank(v) <= horizon || base.is_guarded(v));
        let constraints = facts.outcomes().filter(|(item, _)| base.item(*item).constrains());
        let valid = constraints.fold(valid, |valid, (_, outcome)| valid & outcome.holds);
        let lane = (valid & Within(provisos).ask(&mut evaluator, base.into(), &facts)).iter().next()?;
        Some(base.names_with_role(Role::Finding).into_iter().map(|name| given_in(&facts, name, lane)).collect())
    }
}

fn given_in(facts: &impl Facts<Words>, name: NameId, lane: usize) -> Given {
    Given { name, values: facts.column(name).in_lane(lane).map(|(value, _)| value.clone()).collect() }
}
