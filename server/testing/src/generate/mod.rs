//! Writing the cases that a suite lacks.

mod merge;
mod one_test;
mod plain;
mod table;

use fastrand::Rng;
use itertools::Itertools;
use rulelens_engine::{Batch, Lanes, Schedule};
use rulelens_logic::Search;
use rulelens_model::Given;

pub use one_test::test_for;
pub use table::write_table;

use crate::measures::{GoalId, Measure, Obligations, Score, Standing, Truths, Watch};
use crate::run::{Measured, Plan, Run, run};
use crate::search::{Aim, Case, SMALL, Simulation, Solving, Space};
use crate::set_cover::{Met, by_lane, greedy, reduce};
use crate::suite::{Suite, case_in_lane};
use crate::{Cancelled, Context, Effort, Progress};

pub struct Generated {
    /// All are ok.
    pub cases: Vec<Vec<Given>>,
    /// How the suite ran without them.
    pub run: Run,
    /// For each measure that is not too large, its score before and with the new cases.
    pub scores: Vec<(Measure, Score, Score)>,
}

/// Few, plain cases that cover all that is feasible and that the suite leaves uncovered.
pub fn cover(context: &Context, suite: &Suite, measures: &[Measure], seed: u64) -> Result<Generated, Cancelled> {
    let plan = Plan::measuring(measures.iter().copied(), Effort::None);
    let Measured { run, obligations, mut standings } = run(context, suite, &plan)?;
    let mut open = obligations.ids().filter(|&id| standings[id as usize] != Standing::Covered).collect_vec();
    let space = Space::new(context);
    let mut cases = Vec::new();
    if obligations.graph.points().len() > SMALL {
        cases = best_of_simulation(&space, &obligations, &mut open, seed)?;
    } else if seed != 0 {
        Rng::with_seed(seed).shuffle(&mut open);
    }
    let partial = Solving::new(&space, &obligations, Aim::Cases, &mut standings).solve(&open)?;
    if space.background == Search::Found(()) {
        cases.extend(merge::merge(&partial).iter().map(|partial| space.whole(partial)));
    }

    // Half of an infeasible MC/DC pair is not worth a case.
    let listed = obligations.measures().flat_map(|(measure, _)| obligations.list(measure, &standings));
    let goals = listed.filter(|it| it.standing != Standing::Infeasible).flat_map(|obligation| obligation.goals);
    let goals = goals.filter(|&id| standings[id as usize] != Standing::Covered).collect_vec();
    let met = replay(context, &obligations, &goals, &cases);
    let mut wanted = Met::with_capacity(standings.len());
    met.iter().for_each(|met| wanted.union_with(met));
    let kept = reduce(&met, (0..cases.len()).collect(), &wanted);
    let mut after = standings.clone();
    for goal in wanted.ones() {
        (standings[goal], after[goal]) = (Standing::Feasible, Standing::Covered);
    }
    let score = |(measure, _)| (measure, obligations.score(measure, &standings), obligations.score(measure, &after));
    let scores = obligations.measures().map(score).collect();
    let duties = kept.iter().map(|&case| {
        let own = met[case].intersection(&wanted).map(|goal| goal as GoalId).collect();
        wanted.difference_with(&met[case]);
        (std::mem::take(&mut cases[case]), own)
    });
    Ok(Generated { cases: plain::simplify(&space, &obligations, duties.collect()), run, scores })
}

/// In a large rule base a random case meets thousands of goals at once. The solver's cases are better only for the rest.
fn best_of_simulation(
    space: &Space,
    obligations: &Obligations,
    goals: &mut Vec<GoalId>,
    seed: u64,
) -> Result<Vec<Case>, Cancelled> {
    const LEAST_GAIN: usize = 8;
    let (base, total) = (space.context.base(), obligations.ids().len());
    let Some(mut simulation) = Simulation::new(space, seed) else { return Ok(Vec::new()) };
    let (mut watch, mut truths) = (Watch::new(base, obligations, goals.iter().copied()), Truths::default());
    let mut open = Met::with_capacity(total);
    open.extend(goals.iter().map(|&id| id as usize));
    let (mut cases, mut poor_rounds) = (Vec::new(), 0);
    while poor_rounds < 3 {
        let (ok, mut hits) = (simulation.advance(), Vec::new());
        truths.update(base, &obligations.graph, &simulation.batch);
        watch
            .observe(&simulation.batch, &truths, ok, |id, lanes| hits.extend(open[id as usize].then_some((id, lanes))));
        let met = by_lane(total, Lanes::COUNT, &hits);
        // The next batch will have better cases than the dregs of this one.
        let least = met.iter().map(|met| met.count_ones(..) / 8).fold(LEAST_GAIN, usize::max);
        let chosen = greedy(&met, ok.iter(), &mut open, least);
        poor_rounds += usize::from(chosen.is_empty());
        cases.extend(chosen.into_iter().map(|lane| case_in_lane(base, &simulation.batch, &space.findings, lane)));
        let left = open.count_ones(..);
        watch.narrow(left, |id| open[id as usize]);
        space.context.report(Progress::Proofs(goals.len() - left, goals.len()))?;
    }
    goals.retain(|&id| open[id as usize]);
    Ok(cases)
}

/// What each case really meets. Nothing is claimed on the solver's word alone.
fn replay(context: &Context, obligations: &Obligations, goals: &[GoalId], cases: &[Case]) -> Vec<Met> {
    let (base, schedule) = (context.base(), Schedule::new(context.base()));
    let watch = Watch::new(base, obligations, goals.iter().copied());
    let (mut batch, mut truths) = (Batch::default(), Truths::default());
    let replay_batch = |cases: &[Case]| {
        let refused: Lanes = batch.load(base, &schedule, cases).into_iter().map(|(lane, _)| lane).collect();
        let (ok, mut hits) = (batch.run(base, &schedule).ok & !refused, Vec::new());
        truths.update(base, &obligations.graph, &batch);
        watch.observe(&batch, &truths, ok, |id, lanes| hits.push((id, lanes)));
        by_lane(obligations.ids().len(), cases.len(), &hits)
    };
    cases.chunks(Lanes::COUNT).flat_map(replay_batch).collect()
}
