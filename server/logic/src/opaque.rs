//! Telling which conditions the prover does not decide exactly.

use std::sync::atomic::AtomicBool;

use itertools::Itertools;
use rulelens_model::{Expr, ItemId, NameId, NodeId, RuleBase, Vertex};

use crate::gates::{Budget, Limits};
use crate::session::{Session, Setup};
use crate::window::Window;

/// The tests in these items' conditions that may count as true or as false in a proof.
pub fn opaque_conditions(base: &RuleBase, items: impl IntoIterator<Item = ItemId>) -> Vec<(ItemId, NodeId)> {
    let operands = |name: NameId| base.concluders(name).iter().flat_map(move |&rule| base.item(rule).operands_of(name));
    let mut is_computed = rustc_hash::FxHashMap::default();
    let mut suspects = Vec::new();
    for id in items {
        let item = base.item(id);
        for (node, _) in
            item.condition().into_iter().flat_map(|root| item.nodes.subtree(root)).filter(|(_, node)| match node.expr {
                Expr::Holds(..) => true,
                Expr::Test(name, _) => *is_computed.entry(name).or_insert_with(|| operands(name).next().is_some()),
                _ => false,
            })
        {
            suspects.push((id, node));
        }
    }
    // Only where values come from matters here, not when, so the conditions of the rules upstream stay outside.
    let read = suspects.iter().flat_map(|&(id, node)| base.item(id).nodes.names(node)).map(Vertex::Name);
    let roots =
        RuleBase::reach(read, |vertex| vertex.as_name().into_iter().flat_map(operands).map(Vertex::Name).collect_vec());
    let limits = Limits { budget: Budget::default(), cancel: &AtomicBool::new(false) };
    let mut session =
        Session::new(base.into(), Window::around(base.into(), &roots, 0, None), limits, Setup::default(), |_| false);
    suspects.retain(|&(id, node)| {
        let (evaluator, facts) = session.parts();
        evaluator.logic.functions.guesses.clear();
        evaluator.truth(base.into(), facts, id, node);
        session.is_guessing()
    });
    suspects
}
