//! What is plain from the tests of findings that no constraint bears on, and so spares the solver a question.

use std::borrow::Cow;

use itertools::Itertools;
use rulelens_logic::representative;
use rulelens_model::{Expr, Item, NameId, NodeId, Quantifier, RuleBase, Type, Value, ValueSet, Vertex};
use smallvec::SmallVec;

/// Whether the condition joins, with `and`, `or`, `not` and `N of`, tests that can each go either way, of different
/// findings that no constraint bears on. Then it can be true, and each of its parts makes a difference.
pub(crate) fn is_free_choice(base: &RuleBase, item: &Item) -> bool {
    let mut tested = SmallVec::<[NameId; 8]>::new();
    let mut pending = SmallVec::<[NodeId; 8]>::from_iter(item.condition());
    while let Some(node) = pending.pop() {
        let expr = &item.nodes[node].expr;
        let is_reachable = |bound: &u32| (1..=expr.operands().len()).contains(&(*bound as usize));
        if matches!(expr, Expr::And(_) | Expr::Or(_) | Expr::Not(_))
            || matches!(expr, Expr::Quantified(Quantifier::AtLeast, bound, _) if is_reachable(bound))
        {
            pending.extend(expr.operands().iter().copied());
            continue;
        }
        let Some((name, ty, set)) = free_test(base, item, node) else { return false };
        let has_value_outside = obvious_values(ty, &set).any(|value| !set.contains(value));
        if member(ty, &set).is_none() || !has_value_outside && member(ty, &set.complement()).is_none() {
            return false;
        }
        tested.push(name);
    }
    tested.sort_unstable();
    tested.windows(2).all(|pair| pair[0] != pair[1])
}

/// Values that meet the tests of free findings which the condition demands outright.
pub(crate) fn fitting(base: &RuleBase, item: &Item) -> SmallVec<[(NameId, Value); 8]> {
    let mut sets = SmallVec::<[(NameId, &Type, Cow<ValueSet>); 8]>::new();
    for node in item.conjuncts() {
        let test = match &item.nodes[node].expr {
            Expr::Not(inner) => {
                free_test(base, item, *inner).map(|(name, ty, set)| (name, ty, Cow::Owned(set.complement())))
            }
            _ => free_test(base, item, node),
        };
        match test.as_ref().and_then(|(name, ..)| sets.iter_mut().find(|(other, ..)| other == name)) {
            Some((.., earlier)) => {
                *earlier = Cow::Owned(test.map_or(ValueSet::all(), |(.., set)| set.intersection(earlier)))
            }
            None => sets.extend(test),
        }
    }
    sets.into_iter().filter_map(|(name, ty, set)| Some((name, member(ty, &set)?))).collect()
}

pub(crate) fn is_free(base: &RuleBase, name: NameId) -> bool {
    base.is_finding(name) && !base.is_set(name) && !base.is_guarded(Vertex::Name(name))
}

/// A test, or a chain of tests, of one free finding.
fn free_test<'a>(base: &'a RuleBase, item: &'a Item, node: NodeId) -> Option<(NameId, &'a Type, Cow<'a, ValueSet>)> {
    let (name, set) = match &item.nodes[node].expr {
        Expr::Test(name, set) => (*name, Cow::Borrowed(set)),
        Expr::Compound { all: true, parts } => {
            match parts.iter().map(|&part| &item.nodes[part].expr).collect_tuple()? {
                (Expr::Test(name, low), Expr::Test(other, high)) if name == other => {
                    (*name, Cow::Owned(low.intersection(high)))
                }
                _ => return None,
            }
        }
        _ => return None,
    };
    Some((name, &base.declaration(name).filter(|_| is_free(base, name))?.ty, set))
}

fn member(ty: &Type, set: &ValueSet) -> Option<Value> {
    let obvious = obvious_values(ty, set).find(|value| set.contains(value)).cloned();
    obvious.or_else(|| ty.listed().is_none().then(|| representative(ty, set))?)
}

/// The type's listed values, or else those of its values that it or the set ends at.
fn obvious_values<'a>(ty: &'a Type, set: &'a ValueSet) -> impl Iterator<Item = &'a Value> {
    let (min, max) = ty.bounds();
    let ends = set.edges().chain(min).chain(max).filter(|value| ty.listed().is_none() && ty.admits(value));
    ty.listed().unwrap_or_default().iter().chain(ends)
}
