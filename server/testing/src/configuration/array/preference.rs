//! Spending the cells that cover nothing of their own on the levels that a model prefers.

use fastrand::Rng;

use super::ledger::Ledger;
use crate::configuration::validity::{Domains, Row, Term};

/// `weights` has one for each level of each factor, or none for a factor without preferences.
pub fn prefer(mut ledger: Ledger, mut root: Domains, weights: &[Vec<u64>], rng: &mut Rng) -> Vec<Row> {
    let (visible, kept, mut changes) = (ledger.formula.visible, ledger.kept, Vec::new());
    let weighted = weights.iter().enumerate().filter(|(_, weights)| !weights.is_empty());
    for ((factor, weights), row) in itertools::iproduct!(weighted, kept..ledger.rows.len()) {
        let mut drawn = rng.u64(..weights.iter().sum::<u64>());
        let level = weights.iter().take_while(|&&weight| drawn.checked_sub(weight).map(|left| drawn = left).is_some());
        let term = Term::at(factor, level.count() as u16);
        let mut levels = ledger.rows[row].clone();
        if root.require([term])
            && root.mend(&mut levels, &mut changes, rng)
            && changes.iter().all(|&(factor, _)| factor >= visible || ledger.loss(row, factor) == 0)
        {
            changes.iter_mut().for_each(|(factor, level)| *level = levels[*factor]);
            ledger.change(row, &changes);
        }
        root.undo(0);
    }
    ledger.rows.split_off(kept)
}
