//! Which vertices a constraint depends on, kept up to date by each commit.

use std::collections::BinaryHeap;

use crate::{IdMap, Item, RuleBase, Vertex};

#[derive(Clone, Default)]
pub(crate) struct Guards(IdMap<Vertex, bool>);

impl RuleBase {
    /// Whether it is a constraint or a constraint depends on it, so that it bears on which cases are valid.
    pub fn is_guarded(&self, vertex: Vertex) -> bool {
        self.guards.0[vertex]
    }

    /// What the constraints tie a vertex to: its inputs, and the guarded vertices that depend on it.
    pub fn ties(&self, vertex: Vertex) -> impl Iterator<Item = Vertex> {
        let outputs = if self.is_guarded(vertex) { self.outputs(vertex) } else { Default::default() };
        self.inputs(vertex).into_iter().chain(outputs.into_iter().filter(|&output| self.is_guarded(output)))
    }
}

impl Guards {
    /// Returns those of the changed vertices and their inputs that were or are guarded, unless only inputs are.
    pub(crate) fn update(
        &mut self,
        base: &RuleBase,
        changed: impl Iterator<Item = Vertex> + Clone,
        inputs: &[Vertex],
    ) -> Vec<Vertex> {
        let was_any_guarded = changed.clone().any(|vertex| self.0[vertex]);
        let touched = changed.clone().chain(inputs.iter().copied());
        let mut guarded: Vec<Vertex> = touched.clone().filter(|&vertex| self.0[vertex]).collect();
        let constrains = |vertex: Vertex| vertex.as_item().and_then(|id| base.get(id)).is_some_and(Item::constrains);
        let entry = |vertex| (base.rank(vertex), base.leader(vertex));
        // Only a guarded vertex can lose its guard. One gains it from a constraint, or from an output that has it.
        let has_guarded_output = |vertex| !guarded.is_empty() && base.outputs(vertex).iter().any(|&v| self.0[v]);
        let starts =
            touched.clone().filter(|&vertex| self.0[vertex] || constrains(vertex) || has_guarded_output(vertex));
        let mut queue: BinaryHeap<_> = starts.map(entry).collect();
        let mut last = None;
        while let Some((_, leader)) = queue.pop() {
            if last.replace(leader) == Some(leader) {
                continue;
            }
            let members = base.members(&leader);
            let mut outputs = members.iter().flat_map(|&member| base.outputs(member));
            let is_guarded = constrains(leader) || outputs.any(|v| self.0[v] && base.leader(v) != leader);
            for &member in members {
                if std::mem::replace(&mut self.0[member], is_guarded) != is_guarded {
                    queue.extend(base.inputs(member).into_iter().map(entry));
                }
            }
        }
        if !was_any_guarded && !changed.into_iter().any(|vertex| self.0[vertex]) {
            return Vec::new();
        }
        guarded.extend(touched.filter(|&vertex| self.0[vertex]));
        guarded.sort_unstable();
        guarded.dedup();
        guarded
    }
}
