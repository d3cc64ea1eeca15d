//! The rules that a passing `expect invalid` test covers.

use std::collections::BinaryHeap;

use rulelens_engine::{Batch, Facts, Lanes, Words};
use rulelens_model::{ItemId, RuleBase, Vertex};
use rustc_hash::FxHashMap;

/// The rules that fired and had a part in breaking a constraint, each with the cases among `invalid` in which it did.
///
/// A broken constraint and a rule answer for what they test. A name with a value owes it to the rules that fired, and
/// one without to those that did not.
pub(crate) fn rules_that_invalidate(base: &RuleBase, batch: &Batch, invalid: Lanes) -> Vec<(ItemId, Lanes)> {
    if invalid.is_empty() {
        return Vec::new();
    }
    let constraints = base.items().filter(|(_, item)| item.constrains());
    let mut involved: FxHashMap<Vertex, Lanes> =
        constraints.map(|(id, _)| (Vertex::Item(id), invalid & !batch.fires(id))).collect();
    let mut queue: BinaryHeap<_> = involved.keys().map(|&vertex| (base.rank(vertex), vertex)).collect();
    while let Some(entry @ (_, vertex)) = queue.pop() {
        if queue.peek() == Some(&entry) {
            continue;
        }
        let lanes = involved[&vertex];
        let by_rules = vertex.as_name().map(|name| {
            let fired = base.concluders(name).iter().fold(Lanes::NONE, |fired, &id| fired | batch.fires(id));
            fired & batch.column(name).known(&mut Words::default())
        });
        for input in base.inputs(vertex) {
            let passed_on = match (by_rules, input) {
                (Some(by_rules), Vertex::Item(rule)) => lanes & (batch.fires(rule) | !by_rules),
                _ => lanes,
            };
            let so_far = involved.entry(input).or_default();
            if !(passed_on & !*so_far).is_empty() {
                *so_far |= passed_on;
                queue.push((base.rank(input), input));
            }
        }
    }
    let items = involved.into_iter().filter_map(|(vertex, lanes)| Some((vertex.as_item()?, lanes)));
    let fired =
        items.filter(|&(id, _)| base.item(id).as_rule().is_some()).map(|(id, lanes)| (id, lanes & batch.fires(id)));
    fired.filter(|(_, lanes)| !lanes.is_empty()).collect()
}
