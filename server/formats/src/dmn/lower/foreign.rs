//! FEEL that the model has no words for, as functions that it can call.

use std::sync::Arc;

use rulelens_model::{Excess, ForeignFunction, Function, Rich, Value};

use crate::dmn::feel::Val;

pub type Operands<'a> = &'a [Option<&'a Value>];

/// Functions with the same identity must give the same results.
pub fn foreign(identity: String, call: impl Fn(Operands) -> Result<Val, Excess> + Send + Sync + 'static) -> Function {
    Function::Foreign(Arc::new(Foreign { identity, call }))
}

struct Foreign<Call> {
    identity: String,
    call: Call,
}

impl<Call: Fn(Operands) -> Result<Val, Excess> + Send + Sync> ForeignFunction for Foreign<Call> {
    fn identity(&self) -> &str {
        &self.identity
    }

    fn call(&self, operands: &[Option<&Value>]) -> Result<Option<Value>, Excess> {
        within_bounds((self.call)(operands)?.to_model(), operands)
    }
}

/// Whether a constant may take the place of its expression. If not, the cases that need it are refused.
pub fn is_within_bounds(constant: &Val) -> bool {
    within_bounds(constant.to_model(), &[]).is_ok()
}

/// A chain of decisions could otherwise double a value, or nest it deeper, at every link.
fn within_bounds(result: Option<Value>, operands: Operands) -> Result<Option<Value>, Excess> {
    const LARGEST: usize = 100_000;
    const DEEPEST: usize = 200;
    let (size, depth) = extent(result.as_ref());
    let is_too_large = size > LARGEST && operands.iter().all(|&operand| extent(operand).0 < size);
    if is_too_large || depth > DEEPEST { Err(Excess::Steps) } else { Ok(result) }
}

/// How many values it holds, with one for every 16 bytes of text, and how deep they nest.
fn extent(value: Option<&Value>) -> (usize, usize) {
    let add = |(size, depth): (usize, usize), member: &Option<Value>| {
        let (more, inner) = extent(member.as_ref());
        (size + more, depth.max(inner + 1))
    };
    match (value.and_then(Value::as_rich), value.and_then(Value::as_text)) {
        (Some(Rich::List(members)), _) => members.iter().fold((1, 1), add),
        (Some(Rich::Record(members)), _) => members.iter().map(|(_, member)| member).fold((1, 1), add),
        (_, text) => (1 + text.map_or(0, |text| text.len() / 16), 0),
    }
}
