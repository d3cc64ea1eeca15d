//! Batch after batch of random ok cases.

use fastrand::Rng;
use rulelens_engine::{Batch, Column, Facts, Lanes, Schedule, Store, Words};
use rulelens_logic::Search;
use rulelens_model::{IdMap, NameId};

use super::Space;

/// Each round draws new values from the prover's pool, and keeps them knot by knot and lane by lane where they are ok.
pub(crate) struct Simulation<'a> {
    space: &'a Space<'a>,
    schedule: Schedule,
    is_knotted: IdMap<NameId, bool>,
    rng: Rng,
    round: usize,
    pub batch: Batch,
}

impl<'a> Simulation<'a> {
    /// `None` if there is no ok case to start from.
    pub fn new(space: &'a Space<'a>, seed: u64) -> Option<Self> {
        let Search::Found(()) = space.background else { return None };
        let (batch, mut is_knotted) = (space.plain_batch(), IdMap::default());
        space.knots.iter().flat_map(|knot| &knot.findings).for_each(|&finding| is_knotted[finding] = true);
        let schedule = Schedule::new(space.context.base());
        Some(Self { space, schedule, is_knotted, rng: Rng::with_seed(seed), round: 0, batch })
    }

    /// Runs the next batch, and returns the lanes that are ok.
    pub fn advance(&mut self) -> Lanes {
        let (base, (pool, _)) = (self.space.context.base(), self.space.prover.simulation());
        let mut before = IdMap::<NameId, Column<Words>>::default();
        for &finding in &self.space.findings {
            // The pool as it stands obeys the constraints. Later, a large knot survives only small changes.
            let halvings = if self.is_knotted[finding] { self.round % 4 * 2 } else { 0 };
            let turn = if self.round == 0 && self.is_knotted[finding] { 0 } else { self.rng.u32(..64) };
            let redrawn = Lanes(std::array::from_fn(|_| (0..halvings).fold(u64::MAX, |it, _| it & self.rng.u64(..))));
            // Turning each word on its own keeps the bias that the pool gives it.
            let turned = pool.column(finding).entries().iter();
            let turned =
                turned.map(|entry| (entry.term.clone(), Lanes(entry.when.0.map(|word| word.rotate_left(turn)))));
            let mixed = mix(&Column::from_masks(turned), self.batch.column(finding), redrawn);
            if self.is_knotted[finding] {
                before[finding] = self.batch.column(finding).clone();
            }
            self.batch.set_column(finding, mixed);
        }
        self.round += 1;
        let statuses = self.batch.run(base, &self.schedule);
        if statuses.ok == Lanes::ALL {
            return statuses.ok;
        }
        for knot in &self.space.knots {
            let ok = knot.ok_lanes(&self.batch);
            for &finding in knot.findings.iter().filter(|_| ok != Lanes::ALL) {
                self.batch.set_column(finding, mix(self.batch.column(finding), &before[finding], ok));
            }
        }
        self.batch.run(base, &self.schedule).ok
    }
}

/// The one column in these lanes, and the other in the rest.
pub(crate) fn mix(one: &Column<Words>, other: &Column<Words>, lanes: Lanes) -> Column<Words> {
    let sides = [(one, lanes), (other, !lanes)].into_iter();
    Column::from_masks(
        sides.flat_map(|(column, lanes)| column.entries().iter().map(move |it| (it.term.clone(), it.when & lanes))),
    )
}
