//! What has to be proved again after some changes, cut into pieces that can be done apart.

use std::cmp::Reverse;
use std::collections::VecDeque;

use rulelens_logic::Limits;
use rulelens_model::{ItemId, ItemKind, NameId, RuleBase, Vertex, VertexSet};
use smallvec::SmallVec;

/// Rules that can stand in for one another, through a shared name, block or cycle, with the names that they conclude.
/// An assertion is a group of its own.
#[derive(Default)]
pub(crate) struct Group {
    /// Last to first.
    pub(crate) rules: SmallVec<[ItemId; 4]>,
    pub(crate) names: SmallVec<[NameId; 2]>,
    pub(crate) assertion: Option<ItemId>,
}

/// Constraints that share something, with all that they depend on.
#[derive(Default)]
pub(crate) struct Territory {
    /// Last to first.
    pub(crate) constraints: Vec<ItemId>,
    pub(crate) findings: Vec<NameId>,
    /// The rules of each of its groups.
    pub(crate) groups: Vec<SmallVec<[ItemId; 4]>>,
}

#[derive(Default)]
pub(crate) struct Agenda {
    /// Rules that may be dead, each after all that it depends on.
    pub(crate) doubtful: VecDeque<ItemId>,
    /// Nearest to the changes first.
    pub(crate) groups: VecDeque<Group>,
    pub(crate) territories: VecDeque<Territory>,
    /// Findings that no constraint bears on, or names that are no longer anything.
    pub(crate) untied: Vec<NameId>,
}

impl Agenda {
    /// `sources` changed their values, `guarded` changed which cases are valid, and `unfinished` was left over.
    /// A cancelled one is incomplete.
    pub(crate) fn new(
        base: &RuleBase,
        sources: &[Vertex],
        guarded: &[Vertex],
        unfinished: impl Iterator<Item = Vertex>,
        limits: Limits,
    ) -> Self {
        let goes_on = |_: &Vertex| !limits.is_cancelled();
        let tied = RuleBase::reach(guarded.iter().copied(), |vertex| base.ties(vertex).take_while(goes_on));
        let affected = RuleBase::reach(sources.iter().copied().chain(tied), |vertex| {
            base.outputs(vertex).into_iter().take_while(goes_on)
        });
        let mut agenda = Self::default();
        let (mut grouped, mut tied) = (VertexSet::default(), VertexSet::default());
        for vertex in affected.into_iter().chain(unfinished).take_while(goes_on) {
            if tied.contains(vertex) {
                continue;
            }
            let members = agenda.add_group(base, vertex, &mut grouped);
            if members.iter().any(|&member| base.is_guarded(member)) {
                let reached = RuleBase::reach(members, |vertex| {
                    let ties = base.is_guarded(vertex).then(|| base.ties(vertex));
                    peers(base, vertex).into_iter().chain(ties.into_iter().flatten()).take_while(goes_on)
                });
                agenda.add_territory(base, &reached, &mut grouped);
                tied.extend(reached);
            }
        }
        agenda
    }

    /// Seeds from which a later agenda gets back to all that this one has left.
    pub(crate) fn unfinished(&self) -> impl Iterator<Item = Vertex> {
        let groups = self.groups.iter().flat_map(|group| {
            let items = group.rules.iter().copied().chain(group.assertion).map(Vertex::Item);
            items.chain(group.names.iter().copied().map(Vertex::Name))
        });
        groups.chain(self.territories.iter().flat_map(|territory| &territory.constraints).map(|&id| Vertex::Item(id)))
    }

    /// Returns its members; none if it was added before.
    fn add_group(&mut self, base: &RuleBase, start: Vertex, grouped: &mut VertexSet) -> Vec<Vertex> {
        let mut members = Vec::from_iter(grouped.insert(start).then_some(start));
        let mut group = Group::default();
        let mut visited = 0;
        while let Some(&member) = members.get(visited) {
            visited += 1;
            members.extend(peers(base, member).into_iter().filter(|&peer| grouped.insert(peer)));
            match member {
                Vertex::Name(name) if base.is_finding(name) && base.is_guarded(member) => {}
                Vertex::Name(name) if base.is_finding(name) || base.declaration(name).is_none() => {
                    self.untied.push(name)
                }
                Vertex::Name(name) => group.names.push(name),
                Vertex::Item(id) => match base.get(id).map(|item| &item.kind) {
                    Some(ItemKind::Rule(_)) => group.rules.push(id),
                    Some(ItemKind::Assertion(_)) => group.assertion = Some(id),
                    _ => {}
                },
            }
        }
        if !group.names.is_empty() || !group.rules.is_empty() || group.assertion.is_some() {
            group.rules.sort_by_key(|&rule| Reverse(base.position(rule)));
            self.groups.push_back(group);
        }
        members
    }

    /// The group that led here, if it has rules, is the last that was added.
    fn add_territory(&mut self, base: &RuleBase, vertices: &[Vertex], grouped: &mut VertexSet) {
        let mut territory = Territory::default();
        let is_first = |group: &Group| group.rules.first().is_some_and(|&rule| vertices.contains(&Vertex::Item(rule)));
        let first = self.groups.len() - usize::from(self.groups.back().is_some_and(is_first));
        for &vertex in vertices {
            self.add_group(base, vertex, grouped);
            match vertex {
                Vertex::Name(name) if base.is_finding(name) => territory.findings.push(name),
                Vertex::Item(id) if base.item(id).constrains() => territory.constraints.push(id),
                _ => {}
            }
        }
        territory.groups = self.groups.range(first..).map(|group| group.rules.clone()).collect();
        territory.constraints.sort_by_key(|&constraint| Reverse(base.position(constraint)));
        self.territories.push_back(territory);
    }
}

/// The vertices that are in the same group as this one.
fn peers(base: &RuleBase, vertex: Vertex) -> SmallVec<[Vertex; 8]> {
    let mut peers = SmallVec::new();
    match vertex {
        Vertex::Name(name) => peers.extend(base.concluders(name).iter().map(|&rule| Vertex::Item(rule))),
        Vertex::Item(id) => {
            peers.extend(base.outputs(vertex));
            peers.extend(base.get(id).and_then(|item| item.follows()).map(Vertex::Item));
        }
    }
    match base.members(&vertex) {
        [leader, others @ ..] if *leader == vertex => peers.extend(others.iter().copied()),
        members => peers.extend(members.first().copied()),
    }
    peers
}
