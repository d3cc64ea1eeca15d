//! How the rows that match make a table's result.

use std::fmt;

use rulelens_model::Text;

use super::Val;
use super::builtins::{distinct, extreme, sum};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HitPolicy {
    Unique,
    Any,
    First,
    Priority,
    RuleOrder,
    OutputOrder,
    Collect(Option<Aggregation>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aggregation {
    Sum,
    Min,
    Max,
    /// Camunda's `COUNT`.
    Count,
    /// The standard's `COUNT`.
    CountDistinct,
}

pub struct Policy {
    pub table: Text,
    pub hit: HitPolicy,
    /// The name of each output, and its values from the highest priority down.
    pub outputs: Vec<(Text, Vec<Val>)>,
}

impl HitPolicy {
    pub fn is_single(self) -> bool {
        matches!(self, Self::Unique | Self::Any | Self::First | Self::Priority)
    }
}

impl fmt::Display for HitPolicy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Unique => "UNIQUE",
            Self::Any => "ANY",
            Self::First => "FIRST",
            Self::Priority => "PRIORITY",
            Self::RuleOrder => "RULE ORDER",
            Self::OutputOrder => "OUTPUT ORDER",
            Self::Collect(None) => "COLLECT",
            Self::Collect(Some(Aggregation::Sum)) => "COLLECT SUM",
            Self::Collect(Some(Aggregation::Min)) => "COLLECT MIN",
            Self::Collect(Some(Aggregation::Max)) => "COLLECT MAX",
            Self::Collect(Some(Aggregation::Count | Aggregation::CountDistinct)) => "COLLECT COUNT",
        })
    }
}

impl Policy {
    /// Rows with lower ranks come first.
    pub fn rank(&self, outputs: &[Val]) -> Vec<usize> {
        let place =
            |((_, listed), value): (&(Text, Vec<Val>), &Val)| listed.iter().take_while(|it| !it.is(value)).count();
        self.outputs.iter().zip(outputs).map(place).collect()
    }

    /// Each row is the list of its outputs, or null if it does not match. A table that breaks its policy gives null.
    pub fn result(&self, rows: &[Val], default: Val) -> Option<Val> {
        let mut hits: Vec<&[Val]> = rows.iter().filter_map(Val::list).collect();
        if hits.is_empty() && !default.is_null() {
            return Some(default);
        }
        if matches!(self.hit, HitPolicy::Priority | HitPolicy::OutputOrder) {
            hits.sort_by_cached_key(|outputs| self.rank(outputs));
        }
        let value = |outputs: &[Val]| match outputs {
            [only] => only.clone(),
            _ => Val::Context(self.outputs.iter().map(|(name, _)| name.clone()).zip(outputs.iter().cloned()).collect()),
        };
        let mut values: Vec<Val> = hits.into_iter().map(value).collect();
        if matches!(self.hit, HitPolicy::Collect(Some(_))) {
            values.retain(|value| !value.is_null());
        }
        match self.hit {
            HitPolicy::Unique if values.len() > 1 => None,
            HitPolicy::Any if values.iter().any(|value| !value.is(&values[0])) => None,
            HitPolicy::Unique | HitPolicy::Any | HitPolicy::First | HitPolicy::Priority => values.into_iter().next(),
            HitPolicy::RuleOrder | HitPolicy::OutputOrder | HitPolicy::Collect(None) => Some(Val::List(values.into())),
            HitPolicy::Collect(Some(Aggregation::Sum)) => sum(&values),
            HitPolicy::Collect(Some(Aggregation::Min)) => extreme(&values, std::cmp::Ordering::Less),
            HitPolicy::Collect(Some(Aggregation::Max)) => extreme(&values, std::cmp::Ordering::Greater),
            HitPolicy::Collect(Some(Aggregation::Count)) => Some((values.len() as i64).into()),
            HitPolicy::Collect(Some(Aggregation::CountDistinct)) => Some((distinct(&values).len() as i64).into()),
        }
    }
}
