//! A run that another engine made, of which only the firings are known.

use rulelens_model::{IdMap, ItemId, RuleBase, Vertex};

use super::prints::{Prints, traits};
use super::tally::most_listed;
use super::{CaseName, CaseResult, Measured, Outcome, RuleFigures, Run};
use crate::measures::{Measure, Obligations, Standing};

/// Each case is a label and the distinct rules that it fired, and is inconclusive. Only `each-rule` is measured.
pub fn from_firings(base: &RuleBase, cases: &[(String, Vec<ItemId>)]) -> Measured {
    let (obligations, prints) = (Obligations::new(base, &[Measure::EachRule]), Prints::new(base, |_| true));
    let mut standings = vec![Standing::Feasible; obligations.ids().len()];
    let mut firings = IdMap::<ItemId, Vec<u32>>::default();
    let mut run = Run { counted: cases.len() as u64, constraints: prints.of_constraints(), ..Run::default() };
    for ((label, fired), place) in cases.iter().zip(0..) {
        fired.iter().for_each(|&rule| firings[rule].push(place));
        let case = CaseName { label: label.clone(), row: None };
        run.tests.push((0, CaseResult { case: case.clone(), outcome: Outcome::Inconclusive, problem: None }));
        run.cases.push(case);
    }
    for &rule in obligations.graph.rules() {
        let (print, fired) = (prints.of(Vertex::Item(rule)).unwrap_or_default(), &firings[rule]);
        let cases = fired.iter().copied().take(most_listed(&obligations.graph)).collect();
        run.rules.push(RuleFigures {
            print,
            traits: traits(base, base.item(rule)),
            counts: vec![fired.len() as u64],
            cases,
        });
        if let Some(goal) = obligations.firing_of(rule).filter(|_| !fired.is_empty()) {
            standings[goal as usize] = Standing::Covered;
        }
    }
    // So that the rules are found again, the names between them must be known too.
    run.retested = base.names().filter_map(|(name, _)| prints.of(Vertex::Name(name))).collect();
    run.measures.insert(Measure::EachRule, obligations.score(Measure::EachRule, &standings));
    Measured { run, obligations, standings }
}
