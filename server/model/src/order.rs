//! The order of evaluation and the cycles that resist it, kept up to date by each commit.

use std::sync::Arc;

use itertools::Itertools;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{IdMap, ItemKind, RuleBase, Vertex};

/// A strongly connected component of the dependencies.
#[derive(Debug, PartialEq, Eq)]
pub struct Cycle {
    /// Depth first along the dependencies, from the member that stands first in the source.
    pub members: Vec<Vertex>,
    /// The members that feed one listed no later. Evaluating the members in their order, round after round, reaches
    /// the least fixed point once these have stopped growing.
    pub feedback: Vec<Vertex>,
    /// A dependency (from, to) through which a gain can cause a loss. The cycle then has no meaning.
    pub negation: Option<(Vertex, Vertex)>,
}

#[derive(Clone, Default)]
pub(crate) struct Order {
    ranks: IdMap<Vertex, u32>,
    cycles: FxHashMap<Vertex, Arc<Cycle>>,
}

impl RuleBase {
    /// Higher than the rank of all that the vertex depends on, except that a cycle's members share theirs.
    /// Ranks depend on the history of edits, so nothing shown to a user may follow them.
    pub fn rank(&self, vertex: Vertex) -> u32 {
        self.order.ranks[vertex]
    }

    pub fn cycle(&self, vertex: Vertex) -> Option<&Cycle> {
        self.order.cycles.get(&vertex).map(|cycle| &**cycle)
    }

    /// Every cycle, in no particular order.
    pub fn cycles(&self) -> impl Iterator<Item = &Cycle> {
        self.order.cycles.iter().filter(|(vertex, cycle)| cycle.members[0] == **vertex).map(|(_, cycle)| &**cycle)
    }

    /// The vertex that stands for the whole cycle that this one is in; otherwise itself.
    pub fn leader(&self, vertex: Vertex) -> Vertex {
        self.cycle(vertex).map_or(vertex, |cycle| cycle.members[0])
    }

    /// The members of the cycle that a vertex is in; otherwise just itself.
    pub fn members<'a>(&'a self, vertex: &'a Vertex) -> &'a [Vertex] {
        self.cycle(*vertex).map_or(std::slice::from_ref(vertex), |cycle| &cycle.members)
    }

    /// Sorts items as they stand in the source, then names by the alphabet.
    pub fn vertex_position(&self, vertex: Vertex) -> (u64, &str) {
        match vertex {
            Vertex::Item(id) => (self.position(id), ""),
            Vertex::Name(name) => (u64::MAX, self.text(name)),
        }
    }
}

impl Order {
    /// Returns the members of the cycles that were dissolved or formed.
    pub(crate) fn update(&mut self, base: &RuleBase, changed: &[Vertex]) -> Vec<Vertex> {
        if self.fit_in_place(base, changed) {
            return Vec::new();
        }
        // A cycle that lost an edge is no longer all downstream of the change.
        let broken = changed.iter().filter_map(|vertex| self.cycles.get(vertex)).unique_by(|cycle| cycle.members[0]);
        let region = base.downstream(changed.iter().chain(broken.flat_map(|cycle| &cycle.members)).copied());
        let mut recycled: Vec<Vertex> = region.iter().copied().filter(|v| self.cycles.remove(v).is_some()).collect();
        for component in components(base, &region) {
            let inputs = component.iter().flat_map(|&member| base.inputs(member)).collect_vec();
            component.iter().for_each(|&member| self.ranks[member] = 0);
            let rank = inputs.iter().map(|&input| self.ranks[input] + 1).max().unwrap_or(0);
            component.iter().for_each(|&member| self.ranks[member] = rank);
            if component.len() > 1 || inputs.contains(&component[0]) {
                let cycle = Arc::new(describe_cycle(base, &component));
                self.cycles.extend(component.iter().map(|&member| (member, cycle.clone())));
                recycled.extend(component);
            }
        }
        recycled
    }

    /// Most edits leave room for the changed vertices between their neighbours, and then no cycle can have formed.
    fn fit_in_place(&mut self, base: &RuleBase, changed: &[Vertex]) -> bool {
        if changed.iter().any(|vertex| self.cycles.contains_key(vertex)) {
            return false;
        }
        // Of a name's many rules, those that have not changed are already below it.
        const FEW: usize = 64;
        let edited = changed.iter().filter_map(|vertex| vertex.as_item()).filter(|&id| base.get(id).is_some());
        let lowest_rank = |order: &Self, vertex| {
            let above = |inputs: &[Vertex]| inputs.iter().map(|&input| order.ranks[input] + 1).max();
            match vertex {
                Vertex::Name(name) if changed.len() < FEW && base.concluders(name).len() > FEW => {
                    let own = edited.clone().filter(|&id| base.outputs(Vertex::Item(id)).contains(&vertex));
                    above(&base.inputs_through(name, &own.collect_vec())).max(Some(order.ranks[vertex]))
                }
                _ => above(&base.inputs(vertex)),
            }
        };
        for &vertex in changed {
            self.ranks[vertex] = lowest_rank(self, vertex).unwrap_or(0);
        }
        changed.iter().all(|&vertex| {
            lowest_rank(self, vertex).is_none_or(|lowest| lowest <= self.ranks[vertex])
                && base.outputs(vertex).iter().all(|&output| self.ranks[output] > self.ranks[vertex])
        })
    }
}

/// The strongly connected components of a region that holds all its outputs, each after those that it depends on.
fn components(base: &RuleBase, region: &[Vertex]) -> Vec<Vec<Vertex>> {
    let mut graph = DiGraph::<Vertex, ()>::with_capacity(region.len(), region.len() * 2);
    let mut nodes = IdMap::<Vertex, NodeIndex>::default();
    region.iter().for_each(|&vertex| nodes[vertex] = graph.add_node(vertex));
    for &vertex in region {
        for output in base.outputs(vertex) {
            graph.add_edge(nodes[output], nodes[vertex], ());
        }
    }
    // Unlike Tarjan's, this one does not recurse, so long chains cannot overflow the stack.
    kosaraju_scc(&graph).into_iter().map(|nodes| nodes.into_iter().map(|node| graph[node]).collect()).collect()
}

fn describe_cycle(base: &RuleBase, component: &[Vertex]) -> Cycle {
    let inside: FxHashSet<Vertex> = component.iter().copied().collect();
    let mut unvisited = inside.clone();
    let mut members = Vec::with_capacity(component.len());
    let mut stack = Vec::from_iter(component.iter().copied().min_by_key(|&member| base.vertex_position(member)));
    while let Some(member) = stack.pop() {
        if unvisited.remove(&member) {
            members.push(member);
            let next = base.outputs(member).into_iter().filter(|output| unvisited.contains(output));
            stack.extend(next.sorted_by_key(|&output| base.vertex_position(output)).rev());
        }
    }
    let places: FxHashMap<Vertex, usize> = members.iter().copied().zip(0..).collect();
    let feeds_back =
        |member: &Vertex| base.outputs(*member).iter().any(|v| places.get(v).is_some_and(|p| *p <= places[member]));
    let feedback = members.iter().copied().filter(feeds_back).collect();
    let negation = members
        .iter()
        .find_map(|&to| negated_inputs(base, to).into_iter().find(|from| inside.contains(from)).map(|from| (from, to)));
    Cycle { members, feedback, negation }
}

fn negated_inputs(base: &RuleBase, vertex: Vertex) -> Vec<Vertex> {
    match vertex {
        Vertex::Item(id) => {
            let item = base.item(id);
            let negated = item.condition().into_iter().flat_map(|condition| item.nodes.negated_names(condition));
            negated.map(Vertex::Name).chain(item.follows().map(Vertex::Item)).collect()
        }
        Vertex::Name(name) => {
            let concluders = base.concluders(name).iter().map(|&id| base.item(id));
            if concluders.clone().any(|item| matches!(item.kind, ItemKind::Default(_))) {
                return base.inputs(vertex).to_vec();
            }
            concluders.flat_map(|item| item.operands_of(name)).map(Vertex::Name).collect()
        }
    }
}
