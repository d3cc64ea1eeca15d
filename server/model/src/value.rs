//! What a name can hold.

pub mod calendar;
mod rich;

use std::fmt;
use std::mem::discriminant;
use std::sync::Arc;

pub use jiff::civil::Date;
pub use rich::Rich;

use crate::Number;

pub type Text = Arc<str>;

/// A bare word and a quoted string with the same letters are the same `Text`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Value {
    Bool(bool),
    Number(Number),
    Date(Date),
    Text(Text),
    Rich(Arc<Rich>),
}

impl Value {
    pub const TRUE: Self = Self::Bool(true);
    pub const FALSE: Self = Self::Bool(false);

    pub fn as_number(&self) -> Option<&Number> {
        match self {
            Self::Number(number) => Some(number),
            _ => None,
        }
    }

    pub fn as_text(&self) -> Option<&Text> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn as_date(&self) -> Option<Date> {
        match self {
            Self::Date(date) => Some(*date),
            _ => None,
        }
    }

    pub fn is_same_kind(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Rich(one), Self::Rich(other)) => discriminant(&**one) == discriminant(&**other),
            _ => discriminant(self) == discriminant(other),
        }
    }

    /// Equal, except that numbers may differ by less than 10⁻⁸, as in the tests of the DMN standard.
    pub fn is_near(&self, other: &Self) -> bool {
        let near =
            |a: &Option<Self>, b: &Option<Self>| a.as_ref().zip(b.as_ref()).map_or(a == b, |(a, b)| a.is_near(b));
        match (self, other, self.as_rich().zip(other.as_rich())) {
            (Self::Number(a), Self::Number(b), _) => (a - b).abs() < Number::power_of_ten(-8),
            (.., Some((Rich::List(a), Rich::List(b)))) => {
                a.len() == b.len() && a.iter().zip(b).all(|(a, b)| near(a, b))
            }
            (.., Some((Rich::Record(a), Rich::Record(b)))) => {
                a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.0 == b.0 && near(&a.1, &b.1))
            }
            _ => self == other,
        }
    }

    pub fn as_rich(&self) -> Option<&Rich> {
        match self {
            Self::Rich(rich) => Some(rich),
            _ => None,
        }
    }
}

impl From<Rich> for Value {
    fn from(rich: Rich) -> Self {
        Self::Rich(Arc::new(rich))
    }
}

impl From<i64> for Value {
    fn from(whole: i64) -> Self {
        Self::Number(whole.into())
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

/// As it stands in a table cell: text has no quotes.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(value) => value.fmt(f),
            Self::Number(value) => value.fmt(f),
            Self::Date(value) => value.fmt(f),
            Self::Text(value) => value.fmt(f),
            Self::Rich(value) => value.fmt(f),
        }
    }
}
