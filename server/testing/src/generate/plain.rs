//! Making generated cases easy to read.

use rulelens_engine::{Batch, Column, Facts, Lanes, Schedule, Store};

use crate::measures::{GoalId, Obligations, Truths, Watch};
use crate::search::{Case, Space, left_out, mix};
use crate::suite::case_in_lane;

/// Past this many findings times points, nobody reads the cases whole, and the work would grow with the square.
const MAX_STEPS: usize = 3_000_000;

/// Leaves out each finding that a case can do without and still be ok and meet the goals that it is there for.
pub(super) fn simplify(space: &Space, obligations: &Obligations, duties: Vec<(Case, Vec<GoalId>)>) -> Vec<Case> {
    let (base, graph) = (space.context.base(), &obligations.graph);
    if space.findings.len() * graph.points().len() * duties.len().div_ceil(Lanes::COUNT) > MAX_STEPS {
        return duties.into_iter().map(|(case, _)| case).collect();
    }
    let (schedule, mut batch, mut truths) = (Schedule::new(base), Batch::default(), Truths::default());
    let simplify_batch = |duties: &[(Case, Vec<GoalId>)]| {
        batch.load(base, &schedule, &duties.iter().map(|(case, _)| case).collect::<Vec<_>>());
        let watch = Watch::new(base, obligations, duties.iter().flat_map(|(_, goals)| goals).copied());
        let mut lane_of = vec![0; obligations.ids().len()];
        for (lane, (_, goals)) in duties.iter().enumerate() {
            goals.iter().for_each(|&id| lane_of[id as usize] = lane);
        }
        for &finding in space.findings.iter().rev().filter(|finding| !base.dialect.presumed_known.contains(finding)) {
            let Some(plain) = left_out(base, finding).map(Column::everywhere) else { continue };
            let before = batch.column(finding).clone();
            batch.set_column(finding, plain.clone());
            let (ok, mut met) = (batch.run(base, &schedule).ok, vec![0; duties.len()]);
            truths.update(base, graph, &batch);
            watch.observe(&batch, &truths, ok, |id, lanes| {
                met[lane_of[id as usize]] += usize::from(lanes.contains(lane_of[id as usize]));
            });
            let fine = (0..duties.len()).filter(|&lane| met[lane] == duties[lane].1.len()).collect();
            batch.set_column(finding, mix(&plain, &before, fine));
        }
        (0..duties.len()).map(|lane| case_in_lane(base, &batch, &space.findings, lane)).collect::<Vec<_>>()
    };
    duties.chunks(Lanes::COUNT).flat_map(simplify_batch).collect()
}
