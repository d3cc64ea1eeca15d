//! Counting the cases in which each point of the graph is true, in memory that does not grow with them.

use std::sync::Arc;

use itertools::Itertools;
use rulelens_engine::{Facts, Lanes, Words};
use rulelens_model::graph::{Graph, Point};
use rulelens_model::{IdMap, ItemId, RuleBase, Type, Value, Vertex};
use rustc_hash::FxHashMap;

use super::prints::{Prints, traits};
use super::results::name_of;
use super::{CaseName, NameFigures, RuleFigures, Run};
use crate::measures::Truths;
use crate::suite::{Cases, has_value};

/// A case and how many came before it.
type Listed = Arc<(u64, CaseName)>;

#[derive(Default)]
pub(super) struct Tally {
    counts: Vec<u64>,
    /// The first cases that fired each rule.
    listed: IdMap<ItemId, Vec<Listed>>,
}

/// How many cases each rule lists: fewer where rules are many, so that the stored run stays small.
pub(super) fn most_listed(graph: &Graph) -> usize {
    (200_000 / graph.rules().len().max(1)).clamp(5, 200)
}

impl Tally {
    /// `invalidating` has the rules that the expectedly invalid cases cover.
    pub fn add(
        &mut self,
        base: &RuleBase,
        graph: &Graph,
        cases: &Cases,
        truths: &Truths,
        invalidating: &[(ItemId, Lanes)],
    ) {
        let ok = cases.statuses.ok;
        self.counts.resize(graph.points().len(), 0);
        for ((count, &truth), point) in self.counts.iter_mut().zip(&truths.lanes).zip(graph.points()) {
            let truth = match point {
                Point::Finding(name) => has_value(&mut Words::default(), cases.batch.column(*name), &Value::TRUE),
                _ => truth,
            };
            *count += (truth & ok).count() as u64;
        }
        for &(rule, lanes) in invalidating {
            for part in graph.of_item(rule).map(|part| part as usize) {
                self.counts[part] += (truths.lanes[part] & lanes).count() as u64;
            }
        }
        let (most, invalidating) = (most_listed(graph), invalidating.iter().copied().collect::<FxHashMap<_, _>>());
        let mut names: Vec<Option<Listed>> = vec![None; Lanes::COUNT];
        for &rule in graph.rules() {
            let listed = &mut self.listed[rule];
            if listed.len() < most {
                let fired = truths.lanes[graph.of_item(rule).start as usize] & ok;
                let lanes =
                    (fired | invalidating.get(&rule).copied().unwrap_or_default()).iter().take(most - listed.len());
                listed.extend(lanes.map(|lane| {
                    let name = || Arc::new((cases.first + lane as u64, name_of(base, cases, lane)));
                    names[lane].get_or_insert_with(name).clone()
                }));
            }
        }
    }

    /// Fills in the figures of rules and names from the tallies of all threads.
    pub fn record(tallies: &[Self], base: &RuleBase, graph: &Graph, prints: &Prints, run: &mut Run) {
        let count = |point: u32| tallies.iter().filter_map(|tally| tally.counts.get(point as usize)).sum::<u64>();
        let print = |vertex| prints.of(vertex).unwrap_or_default();
        let mut places = FxHashMap::default();
        for &rule in graph.rules() {
            let listed = tallies.iter().map(|tally| &tally.listed[rule]).kmerge_by(|a, b| a.0 < b.0);
            let cases = listed.take(most_listed(graph)).map(|case| {
                *places.entry(case.0).or_insert_with(|| {
                    run.cases.push(case.1.clone());
                    run.cases.len() as u32 - 1
                })
            });
            let (cases, counts) = (cases.collect(), graph.of_item(rule).map(count).collect());
            run.rules.push(RuleFigures {
                print: print(Vertex::Item(rule)),
                traits: traits(base, base.item(rule)),
                counts,
                cases,
            });
        }
        for (name, declaration) in base.names() {
            let counts = graph.of_name(name).filter_map(|point| match graph.point(point) {
                Point::Value(_, value) => Some((value.as_ref().map(Value::to_string), count(point))),
                _ => (declaration.ty == Type::YesNo).then(|| (Some(Value::TRUE.to_string()), count(point))),
            });
            run.names.push(NameFigures { print: print(Vertex::Name(name)), counts: counts.collect() });
        }
        run.names.sort_by_key(|name| name.print);
    }
}
