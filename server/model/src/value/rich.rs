//! Values that the rule language has no words for, and that other formats compute with.

use std::fmt::{self, Write};

use itertools::Itertools;
use jiff::SignedDuration;

use super::calendar::{self, Moment};
use crate::{Number, Text, Value};

/// A member that is `None` is null.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Rich {
    /// A duration in years and months.
    Months(i64),
    Duration(SignedDuration),
    /// A time of day, on [`Moment::EPOCH`]'s date.
    Time(Moment),
    DateTime(Moment),
    List(Vec<Option<Value>>),
    /// Ascending by key.
    Record(Vec<(Text, Option<Value>)>),
}

impl Rich {
    /// The key of the JSON object that marks text as a date, time or duration: `{"@": "2024-02-29"}`.
    pub const CALENDAR_KEY: &str = "@";

    pub fn record(members: impl IntoIterator<Item = (Text, Option<Value>)>) -> Self {
        Self::Record(members.into_iter().sorted_by(|a, b| a.0.cmp(&b.0)).collect())
    }

    pub fn noun(&self) -> &'static str {
        match self {
            Self::Months(_) => "years and months duration",
            Self::Duration(_) => "days and time duration",
            Self::Time(_) => "time",
            Self::DateTime(_) => "date and time",
            Self::List(_) => "list",
            Self::Record(_) => "record",
        }
    }

    /// Its place among the values of its kind, in months or seconds.
    pub fn ordinal(&self) -> Option<Number> {
        match self {
            Self::Months(months) => Some((*months).into()),
            Self::Duration(duration) => Some(calendar::seconds(*duration)),
            Self::Time(moment) | Self::DateTime(moment) => Some(calendar::seconds(moment.since_epoch())),
            Self::List(_) | Self::Record(_) => None,
        }
    }

    /// The value of the same kind that has this ordinal.
    pub fn with_ordinal(&self, ordinal: &Number) -> Option<Self> {
        let moment = || Moment::after_epoch(calendar::duration(ordinal)?);
        match self {
            Self::Months(_) => ordinal.to_i64().map(Self::Months),
            Self::Duration(_) => calendar::duration(ordinal).map(Self::Duration),
            Self::Time(_) => moment().filter(|time| time.local.date() == Moment::EPOCH.local.date()).map(Self::Time),
            Self::DateTime(_) => moment().map(Self::DateTime),
            Self::List(_) | Self::Record(_) => None,
        }
    }
}

/// Times and durations as ISO 8601 writes them; lists and records as JSON.
impl fmt::Display for Rich {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Months(months) => calendar::write_months(f, *months),
            Self::Duration(duration) => calendar::write_duration(f, *duration),
            Self::Time(moment) => write!(f, "{}{}", moment.local.time(), moment.zone()),
            Self::DateTime(moment) => write!(f, "{}{}", moment.local, moment.zone()),
            Self::List(members) => write!(f, "[{}]", members.iter().map(|member| Json(member.as_ref())).format(", ")),
            Self::Record(members) => {
                let members = members.iter().format_with(", ", |(key, member), write| {
                    write(&format_args!("{}: {}", Json(Some(&Value::Text(key.clone()))), Json(member.as_ref())))
                });
                write!(f, "{{{members}}}")
            }
        }
    }
}

struct Json<'a>(Option<&'a Value>);

impl fmt::Display for Json<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            None => f.write_str("null"),
            Some(Value::Text(text)) => {
                f.write_char('"')?;
                text.chars().try_for_each(|letter| match letter {
                    '"' | '\\' => write!(f, "\\{letter}"),
                    ..' ' => write!(f, "\\u{:04x}", letter as u32),
                    _ => f.write_char(letter),
                })?;
                f.write_char('"')
            }
            Some(value @ (Value::Bool(_) | Value::Number(_))) => value.fmt(f),
            Some(Value::Rich(rich)) if rich.ordinal().is_none() => rich.fmt(f),
            Some(value) => write!(f, "{{\"{}\": \"{value}\"}}", Rich::CALENDAR_KEY),
        }
    }
}
