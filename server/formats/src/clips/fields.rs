//! What is known of the fields of a slot, be it in a pattern or in an assertion.

use std::fmt;

use itertools::Itertools;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Field<'a> {
    OneOf(Vec<&'a str>),
    NoneOf(Vec<&'a str>),
    /// Any number of any values.
    Many,
}

pub type Fields<'a> = Vec<Field<'a>>;

impl<'a> Field<'a> {
    /// One value, of which nothing is known.
    pub const ONE: Self = Self::NoneOf(Vec::new());

    pub fn constant(&self) -> Option<&'a str> {
        match self {
            Self::OneOf(values) if values.len() == 1 => Some(values[0]),
            _ => None,
        }
    }

    /// A field that can be all that either can.
    pub fn or(self, other: Self) -> Self {
        const MOST_VALUES: usize = 64;
        match (self, other) {
            (Self::Many, _) | (_, Self::Many) => Self::Many,
            (Self::OneOf(some), Self::OneOf(more)) if some.len() + more.len() <= MOST_VALUES => {
                Self::OneOf(some.into_iter().chain(more).unique().collect())
            }
            _ => Self::ONE,
        }
    }

    pub fn meets(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::OneOf(some), Self::OneOf(others)) => some.iter().any(|value| others.contains(value)),
            (Self::OneOf(some), Self::NoneOf(excluded)) | (Self::NoneOf(excluded), Self::OneOf(some)) => {
                some.iter().any(|value| !excluded.contains(value))
            }
            _ => true,
        }
    }
}

/// Whether some sequence of values fits both.
pub fn can_match(left: &[Field], right: &[Field]) -> bool {
    distance(left, right) == 0
}

/// How many fields must be changed, added or dropped before the two can match.
pub fn distance(left: &[Field], right: &[Field]) -> usize {
    let is_many = |field: Option<&Field>| field == Some(&Field::Many);
    // After each round, `row[j]` is the distance between `left[i..]` and `right[j..]`.
    let mut row = vec![0; right.len() + 1];
    for i in (0..=left.len()).rev() {
        let mut diagonal = 0;
        for j in (0..=right.len()).rev() {
            let (one, other) = (left.get(i), right.get(j));
            let skip = usize::from(!is_many(one) && !is_many(other));
            let ways = [
                one.map(|_| row[j] + skip),
                other.map(|_| row[j + 1] + skip),
                one.zip(other).map(|(one, other)| diagonal + usize::from(!one.meets(other))),
            ];
            diagonal = std::mem::replace(&mut row[j], ways.into_iter().flatten().min().unwrap_or(0));
        }
    }
    row[0]
}

impl fmt::Display for Field<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OneOf(values) => values.iter().format("|").fmt(f),
            Self::NoneOf(values) if values.is_empty() => f.write_str("?"),
            Self::NoneOf(values) => write!(f, "~{}", values.iter().format("&~")),
            Self::Many => f.write_str("$?"),
        }
    }
}

/// `(relation a ?)`, or `(relation (slot a ?))`.
pub fn written(relation: &str, slot: &str, fields: &[Field]) -> String {
    let fields: String = fields.iter().map(|field| format!(" {field}")).collect();
    if slot.is_empty() { format!("({relation}{fields})") } else { format!("({relation} ({slot}{fields}))") }
}
