use rulelens_engine::{Omissions, View};
use rulelens_logic::{Holds, Inquiry, Not, Survey, Validity, Verdict};
use rulelens_model::{Change, Code, Diagnostic, ItemId, Message, Vertex, message};
use rustc_hash::{FxHashMap, FxHashSet};

use super::undecided;
use crate::context::{Context, is_impossible, survey_each};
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

/// The constraints come last to first, and `omitted` holds the rules and conditions that are flagged. A constraint must be
/// implied with those and without, so that it can be removed with all the rest or on its own.
pub(crate) fn check(
    context: Context,
    survey: &Survey,
    constraints: &[ItemId],
    omitted: &Omissions,
) -> FxHashMap<ItemId, Vec<Diagnostic>> {
    let mut found = FxHashMap::<ItemId, Vec<Diagnostic>>::default();
    if matches!(context.prover.validity(), Validity::Undecided(_)) {
        return found;
    }
    let (nothing, mut flagged, mut implied) = (Omissions::default(), FxHashSet::default(), Vec::new());
    // What all the others do not imply, fewer of them do not imply either, and that much can be found out in parallel.
    let verdicts = survey_each(survey, constraints, |surveyor, &id| {
        surveyor.possible(&mut inquire(context, id, &nothing, &flagged), &Not(Holds(id)))
    });
    let mut surveyor = survey.surveyor();
    for (&id, _) in constraints.iter().zip(verdicts).filter(|(_, verdict)| *verdict != Verdict::Possible) {
        let mut is_implied = |omitted: &Omissions| {
            let verdict = surveyor.possible(&mut inquire(context, id, omitted, &flagged), &Not(Holds(id)));
            is_impossible(verdict, found.entry(id).or_default(), || undecided::item(context.base, id, "is needed"))
        };
        if is_implied(&nothing) && (omitted.is_empty() || is_implied(omitted)) {
            flagged.insert(id);
            implied.push(id);
        }
    }
    // Only constraints that stay are blamed.
    let reports = survey_each(survey, &implied, |surveyor, &id| {
        vec![report(context, id, &surveyor.blame(&mut inquire(context, id, &nothing, &flagged), &Not(Holds(id))))]
    });
    found.extend(implied.into_iter().zip(reports));
    found
}

fn report(context: Context, constraint: ItemId, blamed: &[ItemId]) -> Diagnostic {
    let message = match blamed {
        [] => message![constraint, " is true anyway, so it excludes no case"],
        blamed => message![constraint, " already follows from ", Message::list(blamed.iter().copied())],
    };
    Diagnostic {
        related: context.reasons(blamed),
        fixes: vec![fix("Remove the redundant constraint", Change::RemoveItem(constraint), true)],
        ..on_item(context.base, Code::RedundantConstraint, constraint, message)
    }
}

fn inquire<'a>(
    context: Context<'a>,
    constraint: ItemId,
    omitted: &'a Omissions,
    flagged: &'a FxHashSet<ItemId>,
) -> Inquiry<'a> {
    let view = View::from(context.base).omitting(omitted);
    context.inquire_of_redundancy(view, vec![Vertex::Item(constraint)], constraint).ignoring(flagged)
}
