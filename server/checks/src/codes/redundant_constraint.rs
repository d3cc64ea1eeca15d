use rulelens_engine::{Omission, Omissions, View};
use rulelens_logic::{Holds, Inquiry, Not, Survey, Validity, Verdict};
use rulelens_model::{Change, Code, Diagnostic, ItemId, Message, Vertex, message};

use super::undecided;
use crate::context::{Context, is_impossible};
use crate::wording::{fix, on_item};

crate::page::define! {
    /// The other constraints and the rules already imply this one, so it excludes no case. Removing all that are reported is
    /// safe, and `--fix` does that.
    ///
    /// ## Bad
    ///
    /// ```rulebase
    /// finding sport, turbo, big_brakes
    /// constraint: sport implies turbo
    /// constraint: turbo implies big_brakes
    /// constraint: sport implies big_brakes
    /// ```
    ///
    /// ## Good
    ///
    /// ```rulebase
    /// finding sport, turbo, big_brakes
    /// constraint: sport implies turbo
    /// constraint: turbo implies big_brakes
    /// ```
    PAGE
}

pub(crate) fn is_needed(context: Context, survey: &mut Survey, constraint: ItemId) -> bool {
    matches!(context.prover.validity(), Validity::Undecided(_))
        || survey.possible(&mut inquire(context, constraint, &Omissions::default()), &Not(Holds(constraint)))
            == Verdict::Possible
}

/// `omitted` holds all that is flagged so far, and `flagged` only the constraints. It must be implied either way, so
/// that it can be removed with all the rest or without the rules and conditions.
pub(crate) fn check(
    context: Context,
    survey: &mut Survey,
    constraint: ItemId,
    omitted: &mut Omissions,
    flagged: &mut Omissions,
) -> Vec<Diagnostic> {
    let (base, question) = (context.base, Not(Holds(constraint)));
    let mut found = Vec::new();
    let mut inquiry = inquire(context, constraint, flagged);
    let mut is_implied = |inquiry: &mut Inquiry| {
        is_impossible(survey.possible(inquiry, &question), &mut found, || {
            undecided::item(base, constraint, "is needed")
        })
    };
    if is_implied(&mut inquiry)
        && (omitted.len() == flagged.len() || is_implied(&mut inquire(context, constraint, omitted)))
    {
        let blamed = survey.blame(&mut inquiry, &question);
        let message = match blamed.as_slice() {
            [] => message![constraint, " is true anyway, so it excludes no case"],
            blamed => message![constraint, " already follows from ", Message::list(blamed.iter().copied())],
        };
        let fixes = vec![fix("Remove the redundant constraint", Change::RemoveItem(constraint), true)];
        found.push(Diagnostic {
            related: context.reasons(&blamed),
            fixes,
            ..on_item(base, Code::RedundantConstraint, constraint, message)
        });
        drop(inquiry);
        omitted.insert(Omission::Item(constraint));
        flagged.insert(Omission::Item(constraint));
    }
    found
}

fn inquire<'a>(context: Context<'a>, constraint: ItemId, omitted: &'a Omissions) -> Inquiry<'a> {
    context.inquire_of_redundancy(
        View::from(context.base).omitting(omitted),
        vec![Vertex::Item(constraint)],
        constraint,
    )
}
