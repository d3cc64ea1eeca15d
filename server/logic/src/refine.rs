//! Answering a question by changing one valid case of the pool as little as it takes.
//!
//! The solver proposes a change within its window, and the evaluator follows it through the whole rule base. The
//! constraints that it breaks, and the names at the border that did not do as the solver supposed, join the window.
//! So the cost is that of what the change touches, however much more the question is tied to.

use itertools::Itertools;
use rulelens_engine::{Column, Evaluator, Facts, Lanes, Overlay, Store, Words};
use rulelens_model::{Given, ItemId, Vertex};

use crate::gates::Verdict;
use crate::inquiry::{Inquiry, NEAREST, lay_over};
use crate::pull::Pull;
use crate::question::{Question, Within};
use crate::session::{Guide, Session, Setup};

const MOST_ROUNDS: usize = 400;
/// A question that reaches further back than this is put to a solver for all that it depends on.
const MOST_WIDENINGS: usize = 24;
/// Where changed findings have more readers, it may be cheaper to work backwards from the question.
const FEW_READERS: usize = 32;
const MANY_READERS: usize = 1024;

pub(crate) enum Refinement {
    Impossible,
    /// The guide's case answers yes once it has these findings.
    Shown(Vec<Given>),
    /// The window needs nothing outside it, and has a model.
    Possible,
    Abandoned,
}

/// What stands between the solver's last model and a real case.
struct Obstacles {
    constraints: Vec<ItemId>,
    borders: Vec<Vertex>,
    /// Nothing else is amiss, so the solver guessed, perhaps at something that is computed from the border.
    has_guessed: bool,
}

impl<'a> Inquiry<'a> {
    pub(crate) fn refine(&mut self, question: &impl Question) -> Refinement {
        let Some((mut session, guide)) = self.guided.take().or_else(|| self.start(question)) else {
            return Refinement::Abandoned;
        };
        let (mut rounds, mut widenings) = (0..MOST_ROUNDS, 0..MOST_WIDENINGS);
        let mut goal = session.ask(question);
        let refinement = loop {
            let obstacles = match session.can(goal, self.doubts_typos) {
                Verdict::Impossible => break Refinement::Impossible,
                Verdict::Undecided => break Refinement::Abandoned,
                Verdict::Possible if session.window.is_closed => break Refinement::Possible,
                Verdict::Possible => match self.try_out(question, &session, guide, widenings.start == 0) {
                    Ok(changed) => break Refinement::Shown(changed),
                    Err(obstacles) => obstacles,
                },
            };
            let Obstacles { constraints, borders, has_guessed } = obstacles;
            let steps = if borders.is_empty() { &mut rounds } else { &mut widenings };
            let Some(step) = steps.next().filter(|_| !constraints.is_empty() || !borders.is_empty()) else {
                break Refinement::Abandoned;
            };
            // Where all that bears on the question is near, a solver for it needs no trying out.
            let closed =
                (step == 0 && !borders.is_empty()).then(|| self.window(NEAREST)).filter(|window| window.is_closed);
            let more = borders.into_iter().chain(constraints.into_iter().map(Vertex::Item));
            if closed.is_none() && !has_guessed {
                session.extend(more, self.limits);
                continue;
            }
            session.window.extend(self.view, more);
            session = self.build(closed.unwrap_or(session.window), Setup::guided_by(guide));
            goal = session.ask(question);
        };
        self.guided = Some((session, guide));
        refinement
    }

    /// The changes to the guide's case that the last model calls for, if they really work.
    fn try_out(
        &mut self,
        question: &impl Question,
        session: &Session,
        guide: Guide<'a>,
        is_first: bool,
    ) -> Result<Vec<Given>, Obstacles> {
        let changed = session.departures(guide);
        let readers: usize = changed.iter().map(|given| self.view.base.readers(given.name).len()).sum();
        let pulled = (readers > FEW_READERS).then(|| self.pull(&changed, session, guide, readers)).flatten();
        // A look just past the border is cheap beside following so wide a change, and may rule it out.
        if readers > MANY_READERS && pulled.is_none() && is_first && !session.borders.is_empty() {
            return Err(Obstacles { constraints: Vec::new(), borders: session.borders.clone(), has_guessed: false });
        }
        let facts = pulled.unwrap_or_else(|| self.follow(&changed, guide));
        let (mut constraints, borders) = (self.violated(&facts, guide), session.belied_borders(&facts, guide));
        if constraints.is_empty() && borders.is_empty() && self.simulate(question, facts).contains(guide.lane) {
            return Ok(changed);
        }
        constraints.retain(|&constraint| !session.window.contains(Vertex::Item(constraint)));
        let has_guessed = constraints.is_empty() && borders.is_empty();
        Err(Obstacles {
            constraints,
            borders: if has_guessed { session.borders.clone() } else { borders },
            has_guessed,
        })
    }

    /// Where the answer is already yes, or at least the judged rule fires, there is least to change.
    fn start(&mut self, question: &impl Question) -> Option<(Session<'a>, Guide<'a>)> {
        let (batch, valid) = self.prover.simulation();
        let answering = if valid.is_empty() { valid } else { valid & self.simulate(question, Overlay::on(batch)) };
        let firing = self.roots.iter().filter_map(|root| root.as_item()).fold(valid, |lanes, item| {
            Some(lanes & batch.fires(item)).filter(|both| !both.is_empty()).unwrap_or(lanes)
        });
        let guide = Guide { batch, lane: answering.iter().chain(firing.iter()).next()? };
        Some((self.build(self.window(0), Setup::guided_by(guide)), guide))
    }

    /// The changed case, worked out forwards. Only the guide's lane is changed, so the wave soon dies down.
    fn follow(&mut self, changed: &[Given], guide: Guide<'a>) -> Overlay<'a, Words> {
        let base = self.view.base;
        let mut facts = Overlay::on(guide.batch);
        changed.iter().for_each(|given| facts.set_column(given.name, guide.column_with(given)));
        let horizon = self.roots.iter().map(|&root| base.rank(root)).max().unwrap_or(0);
        let is_wanted = |vertex| base.rank(vertex) <= horizon || base.is_guarded(vertex);
        let changed = changed.iter().map(|given| Vertex::Name(given.name));
        self.evaluator.propagate(base.into(), &mut facts, changed, is_wanted);
        facts
    }

    /// The changed case, worked out forwards to the constraints but backwards from the window, if that is quick.
    fn pull(
        &mut self,
        changed: &[Given],
        session: &Session,
        guide: Guide<'a>,
        most_steps: usize,
    ) -> Option<Overlay<'a, Words>> {
        let (base, ties) = (self.view.base, &self.prover.ties);
        let mut facts = Overlay::on(guide.batch);
        let mut tied = Vec::new();
        for given in changed {
            if base.is_guarded(Vertex::Name(given.name)) {
                facts.set_column(given.name, guide.column_with(given));
                tied.push(Vertex::Name(given.name));
            } else {
                lay_over(&mut facts, std::slice::from_ref(given));
            }
        }
        self.evaluator.propagate_along(base.into(), &mut facts, tied, |vertex| ties.of(base, vertex).to_vec());
        let wanted = session.window.vertices.iter().chain(&session.borders).copied().collect();
        let pull = Pull {
            base,
            evaluator: &mut self.evaluator,
            facts: &mut facts,
            lane: guide.lane,
            done: Default::default(),
        };
        pull.update(wanted, most_steps + 4 * session.window.vertices.len()).then_some(facts)
    }

    /// As they stand in the source.
    fn violated(&mut self, facts: &Overlay<Words>, guide: Guide) -> Vec<ItemId> {
        let view = self.view;
        let false_here = facts.outcomes().filter(|(_, outcome)| !outcome.holds.contains(guide.lane)).map(|(id, _)| id);
        let violated = false_here.filter(|&id| view.base.item(id).constrains());
        violated.filter(|&id| self.counts(id)).sorted_by_key(|&id| view.base.position(id)).collect()
    }
}

impl Guide<'_> {
    /// The finding's column, with other values in this case alone.
    fn column_with(self, given: &Given) -> Column<Words> {
        let lane = Lanes::from_iter([self.lane]);
        let others =
            self.batch.column(given.name).entries().iter().map(|entry| (entry.term.clone(), entry.when & !lane));
        Column::from_masks(others.chain(given.values.iter().map(|value| (value.clone(), lane))))
    }
}

impl Session<'_> {
    /// The findings for which the guide's own values do not fit the last model.
    fn departures(&self, guide: Guide) -> Vec<Given> {
        let mut evaluator = Evaluator::<Words>::default();
        let mut departs =
            |name| !Within(&self.literals(name)).ask(&mut evaluator, self.view, guide.batch).contains(guide.lane);
        self.findings.iter().filter(|&&name| departs(name)).map(|&name| self.given(name)).collect()
    }

    /// The vertices at the border that do otherwise in the changed case than in the last model.
    fn belied_borders(&self, facts: &Overlay<Words>, guide: Guide) -> Vec<Vertex> {
        let mut evaluator = Evaluator::<Words>::default();
        let is_belied = |border: &Vertex| match *border {
            Vertex::Name(name) => {
                !Within(&self.literals(name)).ask(&mut evaluator, self.view, facts).contains(guide.lane)
            }
            Vertex::Item(id) => {
                facts.outcome(id).taken.contains(guide.lane) != self.holds(self.facts.outcome(id).taken)
            }
        };
        self.borders.iter().copied().filter(is_belied).collect()
    }
}
