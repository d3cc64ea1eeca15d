//! Values, comparisons and arithmetic.

use std::fmt;

pub use jiff::civil::Date;

pub type Number = num_rational::Ratio<i128>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Value {
    Bool(bool),
    Number(Number),
    Date(Date),
    /// A word or a string.
    Text(&'static str),
}

impl Value {
    pub const TRUE: Self = Self::Bool(true);
    pub const FALSE: Self = Self::Bool(false);

    pub fn int(whole: i128) -> Self {
        Self::Number(whole.into())
    }
}

/// As in a table cell: text has no quotes, and a number is a decimal where it can be.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(value) => value.fmt(f),
            Self::Date(value) => value.fmt(f),
            Self::Text(value) => value.fmt(f),
            Self::Number(number) => match (1..12).find(|&places| (number * 10i128.pow(places)).is_integer()) {
                Some(places) if !number.is_integer() => {
                    let scale = 10i128.pow(places);
                    let scaled = (number * scale).to_integer();
                    let sign = if scaled < 0 { "-" } else { "" };
                    write!(f, "{sign}{}.{:02$}", scaled.abs() / scale, scaled.abs() % scale, places as usize)
                }
                _ => number.fmt(f),
            },
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

impl Op {
    pub const ALL: [Self; 6] = [Self::Eq, Self::Ne, Self::Lt, Self::Le, Self::Gt, Self::Ge];

    pub fn holds<T: Ord>(self, left: T, right: T) -> bool {
        match self {
            Self::Eq => left == right,
            Self::Ne => left != right,
            Self::Lt => left < right,
            Self::Le => left <= right,
            Self::Gt => left > right,
            Self::Ge => left >= right,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Function {
    Add,
    Subtract,
    Multiply,
    Divide,
    Min,
    Max,
    Abs,
    Round,
    Days,
    Years,
}

impl Function {
    /// # Panics
    /// On operands of the wrong type or number.
    pub fn apply(self, operands: &[Value]) -> Option<Value> {
        use Value::{Date as D, Number as N};
        let zero = Number::from(0);
        Some(match (self, operands) {
            (Self::Add, [N(a), N(b)]) => N(a + b),
            (Self::Subtract, [N(a), N(b)]) => N(a - b),
            (Self::Multiply, [N(a), N(b)]) => N(a * b),
            (Self::Divide, [N(_), N(b)]) if *b == zero => return None,
            (Self::Divide, [N(a), N(b)]) => N(a / b),
            (Self::Min, _) => *operands.iter().min()?,
            (Self::Max, _) => *operands.iter().max()?,
            (Self::Abs, [N(a)]) => N((*a).max(-a)),
            (Self::Round, [N(a)]) => N(a.round()),
            (Self::Days, [D(from), D(to)]) => Value::int((*to - *from).get_days().into()),
            (Self::Years, [D(from), D(to)]) => {
                // Written as YYYYMMDD, two dates differ by 10,000 for each completed year.
                let digits = |date: &Date| {
                    i128::from(date.year()) * 10_000 + i128::from(date.month()) * 100 + i128::from(date.day())
                };
                Value::int((digits(to) - digits(from)) / 10_000)
            }
            _ => panic!("{self:?} does not apply to {operands:?}"),
        })
    }
}
