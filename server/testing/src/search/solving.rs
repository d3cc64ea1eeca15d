//! Putting goals to the solver, neighbours together, so that they share a small circuit.

use itertools::Itertools;
use rulelens_engine::{Evaluator, Facts, Logic, View};
use rulelens_logic::{And, Bit, ConflictFree, Question, Search, Session, Verdict};
use rulelens_model::NameId;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Case, Space};
use crate::measures::{GoalId, Obligations, Standing, Surveyor, Watch};
use crate::{Cancelled, Progress};

/// How many goals share a solver at first. It grows while their scopes are large, as building one then costs most.
const GROUP: usize = 64;
/// A rule base with at most so many points is solved as one, which packs its cases best.
pub(crate) const SMALL: usize = 3000;
/// A solve takes one step for each vertex in its scope.
const STEPS_IN_TIME: usize = 3_000_000;
/// What may go into goals that turn out not to fit into one case, for each vertex in its scope and at least.
const PACKING_STEPS: usize = 40_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Aim {
    /// Leaves undecided what it does not come to.
    VerdictsInTime,
    Verdicts,
    /// Few cases that meet all that is feasible.
    Cases,
}

pub(crate) struct Solving<'a> {
    space: &'a Space<'a>,
    obligations: &'a Obligations,
    surveyor: Surveyor<'a>,
    aim: Aim,
    standings: &'a mut [Standing],
    steps: usize,
    /// Each is ok for its own scope.
    cases: Vec<Case>,
}

/// All of some goals of a watch are met.
pub(crate) struct Meets<'a>(pub &'a Watch<'a>, pub &'a [GoalId]);

impl Question for Meets<'_> {
    fn ask<L: Logic>(&self, evaluator: &mut Evaluator<L>, _: View, facts: &dyn Facts<L>) -> L::Bit {
        let (wanted, mut bits) = (self.1.iter().collect::<FxHashSet<_>>(), Vec::new());
        self.0.ask(evaluator, facts, |id, bit| bits.extend(wanted.contains(&id).then_some(bit)));
        if bits.len() == wanted.len() { evaluator.logic.all(bits) } else { L::FALSE }
    }
}

struct Group<'a> {
    watch: Watch<'a>,
    session: Session<'a>,
    conflictable: Vec<NameId>,
    size: usize,
    /// The goals that are still open, with their bits.
    open: Vec<(GoalId, Bit)>,
    /// How many cases in a row had no room for a further goal, as happens among the rows of a table.
    full_cases: u32,
}

/// A case under construction.
struct Packed {
    assumptions: Vec<Bit>,
    goals: Vec<GoalId>,
    case: Case,
}

impl<'a> Solving<'a> {
    pub fn new(space: &'a Space<'a>, obligations: &'a Obligations, aim: Aim, standings: &'a mut [Standing]) -> Self {
        Self { space, obligations, surveyor: obligations.surveyor(), aim, standings, steps: 0, cases: Vec::new() }
    }

    /// Sets how each goal stands. Returns the cases, if they are the aim.
    pub fn solve(mut self, goals: &[GoalId]) -> Result<Vec<Case>, Cancelled> {
        if self.space.background == Search::Impossible {
            goals.iter().for_each(|&id| self.standings[id as usize] = Standing::Infeasible);
            return Ok(Vec::new());
        }
        let mut count = if self.obligations.graph.points().len() <= SMALL { goals.len() } else { GROUP };
        let mut rest = goals;
        while !rest.is_empty() && !self.is_out_of_time() {
            let taken = rest.split_off(..count.min(rest.len())).unwrap_or_default();
            count = GROUP.max(self.solve_group(taken)? / 32);
            self.space.context.report(Progress::Proofs(goals.len() - rest.len(), goals.len()))?;
        }
        Ok(self.cases)
    }

    fn is_out_of_time(&self) -> bool {
        self.aim == Aim::VerdictsInTime && self.steps > STEPS_IN_TIME
    }

    /// How each set of goals stands, if one case must meet all of it.
    pub fn solve_together(mut self, sets: &[&[GoalId]]) -> Vec<Standing> {
        let goals = sets.iter().copied().flatten().copied().unique().collect_vec();
        let (mut group, is_ok) = self.group(&goals);
        let bits: FxHashMap<GoalId, Bit> = group.open.iter().copied().collect();
        let is_exact = matches!(self.space.background, Search::Found(_)) && !group.session.is_guessing();
        let judge = |&set: &&[GoalId]| {
            let goals = set.iter().map(|id| bits[id]).chain([is_ok]).collect_vec();
            match group.session.solve(&goals) {
                Verdict::Impossible => Standing::Infeasible,
                Verdict::Possible if is_exact => Standing::Feasible,
                _ => {
                    let base = self.space.context.base();
                    let watch = Watch::surveyed_by(&mut self.surveyor, base, self.obligations, set.iter().copied());
                    match self.space.find(watch.reads(), &Meets(&watch, set)) {
                        Search::Found(_) => Standing::Feasible,
                        Search::Impossible => Standing::Infeasible,
                        Search::Unconfirmed | Search::Undecided => Standing::Undecided,
                    }
                }
            }
        };
        sets.iter().map(judge).collect()
    }

    /// A solver for the goals, and when its case is ok.
    fn group(&mut self, goals: &[GoalId]) -> (Group<'a>, Bit) {
        let base = self.space.context.base();
        let watch = Watch::surveyed_by(&mut self.surveyor, base, self.obligations, goals.iter().copied());
        let scope = self.space.scope(watch.reads());
        let mut session = Session::closed(base.into(), &scope.roots, self.space.limits);
        let is_ok = session.ask(&ConflictFree(&scope.conflictable));
        let mut bits = FxHashMap::default();
        let (evaluator, facts) = session.parts();
        watch.ask(evaluator, facts, |id, bit| _ = bits.insert(id, bit));
        let open = goals.iter().rev().map(|id| (*id, bits.get(id).copied().unwrap_or(Bit::FALSE))).collect();
        (
            Group { watch, session, conflictable: scope.conflictable, size: scope.vertices.len(), open, full_cases: 0 },
            is_ok,
        )
    }

    /// Returns the size of the scope.
    fn solve_group(&mut self, goals: &[GoalId]) -> Result<usize, Cancelled> {
        let (mut group, is_ok) = self.group(goals);
        self.steps += 8 * group.size;
        while !self.is_out_of_time()
            && let Some(goal @ (id, _)) = group.open.pop()
        {
            let mut packed = Packed { assumptions: vec![is_ok], goals: Vec::new(), case: Vec::new() };
            let verdict = group.add(&mut packed, &[goal], self.aim);
            self.steps += if verdict == Search::Impossible { group.size / 16 } else { group.size };
            match verdict {
                Search::Found(()) => self.finish(&mut group, packed),
                Search::Impossible => self.standings[id as usize] = Standing::Infeasible,
                Search::Unconfirmed => self.solve_alone(id),
                Search::Undecided => self.steps += STEPS_IN_TIME / 8,
            }
            if self.space.limits.is_cancelled() {
                return Err(Cancelled);
            }
        }
        Ok(group.size)
    }

    fn finish(&mut self, group: &mut Group, mut packed: Packed) {
        if self.aim == Aim::Cases {
            group.pack(&mut packed);
            self.cases.push(packed.case);
        }
        packed.goals.iter().for_each(|&id| self.standings[id as usize] = Standing::Feasible);
    }

    fn solve_alone(&mut self, id: GoalId) {
        let base = self.space.context.base();
        let watch = Watch::surveyed_by(&mut self.surveyor, base, self.obligations, [id]);
        let scope = self.space.scope(watch.reads());
        self.steps += 64 * scope.vertices.len();
        if let Search::Found(case) = self.space.solve(base.into(), scope, &Meets(&watch, &[id])) {
            self.standings[id as usize] = Standing::Feasible;
            self.cases.extend((self.aim == Aim::Cases).then_some(case));
        }
    }
}

impl Group<'_> {
    /// Adds goals to a case, and with them all open ones that the solver happens to meet.
    fn add(&mut self, packed: &mut Packed, goals: &[(GoalId, Bit)], aim: Aim) -> Search<()> {
        let assumptions = goals.iter().map(|(_, bit)| *bit).chain(packed.assumptions.iter().copied()).collect_vec();
        match self.session.solve(&assumptions) {
            Verdict::Possible => {}
            Verdict::Impossible => return Search::Impossible,
            Verdict::Undecided => return Search::Undecided,
        }
        let mut met = goals.to_vec();
        if self.session.is_guessing() {
            let all = packed.goals.iter().copied().chain(goals.iter().map(|(id, _)| *id)).collect_vec();
            let question = And(Meets(&self.watch, &all), ConflictFree(&self.conflictable));
            let Some(case) = self.session.replay(&question) else { return Search::Unconfirmed };
            packed.case = case;
            self.open.retain(|goal| !goals.contains(goal));
        } else {
            met.extend(self.open.extract_if(.., |(_, bit)| self.session.holds(*bit)));
            if aim == Aim::Cases {
                packed.case = self.session.case();
            }
        }
        for (id, bit) in met.into_iter().unique() {
            packed.goals.push(id);
            packed.assumptions.push(bit);
        }
        Search::Found(())
    }

    /// Adds as many of the open goals as fit: ever more at a time while they do, and ever fewer while they do not.
    fn pack(&mut self, packed: &mut Packed) {
        let patience = (PACKING_STEPS / self.size.max(1)).max(8) >> (self.full_cases / 2).min(16);
        let (mut misses_left, mut count) = (patience.max(2), 1);
        self.full_cases += 1;
        let mut passed_over = Vec::new();
        while !self.open.is_empty() && misses_left > 0 {
            let goals = self.open[self.open.len().saturating_sub(count)..].to_vec();
            if self.add(packed, &goals, Aim::Cases) == Search::Found(()) {
                (count, self.full_cases) = (2 * count, 0);
                continue;
            }
            misses_left -= 1;
            if goals.len() == 1 {
                passed_over.extend(self.open.pop());
            }
            count = goals.len().div_ceil(4);
        }
        self.open.extend(passed_over.into_iter().rev());
    }
}
