//! How a failed case came to its result.

use rulelens_checks::{Explanation, explain, explain_case};
use rulelens_model::{Given, ItemId, NameId, NodeId, ValueSet};

use crate::Context;

const MOST_STEPS: usize = 12;

/// What to explain in a case.
pub(crate) enum Puzzle {
    /// Why it is invalid or in conflict.
    Status,
    Condition(ItemId, NodeId),
    /// For each name, why it has one of these values or why not.
    Values(Vec<(NameId, ValueSet)>),
    /// That no constraint excludes it has no chain of rules to show.
    Nothing,
}

/// A line for each step, indented by its depth.
pub(super) fn why(context: &Context, case: &[Given], puzzle: &Puzzle) -> Vec<String> {
    let (base, limits) = (context.base(), context.limits());
    let explanations = match puzzle {
        Puzzle::Status => explain_case(base, case, None, limits),
        Puzzle::Condition(test, root) => explain_case(base, case, Some((&base.item(*test).nodes, *root)), limits),
        Puzzle::Values(wanted) => {
            wanted.iter().take(3).map(|(name, set)| explain(base, case, *name, Some(set.clone()), limits)).collect()
        }
        Puzzle::Nothing => Ok(Vec::new()),
    };
    explanations.into_iter().flatten().flat_map(|explanation| lines(context, explanation)).collect()
}

fn lines(context: &Context, explanation: Explanation) -> Vec<String> {
    let mention = |item| context.rules.mention(item);
    let steps = explanation.steps.iter().take(MOST_STEPS);
    let steps = steps.map(|step| format!("{}{}", "  ".repeat(step.depth + 1), step.message.render(mention)));
    let more = (explanation.steps.len() > MOST_STEPS).then(|| "  … (`rulelens explain` shows the rest)".to_string());
    [explanation.headline.render(mention)].into_iter().chain(steps).chain(more).chain(explanation.advice).collect()
}
