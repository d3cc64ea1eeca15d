//! What a `typeRef` says about a value.

use std::sync::Arc;

use rulelens_model::{Comparison, Span, Text, Value, ValueSet};

use super::feel::{Expr, Kind, Val};

#[derive(Clone, Default)]
pub struct Shape {
    pub kind: Option<Kind>,
    pub is_whole: bool,
    pub allowed: Option<Allowed>,
    pub components: Arc<[(Text, Shape)]>,
    /// How many simple values its components hold in all.
    pub leaves: usize,
}

/// Allowed values that are all constants or ranges of constants.
#[derive(Clone, PartialEq)]
pub struct Allowed {
    pub set: ValueSet,
    /// The single values, as they are written.
    pub listed: Vec<Value>,
    pub span: Span,
}

impl Shape {
    pub fn component(&self, name: &str) -> Option<&Self> {
        self.components.iter().find(|(own, _)| **own == *name).map(|(_, shape)| shape)
    }
}

impl Allowed {
    pub fn of(tests: &Expr, span: Span) -> Option<Self> {
        let mut listed = Vec::new();
        Some(Self { set: values(tests, &mut listed)?, listed, span })
    }
}

fn values(tests: &Expr, listed: &mut Vec<Value>) -> Option<ValueSet> {
    let mut each = |parts: &[Expr]| parts.iter().map(|part| values(part, listed)).collect::<Option<Vec<_>>>();
    match tests {
        Expr::Or(parts) => Some(ValueSet::union(each(parts)?)),
        Expr::And(parts) => each(parts)?.into_iter().reduce(|all, next| all.intersection(&next)),
        Expr::Not(excluded) => Some(values(excluded, &mut Vec::new())?.complement()),
        Expr::Compare(Comparison::Equal, pair) if pair[1].is_null() => Some(ValueSet::of([])),
        Expr::Compare(comparison, pair) if matches!(pair[0], Expr::Name(_)) => {
            let value = constant(&pair[1])?;
            listed.extend((*comparison == Comparison::Equal).then(|| value.clone()));
            Some(ValueSet::comparing(*comparison, value))
        }
        _ => None,
    }
}

/// A literal, or a date, time or duration that is written as a call.
fn constant(expr: &Expr) -> Option<Value> {
    match expr {
        Expr::Literal(value) => value.to_model(),
        Expr::Call(callee, arguments) if ["date", "duration"].iter().any(|name| callee.mentions(name)) => {
            rulelens_model::calendar::parse(arguments.first()?.1.as_literal().and_then(Val::text)?)
        }
        _ => None,
    }
}
