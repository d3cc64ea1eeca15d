use rulelens_logic::{Holds, Not};
use rulelens_model::{Code, Diagnostic, ItemId, Vertex, message};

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
        let read = base.inputs(Vertex::Item(assertion)).into_iter().filter_map(Vertex::as_name);
        let dead = read.flat_map(|name| base.concluders(name)).copied().filter(|rule| context.dead.contains_key(rule));
        found.push(Diagnostic {
            witness: Some(witness),
            related: context.reasons(&dead.collect::<Vec<_>>()),
            ..diagnostic
        });
    }
    (Topic::Assertion(assertion), found)
}
