//! The one pass that judges redundancy: rules, then conditions, then constraints, each from last to first and on what
//! the earlier removals leave. Removing all that it flags therefore changes no result.

use std::cmp::Reverse;

use itertools::Itertools;
use rulelens_engine::{Omission, Omissions};
use rulelens_logic::Survey;
use rulelens_model::{Code, ItemId, ItemKind};

use crate::agenda::Territory;
use crate::codes::{redundant_condition, redundant_constraint, redundant_rule};
use crate::context::Context;
use crate::sole::sole_concluders;
use crate::verdicts::{Filing, Topic, Verdicts};

/// The rules come last to first. What is flagged is added to `omitted`.
pub(crate) fn of_rules(context: Context, rules: &[ItemId], omitted: &mut Omissions) -> Vec<Filing> {
    let mut filings = rules.iter().map(|&rule| (Topic::Redundancy(rule), Vec::new())).collect_vec();
    let is_judged = |rule: ItemId| context.may_cut(rule) && !context.limits.is_cancelled();
    if context.wants(Code::RedundantRule) {
        let sole = sole_concluders(context, rules);
        for (&rule, (_, found)) in
            rules.iter().zip(&mut filings).filter(|(rule, _)| is_judged(**rule) && !sole.contains(*rule))
        {
            redundant_rule::check(context, rule, omitted, found);
        }
    }
    if context.wants(Code::RedundantCondition) {
        for (&rule, (_, found)) in rules.iter().zip(&mut filings).filter(|(rule, _)| is_judged(**rule)) {
            if !omitted.contains(&Omission::Item(rule)) {
                redundant_condition::check(context, rule, omitted, found);
            }
        }
    }
    filings
}

/// Its groups were judged apart. Through the constraints one removal can undo the grounds for another, so the groups
/// that have any are judged again as one, and the constraints on what that leaves.
pub(crate) fn of_territory(
    context: Context,
    territory: &Territory,
    survey: &Survey,
    verdicts: &Verdicts,
) -> Vec<Filing> {
    let is_flagged = |rule: &ItemId| !verdicts.on(Topic::Redundancy(*rule)).is_empty();
    let flagged = territory.groups.iter().filter(|rules| rules.iter().any(is_flagged)).flatten().copied();
    let mut omitted = Omissions::default();
    let rules = flagged.sorted_by_key(|&rule| Reverse(context.base.position(rule))).collect_vec();
    let mut filings = of_rules(context, &rules, &mut omitted);

    let is_judged = |&id: &ItemId| {
        context.wants(Code::RedundantConstraint)
            && context.may_cut(id)
            && matches!(context.base.item(id).kind, ItemKind::Constraint(_))
    };
    let needed = context.prover.needed_constraints(context.base, &territory.findings, |id| is_judged(&id));
    let open = territory.constraints.iter().copied().filter(|id| is_judged(id) && !needed.contains(id)).collect_vec();
    let mut found = redundant_constraint::check(context, survey, &open, &omitted);
    filings
        .extend(territory.constraints.iter().map(|id| (Topic::Redundancy(*id), found.remove(id).unwrap_or_default())));
    filings
}
