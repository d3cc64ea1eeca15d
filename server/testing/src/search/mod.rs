//! Finding ok cases that meet goals, or proving that there are none. Simulation comes first, and the solver takes
//! what that leaves.

mod simulation;
mod solving;
mod space;

use itertools::Itertools;
use rulelens_engine::Lanes;

pub(crate) use simulation::{Simulation, mix};
pub(crate) use solving::{Aim, Meets, SMALL, Solving};
pub(crate) use space::{Case, Space, left_out};

use crate::measures::{GoalId, Measure, Obligations, Standing, Truths, Watch};
use crate::{Cancelled, Context};

/// How much work may go into telling feasible from infeasible. Work is counted in steps, so that results repeat.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    None,
    /// About a second for each measure; small rule bases never get there.
    Bounded,
    Unbounded,
}

/// Finds out which of the undecided goals are feasible.
pub(crate) fn settle(
    context: &Context,
    obligations: &Obligations,
    measures: &[(Measure, Effort)],
    standings: &mut [Standing],
) -> Result<(), Cancelled> {
    let effort = |measure| measures.iter().find(|(own, _)| *own == measure).map_or(Effort::None, |(_, effort)| *effort);
    let open = |ids: std::ops::Range<GoalId>, standings: &[Standing]| {
        ids.filter(|&id| standings[id as usize] == Standing::Undecided).collect_vec()
    };
    let wanted = obligations.measures().filter(|(measure, _)| effort(*measure) != Effort::None).collect_vec();
    let goals = wanted.iter().flat_map(|(_, ids)| open(ids.clone(), standings)).collect_vec();
    if goals.is_empty() {
        return Ok(());
    }
    let space = Space::new(context);
    simulate(&space, obligations, goals, standings)?;
    for (measure, ids) in wanted {
        let aim = if effort(measure) == Effort::Bounded { Aim::VerdictsInTime } else { Aim::Verdicts };
        let goals = open(ids, standings);
        Solving::new(&space, obligations, aim, standings).solve(&goals)?;
    }
    Ok(())
}

/// Goes on for as long as a round saves the solver more than it costs.
fn simulate(
    space: &Space,
    obligations: &Obligations,
    goals: Vec<GoalId>,
    standings: &mut [Standing],
) -> Result<(), Cancelled> {
    const WORTH_A_ROUND: usize = 16;
    let (base, total) = (space.context.base(), goals.len());
    let Some(mut simulation) = Simulation::new(space, 0) else { return Ok(()) };
    let (mut watch, mut truths, mut open) = (Watch::new(base, obligations, goals), Truths::default(), total);
    let mut poor_rounds = 0;
    while open > 0 && poor_rounds < 3 {
        let (before, ok) = (open, simulation.advance());
        truths.update(base, &obligations.graph, &simulation.batch);
        watch.observe(&simulation.batch, &truths, ok, |id, _: Lanes| {
            open -=
                usize::from(std::mem::replace(&mut standings[id as usize], Standing::Feasible) != Standing::Feasible);
        });
        watch.narrow(open, |id| standings[id as usize] == Standing::Undecided);
        poor_rounds += usize::from(before - open < WORTH_A_ROUND.max(open / 200));
        space.context.report(crate::Progress::Proofs(total - open, total))?;
    }
    Ok(())
}
