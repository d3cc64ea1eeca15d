use rulelens_engine::{Column, Evaluator, Facts, Overlay, Store, Words};
use rulelens_logic::{Holds, Not};
use rulelens_model::{Code, Diagnostic, ItemId, NameId, Vertex, Witness, message};

use super::undecided;
use crate::context::Context;
use crate::verdicts::{Filing, Topic};
use crate::wording::{on_item, when};

crate::page::define! {
    /// An assertion must be true in every valid case, and this one is false in the case that the message gives. A test
    /// checks one case; an assertion is proved for all of them.
    ///
    /// ## Bad
    ///
    /// ```rulebase
    /// finding age: int 0..120
    /// finding income: number
    /// class approved
    /// if income >= 30000 then approved
    /// assert adults_only: approved implies age >= 18
    /// ```
    ///
    /// ## Good
    ///
    /// ```rulebase
    /// finding age: int 0..120
    /// finding income: number
    /// class approved
    /// if income >= 30000 and age >= 18 then approved
    /// assert adults_only: approved implies age >= 18
    /// ```
    PAGE
}

pub(crate) fn check(context: Context, assertion: ItemId) -> Filing {
    let Context { base, .. } = context;
    let mut found = Vec::new();
    let undecided = || undecided::item(base, assertion, "always holds");
    if let Some((witness, _)) =
        context.witness(vec![Vertex::Item(assertion)], &Not(Holds(assertion)), &mut found, undecided)
    {
        let diagnostic =
            on_item(base, Code::FailedAssertion, assertion, message![assertion, " is false ", when(base, &witness)]);
        let related = context.reasons(&concluding(context, assertion, &witness));
        found.push(Diagnostic { witness: Some(witness), related, ..diagnostic });
    }
    (Topic::Assertion(assertion), found)
}

/// For each name that the assertion reads, the rules that give it its values in the witness, or else its dead rules.
fn concluding(context: Context, assertion: ItemId, witness: &Witness) -> Vec<ItemId> {
    let Context { base, prover, limits, .. } = context;
    let mut cone = base.upstream([Vertex::Item(assertion)]);
    cone.sort_by_key(|&vertex| base.rank(vertex));
    let (mut facts, mut evaluator) = (Overlay::default(), Evaluator::<Words>::default());
    for given in prover.whole_case(base, witness, limits).into_iter().flatten() {
        facts.set_column(given.name, Column::everywhere(&given.values));
    }
    for vertex in cone.into_iter().filter(|&vertex| base.leader(vertex) == vertex) {
        evaluator.settle(base.into(), &mut facts, vertex);
    }
    let concluding = |name: NameId| {
        let rules = base.concluders(name).iter().copied().filter(|&rule| base.item(rule).as_rule().is_some());
        let fired: Vec<ItemId> = rules.clone().filter(|&rule| facts.outcome(rule).holds.contains(0)).collect();
        if fired.is_empty() { rules.filter(|rule| context.dead.contains_key(rule)).collect() } else { fired }
    };
    base.inputs(Vertex::Item(assertion)).into_iter().filter_map(Vertex::as_name).flat_map(concluding).collect()
}
