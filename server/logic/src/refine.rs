//! Answering a question by changing one valid case of the pool as little as it takes.
//!
//! The solver proposes a change within its window, and the evaluator follows it through the whole rule base. The
//! constraints that it breaks, and the names at the border that did not do as the solver supposed, join the window.
//! So the cost is that of what the change touches, however much more the question is tied to.

use itertools::Itertools;
use rulelens_engine::{Column, Evaluator, Facts, Lanes, Overlay, Store, Words};
use rulelens_model::{Given, ItemId, RuleBase, Vertex};

use crate::gates::Verdict;
use crate::inquiry::{Inquiry, NEAR, NEAREST, lay_over};
use crate::question::{Question, Within};
use crate::session::{Guide, Session, Setup};

const MOST_ROUNDS: usize = 400;
/// Widening the window at its border means a new solver, so that is done less often.
const MOST_WIDENINGS: usize = 24;
/// Where changed findings have more readers, it may be cheaper to evaluate all that the question depends on.
const FEW_READERS: usize = 32;
const MOST_UPSTREAM: usize = 1024;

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
            if obstacles.borders.is_empty() && !obstacles.constraints.is_empty() && rounds.next().is_some() {
                session.tighten(&obstacles.constraints, self.limits);
            } else if !obstacles.borders.is_empty() && widenings.next().is_some() {
                // Where all that bears on the question is near, one solver for it is quicker than one for each layer.
                let mut window = self.window(NEAR.min(NEAREST * widenings.start));
                if !window.is_closed {
                    window = session.window;
                    let constraints = obstacles.constraints.into_iter().map(Vertex::Item);
                    window.extend(self.view, obstacles.borders.into_iter().chain(constraints));
                }
                session = self.build(window, Setup::guided_by(guide));
                goal = session.ask(question);
            } else {
                break Refinement::Abandoned;
            }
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
        let upstream = (readers > FEW_READERS).then(|| self.upstream_within(readers.min(MOST_UPSTREAM))).flatten();
        // A look just past the border is cheap beside following so wide a change, and may rule it out.
        if readers > MOST_UPSTREAM && upstream.is_none() && is_first && !session.borders.is_empty() {
            return Err(Obstacles { constraints: Vec::new(), borders: session.borders.clone() });
        }
        let facts = self.follow(&changed, upstream, guide);
        let (mut constraints, borders) = (self.violated(&facts, guide), session.belied_borders(&facts, guide));
        if constraints.is_empty() && borders.is_empty() && self.simulate(question, facts).contains(guide.lane) {
            return Ok(changed);
        }
        constraints.retain(|&constraint| !session.window.contains(Vertex::Item(constraint)));
        // With nothing else amiss, the solver guessed, perhaps at something that is computed from the border.
        let has_guessed = constraints.is_empty() && borders.is_empty();
        Err(Obstacles { constraints, borders: if has_guessed { session.borders.clone() } else { borders } })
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

    /// Only the guide's lane is changed, so the wave of changes soon dies down. With all that is upstream of the roots,
    /// the wave goes on only to constraints.
    fn follow(&mut self, changed: &[Given], upstream: Option<Vec<Vertex>>, guide: Guide<'a>) -> Overlay<'a, Words> {
        let base = self.view.base;
        let mut facts = Overlay::on(guide.batch);
        let lane = Lanes::from_iter([guide.lane]);
        for given in changed {
            if upstream.is_some() && !base.is_guarded(Vertex::Name(given.name)) {
                lay_over(&mut facts, std::slice::from_ref(given));
                continue;
            }
            let others =
                guide.batch.column(given.name).entries().iter().map(|entry| (entry.term.clone(), entry.when & !lane));
            facts.set_column(
                given.name,
                Column::from_masks(others.chain(given.values.iter().map(|value| (value.clone(), lane)))),
            );
        }
        let changed = changed.iter().map(|given| Vertex::Name(given.name));
        if let Some(upstream) = upstream {
            let ties = &self.prover.ties;
            let guarded = |vertex| if base.is_guarded(vertex) { ties.of(base, vertex).to_vec() } else { Vec::new() };
            let rules_and_names =
                upstream.into_iter().filter(|vertex| vertex.as_name().is_none_or(|name| !base.is_finding(name)));
            self.evaluator.propagate_along(base.into(), &mut facts, changed.chain(rules_and_names), guarded);
        } else {
            let horizon = self.roots.iter().map(|&root| base.rank(root)).max().unwrap_or(0);
            let is_wanted = |vertex| base.rank(vertex) <= horizon || base.is_guarded(vertex);
            self.evaluator.propagate(base.into(), &mut facts, changed, is_wanted);
        }
        facts
    }

    /// All that the roots depend on, if that is no more than so many vertices.
    fn upstream_within(&self, most: usize) -> Option<Vec<Vertex>> {
        let base = self.view.base;
        let mut room = Some(most);
        let upstream = RuleBase::reach(self.roots.iter().copied(), |vertex| {
            room =
                room.and_then(|room| room.checked_sub(vertex.as_name().map_or(1, |name| base.concluders(name).len())));
            if room.is_some() { base.inputs(vertex) } else { Default::default() }
        });
        room.map(|_| upstream)
    }

    /// As they stand in the source.
    fn violated(&mut self, facts: &Overlay<Words>, guide: Guide) -> Vec<ItemId> {
        let view = self.view;
        let false_here = facts.outcomes().filter(|(_, outcome)| !outcome.holds.contains(guide.lane)).map(|(id, _)| id);
        let violated = false_here.filter(|&id| view.base.item(id).constrains());
        violated.filter(|&id| self.counts(id)).sorted_by_key(|&id| view.base.position(id)).collect()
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
