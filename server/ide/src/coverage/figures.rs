//! The figures of a run, rule by rule and condition by condition.

use rulelens_model::graph::Parts;
use rulelens_model::{ItemId, NodeId, RuleBase};
use rulelens_testing::run::{RuleFigures, Run};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RuleCoverage {
    pub rule: ItemId,
    pub fired: u64,
    /// Each leaf or comparison, with the number of cases in which it was true.
    pub conditions: Vec<(NodeId, u64)>,
}

impl RuleCoverage {
    pub(crate) fn new(base: &RuleBase, rule: ItemId, figures: &RuleFigures) -> Self {
        let parts = Parts::of(base, base.item(rule));
        let conditions = parts
            .iter()
            .zip(&figures.counts)
            .filter(|(part, _)| !part.shape.is_operator() && figures.counts.len() == parts.len());
        Self { rule, fired: figures.fired(), conditions: conditions.map(|(part, &count)| (part.node, count)).collect() }
    }

    pub fn covered_conditions(&self) -> usize {
        self.conditions.iter().filter(|(_, count)| *count > 0).count()
    }
}

/// Whether it counts as a rule in coverage: one that only stands for a format's structure does not.
pub fn is_measured(base: &RuleBase, id: ItemId) -> bool {
    base.item(id).as_rule().is_some() && !base.dialect.structural.contains(&id)
}

/// Every rule, as they stand in the source. The run must be of this very rule base.
pub fn rule_coverage(base: &RuleBase, run: &Run) -> Vec<RuleCoverage> {
    let measured = base.items_in_order(|item| !item.conclusions().is_empty()).into_iter().zip(&run.rules);
    let rules = measured.filter(|(id, _)| is_measured(base, *id));
    rules.map(|(id, figures)| RuleCoverage::new(base, id, figures)).collect()
}
