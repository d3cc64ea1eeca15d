//! What a word stands for, as far as lowering cares.

use std::sync::Arc;

use rulelens_model::{Role, Type, Value};
use rustc_hash::FxHashMap;

/// The kinds of value that can be compared. In a tie, an undeclared hypothesis gets the later one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Sort {
    YesNo,
    Words,
    Date,
    Number,
}

impl Sort {
    pub const ALL: [Self; 4] = [Self::YesNo, Self::Words, Self::Date, Self::Number];

    pub fn of(value: &Value) -> Self {
        match value {
            Value::Bool(_) => Self::YesNo,
            Value::Number(_) => Self::Number,
            Value::Date(_) => Self::Date,
            Value::Text(_) | Value::Rich(_) => Self::Words,
        }
    }

    fn of_type(ty: &Type) -> Self {
        match ty {
            Type::YesNo => Self::YesNo,
            Type::Int(..) | Type::Number(..) => Self::Number,
            Type::Date(..) => Self::Date,
            Type::Listed(values) if values.iter().all(|value| value.is_same_kind(&values[0])) => Self::of(&values[0]),
            Type::Listed(_) | Type::Text | Type::Like(_) | Type::Any => Self::Words,
        }
    }

    pub fn inferred_type(self) -> Type {
        match self {
            Self::YesNo => Type::YesNo,
            Self::Words => Type::Any,
            Self::Date => Type::Date(None, None),
            Self::Number => Type::Number(None, None),
        }
    }

    pub fn describe(self) -> &'static str {
        match self {
            Self::YesNo => "yes/no",
            Self::Words => "a word",
            Self::Date => "a date",
            Self::Number => "a number",
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) enum Meaning {
    #[default]
    Nothing,
    Let,
    Name(Arc<Profile>),
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Profile {
    pub role: Role,
    pub is_declared: bool,
    pub optional: bool,
    pub is_set: bool,
    /// `None` while an error hides it. Such a name may be used in any way.
    pub ty: Option<Type>,
    pub sort: Option<Sort>,
    /// Where each listed value stands.
    places: FxHashMap<Value, usize>,
}

impl Profile {
    pub fn declared(role: Role, optional: bool, is_set: bool, ty: Option<Type>) -> Self {
        let places = match &ty {
            Some(Type::Listed(values)) => values.iter().cloned().zip(0..).collect(),
            _ => FxHashMap::default(),
        };
        Self { role, is_declared: true, optional, is_set, sort: ty.as_ref().map(Sort::of_type), ty, places }
    }

    pub fn inferred(sort: Option<Sort>) -> Self {
        Self { is_declared: false, ..Self::declared(Role::Hypothesis, false, false, sort.map(Sort::inferred_type)) }
    }

    pub fn place_of(&self, value: &Value) -> Option<usize> {
        self.places.get(value).copied()
    }

    pub fn listed(&self) -> Option<&Arc<[Value]>> {
        match &self.ty {
            Some(Type::Listed(values)) => Some(values),
            _ => None,
        }
    }

    pub fn admits(&self, value: &Value) -> bool {
        match &self.ty {
            None => true,
            Some(Type::Listed(_)) => self.places.contains_key(value),
            Some(Type::Any) => Sort::of(value) == Sort::Words,
            Some(ty) => ty.admits(value),
        }
    }
}
