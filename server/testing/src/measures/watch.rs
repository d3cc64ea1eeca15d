//! Watching cases for the goals that are still open.

use std::collections::BTreeMap;

use rulelens_engine::{Batch, Evaluator, Facts, Lanes, Logic, Words};
use rulelens_model::graph::{Point, PointId};
use rulelens_model::{RuleBase, Vertex};
use rustc_hash::FxHashMap;

use super::region::{End, Region, Surveyor};
use super::truths::work_out;
use super::{GoalId, Obligations, Truths};

/// It costs only as much of the graph as its goals need, so it pays to make a new one once many are met.
pub(crate) struct Watch<'a> {
    base: &'a RuleBase,
    obligations: &'a Obligations,
    pathless: Vec<GoalId>,
    /// Each with one goal for each of its sources.
    regions: Vec<(Region, Vec<GoalId>)>,
    size: usize,
}

impl<'a> Watch<'a> {
    pub fn new(base: &'a RuleBase, obligations: &'a Obligations, goals: impl IntoIterator<Item = GoalId>) -> Self {
        Self::surveyed_by(&mut obligations.surveyor(), base, obligations, goals)
    }

    /// For making many small watches.
    pub fn surveyed_by(
        surveyor: &mut Surveyor,
        base: &'a RuleBase,
        obligations: &'a Obligations,
        goals: impl IntoIterator<Item = GoalId>,
    ) -> Self {
        let mut watch = Self { base, obligations, pathless: Vec::new(), regions: Vec::new(), size: 0 };
        let mut by_end = BTreeMap::<End, (Vec<PointId>, Vec<GoalId>)>::new();
        for id in goals {
            watch.size += 1;
            match obligations.goal(id).path(&obligations.graph) {
                Some((source, end)) => by_end.entry(end).or_default().extend([(source, id)]),
                None => watch.pathless.push(id),
            }
        }
        watch.regions = by_end.into_iter().map(|(end, (sources, ids))| (surveyor.region(&sources, end), ids)).collect();
        watch
    }

    /// Stops watching the goals that are no longer open, if enough of them are that this pays.
    pub fn narrow(&mut self, open: usize, is_open: impl Fn(GoalId) -> bool) {
        if open * 2 <= self.size && self.size > 0 {
            *self = Self::new(self.base, self.obligations, self.goals().filter(|&id| is_open(id)));
        }
    }

    /// Tells each goal that a case `within` meets, with the lanes of all that do.
    pub fn observe(&self, batch: &Batch, truths: &Truths, within: Lanes, tell: impl FnMut(GoalId, Lanes)) {
        self.trace(&mut Words::default(), batch, |point| truths.lanes[point as usize], within, tell);
    }

    /// Tells when each goal is met, unless it plainly never is. The facts must hold all that the watch [`Self::reads`].
    pub fn ask<L: Logic>(&self, evaluator: &mut Evaluator<L>, facts: &dyn Facts<L>, tell: impl FnMut(GoalId, L::Bit)) {
        let mut truths = FxHashMap::default();
        for point in self.points() {
            if !truths.contains_key(&point) {
                let graph = &self.obligations.graph;
                work_out(evaluator, self.base, graph, facts, point, |point, truth| _ = truths.insert(point, truth));
            }
        }
        self.trace(&mut evaluator.logic, facts, |point| truths[&point], L::TRUE, tell);
    }

    /// The rules and names that its goals are about, with repeats.
    pub fn reads(&self) -> impl Iterator<Item = Vertex> {
        self.points().map(|point| match *self.obligations.graph.point(point) {
            Point::Finding(name) | Point::Value(name, _) => Vertex::Name(name),
            Point::Part(id, ..) => Vertex::Item(id),
            Point::Default(id) => Vertex::Name(self.base.item(id).conclusions()[0].name),
        })
    }

    fn goals(&self) -> impl Iterator<Item = GoalId> {
        self.pathless.iter().chain(self.regions.iter().flat_map(|(_, ids)| ids)).copied()
    }

    fn points(&self) -> impl Iterator<Item = PointId> {
        let own = self.goals().flat_map(|id| self.obligations.goal(id).reads(&self.obligations.graph));
        own.chain(self.regions.iter().flat_map(|(region, _)| region.reads()))
    }

    fn trace<L: Logic>(
        &self,
        logic: &mut L,
        facts: &(impl Facts<L> + ?Sized),
        truth: impl Fn(PointId) -> L::Bit + Copy,
        within: L::Bit,
        mut tell: impl FnMut(GoalId, L::Bit),
    ) {
        let mut check = |logic: &mut L, id, on_path: L::Bit| {
            let among = logic.and(within, on_path);
            if among != L::FALSE {
                let holds = self.obligations.goal(id).holds(logic, (self.base, &self.obligations.graph), facts, truth);
                let met = logic.and(among, holds);
                if met != L::FALSE {
                    tell(id, met);
                }
            }
        };
        self.pathless.iter().for_each(|&id| check(logic, id, L::TRUE));
        let mut on_path = Vec::new();
        for (region, ids) in &self.regions {
            region.trace(logic, truth, &mut on_path);
            for (&id, source) in ids.iter().zip(&region.sources) {
                check(logic, id, source.map_or(L::FALSE, |place| on_path[place as usize]));
            }
        }
    }
}
