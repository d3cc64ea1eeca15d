//! Where a rule can match, as far as its plain tests tell.

use std::hash::BuildHasher;

use itertools::Itertools;
use rulelens_model::{Cut, Expr, Item, NameId, NodeId, RuleBase, Type, Value, ValueSet};
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

pub(super) type Interval = (f64, f64);
pub(crate) type Bounds = SmallVec<[(NameId, Interval); 8]>;

/// The tests that the item's condition demands outright. One without a set is that the name is not true.
pub(super) fn demands(item: &Item, is_dropped: impl Fn(NodeId) -> bool) -> SmallVec<[(NameId, Option<&ValueSet>); 8]> {
    let mut demands = SmallVec::new();
    let mut conjuncts = SmallVec::<[NodeId; 8]>::from_iter(item.condition());
    while let Some(node) = conjuncts.pop() {
        match &item.nodes[node].expr {
            _ if is_dropped(node) => {}
            Expr::And(parts) | Expr::Compound { all: true, parts } => conjuncts.extend(parts.iter().copied()),
            Expr::Test(name, set) => demands.push((*name, Some(set))),
            Expr::Not(inner) if let Expr::Test(name, set) = &item.nodes[*inner].expr => {
                demands.extend((*set == ValueSet::TRUE).then_some((*name, None)));
            }
            _ => {}
        }
    }
    demands
}

/// Intervals that single-valued names must lie in for the item's condition to be true.
pub(crate) fn bounds(base: &RuleBase, item: &Item, is_dropped: impl Fn(NodeId) -> bool) -> Bounds {
    const DEEPEST: usize = 3;
    let bound = |(name, set): (NameId, Option<&ValueSet>)| {
        let ty = &base.declaration(name).filter(|_| is_single(base, name, DEEPEST))?.ty;
        Some((name, set.map_or((*ty == Type::YesNo).then_some((0.0, 0.0)), |set| hull(ty, set))?))
    };
    demands(item, is_dropped).into_iter().filter_map(bound).collect()
}

/// Whether no case is within both.
pub(crate) fn are_apart(one: &Bounds, other: &Bounds) -> bool {
    one.iter().cartesian_product(other).any(|((name, a), (same, b))| name == same && (a.1 < b.0 || b.1 < a.0))
}

/// A finding that is no set, or what one formula makes of such names, as in the heading of a table's column.
fn is_single(base: &RuleBase, name: NameId, depth: usize) -> bool {
    let Some(declared) = base.declaration(name).filter(|declared| !declared.is_set) else { return false };
    base.is_finding(name)
        || matches!(base.concluders(name), [only] if depth > 0 && {
            let formula = base.item(*only);
            declared.ty.listed().is_none()
                && base.broken_concluders(name).is_empty()
                && formula.conclusions().len() == 1
                && formula.operands_of(name).all(|operand| is_single(base, operand, depth - 1))
        })
}

/// Floats only have to keep what overlaps overlapping, so they err outwards wherever they might be inexact.
fn hull(ty: &Type, set: &ValueSet) -> Option<Interval> {
    let widest =
        |points: &mut dyn Iterator<Item = f64>| points.map(|x| (x, x)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
    if let Some(listed) = ty.listed() {
        return widest(&mut listed.iter().positions(|value| set.contains(value)).map(|place| place as f64));
    }
    let intervals = set.intervals();
    if matches!(ty, Type::Text | Type::Any) {
        let hashes = intervals.iter().flat_map(|(low, _)| low).map(|cut| FxBuildHasher.hash_one(&cut.value) as f64);
        return widest(&mut { hashes }).filter(|_| set.is_finite());
    }
    let end = |cut: &Option<Cut>, outwards: f64| {
        let (point, is_exact) = match cut.as_ref().map(|cut| &cut.value) {
            Some(Value::Number(number)) => (number.to_f64(), number.is_short()),
            Some(Value::Date(date)) => (f64::from(date.year()) * 400.0 + f64::from(date.day_of_year()), true),
            _ => return outwards * f64::INFINITY,
        };
        let is_open = cut.as_ref().is_some_and(|cut| cut.above == (outwards < 0.0));
        match is_exact {
            true if is_open => point - outwards * (point.abs() * 1e-15 + 1e-300),
            true => point,
            false if point.is_finite() => point + outwards * (point.abs() * 1e-14 + 1e-299),
            false => outwards * f64::INFINITY,
        }
    };
    Some((end(&intervals.first()?.0, -1.0), end(&intervals.last()?.1, 1.0)))
}
