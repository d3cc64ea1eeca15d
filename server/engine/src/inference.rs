//! What rules, blocks, defaults and cycles mean.

use std::collections::BTreeSet;

use itertools::Itertools;
use rulelens_model::{Cycle, ItemId, ItemKind, NameId, RuleBase, Vertex};

use crate::{Column, Entry, Evaluator, Facts, Logic, Omission, Outcome, Store, View};

impl<L: Logic> Evaluator<L> {
    /// When a rule fires, or a constraint or assertion holds, given all that it depends on.
    pub fn outcome(&mut self, view: View, facts: &(impl Facts<L> + ?Sized), id: ItemId) -> Outcome<L::Bit> {
        let item = view.base.item(id);
        let truth = match item.condition() {
            Some(condition) if !view.omits(Omission::Item(id)) => self.truth(view, facts, id, condition),
            _ if item.as_rule().is_some() => L::FALSE,
            _ => L::TRUE,
        };
        let truth = self.logic.bind(id, truth);
        match view.follows(id).map(|previous| facts.outcome(previous).taken) {
            Some(taken) => Outcome { holds: self.logic.and(truth, !taken), taken: self.logic.or(truth, taken) },
            None => Outcome { holds: truth, taken: truth },
        }
    }

    /// The values that one rule gives a name when it fires.
    pub fn given_by(
        &mut self,
        base: &RuleBase,
        facts: &(impl Facts<L> + ?Sized),
        rule: ItemId,
        name: NameId,
    ) -> Column<L> {
        let mut entries = Vec::new();
        self.contribute(base, facts, rule, name, facts.outcome(rule).holds, &mut entries);
        Column::new(&mut self.logic, entries)
    }

    /// The values of a concluded name, given all that it depends on.
    pub fn conclude(&mut self, view: View, facts: &(impl Facts<L> + ?Sized), name: NameId) -> Column<L> {
        let mut entries = Vec::from_iter(self.logic.doubt(name));
        let mut default = None;
        for &id in view.concluders(name) {
            match view.base.item(id).kind {
                ItemKind::Default(_) => default = Some(id),
                _ => self.contribute(view.base, facts, id, name, facts.outcome(id).holds, &mut entries),
            }
        }
        if let Some(default) = default.filter(|&id| !view.omits(Omission::Item(id))) {
            let is_given = self.logic.any(entries.iter().map(|entry| entry.when));
            self.contribute(view.base, facts, default, name, !is_given, &mut entries);
        }
        Column::new(&mut self.logic, entries)
    }

    fn contribute(
        &mut self,
        base: &RuleBase,
        facts: &(impl Facts<L> + ?Sized),
        id: ItemId,
        name: NameId,
        fires: L::Bit,
        entries: &mut Vec<Entry<L>>,
    ) {
        if fires == L::FALSE {
            return;
        }
        let item = base.item(id);
        for conclusion in item.conclusions().iter().filter(|conclusion| conclusion.name == name) {
            let certainty = &conclusion.certainty;
            let Some(value) = item.constant(conclusion) else {
                for entry in self.values(facts, &item.nodes, conclusion.value).entries() {
                    let when = self.logic.and(fires, entry.when);
                    entries.push(Entry { term: entry.term.clone(), certainty: certainty.clone(), when });
                }
                continue;
            };
            // Most names have a few values and many rules, so merging here saves sorting them all.
            let is_same =
                |entry: &&mut Entry<L>| L::as_value(&entry.term) == Some(value) && entry.certainty == *certainty;
            match entries.iter_mut().take(8).find(is_same) {
                Some(entry) => entry.when = self.logic.or(entry.when, fires),
                None => entries.push(Entry { term: value.clone().into(), certainty: certainty.clone(), when: fires }),
            }
        }
    }

    /// Works out a vertex, or the whole cycle that it is in, and says whether anything changed.
    /// Findings are left as they are. A cycle without meaning concludes nothing.
    pub fn settle(&mut self, view: View, store: &mut impl Store<L>, vertex: Vertex) -> bool {
        let Some(cycle) = view.base.cycle(vertex) else { return self.step(view, store, vertex) };
        for &member in &cycle.members {
            match member {
                Vertex::Name(name) => {
                    let doubt = Vec::from_iter(self.logic.doubt(name));
                    store.set_column(name, Column::new(&mut self.logic, doubt));
                }
                Vertex::Item(item) => store.set_outcome(item, Outcome { holds: L::FALSE, taken: L::FALSE }),
            }
        }
        for _ in 0..rounds(view.base, cycle) {
            if cycle.members.iter().filter(|&&member| self.step(view, store, member)).count() == 0 {
                break;
            }
        }
        true
    }

    /// Settles the vertices and, as far as anything changes, what depends on them and passes the filter.
    pub fn propagate(
        &mut self,
        view: View,
        store: &mut impl Store<L>,
        stale: impl IntoIterator<Item = Vertex>,
        mut is_wanted: impl FnMut(Vertex) -> bool,
    ) {
        self.propagate_along(view, store, stale, |vertex| {
            let mut outputs = view.base.outputs(vertex);
            outputs.retain(|output| is_wanted(*output));
            outputs
        });
    }

    /// As [`Evaluator::propagate`], but a change goes on only to these outputs of a vertex.
    pub fn propagate_along<Outputs: IntoIterator<Item = Vertex>>(
        &mut self,
        view: View,
        store: &mut impl Store<L>,
        stale: impl IntoIterator<Item = Vertex>,
        mut outputs: impl FnMut(Vertex) -> Outputs,
    ) {
        let base = view.base;
        let entry = |vertex| (base.rank(vertex), base.leader(vertex));
        let exists = |vertex: &Vertex| vertex.as_item().is_none_or(|item| base.get(item).is_some());
        let mut queue: BTreeSet<_> = stale.into_iter().filter(exists).map(entry).collect();
        while let Some((_, leader)) = queue.pop_first() {
            if self.settle(view, store, leader) {
                let outputs = base.members(&leader).iter().flat_map(|&member| outputs(member));
                queue.extend(outputs.map(entry).filter(|next| next.1 != leader));
            }
        }
    }

    fn step(&mut self, view: View, store: &mut impl Store<L>, vertex: Vertex) -> bool {
        match vertex {
            Vertex::Name(name) if view.base.is_finding(name) => true,
            Vertex::Name(name) => {
                let column = self.conclude(view, store, name);
                let changed = column != *store.column(name);
                store.set_column(name, column);
                changed
            }
            Vertex::Item(item) => {
                let outcome = self.outcome(view, store, item);
                let changed = outcome != store.outcome(item);
                store.set_outcome(item, outcome);
                changed
            }
        }
    }
}

/// How many rounds take every case to the cycle's least fixed point: each but the last adds to what is fed back.
pub fn rounds(base: &RuleBase, cycle: &Cycle) -> usize {
    let possible_gains = |vertex: &Vertex| {
        let Vertex::Name(name) = *vertex else { return 1 };
        let gains = base.concluders(name).iter().flat_map(|&id| {
            let item = base.item(id);
            let conclusions = item.conclusions().iter().filter(move |conclusion| conclusion.name == name);
            conclusions.map(move |conclusion| (item.constant(conclusion).ok_or(id), &conclusion.certainty))
        });
        gains.unique().count()
    };
    if cycle.negation.is_some() { 0 } else { 1 + cycle.feedback.iter().map(possible_gains).sum::<usize>() }
}
