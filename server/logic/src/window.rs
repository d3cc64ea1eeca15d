//! The part of a rule base that a solver is given.

use std::sync::{Arc, Mutex, PoisonError};

use itertools::Itertools;
use rulelens_engine::View;
use rulelens_model::{ItemId, NameId, RuleBase, Vertex};
use rustc_hash::{FxHashMap, FxHashSet};

/// Its contents and their order follow the source alone, so that the same text always gives the same witnesses.
#[derive(Clone, Default)]
pub(crate) struct Window {
    pub(crate) vertices: Vec<Vertex>,
    inside: FxHashSet<Vertex>,
    /// Nothing outside bears on what is inside.
    pub(crate) is_closed: bool,
}

impl Window {
    /// The roots, up to `reach` more vertices that they depend on, and as many again that constraints tie them to.
    pub(crate) fn around(view: View, roots: &[Vertex], reach: usize, ties: Option<&Ties>) -> Self {
        let mut window = Self::default();
        roots.iter().for_each(|&root| window.admit(view, root));
        window.is_closed = window.grow(view, reach, None);
        if ties.is_some() && window.vertices.iter().any(|&vertex| view.base.is_guarded(vertex)) {
            window.is_closed = window.grow(view, reach, ties);
        }
        window
    }

    pub(crate) fn contains(&self, vertex: Vertex) -> bool {
        self.inside.contains(&vertex)
    }

    /// It is taken to stay open.
    pub(crate) fn extend(&mut self, view: View, vertices: impl IntoIterator<Item = Vertex>) {
        vertices.into_iter().for_each(|vertex| self.admit(view, vertex));
    }

    /// Among the vertices from `start` on.
    pub(crate) fn constraints(&self, base: &RuleBase, start: usize) -> impl Iterator<Item = ItemId> {
        self.vertices[start..].iter().filter_map(|vertex| vertex.as_item()).filter(|&item| base.item(item).constrains())
    }

    /// The leaders of the vertices from `start` on, and of their inputs, each after all that it depends on.
    pub(crate) fn in_order(&self, view: View, start: usize) -> Vec<Vertex> {
        let vertices = &self.vertices[start..];
        let mut order = Vec::with_capacity(2 * vertices.len());
        let mut seen = FxHashSet::with_capacity_and_hasher(2 * vertices.len(), Default::default());
        let mut stack: Vec<(Vertex, bool)> = vertices.iter().rev().map(|&vertex| (vertex, false)).collect();
        while let Some((vertex, has_inputs)) = stack.pop() {
            let is_inside = self.contains(vertex);
            let vertex = if is_inside { view.base.leader(vertex) } else { vertex };
            if has_inputs {
                order.push(vertex);
            } else if seen.insert(vertex) {
                stack.push((vertex, true));
                for &member in view.base.members(&vertex).iter().filter(|_| is_inside).rev() {
                    stack.extend(view.inputs(member).into_iter().rev().map(|input| (input, false)));
                }
            }
        }
        order
    }

    /// Breadth first. Says whether it took in all that it came to.
    fn grow(&mut self, view: View, reach: usize, ties: Option<&Ties>) -> bool {
        let base = view.base;
        let mut room = reach;
        let mut is_complete = true;
        let mut visited = 0;
        while let Some(&vertex) = self.vertices.get(visited) {
            visited += 1;
            let tied = ties.filter(|_| base.is_guarded(vertex)).map(|ties| ties.of(base, vertex));
            for next in view.inputs(vertex).into_iter().chain(tied.iter().flat_map(|tied| tied.iter().copied())) {
                if self.contains(next) {
                    continue;
                }
                let cost = match next {
                    Vertex::Name(name) if base.is_finding(name) => 0,
                    Vertex::Name(name) => base.members(&next).len() + view.concluders(name).len(),
                    Vertex::Item(_) => base.members(&next).len(),
                };
                if cost <= room {
                    room -= cost;
                    self.admit(view, next);
                } else {
                    is_complete = false;
                    if next.as_item().is_some() && room == 0 {
                        break;
                    }
                }
            }
        }
        is_complete
    }

    /// A cycle comes in whole, and a name with its rules.
    fn admit(&mut self, view: View, vertex: Vertex) {
        let mut pending = vec![vertex];
        while let Some(vertex) = pending.pop() {
            if self.contains(vertex) {
                continue;
            }
            for &member in view.base.members(&vertex) {
                self.inside.insert(member);
                self.vertices.push(member);
                pending.extend(
                    member.as_name().iter().flat_map(|&name| view.concluders(name)).rev().map(|&id| Vertex::Item(id)),
                );
            }
        }
    }
}

/// The guarded outputs of each vertex, constraints first. Those of much-read names are kept.
#[derive(Default)]
pub(crate) struct Ties(Mutex<FxHashMap<NameId, Arc<[Vertex]>>>);

impl Ties {
    pub(crate) fn of(&self, base: &RuleBase, vertex: Vertex) -> Arc<[Vertex]> {
        let find = || {
            let is_constraint = |vertex: Vertex| vertex.as_item().is_some_and(|item| base.item(item).constrains());
            let guarded = base.outputs(vertex).into_iter().filter(|&output| base.is_guarded(output));
            guarded.sorted_by_key(|&output| (!is_constraint(output), base.vertex_position(output))).collect()
        };
        match vertex.as_name().filter(|&name| base.readers(name).len() > 8) {
            Some(name) => {
                self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(name).or_insert_with(find).clone()
            }
            None => find(),
        }
    }
}

/// Tells which constraints depend on one item, looking no further downstream than it must.
pub(crate) struct Dependents {
    reached: FxHashSet<Vertex>,
    frontier: std::collections::BTreeSet<(u32, Vertex)>,
}

impl Dependents {
    pub(crate) fn of(base: &RuleBase, item: ItemId) -> Self {
        let start = Vertex::Item(item);
        Self { reached: FxHashSet::from_iter([start]), frontier: [(base.rank(start), start)].into() }
    }

    pub(crate) fn include(&mut self, base: &RuleBase, constraint: ItemId) -> bool {
        let target = Vertex::Item(constraint);
        while !self.reached.contains(&target)
            && let Some(&(rank, vertex)) = self.frontier.first()
            && rank < base.rank(target)
        {
            self.frontier.pop_first();
            let outputs = base.outputs(vertex).into_iter().filter(|&output| base.is_guarded(output));
            self.frontier.extend(outputs.filter(|&output| self.reached.insert(output)).map(|v| (base.rank(v), v)));
        }
        self.reached.contains(&target)
    }
}
