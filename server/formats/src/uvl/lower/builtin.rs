//! `len`, `floor` and `ceil`, which the rule language lacks.

use rulelens_model::{Excess, ForeignFunction, Value};

use crate::uvl::document::Builtin;

impl ForeignFunction for Builtin {
    fn identity(&self) -> &str {
        match self {
            Self::Length => "len(…)",
            Self::Floor => "floor(…)",
            Self::Ceiling => "ceil(…)",
        }
    }

    fn call(&self, operands: &[Option<&Value>]) -> Result<Option<Value>, Excess> {
        Ok(match (self, operands) {
            (Self::Length, [Some(Value::Text(text))]) => Some((text.chars().count() as i64).into()),
            (Self::Floor, [Some(Value::Number(number))]) => Some(Value::Number(number.floor())),
            (Self::Ceiling, [Some(Value::Number(number))]) => Some(Value::Number(number.ceil())),
            _ => None,
        })
    }
}
