//! Flipping one yes/no finding in all the pool's cases at once. Where constraints are many and tight, this is how valid
//! cases come to differ, and how most constraints are shown to exclude something.

use fastrand::Rng;
use rulelens_engine::{Batch, Column, Evaluator, Facts, Lanes, Overlay, Store, Words};
use rulelens_model::{ItemId, NameId, RuleBase, Type, Value, Vertex};
use rustc_hash::FxHashSet;

use crate::prover::Prover;

impl Prover {
    /// Those of the constraints on these findings that some case breaks while it obeys all the others.
    pub fn needed_constraints(
        &self,
        base: &RuleBase,
        findings: &[NameId],
        is_asked: impl Fn(ItemId) -> bool,
    ) -> FxHashSet<ItemId> {
        let (batch, valid) = self.simulation();
        let mut evaluator = Evaluator::<Words>::default();
        let mut needed = FxHashSet::default();
        for &finding in findings {
            let Some(constraints) = constraints_on(base, finding) else { continue };
            let (open, others): (Vec<ItemId>, Vec<ItemId>) =
                constraints.into_iter().partition(|id| is_asked(*id) && !needed.contains(id));
            let facts = flipped(batch, finding, valid);
            let mut broken = |id: &ItemId| !evaluator.outcome(base.into(), &facts, *id).holds;
            let violations: Vec<Lanes> = open.iter().map(&mut broken).collect();
            let any = violations.iter().fold(Lanes::NONE, |any, &lanes| any | lanes);
            let mut alone = valid & any & !Lanes::in_several(violations.iter().copied());
            for id in &others {
                if alone.is_empty() {
                    break;
                }
                alone &= !broken(id);
            }
            needed.extend(
                open.into_iter().zip(violations).filter(|(_, lanes)| !(*lanes & alone).is_empty()).map(|(id, _)| id),
            );
        }
        needed
    }

    /// Flips each finding in half of the valid cases that stay valid. The first case stays plain.
    pub(crate) fn stir(&mut self, base: &RuleBase, findings: &[NameId]) {
        let mut evaluator = Evaluator::<Words>::default();
        let mut rng = Rng::with_seed(self.rounds);
        for &finding in findings {
            let Some(constraints) = constraints_on(base, finding) else { continue };
            let mut lanes = self.pool.valid & !Lanes::first(1) & Lanes(std::array::from_fn(|_| rng.u64(..)));
            let facts = flipped(&self.pool.batch, finding, lanes);
            for &id in &constraints {
                if lanes.is_empty() {
                    break;
                }
                lanes &= evaluator.outcome(base.into(), &facts, id).holds;
            }
            if !lanes.is_empty() {
                let column = flipped(&self.pool.batch, finding, lanes).column(finding).clone();
                self.pool.batch.set_column(finding, column);
                self.pool.stale.push(Vertex::Name(finding));
            }
        }
    }
}

/// `None` unless it is a yes/no finding that constraints read only directly.
fn constraints_on(base: &RuleBase, finding: NameId) -> Option<Vec<ItemId>> {
    base.declaration(finding).filter(|declared| declared.ty == Type::YesNo && !declared.is_set)?;
    let guarded = base.outputs(Vertex::Name(finding)).into_iter().filter(|&output| base.is_guarded(output));
    guarded.map(|output| output.as_item().filter(|&id| base.item(id).constrains())).collect()
}

fn flipped(batch: &Batch, finding: NameId, lanes: Lanes) -> Overlay<'_, Words> {
    let values = batch.column(finding).entries().iter().flat_map(|entry| {
        [(entry.term.clone(), entry.when & !lanes), (Value::Bool(entry.term != Value::TRUE), entry.when & lanes)]
    });
    let mut facts = Overlay::on(batch);
    facts.set_column(finding, Column::from_masks(values));
    facts
}
