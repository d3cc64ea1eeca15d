//! Which names depend on which, and the cycles among them.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use crate::{Cond, Expr, Name, Op, Quantifier, RuleBase};

/// The value of `to` depends on that of `from`.
#[derive(Clone, Copy, Debug)]
struct Edge {
    from: Name,
    to: Name,
    /// `from` must be settled first.
    strict: bool,
}

/// A strongly connected component with a loop in it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cycle {
    pub names: BTreeSet<Name>,
    pub has_meaning: bool,
}

impl RuleBase {
    /// The names that decide whether a rule fires: those of its condition, and of the earlier ones in its block.
    pub fn deciding_names(&self, rule: usize) -> Vec<Name> {
        self.earlier_in_block(rule).chain([rule]).flat_map(|rule| self.rules[rule].condition.names()).collect()
    }

    /// The names, and all that they depend on.
    pub fn with_sources(&self, names: impl IntoIterator<Item = Name>) -> BTreeSet<Name> {
        let edges = self.edges();
        let mut found: BTreeSet<Name> = names.into_iter().collect();
        while let Some(edge) = edges.iter().find(|edge| found.contains(edge.to) && !found.contains(edge.from)) {
            found.insert(edge.from);
        }
        found
    }

    /// Whether the truth of a condition depends on a rule, or on a later rule of its block.
    pub fn depends_on_rule(&self, condition: &Cond, rule: usize) -> bool {
        let sources = self.with_sources(condition.names());
        (rule..self.rules.len())
            .filter(|&later| later == rule || self.earlier_in_block(later).contains(&rule))
            .any(|later| self.rules[later].conclusions.iter().any(|conclusion| sources.contains(conclusion.name)))
    }

    pub fn cycles(&self) -> BTreeSet<Cycle> {
        let edges = self.edges();
        let sources: BTreeMap<Name, _> = edges.iter().map(|edge| (edge.to, self.with_sources([edge.to]))).collect();
        let reaches = |from: Name, to: Name| sources.get(to).is_some_and(|sources| sources.contains(from));
        let on_loops = edges.iter().filter(|edge| reaches(edge.to, edge.from));
        let cycle = |edge: &Edge| {
            let names: BTreeSet<Name> =
                sources[edge.to].iter().copied().filter(|name| reaches(edge.to, name)).collect();
            let has_meaning = !edges.iter().any(|e| e.strict && names.contains(e.from) && names.contains(e.to));
            Cycle { names, has_meaning }
        };
        on_loops.map(cycle).collect()
    }

    /// The concluded names in layers, each of which needs only itself and earlier ones; `None` if a cycle has no meaning.
    pub(crate) fn strata(&self) -> Option<Vec<Vec<Name>>> {
        let edges = self.edges();
        let mut level: BTreeMap<Name, usize> = self.conclusions().map(|conclusion| (conclusion.name, 0)).collect();
        let needed =
            |level: &BTreeMap<Name, usize>, e: &Edge| level.get(e.from).map_or(0, |l| l + usize::from(e.strict));
        while let Some(edge) = edges.iter().find(|edge| level[edge.to] < needed(&level, edge)) {
            level.insert(edge.to, needed(&level, edge));
            if level[edge.to] > level.len() {
                return None;
            }
        }
        let stratum = |index| level.keys().copied().filter(|name| level[name] == index).collect_vec();
        Some((0..=level.len()).map(stratum).filter(|names| !names.is_empty()).collect())
    }

    fn edges(&self) -> Vec<Edge> {
        let mut edges = Vec::new();
        let mut add = |sources: Vec<Name>, to: Name, strict: bool| {
            let has_default = |name| self.defaults.iter().any(|default| default.name == name);
            edges.extend(sources.into_iter().map(|from| Edge { from, to, strict: strict || has_default(from) }));
        };
        for (index, rule) in self.rules.iter().enumerate() {
            for conclusion in &rule.conclusions {
                add(rule.condition.names(), conclusion.name, false);
                add(rule.condition.descendants().into_iter().flat_map(negated_names).collect(), conclusion.name, true);
                for earlier in self.earlier_in_block(index) {
                    add(self.rules[earlier].condition.names(), conclusion.name, true);
                }
            }
        }
        for conclusion in self.conclusions() {
            add(conclusion.value.names(), conclusion.name, true);
        }
        edges
    }
}

/// The names that this very node puts under a `not`, or under what hides one.
fn negated_names(condition: &Cond) -> Vec<Name> {
    match condition {
        Cond::Not(_) | Cond::Iff(_) | Cond::Of(Quantifier::AtMost | Quantifier::Exactly, ..) => condition.names(),
        Cond::Implies(pair) => pair[0].names(),
        Cond::Cf(name, Op::Eq | Op::Ne | Op::Lt | Op::Le, _) => vec![name],
        _ => condition.sides().into_iter().flat_map(Expr::counted).flat_map(Cond::names).collect(),
    }
}
