//! Whether the program supplies what a pattern needs, leaves that to its host, or has a fault there.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::liveness::Liveness;
use super::near_miss::{Finder, Miss};
use crate::clips::matching::{Matching, Need};
use crate::clips::read::Program;

pub const INITIAL_FACT: &str = "initial-fact";

/// A slot with more doubtful patterns than this evidently gets facts from outside.
const MOST_UNMATCHED: usize = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Supplied,
    /// It may be met from outside the rules at hand.
    Input,
    /// Nothing can meet it. With the shape that comes nearest.
    Unmet(usize, Miss),
}

/// For each need.
pub fn standings<'p>(program: &'p Program<'p>, matching: &Matching<'p>) -> Vec<Standing> {
    let finder = Finder::new(program, matching);
    let standing = |Need { key, shapes }: &Need<'p>| {
        let is_asserted = matching.shapes.asserts(key.relation);
        let near = match key.relation {
            _ if program.may_conjure(key.relation) => None,
            INITIAL_FACT if !is_asserted => None,
            _ if !is_asserted => finder.of_relation(*key),
            _ if shapes.is_empty() => finder.of_fields(*key),
            _ => return Standing::Supplied,
        };
        near.map_or(Standing::Input, |(shape, miss)| Standing::Unmet(shape, miss))
    };
    let mut standings = matching.needs.iter().map(standing).collect_vec();
    open_busy_slots(matching, &mut standings);
    open_unseeded(program, matching, &mut standings);
    standings
}

fn is_doubtful(standing: Standing) -> bool {
    matches!(standing, Standing::Unmet(_, Miss::Doubtful))
}

fn open_busy_slots(matching: &Matching, standings: &mut [Standing]) {
    let slot = |need: usize| (matching.needs[need].key.relation, matching.needs[need].key.slot);
    let doubtful =
        matching.needs_of.iter().flatten().copied().filter(|&need| is_doubtful(standings[need])).collect_vec();
    let counts = doubtful.iter().counts_by(|&need| slot(need));
    for need in doubtful.into_iter().filter(|&need| counts[&slot(need)] > MOST_UNMATCHED) {
        standings[need] = Standing::Input;
    }
}

/// Rules that only turn facts of a relation into more of them, or that wait for one another, are there for the host
/// to start.
fn open_unseeded(program: &Program, matching: &Matching, standings: &mut [Standing]) {
    let if_mended = |standings: &[Standing], weakest: Miss| {
        let mend = |&standing: &Standing| match standing {
            Standing::Unmet(_, miss) if miss <= weakest => Standing::Input,
            _ => standing,
        };
        Liveness::new(program, matching, &standings.iter().map(mend).collect_vec())
    };
    let live = if_mended(standings, Miss::Length);
    let shapes = matching.shapes.all.iter().zip(live.shapes).filter(|(_, is_live)| *is_live);
    let seeded: FxHashSet<&str> = shapes.map(|(shape, _)| shape.key.relation).collect();
    for (standing, need) in standings.iter_mut().zip(&matching.needs) {
        if is_doubtful(*standing) && !seeded.contains(need.key.relation) {
            *standing = Standing::Input;
        }
    }
    let live = if_mended(standings, Miss::Doubtful);
    live.needs.iter().positions(|is_met| !is_met).for_each(|need| standings[need] = Standing::Input);
}
