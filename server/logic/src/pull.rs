//! Bringing some results up to date in one case, and looking no further upstream than it takes to tell them.

use rulelens_engine::{Evaluator, Facts, Overlay, Words};
use rulelens_model::{Conclusion, Expr, ItemId, NameId, NodeId, Number, RuleBase, Vertex};
use rustc_hash::FxHashSet;

/// Findings, and all that constraints depend on, must be up to date. The other lanes are spoilt.
pub(crate) struct Pull<'a, 'f> {
    pub(crate) base: &'a RuleBase,
    pub(crate) evaluator: &'a mut Evaluator<Words>,
    pub(crate) facts: &'a mut Overlay<'f, Words>,
    pub(crate) lane: usize,
    pub(crate) done: FxHashSet<Vertex>,
}

impl Pull<'_, '_> {
    /// Says whether it got there within so many steps, and without meeting a cycle.
    pub(crate) fn update(mut self, mut pending: Vec<Vertex>, most_steps: usize) -> bool {
        let mut steps = 0;
        while let Some(&vertex) = pending.last() {
            if self.is_known(vertex) {
                pending.pop();
                continue;
            }
            steps += vertex.as_name().map_or(1, |name| self.base.concluders(name).len());
            if steps > most_steps || self.base.cycle(vertex).is_some() {
                return false;
            }
            let before = pending.len();
            match vertex {
                Vertex::Name(name) if self.has_one_result(name) => pending.extend(self.next_rule(name)),
                Vertex::Item(id) if self.base.item(id).follows().is_none() && self.is_blocked(id) => {}
                Vertex::Item(_) => pending.extend(self.unknown_inputs(vertex).next()),
                Vertex::Name(_) => pending.extend(self.unknown_inputs(vertex)),
            }
            if pending.len() == before {
                self.evaluator.settle(self.base.into(), self.facts, vertex);
                self.done.insert(vertex);
            }
        }
        true
    }

    fn is_known(&self, vertex: Vertex) -> bool {
        vertex.as_name().is_some_and(|name| self.base.is_finding(name))
            || self.base.is_guarded(vertex)
            || self.done.contains(&vertex)
    }

    fn unknown_inputs(&self, vertex: Vertex) -> impl Iterator<Item = Vertex> {
        self.base.inputs(vertex).into_iter().filter(|&input| !self.is_known(input))
    }

    /// Whether any one of its rules that fires settles it.
    fn has_one_result(&self, name: NameId) -> bool {
        let mut items = self.base.concluders(name).iter().map(|&id| self.base.item(id));
        let is_sure = |given: &Conclusion| given.certainty == Number::ONE;
        !self.base.is_set(name)
            && !self.base.may_conflict(name)
            && items.all(|item| item.as_rule().is_some() && item.conclusions().iter().all(is_sure))
    }

    /// None once one is known to fire. Those that fired before the change come first.
    fn next_rule(&self, name: NameId) -> Option<Vertex> {
        let rules = self.base.concluders(name).iter().copied();
        let fires = |&id: &ItemId| self.facts.outcome(id).holds.contains(self.lane);
        let is_known = |&id: &ItemId| self.is_known(Vertex::Item(id));
        if rules.clone().filter(fires).any(|id| is_known(&id)) {
            return None;
        }
        rules.clone().find(fires).or_else(|| rules.clone().find(|id| !is_known(id))).map(Vertex::Item)
    }

    /// Whether a part that the condition demands outright is known to be false.
    fn is_blocked(&mut self, id: ItemId) -> bool {
        let item = self.base.item(id);
        let parts: &[NodeId] = match item.condition().map(|root| &item.nodes[root].expr) {
            Some(Expr::And(parts)) => parts,
            _ => &[],
        };
        parts.iter().any(|&part| {
            item.nodes.names(part).all(|name| self.is_known(Vertex::Name(name)))
                && !self.evaluator.truth(self.base.into(), self.facts, id, part).contains(self.lane)
        })
    }
}
