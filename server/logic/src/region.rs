//! Describing the cases in which something happens as a few wide regions.

use itertools::Itertools;
use rulelens_engine::{Facts, Logic};
use rulelens_model::{Literal, NameId, Value, ValueSet};

use crate::circuit::Circuit;
use crate::gates::{Bit, Verdict};
use crate::inquiry::Inquiry;
use crate::question::Question;
use crate::session::Session;

/// Each unranked value takes a solver run over the whole window. Past this product, such a literal stays as it is.
const MOST_WORK: usize = 50_000;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Regions {
    /// In each of these, every valid case answers yes. One without literals is every valid case.
    pub regions: Vec<Vec<Literal>>,
    /// No case outside them does.
    pub is_complete: bool,
}

impl Inquiry<'_> {
    /// Follows a successful [`Inquiry::witness`] for the same question.
    pub fn regions(&mut self, question: &impl Question, most: usize) -> Regions {
        let mut found = Regions::default();
        let session = self.whole();
        let goal = session.ask(question);
        let mut elsewhere = vec![goal];
        loop {
            let verdict = session.solve(&elsewhere);
            found.is_complete = verdict == Verdict::Impossible;
            let is_real = || !session.is_guessing() || session.replay(question).is_some();
            if verdict != Verdict::Possible || found.regions.len() == most || !is_real() {
                return found;
            }
            let Some(region) = session.widest_region(goal) else { return found };
            elsewhere.push(!session.evaluator.logic.all(region.iter().map(|(_, bit)| *bit)));
            found.regions.push(region.into_iter().map(|(literal, _)| literal).collect());
        }
    }
}

impl Session<'_> {
    fn widest_region(&mut self, goal: Bit) -> Option<Vec<(Literal, Bit)>> {
        let cube = self.cube();
        let fixed = self.assuming(!goal, false);
        let mut region = self.gates().shrink(&fixed, cube)?;
        for index in 0..region.len() {
            let others = region.iter().enumerate().filter(|(other, _)| *other != index).map(|(_, (_, bit))| *bit);
            let assumptions = others.chain(fixed).collect_vec();
            let widened = self.widen(region[index].0.clone(), &assumptions);
            region[index] = (widened.clone(), self.evaluator.literal(&self.facts, &widened));
        }
        region.sort_by_key(|(literal, _)| self.findings.iter().position(|&finding| finding == literal.name));
        Some(region)
    }

    /// Lets in more values for as long as they stay impossible under the assumptions.
    fn widen(&mut self, literal: Literal, assumptions: &[Bit]) -> Literal {
        let name = literal.name;
        if !literal.holds || self.view.base.is_set(name) {
            return literal;
        }
        let entries = self.facts.column(name).entries();
        let scale = entries.first().and_then(|entry| self.evaluator.logic.scale(&entry.term));
        // Each chain lists ever wider sets, or for unranked values just one.
        let chains: Vec<Vec<ValueSet>> = match scale.map(|scale| (scale, scale.edges())) {
            Some((scale, Some(edges))) => {
                let cells = edges.windows(2).map(|pair| scale.span(pair[0], pair[1])).collect_vec();
                let Some(own) = cells.iter().position(|cell| *cell == literal.set) else { return literal };
                let downwards = (0..own).rev().map(|low| scale.span(edges[low], edges[own + 1]));
                let upwards = (own + 2..edges.len()).map(|high| scale.span(edges[own], edges[high]));
                vec![downwards.collect(), upwards.collect()]
            }
            Some((scale, None)) => one_each(scale.landmarks()),
            None => one_each(entries.iter().filter_map(|entry| Circuit::as_value(&entry.term))),
        };
        if chains.len() > 2 && chains.len() * self.window.vertices.len() > MOST_WORK {
            return literal;
        }
        let widest = chains.iter().filter_map(|chain| self.widest_impossible(name, chain, assumptions).cloned());
        let set = ValueSet::union(widest.chain([literal.set]));
        let listed = self.view.base.declaration(name).and_then(|declaration| declaration.ty.listed());
        let is_any = listed.is_some_and(|listed| listed.iter().all(|value| set.contains(value)));
        Literal { name, set: if is_any { ValueSet::all() } else { set }, holds: true }
    }

    /// The last of ever wider sets that the name cannot be in. Most often that is none, or the widest of all.
    fn widest_impossible<'c>(
        &mut self,
        name: NameId,
        sets: &'c [ValueSet],
        assumptions: &[Bit],
    ) -> Option<&'c ValueSet> {
        let (mut open, mut ends) = (0..sets.len(), [0, usize::MAX].into_iter());
        while !open.is_empty() {
            let place = ends.next().unwrap_or(open.start.midpoint(open.end)).clamp(open.start, open.end - 1);
            let bit = self.evaluator.literal(&self.facts, &Literal { name, set: sets[place].clone(), holds: true });
            match self.gates().solve(assumptions.iter().copied().chain([bit])) {
                Verdict::Impossible => open.start = place + 1,
                Verdict::Undecided => open.end = place,
                // The model may lie in a much narrower set, and finding one costs far more than a refutation.
                Verdict::Possible => {
                    let found = self.literals(name).pop().map_or(ValueSet::all(), |literal| literal.set);
                    open.end = sets[..place].partition_point(|set| set.intersection(&found) != found);
                }
            }
        }
        sets[..open.start].last()
    }
}

fn one_each<'v>(values: impl Iterator<Item = &'v Value>) -> Vec<Vec<ValueSet>> {
    values.map(|value| vec![ValueSet::one(value.clone())]).collect()
}
