//! Which of the checks' verdicts on the model hold for the program too.

use itertools::Itertools;
use rulelens_model::{Change, Code, Diagnostic, ItemId, NameId, RuleBase, Subject, Value, Vertex, Witness};
use rustc_hash::{FxHashMap, FxHashSet};

use super::faults::Analysis;
use super::lower::Lowered;

pub struct Censor {
    /// The exact rules, with their salience.
    exact: FxHashMap<ItemId, Option<i64>>,
    /// The rules that the reader has found dead or duplicate.
    reported: FxHashSet<ItemId>,
    inputs: FxHashSet<NameId>,
    is_all_exact: bool,
}

impl Censor {
    pub fn new(analysis: &Analysis, lowered: &Lowered) -> Self {
        let saliences = lowered.items.iter().zip(&analysis.program.rules).map(|(&item, rule)| (item, rule.salience));
        let dead = analysis.live.rules.iter().positions(|is_live| !is_live);
        let reported = dead.chain(analysis.twins().into_iter().map(|(rule, _)| rule));
        Self {
            exact: saliences.filter(|(item, _)| lowered.exact.contains(item)).collect(),
            reported: reported.map(|rule| lowered.items[rule]).collect(),
            inputs: lowered.inputs.clone(),
            is_all_exact: lowered.inexact.is_none(),
        }
    }

    pub fn refine(&self, base: &RuleBase, mut diagnostic: Diagnostic) -> Option<Diagnostic> {
        let Subject::Item(rule) = diagnostic.subject else { return Some(diagnostic) };
        let mut others = diagnostic.related.iter().filter_map(|related| match related.subject {
            Subject::Item(other) => Some(other),
            _ => None,
        });
        let holds = match diagnostic.code {
            Code::Cycle => base
                .members(&Vertex::Item(rule))
                .iter()
                .filter_map(|member| member.as_item())
                .all(|member| self.exact.contains_key(&member)),
            _ if self.reported.contains(&rule) => false,
            // Other rules may halt, or look for the fact, before a stand-in of lower salience has fired.
            Code::RedundantRule => {
                let is_in_time = |other| {
                    self.exact.get(&other).is_some_and(|its| self.is_all_exact || Some(its) >= self.exact.get(&rule))
                };
                others.all(is_in_time)
            }
            Code::Contradiction => diagnostic.witness.as_ref().is_some_and(|witness| self.is_plausible(base, witness)),
            Code::Undecided => self.exact.contains_key(&rule),
            _ => true,
        };
        // The host may assert any fact, so no removal is provably safe.
        diagnostic.fixes.retain(|fix| matches!(fix.change, Change::RemoveItem(_)));
        diagnostic.fixes.iter_mut().for_each(|fix| fix.safe = false);
        holds.then_some(diagnostic)
    }

    /// Whether it takes only facts that the host can give, and no two such as `(size big)` and `(size small)`.
    fn is_plausible(&self, base: &RuleBase, witness: &Witness) -> bool {
        let is_given = |name, values: &[Value]| {
            let default = base.declaration(name).and_then(|declared| declared.default.as_ref());
            self.inputs.contains(&name) && default.is_none_or(|default| values.contains(default))
        };
        let asserted = witness.decisive.iter().filter(|given| given.values.contains(&Value::TRUE));
        witness.provided.is_empty()
            && witness.decisive.iter().all(|given| is_given(given.name, &given.values))
            && asserted.filter_map(|given| Some(base.text(given.name).rsplit_once(' ')?.0)).all_unique()
    }
}
