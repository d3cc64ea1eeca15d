//! What outlives single questions and edits: the pool of cases, and whether any case is valid.

use rulelens_engine::{Batch, Facts, Lanes, Store};
use rulelens_model::{Changes, ItemId, RuleBase};
use rustc_hash::FxHashSet;

use crate::gates::Limits;
use crate::pool::{Pool, draw};
use crate::window::Ties;

/// Whether the constraints allow any case. An item is the first of the constraints that are tied up in the trouble.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Validity {
    Exists,
    /// None was found, and opaque constraints keep that from being settled.
    Unconfirmed,
    /// The budget ran out. Proofs then do without the constraints, rather than each run out in turn.
    Undecided(ItemId),
    Impossible(ItemId),
}

#[derive(Default)]
pub struct Prover {
    pub(crate) pool: Pool,
    pub(crate) ties: Ties,
    pub(crate) constraints: FxHashSet<ItemId>,
    /// How often the pool was redrawn, which seeds the next time.
    pub(crate) rounds: u64,
    /// The pool holds copies of a solver's few cases, which a cancelled repair may have left alike.
    pub(crate) needs_stirring: bool,
    validity: Option<Validity>,
}

impl Prover {
    /// Ready for questions about the rule base as it is.
    pub fn new(base: &RuleBase, limits: Limits) -> Self {
        let mut prover = Self::default();
        prover.absorb(base, &base.as_changes());
        prover.prepare(base, u32::MAX, limits);
        prover
    }

    /// Notes a commit. [`Prover::prepare`] must follow before the next question.
    pub fn absorb(&mut self, base: &RuleBase, changes: &Changes) {
        for (id, _) in &changes.items {
            match base.get(*id).is_some_and(|item| item.constrains()) {
                true => self.constraints.insert(*id),
                false => self.constraints.remove(id),
            };
        }
        for finding in
            changes.sources.iter().filter_map(|source| source.as_name()).filter(|&name| base.is_finding(name))
        {
            let column = draw(base, finding, 0);
            self.pool.batch.set_column(finding, column);
        }
        self.pool.stale.extend(changes.sources.iter().chain(&changes.recycled));
        if !changes.guarded.is_empty() {
            self.ties = Ties::default();
            self.validity = None;
        }
    }

    /// Gets ready for questions about vertices up to a rank. If cancelled, it must be called again.
    pub fn prepare(&mut self, base: &RuleBase, horizon: u32, limits: Limits) {
        if self.validity.is_none() {
            self.pool.catch_up(base, horizon, limits);
            let valid = self.pool.valid;
            self.validity = Some(self.repair(base, limits)).filter(|_| !limits.is_cancelled());
            // The next repair must not take a half-mended pool for as good as it gets.
            self.pool.valid = if self.validity.is_some() { self.pool.valid } else { valid };
        }
        self.pool.catch_up(base, horizon, limits);
    }

    pub fn validity(&self) -> Validity {
        self.validity.unwrap_or(Validity::Unconfirmed)
    }

    /// The pool's cases, and which of them are valid.
    pub fn simulation(&self) -> (&Batch, Lanes) {
        (&self.pool.batch, if self.validity() == Validity::Exists { self.pool.valid } else { Lanes::NONE })
    }

    /// In which of the valid cases of the pool an item holds. Equivalent items have equal signatures.
    pub fn signature(&self, item: ItemId) -> Lanes {
        let (batch, valid) = self.simulation();
        batch.outcome(item).holds & valid
    }
}
