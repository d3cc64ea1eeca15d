//! Choosing few cases that together meet many goals.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fixedbitset::FixedBitSet;
use rulelens_engine::Lanes;

use crate::measures::GoalId;

/// The goals that one case meets.
pub(crate) type Met = FixedBitSet;

/// Turns what was seen goal by goal into what each lane meets.
pub(crate) fn by_lane(goals: usize, lanes: usize, hits: &[(GoalId, Lanes)]) -> Vec<Met> {
    let mut met = vec![Met::with_capacity(goals); lanes];
    for &(goal, hit) in hits {
        (hit & Lanes::first(lanes)).iter().for_each(|lane| met[lane].insert(goal as usize));
    }
    met
}

/// Takes, again and again, the case that meets most open goals, and closes those. It stops short of a case that
/// meets fewer than `least`. Ties go to the case that meets most goals of any kind, and then to the first.
pub(crate) fn greedy(
    cases: &[Met],
    among: impl IntoIterator<Item = usize>,
    open: &mut Met,
    least: usize,
) -> Vec<usize> {
    let entry = |case: usize| (cases[case].intersection_count(open), cases[case].count_ones(..), Reverse(case));
    let mut queue: BinaryHeap<_> = among.into_iter().map(entry).collect();
    let mut chosen = Vec::new();
    // Gains only shrink, so one that is still as queued is the greatest.
    while let Some((queued, size, Reverse(case))) = queue.pop().filter(|(gain, ..)| *gain >= least.max(1)) {
        match cases[case].intersection_count(open) {
            gain if gain < queued => queue.push((gain, size, Reverse(case))),
            _ => {
                open.difference_with(&cases[case]);
                chosen.push(case);
            }
        }
    }
    chosen
}

/// A subset that meets the same wanted goals and has no case to spare, in the same order.
pub(crate) fn reduce(cases: &[Met], chosen: Vec<usize>, wanted: &Met) -> Vec<usize> {
    let mut is_taken = vec![false; cases.len()];
    greedy(cases, chosen.iter().copied(), &mut wanted.clone(), 1).into_iter().for_each(|case| is_taken[case] = true);
    let taken = chosen.iter().copied().filter(|&case| is_taken[case]).collect();
    let [kept, rechosen] = [chosen, taken].map(|subset| without_spares(cases, subset, wanted));
    if rechosen.len() < kept.len() { rechosen } else { kept }
}

fn without_spares(cases: &[Met], mut chosen: Vec<usize>, wanted: &Met) -> Vec<usize> {
    let mut meeting = vec![0_u32; wanted.len()];
    chosen.iter().flat_map(|&case| cases[case].intersection(wanted)).for_each(|goal| meeting[goal] += 1);
    chosen.reverse();
    chosen.retain(|&case| {
        let is_needed = cases[case].intersection(wanted).any(|goal| meeting[goal] == 1);
        cases[case].intersection(wanted).filter(|_| !is_needed).for_each(|goal| meeting[goal] -= 1);
        is_needed
    });
    chosen.reverse();
    chosen
}
