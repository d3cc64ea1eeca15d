//! What can be told from the possible values of each relation and slot.

mod liveness;
mod near_miss;
pub mod neighbours;
mod report;
mod spelling;
pub mod standing;
mod twins;

use itertools::Itertools;

use self::liveness::Liveness;
use self::neighbours::Neighbours;
use self::standing::{Standing, standings};
use super::matching::Matching;
use super::read::Program;

pub struct Analysis<'p> {
    pub program: &'p Program<'p>,
    pub matching: Matching<'p>,
    /// For each need.
    pub standings: Vec<Standing>,
    pub live: Liveness,
}

impl<'p> Analysis<'p> {
    pub fn new(program: &'p Program<'p>, neighbours: &mut Neighbours) -> Self {
        let matching = Matching::new(program);
        let mut standings = standings(program, &matching);
        let mut live = Liveness::new(program, &matching, &standings);
        let wanting = live.needs.iter().positions(|is_met| !is_met).collect_vec();
        if !wanting.is_empty() {
            let is_met = neighbours.meet(program, &wanting.iter().map(|&need| matching.needs[need].key).collect_vec());
            for (need, _) in wanting.into_iter().zip(is_met).filter(|(_, is_met)| *is_met) {
                standings[need] = Standing::Input;
            }
            live = Liveness::new(program, &matching, &standings);
        }
        Self { program, matching, standings, live }
    }

    pub fn is_dangling(&self, pattern: usize) -> bool {
        self.matching.needs_of[pattern].iter().any(|&need| matches!(self.standings[need], Standing::Unmet(..)))
    }

    /// Whether no fact of the relation is ever retracted.
    pub fn is_lasting(&self, relation: &str) -> bool {
        let effects = &self.program.effects;
        !self.program.is_dynamic && !effects.retracts_anything && !effects.retracted.contains(relation)
    }
}
