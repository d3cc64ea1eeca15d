//! Tests that say exactly which configurations suit a requirement.

use itertools::Itertools;
use rulelens_engine::{Evaluator, Facts, Logic, View};
use rulelens_logic::{And, ConflictFree, Inquiry, Limits, Not, Prover, Question, Search};
use rulelens_model::{Id, ItemId, ItemKind, Literal, NameId, RuleBase, Vertex};

use super::Condition;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Judgement {
    Passed,
    Failed {
        expected: String,
        actual: String,
    },
    /// An opaque condition, or the solver's budget, keeps it from being settled.
    Undecided,
}

pub struct Suitability<'a> {
    base: &'a RuleBase,
    prover: Prover,
    conflictable: Vec<NameId>,
    limits: Limits<'a>,
}

/// All the conditions are true.
struct Meets<'a>(&'a [Condition<'a>]);

impl Question for Meets<'_> {
    fn ask<L: Logic>(&self, evaluator: &mut Evaluator<L>, _: View, facts: &dyn Facts<L>) -> L::Bit {
        let truths =
            self.0.iter().map(|&(nodes, root)| evaluator.truths(facts, nodes, root)[root.index()]).collect_vec();
        evaluator.logic.all(truths)
    }
}

impl<'a> Suitability<'a> {
    pub fn new(base: &'a RuleBase, limits: Limits<'a>) -> Self {
        let prover = Prover::new(base, limits);
        Self { base, conflictable: rulelens_checks::conflictable(base, &prover, limits), prover, limits }
    }

    /// Proves a `require … suits …` test, or finds a configuration that refutes it. Any other item is undecided.
    pub fn judge(&self, test: ItemId) -> Judgement {
        let (base, item) = (self.base, self.base.item(test));
        let ItemKind::Suitability { require, suits } = item.kind else { return Judgement::Undecided };
        let (required, named) = ([(&item.nodes, require)], suits.map(|suits| [(&item.nodes, suits)]));
        let is_ok = ConflictFree(&self.conflictable);
        let mut inquiry = self.inquiry(item.reads());
        let searches = match &named {
            None => [inquiry.witness(&And(Meets(&required), &is_ok)), Search::Impossible],
            Some(named) => [
                inquiry.witness(&And(And(Meets(&required), Not(Meets(named))), &is_ok)),
                inquiry.witness(&And(And(Meets(named), Not(Meets(&required))), &is_ok)),
            ],
        };
        let expected = suits.map_or("no suitable configuration".into(), |suits| {
            format!("exactly the configurations with {} to suit", base.describe(&item.nodes, suits))
        });
        for (search, kind) in searches.iter().zip(["a suitable", "an unsuitable"]) {
            if let Search::Found(witness) = search {
                let decisive = witness.decisive.iter().sorted_by_key(|given| base.name_position(given.name));
                let provided = witness.provided.iter().map(|literal| literal.describe(base));
                let actual = match decisive.map(|given| given.describe(base)).chain(provided).join(", ") {
                    words if words.is_empty() => format!("{kind} one, whatever its parts"),
                    words => format!("{kind} one with {words}"),
                };
                return Judgement::Failed { expected, actual };
            }
        }
        if searches.iter().all(|search| *search == Search::Impossible) {
            Judgement::Passed
        } else {
            Judgement::Undecided
        }
    }

    /// Alternatives that pick out exactly the suitable ones among the ok configurations, if a few will do.
    pub fn regions(&self, required: &[Condition]) -> Option<Vec<Vec<Literal>>> {
        const MOST_REGIONS: usize = 200;
        let mut inquiry = self.inquiry(required.iter().flat_map(|&(nodes, root)| nodes.names(root)));
        let question = And(Meets(required), ConflictFree(&self.conflictable));
        match inquiry.witness(&question) {
            Search::Impossible => Some(Vec::new()),
            Search::Found(_) => {
                Some(inquiry.regions(&question, MOST_REGIONS)).filter(|it| it.is_complete).map(|it| it.regions)
            }
            Search::Unconfirmed | Search::Undecided => None,
        }
    }

    fn inquiry(&self, names: impl Iterator<Item = NameId>) -> Inquiry<'_> {
        let roots = names.chain(self.conflictable.iter().copied()).unique().map(Vertex::Name);
        Inquiry::new(&self.prover, self.base.into(), roots.collect(), self.limits)
    }
}
