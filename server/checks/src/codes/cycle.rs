use std::collections::hash_map::Entry;

use itertools::Itertools;
use rulelens_model::{Code, Cycle, Diagnostic, ItemKind, RuleBase, Severity, Vertex, message};
use rustc_hash::FxHashMap;

use crate::wording::{on_item, related};

crate::page::define! {
    /// Rules depend on one another in a loop. Such rules fire until nothing new follows, so the loop has a meaning, but it
    /// is seldom intended and execution paths cannot be counted through it.
    ///
    /// It is an error when the loop passes through `not`, through what hides one (`at most`, `exactly`, `iff`, the left of
    /// `implies`, `first`, `default`, `count`, an upper bound on `cf`), or through a computed value. The result would then
    /// depend on the order of firing.
    ///
    /// ## Bad
    ///
    /// ```rulebase
    /// finding fever
    /// class infection
    /// if fever or infection then inflamed
    /// if inflamed then infection
    /// ```
    ///
    /// ## Good
    ///
    /// ```rulebase
    /// finding fever
    /// class infection
    /// if fever then inflamed
    /// if inflamed then infection
    /// ```
    PAGE
}

/// Each question about a rule on a cycle goes round all of it, so one slip that closes a long chain must not raise them.
pub(crate) fn is_too_large(cycle: &Cycle) -> bool {
    cycle.members.len() > 500
}

pub(crate) fn check(base: &RuleBase, cycle: &Cycle) -> Vec<Diagnostic> {
    let found = report(base, cycle);
    let unjudged = (cycle.negation.is_none() && is_too_large(cycle)).then(|| {
        let message = "the rules of this loop are too many to be checked for other faults until the loop is broken";
        Diagnostic::new(Code::Undecided, found.subject.clone(), found.span, message)
    });
    [found].into_iter().chain(unjudged).collect()
}

fn report(base: &RuleBase, cycle: &Cycle) -> Diagnostic {
    const MOST_SPELLED: usize = 12;
    let first = cycle.members[0];
    let steps = match cycle.negation {
        Some((from, to)) if from == to => vec![to],
        Some((from, to)) => shortest_path(base, to, from),
        None => shortest_path(base, first, first).split_off(1),
    };
    let mut names =
        steps.iter().filter_map(|step| step.as_name()).map(|name| format!("`{}`", base.text(name))).collect_vec();
    let start = names.first().cloned();
    if names.len() > MOST_SPELLED {
        let hidden = names.split_off(MOST_SPELLED - 1).len();
        names.push(format!("{hidden} more"));
    }
    let spelled = names.into_iter().chain(start).join(" → ");
    // A loop of computed values runs from name to name, and is shown at the rules that compute them.
    let computing = |(from, to): (&Vertex, &Vertex)| {
        let (from, to) = (from.as_name()?, to.as_name()?);
        base.concluders(to).iter().copied().find(|&rule| base.item(rule).operands_of(to).contains(&from))
    };
    let rules = steps
        .iter()
        .filter_map(|step| step.as_item())
        .chain(steps.iter().circular_tuple_windows().filter_map(computing));
    let rules = rules.unique().sorted_by_key(|&rule| base.position(rule)).collect_vec();
    let message = match cycle.negation.map(|(from, to)| hidden_negation(base, from, to)) {
        Some(cause) => format!("these rules have no meaning: the loop {spelled} passes through {cause}"),
        None => format!("these rules depend on one another in a loop: {spelled}"),
    };
    let mut diagnostic = on_item(base, Code::Cycle, rules[0], message.into());
    if cycle.negation.is_some() {
        diagnostic.severity = Severity::Error;
    }
    let others = rules.iter().skip(1).take(MOST_SPELLED);
    diagnostic.related = others.map(|&rule| related(base, rule, message![rule, " is part of the loop"])).collect();
    diagnostic
}

fn hidden_negation(base: &RuleBase, from: Vertex, to: Vertex) -> String {
    let is_default = |&id: &_| matches!(base.item(id).kind, ItemKind::Default(_));
    match (from, to) {
        (Vertex::Name(name), Vertex::Item(_)) => format!("a test that `{}` can make false", base.text(name)),
        (Vertex::Item(_), Vertex::Item(_)) => "the order of a `first` block".into(),
        (_, Vertex::Name(name)) if base.concluders(name).iter().any(is_default) => {
            format!("the default of `{}`", base.text(name))
        }
        (_, Vertex::Name(name)) => format!("the computed value of `{}`", base.text(name)),
    }
}

/// Within their cycle, of at least one step, with both ends.
fn shortest_path(base: &RuleBase, from: Vertex, to: Vertex) -> Vec<Vertex> {
    let mut next = FxHashMap::default();
    RuleBase::reach([to], |vertex| {
        let mut inputs = base.inputs(vertex);
        inputs.retain(|input| base.leader(*input) == base.leader(to));
        for &input in &inputs {
            if let Entry::Vacant(unseen) = next.entry(input) {
                unseen.insert(vertex);
            }
        }
        inputs
    });
    let onwards =
        std::iter::successors(next.get(&from).copied(), |step| next.get(step).copied().filter(|_| *step != to));
    [from].into_iter().chain(onwards).collect()
}
