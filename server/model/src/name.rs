//! What is known about a name: its role and its type.

use std::fmt;
use std::sync::Arc;

use itertools::Itertools;

use crate::{Rich, Span, Text, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Finding,
    Hypothesis,
    Class,
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Finding => "finding",
            Self::Hypothesis => "hypothesis",
            Self::Class => "class",
        })
    }
}

/// Bounds are inclusive.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    YesNo,
    /// One of these values, which are ordered as listed.
    Listed(Arc<[Value]>),
    Int(Option<Value>, Option<Value>),
    Number(Option<Value>, Option<Value>),
    Date(Option<Value>, Option<Value>),
    Text,
    /// Any time, duration, list or record of the same kind as this example.
    Like(Arc<Rich>),
    /// Whatever it is given, as for an undeclared hypothesis that is given words.
    Any,
}

impl Type {
    pub fn bounds(&self) -> (Option<&Value>, Option<&Value>) {
        match self {
            Self::Int(min, max) | Self::Number(min, max) | Self::Date(min, max) => (min.as_ref(), max.as_ref()),
            _ => (None, None),
        }
    }

    /// The values of a yes/no or listed type, in their order.
    pub fn listed(&self) -> Option<&[Value]> {
        match self {
            Self::YesNo => Some(&[Value::FALSE, Value::TRUE]),
            Self::Listed(values) => Some(values),
            _ => None,
        }
    }

    pub fn admits(&self, value: &Value) -> bool {
        let is_right_kind = match (self, value) {
            (Self::Listed(values), _) => values.contains(value),
            (Self::Like(example), Value::Rich(rich)) => example.noun() == rich.noun(),
            (Self::Int(..), Value::Number(number)) => number.is_integer(),
            (Self::YesNo, Value::Bool(_)) | (Self::Number(..), Value::Number(_)) | (Self::Any, _) => true,
            (Self::Date(..), Value::Date(_)) | (Self::Text, Value::Text(_)) => true,
            _ => false,
        };
        let (min, max) = self.bounds();
        is_right_kind && min.is_none_or(|min| min <= value) && max.is_none_or(|max| value <= max)
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Listed(values) => return values.iter().format(" | ").fmt(f),
            Self::YesNo => "yes/no",
            Self::Int(..) => "int",
            Self::Number(..) => "number",
            Self::Date(..) => "date",
            Self::Text => "text",
            Self::Like(example) => example.noun(),
            Self::Any => "any value",
        })?;
        match self.bounds() {
            (None, None) => Ok(()),
            (min, max) => write!(f, " {}..{}", min.iter().format(""), max.iter().format("")),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Declaration {
    pub role: Role,
    pub ty: Type,
    /// A finding that may be unknown, or a class that may be left without a value.
    pub optional: bool,
    /// It may hold several values, or none.
    pub is_set: bool,
    /// What a finding holds when a case leaves it out. The default of any other name is an item.
    pub default: Option<Value>,
    /// The name where it is declared; `None` for a hypothesis that exists by being concluded.
    pub span: Option<Span>,
    pub doc: Option<Text>,
}

impl Declaration {
    pub fn new(role: Role, ty: Type, span: Option<Span>) -> Self {
        Self { role, ty, optional: false, is_set: false, default: None, span, doc: None }
    }

    /// What a finding holds when a case leaves it out; `None` when such a case is refused.
    pub fn values_when_left_out(&self) -> Option<&[Value]> {
        match &self.default {
            Some(default) => Some(std::slice::from_ref(default)),
            None if self.optional || self.is_set => Some(&[]),
            None if self.ty == Type::YesNo => Some(&[Value::FALSE]),
            None => None,
        }
    }

    /// Whether some case leaves this finding without a value.
    pub fn may_be_unknown(&self) -> bool {
        self.values_when_left_out().is_some_and(<[Value]>::is_empty)
    }

    /// Whether the two differ in nothing but their place and documentation.
    pub(crate) fn means_the_same(&self, other: &Self) -> bool {
        (self.role, &self.ty, self.optional, self.is_set, &self.default)
            == (other.role, &other.ty, other.optional, other.is_set, &other.default)
    }
}
