//! Evidence that clears most rules of a large table at once, and so spares the solver a question for each.
//! It only ever finds that there is nothing to report.

use itertools::Itertools;
use rulelens_engine::{Column, Evaluator, Facts, Lanes, Overlay, Store, Words};
use rulelens_logic::representative;
use rulelens_model::{Block, Expr, Item, ItemId, NameId, NodeId, Quantifier, RuleBase, Type, Value, ValueSet, Vertex};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::context::Context;
use crate::crowd::is_large;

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
        if member(ty, &set).is_none() || member(ty, &set.complement()).is_none() {
            return false;
        }
        tested.push(name);
    }
    tested.sort_unstable();
    tested.windows(2).all(|pair| pair[0] != pair[1])
}

/// Rules for much-concluded names that some case shows to be the only one that fires for the name. Each gets a case
/// made to fit it, in which all else is as plain as can be.
pub(crate) fn sole_concluders(context: Context, rules: &[ItemId]) -> FxHashSet<ItemId> {
    let Context { base, prover, .. } = context;
    let (batch, valid) = prover.simulation();
    let mut sole = FxHashSet::default();
    let large = rules
        .iter()
        .filter_map(|&rule| Some((plainly_concluded(base, rule).filter(|&name| is_large(base, name))?, rule)));
    for (name, rules) in large.into_group_map().into_iter().filter(|_| !valid.is_empty()) {
        let concluders = base.concluders(name);
        let default = concluders.iter().map(|&id| base.item(id)).find(|item| item.as_rule().is_none());
        let read = concluders.iter().flat_map(|&id| base.item(id).reads()).unique().filter(|&name| is_free(base, name));
        let plain = valid.iter().next().unwrap_or(0);
        let read = read.map(|finding| {
            (finding, batch.column(finding).in_lane(plain).map(|(value, _)| value.clone()).collect_vec())
        });
        let read = read.collect_vec();
        for chunk in rules.chunks(valid.count()).take_while(|_| !context.limits.is_cancelled()) {
            let mut wanted = FxHashMap::<NameId, Vec<(Value, usize)>>::default();
            for (&rule, lane) in chunk.iter().zip(valid.iter()) {
                fitting(base, base.item(rule))
                    .into_iter()
                    .for_each(|(finding, value)| wanted.entry(finding).or_default().push((value, lane)));
            }
            let mut facts = Overlay::on(batch);
            for (finding, plain) in &read {
                let own = wanted.remove(finding).unwrap_or_default();
                let rest = !own.iter().map(|(_, lane)| *lane).collect::<Lanes>();
                let own = own.into_iter().map(|(value, lane)| (value, Lanes::from_iter([lane])));
                facts.set_column(
                    *finding,
                    Column::from_masks(own.chain(plain.iter().map(|value| (value.clone(), rest)))),
                );
            }
            let alone = valid & fire_alone(base, name, read.iter().map(|(finding, _)| *finding), &mut facts);
            let mut evaluator = Evaluator::<Words>::default();
            sole.extend(chunk.iter().copied().filter(|&rule| {
                let item = base.item(rule);
                let is_default = |default: &Item| {
                    default
                        .constant(&default.conclusions()[0])
                        .is_none_or(|value| item.constant(&item.conclusions()[0]) == Some(value))
                };
                !default.is_some_and(is_default)
                    && !(alone & evaluator.outcome(base.into(), &facts, rule).holds).is_empty()
            }));
        }
    }
    sole
}

/// The cases in which exactly one rule for the name fires, now that these findings have changed.
fn fire_alone(
    base: &RuleBase,
    name: NameId,
    changed: impl Iterator<Item = NameId>,
    facts: &mut Overlay<Words>,
) -> Lanes {
    let rules = || base.concluders(name).iter().copied().filter(|&id| base.item(id).as_rule().is_some());
    let mut evaluator = Evaluator::<Words>::default();
    // Rules that test findings alone, as the rows of a table do, have nothing between them and the change.
    let horizon = base.rank(Vertex::Name(name));
    let is_direct = |id| base.item(id).follows().is_none() && base.item(id).reads().all(|read| base.is_finding(read));
    if !rules().all(is_direct) {
        evaluator.propagate(base.into(), facts, changed.map(Vertex::Name), |vertex| base.rank(vertex) < horizon);
    }
    let (once, twice) = rules().fold((Lanes::NONE, Lanes::NONE), |(once, twice), rule| {
        let fires = evaluator.outcome(base.into(), facts, rule).holds;
        (once | fires, twice | once & fires)
    });
    once & !twice
}

/// The first name that a rule outside any block or cycle gives a constant.
fn plainly_concluded(base: &RuleBase, id: ItemId) -> Option<NameId> {
    let item = base.item(id);
    let first = item.as_rule().filter(|rule| rule.block == Block::Outside)?.conclusions.first()?;
    (item.constant(first).is_some() && base.cycle(Vertex::Name(first.name)).is_none()).then_some(first.name)
}

/// Values that meet the tests of free findings which the condition demands outright.
fn fitting(base: &RuleBase, item: &Item) -> SmallVec<[(NameId, Value); 8]> {
    let mut sets = SmallVec::<[(NameId, &Type, ValueSet); 8]>::new();
    let mut conjuncts = SmallVec::<[NodeId; 8]>::from_iter(item.condition());
    while let Some(node) = conjuncts.pop() {
        let test = match &item.nodes[node].expr {
            Expr::And(parts) => {
                conjuncts.extend(parts.iter().copied());
                continue;
            }
            Expr::Not(inner) => free_test(base, item, *inner).map(|(name, ty, set)| (name, ty, set.complement())),
            _ => free_test(base, item, node),
        };
        match test.as_ref().and_then(|(name, ..)| sets.iter_mut().find(|(other, ..)| other == name)) {
            Some((.., earlier)) => *earlier = test.map_or(ValueSet::all(), |(.., set)| set).intersection(earlier),
            None => sets.extend(test),
        }
    }
    sets.into_iter().filter_map(|(name, ty, set)| Some((name, member(ty, &set)?))).collect()
}

fn is_free(base: &RuleBase, name: NameId) -> bool {
    base.is_finding(name) && !base.is_set(name) && !base.is_guarded(Vertex::Name(name))
}

/// A test, or a chain of tests, of one free finding.
fn free_test<'a>(base: &'a RuleBase, item: &Item, node: NodeId) -> Option<(NameId, &'a Type, ValueSet)> {
    let (name, set) = match &item.nodes[node].expr {
        Expr::Test(name, set) => (*name, set.clone()),
        Expr::Compound { all: true, parts } => {
            match parts.iter().map(|&part| &item.nodes[part].expr).collect_tuple()? {
                (Expr::Test(name, low), Expr::Test(other, high)) if name == other => (*name, low.intersection(high)),
                _ => return None,
            }
        }
        _ => return None,
    };
    Some((name, &base.declaration(name).filter(|_| is_free(base, name))?.ty, set))
}

fn member(ty: &Type, set: &ValueSet) -> Option<Value> {
    match ty.listed() {
        Some(listed) => listed.iter().find(|value| set.contains(value)).cloned(),
        None => representative(ty, set),
    }
}
