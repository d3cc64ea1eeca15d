//! A standing batch of random cases, run through the rule base and kept up to date by edits.
//!
//! The pool only ever spares the solver a question. Nothing shown to a user is taken from it, because its cases depend
//! on the history of edits.

use std::hash::BuildHasher;

use fastrand::Rng;
use itertools::Itertools;
use rulelens_engine::{Batch, Column, Evaluator, Facts, Lanes, Schedule, Store, Words};
use rulelens_model::{Declaration, Expr, Given, NameId, RuleBase, Type, Value, Vertex};
use rustc_hash::FxBuildHasher;

use crate::gates::Limits;
use crate::sample::{candidates, plain_value};

#[derive(Default)]
pub(crate) struct Pool {
    pub(crate) batch: Batch,
    /// The cases in which every constraint holds.
    pub(crate) valid: Lanes,
    /// Where changes have yet to be followed.
    pub(crate) stale: Vec<Vertex>,
}

impl Pool {
    /// Gives a finding other values in some of the cases.
    pub(crate) fn overwrite(
        &mut self,
        finding: NameId,
        lanes: Lanes,
        values: impl IntoIterator<Item = (Value, Lanes)>,
    ) {
        let kept = self.batch.column(finding).entries().iter().map(|entry| (entry.term.clone(), entry.when & !lanes));
        let column = Column::from_masks(kept.chain(values.into_iter().map(|(value, when)| (value, when & lanes))));
        self.batch.set_column(finding, column);
        self.stale.push(Vertex::Name(finding));
    }

    /// Brings up to date whatever a constraint depends on, and all else up to a rank.
    pub(crate) fn catch_up(&mut self, base: &RuleBase, horizon: u32, limits: Limits) {
        const MANY: usize = 20_000;
        let stale = std::mem::take(&mut self.stale);
        if stale.len() > MANY {
            // A name that nothing declares any longer is in no schedule.
            for name in stale.iter().filter_map(|vertex| vertex.as_name()).filter(|&name| !base.is_finding(name)) {
                self.batch.set_column(name, Column::default());
            }
            self.batch.run(base, &Schedule::new(base));
            return;
        }
        let mut is_due = |vertex| {
            let is_due = !limits.is_cancelled() && (base.rank(vertex) <= horizon || base.is_guarded(vertex));
            self.stale.extend((!is_due).then_some(vertex));
            is_due
        };
        let due = stale.into_iter().unique().filter(|&vertex| is_due(vertex)).collect_vec();
        Evaluator::<Words>::default().propagate(base.into(), &mut self.batch, due, is_due);
    }
}

/// Random values of a finding, the same for the same round.
pub(crate) fn draw(base: &RuleBase, finding: NameId, round: u64) -> Column<Words> {
    let mut rng = Rng::with_seed(FxBuildHasher.hash_one((base.text(finding), round)));
    base.declaration(finding)
        .map(|declared| random_column(base, finding, declared, &mut rng, round == 0))
        .unwrap_or_default()
}

/// What the finding holds when it is left out, or else the least remarkable value that it can have.
pub(crate) fn plain(base: &RuleBase, name: NameId) -> Given {
    let values = base.declaration(name).map(|declared| {
        let left_out = declared.values_when_left_out().filter(|_| !base.dialect.presumed_known.contains(&name));
        left_out.map_or_else(|| plain_value(&declared.ty).into_iter().collect(), Into::into)
    });
    Given { name, values: values.unwrap_or_default() }
}

/// With `has_plain_case`, the first case leaves out what it can, so that whole witnesses are short to read.
fn random_column(
    base: &RuleBase,
    name: NameId,
    declared: &Declaration,
    rng: &mut Rng,
    has_plain_case: bool,
) -> Column<Words> {
    let first = if has_plain_case { Lanes::first(1) } else { Lanes::NONE };
    let mut values: Vec<(Value, Lanes)> = match &declared.ty {
        ty if declared.is_set => ty.listed().unwrap_or_default().iter().map(|v| (v.clone(), biased(rng))).collect(),
        Type::YesNo => {
            let truths = biased(rng);
            vec![(Value::FALSE, !truths), (Value::TRUE, truths)]
        }
        ty => {
            let mut values = spread(base, name, ty, rng).into_iter().map(|value| (value, Lanes::NONE)).collect_vec();
            let count = values.len();
            (0..Lanes::COUNT).filter(|_| count > 0).for_each(|lane| values[rng.usize(..count)].1.insert(lane));
            values
        }
    };
    let is_optional = base.may_be_unknown(name) && !declared.is_set;
    let unknown = if is_optional { random(rng) & random(rng) & random(rng) } else { Lanes::NONE };
    values.iter_mut().for_each(|(_, when)| *when &= !unknown & !first);
    Column::from_masks(values.into_iter().chain(plain(base, name).values.into_iter().map(|value| (value, first))))
}

/// Values on both sides of what the rules test.
fn spread(base: &RuleBase, name: NameId, ty: &Type, rng: &mut Rng) -> Vec<Value> {
    const MOST_READERS: usize = 32;
    let readers = if ty.listed().is_some() { &[] } else { base.readers(name) };
    let sampled = readers.iter().step_by(readers.len().div_ceil(MOST_READERS).max(1));
    let (mut landmarks, mut strays) = (Vec::new(), 2);
    for (_, node) in sampled.flat_map(|&reader| base.item(reader).nodes.iter()) {
        match &node.expr {
            Expr::Test(tested, set) if *tested == name => {
                let cuts = set.intervals().into_iter().flat_map(|(low, high)| [low, high]);
                landmarks.extend(cuts.flatten().map(|cut| cut.value));
            }
            Expr::Name(operand) if *operand == name => strays = 16,
            _ => {}
        }
    }
    candidates(ty, &landmarks.into_iter().unique().take(2 * MOST_READERS).collect_vec(), strays, rng)
}

fn random(rng: &mut Rng) -> Lanes {
    Lanes(std::array::from_fn(|_| rng.u64(..)))
}

/// Long conjunctions need cases where nearly all is true, and long disjunctions where nearly all is false. Those come
/// first, because refinement starts from the first case that suits it, and in them there is least in the way.
fn biased(rng: &mut Rng) -> Lanes {
    const ALL_TRUE: u64 = 0xf;
    let mut rarely = |halvings: usize| (0..halvings).fold(u64::MAX, |bits, _| bits & rng.u64(..));
    let ever_rarer = (1..8).fold(rarely(4), |bits, byte| bits & (rarely(1) | u64::MAX << (8 * byte)));
    Lanes([ever_rarer, rarely(3), rarely(2), rarely(1), rarely(1), !rarely(2), !rarely(3), !rarely(5) | ALL_TRUE])
}
