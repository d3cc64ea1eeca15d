use itertools::Itertools;
use rulelens_logic::{Validity, Within};
use rulelens_model::{Code, Diagnostic, Message, Vertex, message};

use super::undecided;
use crate::context::{Context, DeadRules};
use crate::wording::on_item;

crate::page::define! {
    /// The constraints exclude every case. The message names a set of them that cannot hold together and from which none can
    /// be left out. Until this is put right every rule is dead and every assertion true, so no other proof is reported.
    ///
    /// ## Bad
    ///
    /// ```rulebase
    /// finding sport, turbo
    /// constraint: sport
    /// constraint: sport implies turbo
    /// constraint: not turbo
    /// ```
    ///
    /// ## Good
    ///
    /// ```rulebase
    /// finding sport, turbo
    /// constraint: sport implies turbo
    /// ```
    PAGE
}

pub(crate) fn check(context: Context) -> Vec<Diagnostic> {
    let Context { base, .. } = context;
    let first = match context.prover.validity() {
        Validity::Exists | Validity::Unconfirmed => return Vec::new(),
        Validity::Undecided(first) => {
            return vec![undecided::item(base, first, "and the constraints tied to it allow any case")];
        }
        Validity::Impossible(first) => first,
    };
    let blamed = context.inquire(base, vec![Vertex::Item(first)]).blame_fully(&Within(&[]));
    let mut constraints = blamed.iter().copied().filter(|&item| base.item(item).constrains()).collect_vec();
    let last = constraints
        .iter()
        .copied()
        .rfind(|&item| context.judges(item))
        .or(constraints.last().copied())
        .unwrap_or(first);
    constraints.retain(|&item| item != last);
    let message = match constraints.as_slice() {
        [] => message!["no case is valid: ", last, " cannot be met"],
        others => {
            message!["no case is valid: ", last, " cannot be met together with ", Message::list(others.iter().copied())]
        }
    };
    let others = blamed.into_iter().filter(|&item| item != last).collect_vec();
    let related = Context { dead: &DeadRules::default(), ..context }.reasons(&others);
    vec![Diagnostic { related, ..on_item(base, Code::NoValidCase, last, message) }]
}
