//! What an expression evaluates to.

use std::cmp::Ordering;
use std::sync::Arc;

use jiff::SignedDuration;
use rulelens_model::calendar::Moment;
use rulelens_model::{Comparison, Date, Number, Rich, Text, Value};

use super::Lambda;

#[derive(Clone, Default)]
pub enum Val {
    #[default]
    Null,
    Boolean(bool),
    Number(Number),
    Text(Text),
    Date(Date),
    Time(Moment),
    DateTime(Moment),
    Months(i64),
    Duration(SignedDuration),
    List(Arc<[Val]>),
    Context(Arc<[(Text, Val)]>),
    Range(Arc<[(Comparison, Val)]>),
    Function(Arc<Closure>),
}

pub struct Closure {
    pub lambda: Arc<Lambda>,
    pub captured: Vec<(Text, Val)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Boolean,
    Number,
    Text,
    Date,
    Time,
    DateTime,
    Months,
    Duration,
    List,
    Context,
    Range,
    Function,
}

impl Kind {
    /// The built-in types, as the standard and the engines spell them.
    pub fn named(name: &str) -> Option<Self> {
        Some(match name.split('<').next()?.trim().to_lowercase().as_str() {
            "boolean" => Self::Boolean,
            "number" | "integer" | "int" | "long" | "double" | "decimal" => Self::Number,
            "string" => Self::Text,
            "date" => Self::Date,
            "time" => Self::Time,
            "date and time" | "datetime" => Self::DateTime,
            "years and months duration" | "yearmonthduration" => Self::Months,
            "days and time duration" | "daytimeduration" => Self::Duration,
            "list" | "collection" => Self::List,
            "context" => Self::Context,
            "range" => Self::Range,
            "function" => Self::Function,
            _ => return None,
        })
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Boolean => "boolean",
            Self::Number => "number",
            Self::Text => "string",
            Self::Date => "date",
            Self::Time => "time",
            Self::DateTime => "date and time",
            Self::Months => "years and months duration",
            Self::Duration => "days and time duration",
            Self::List => "list",
            Self::Context => "context",
            Self::Range => "range",
            Self::Function => "function",
        }
    }
}

impl Val {
    pub fn kind(&self) -> Option<Kind> {
        Some(match self {
            Self::Null => return None,
            Self::Boolean(_) => Kind::Boolean,
            Self::Number(_) => Kind::Number,
            Self::Text(_) => Kind::Text,
            Self::Date(_) => Kind::Date,
            Self::Time(_) => Kind::Time,
            Self::DateTime(_) => Kind::DateTime,
            Self::Months(_) => Kind::Months,
            Self::Duration(_) => Kind::Duration,
            Self::List(_) => Kind::List,
            Self::Context(_) => Kind::Context,
            Self::Range(_) => Kind::Range,
            Self::Function(_) => Kind::Function,
        })
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    pub fn truth(&self) -> Option<bool> {
        if let Self::Boolean(truth) = self { Some(*truth) } else { None }
    }

    pub fn number(&self) -> Option<&Number> {
        if let Self::Number(number) = self { Some(number) } else { None }
    }

    pub fn whole(&self) -> Option<i64> {
        self.number()?.floor().to_i64()
    }

    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// Where a list is expected, any other value is a list of one.
    pub fn list(&self) -> Option<&[Self]> {
        match self {
            Self::Null => None,
            Self::List(members) => Some(members),
            single => Some(std::slice::from_ref(single)),
        }
    }

    pub fn entries(&self) -> Option<&[(Text, Self)]> {
        if let Self::Context(entries) = self { Some(entries) } else { None }
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entries()?.iter().rfind(|(name, _)| **name == *key).map(|(_, value)| value)
    }

    /// `None` between values that have no order.
    pub fn order(&self, other: &Self) -> Option<Ordering> {
        Some(match (self, other) {
            (Self::Number(a), Self::Number(b)) => a.cmp(b),
            (Self::Text(a), Self::Text(b)) => a.cmp(b),
            (Self::Date(a), Self::Date(b)) => a.cmp(b),
            (Self::Months(a), Self::Months(b)) => a.cmp(b),
            (Self::Duration(a), Self::Duration(b)) => a.cmp(b),
            (Self::Time(a), Self::Time(b)) | (Self::DateTime(a), Self::DateTime(b)) => {
                a.since_epoch().cmp(&b.since_epoch())
            }
            _ => return None,
        })
    }

    /// `None` between values of different types.
    pub fn equals(&self, other: &Self) -> Option<bool> {
        match (self, other) {
            (Self::Null, _) | (_, Self::Null) => Some(self.is_null() && other.is_null()),
            (Self::Boolean(a), Self::Boolean(b)) => Some(a == b),
            (Self::List(a), Self::List(b)) => Some(a.len() == b.len() && a.iter().zip(&**b).all(|(a, b)| a.is(b))),
            (Self::Context(a), Self::Context(b)) => {
                Some(a.len() == b.len() && a.iter().all(|(key, a)| other.get(key).is_some_and(|b| a.is(b))))
            }
            (Self::Range(a), Self::Range(b)) => {
                Some(a.len() == b.len() && a.iter().zip(&**b).all(|(a, b)| a.0 == b.0 && a.1.is(&b.1)))
            }
            _ => self.order(other).map(Ordering::is_eq),
        }
    }

    pub fn is(&self, other: &Self) -> bool {
        self.equals(other) == Some(true)
    }

    pub fn compare(&self, comparison: Comparison, other: &Self) -> Option<bool> {
        match comparison {
            Comparison::Equal => self.equals(other),
            Comparison::NotEqual => self.equals(other).map(|equal| !equal),
            _ => self.order(other).map(|order| comparison.holds(order)),
        }
    }

    /// Whether it is the other, lies in that range, or is in that list.
    pub fn is_in(&self, other: &Self) -> Option<bool> {
        match other {
            Self::Range(ends) => all(ends.iter().map(|(how, end)| self.compare(*how, end))),
            Self::List(members) => Some(
                self.is(other)
                    || members.iter().any(|member| match member {
                        Self::Range(_) => self.is_in(member) == Some(true),
                        _ => self.is(member),
                    }),
            ),
            _ => self.equals(other),
        }
    }

    /// How many values and bytes it holds, if that is at most `limit`.
    pub fn size(&self, limit: usize) -> Option<usize> {
        let add = |sum: usize, member: &Self| Some(sum + member.size(limit.checked_sub(sum)?)?);
        match self {
            Self::Text(text) => Some(1 + text.len() / 16),
            Self::List(members) => members.iter().try_fold(1, add),
            Self::Context(entries) => entries.iter().map(|(_, member)| member).try_fold(1, add),
            _ => Some(1),
        }
        .filter(|&size| size <= limit)
    }

    /// Ranges and functions are no results, and count as null.
    pub fn to_model(&self) -> Option<Value> {
        Some(match self {
            Self::Null | Self::Range(_) | Self::Function(_) => return None,
            Self::Boolean(truth) => Value::Bool(*truth),
            Self::Number(number) => Value::Number(number.clone()),
            Self::Text(text) => Value::Text(text.clone()),
            Self::Date(date) => Value::Date(*date),
            Self::Time(moment) => Rich::Time(*moment).into(),
            Self::DateTime(moment) => Rich::DateTime(*moment).into(),
            Self::Months(months) => Rich::Months(*months).into(),
            Self::Duration(duration) => Rich::Duration(*duration).into(),
            Self::List(members) => Rich::List(members.iter().map(Self::to_model).collect()).into(),
            Self::Context(entries) => Rich::record(entries.iter().map(|(key, it)| (key.clone(), it.to_model()))).into(),
        })
    }
}

/// Three-valued `and`: false wins over null.
pub fn all(truths: impl IntoIterator<Item = Option<bool>>) -> Option<bool> {
    let mut result = Some(true);
    for truth in truths {
        match truth {
            Some(false) => return truth,
            None => result = None,
            Some(true) => {}
        }
    }
    result
}

pub fn any(truths: impl IntoIterator<Item = Option<bool>>) -> Option<bool> {
    all(truths.into_iter().map(|truth| truth.map(|truth| !truth))).map(|none| !none)
}

impl From<&Value> for Val {
    fn from(value: &Value) -> Self {
        match value {
            Value::Bool(truth) => Self::Boolean(*truth),
            Value::Number(number) => Self::Number(number.clone()),
            Value::Date(date) => Self::Date(*date),
            Value::Text(text) => Self::Text(text.clone()),
            Value::Rich(rich) => match &**rich {
                Rich::Months(months) => Self::Months(*months),
                Rich::Duration(duration) => Self::Duration(*duration),
                Rich::Time(moment) => Self::Time(*moment),
                Rich::DateTime(moment) => Self::DateTime(*moment),
                Rich::List(members) => members.iter().map(|member| Self::from(member.as_ref())).collect(),
                Rich::Record(members) => {
                    Self::Context(members.iter().map(|(key, member)| (key.clone(), member.as_ref().into())).collect())
                }
            },
        }
    }
}

impl<T: Into<Self>> From<Option<T>> for Val {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

impl From<bool> for Val {
    fn from(truth: bool) -> Self {
        Self::Boolean(truth)
    }
}

impl From<i64> for Val {
    fn from(whole: i64) -> Self {
        Self::Number(whole.into())
    }
}

impl From<&str> for Val {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl FromIterator<Self> for Val {
    fn from_iter<I: IntoIterator<Item = Self>>(members: I) -> Self {
        Self::List(members.into_iter().collect())
    }
}
