//! Pure functions of values: arithmetic, comparisons, and whatever a format evaluates itself.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use crate::{Date, Number, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl Comparison {
    pub fn holds(self, ordering: Ordering) -> bool {
        match self {
            Self::Equal => ordering.is_eq(),
            Self::NotEqual => ordering.is_ne(),
            Self::Less => ordering.is_lt(),
            Self::LessOrEqual => ordering.is_le(),
            Self::Greater => ordering.is_gt(),
            Self::GreaterOrEqual => ordering.is_ge(),
        }
    }

    /// The comparison that means the same with its sides swapped.
    pub fn mirrored(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::LessOrEqual => Self::GreaterOrEqual,
            Self::Greater => Self::Less,
            Self::GreaterOrEqual => Self::LessOrEqual,
            Self::Equal | Self::NotEqual => self,
        }
    }

    pub fn symbol(self) -> &'static str {
        match self {
            Self::Equal => "=",
            Self::NotEqual => "!=",
            Self::Less => "<",
            Self::LessOrEqual => "<=",
            Self::Greater => ">",
            Self::GreaterOrEqual => ">=",
        }
    }
}

/// An expression that its own format evaluates.
pub trait ForeignFunction: Send + Sync {
    /// Two functions with the same identity must give the same result for the same operands.
    fn identity(&self) -> &str;

    /// An operand is `None` where it has no value.
    fn call(&self, operands: &[Option<&Value>]) -> Result<Option<Value>, Excess>;
}

impl PartialEq for dyn ForeignFunction {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for dyn ForeignFunction {}

impl Hash for dyn ForeignFunction {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}

impl fmt::Debug for dyn ForeignFunction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.identity())
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Function {
    Add,
    Subtract,
    Multiply,
    Divide,
    Negate,
    Min,
    Max,
    Abs,
    /// To a whole number, or to as many decimal places as a second operand gives. Halves go away from zero.
    Round,
    Days,
    /// Completed years, as in an age.
    Years,
    Compare(Comparison),
    /// Whether the first operand lies between the other two, both included.
    Between,
    /// Where the operand stands in a list, so that listed values compare in their declared order.
    Position(Arc<[Value]>),
    Foreign(Arc<dyn ForeignFunction>),
}

/// The limit that the working out of a value has outgrown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Excess {
    /// More than [`Number::MAX_DIGITS`].
    Digits,
    Values,
    Steps,
    Nesting,
}

impl Excess {
    pub const ALL: [Self; 4] = [Self::Digits, Self::Values, Self::Steps, Self::Nesting];
}

impl fmt::Display for Excess {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Digits => "a computed number has too many digits",
            Self::Values => "a name has too many values at once",
            Self::Steps => "an expression takes too many steps, or builds too large a value",
            Self::Nesting => "calls nest too deeply, as when a function calls itself without end",
        })
    }
}

impl Function {
    /// Whether an operand without a value always leaves the result without one.
    pub fn is_strict(&self) -> bool {
        !matches!(self, Self::Foreign(_))
    }

    /// Whether operands of the right types, all with a value, always give a value.
    pub fn is_total(&self) -> bool {
        !matches!(self, Self::Divide | Self::Round | Self::Position(_) | Self::Foreign(_))
    }

    pub fn apply(&self, operands: &[Option<&Value>]) -> Result<Option<Value>, Excess> {
        let result = match self {
            Self::Foreign(function) => function.call(operands)?,
            _ => self.evaluate(operands),
        };
        match result {
            Some(Value::Number(number)) if number.is_too_large() => Err(Excess::Digits),
            result => Ok(result),
        }
    }

    fn evaluate(&self, operands: &[Option<&Value>]) -> Option<Value> {
        let value = |index: usize| operands.get(index).copied().flatten();
        let number = |index| value(index)?.as_number();
        let date = |index| value(index)?.as_date();
        let order = |left, right| {
            let (left, right) = (value(left)?, value(right)?);
            left.is_same_kind(right).then(|| left.cmp(right))
        };
        Some(match self {
            Self::Add => Value::Number(number(0)? + number(1)?),
            Self::Subtract => Value::Number(number(0)? - number(1)?),
            Self::Multiply => Value::Number(number(0)? * number(1)?),
            Self::Divide => Value::Number(number(0)?.checked_div(number(1)?)?),
            Self::Negate => Value::Number(&Number::ZERO - number(0)?),
            Self::Min | Self::Max if operands.contains(&None) => return None,
            Self::Min => operands.iter().flatten().copied().min()?.clone(),
            Self::Max => operands.iter().flatten().copied().max()?.clone(),
            Self::Abs => Value::Number(number(0)?.abs()),
            Self::Round if operands.len() == 1 => Value::Number(number(0)?.round()),
            Self::Round => Value::Number(round_to_places(number(0)?, number(1)?)?),
            Self::Days => (date(1)?.duration_since(date(0)?).as_hours() / 24).into(),
            Self::Years => completed_years(date(0)?, date(1)?).into(),
            Self::Compare(comparison @ (Comparison::Equal | Comparison::NotEqual)) => {
                Value::Bool(comparison.holds(value(0)?.cmp(value(1)?)))
            }
            Self::Compare(comparison) => Value::Bool(comparison.holds(order(0, 1)?)),
            Self::Between => Value::Bool(order(0, 1)?.is_ge() & order(0, 2)?.is_le()),
            Self::Position(list) => (list.iter().position(|listed| Some(listed) == value(0))? as i64).into(),
            Self::Foreign(_) => return None,
        })
    }
}

fn round_to_places(number: &Number, places: &Number) -> Option<Number> {
    let places = places.to_i64().filter(|places| places.unsigned_abs() as usize <= Number::MAX_DIGITS)?;
    let scale = Number::power_of_ten(places as i32);
    (number * &scale).round().checked_div(&scale)
}

fn completed_years(from: Date, to: Date) -> i64 {
    if to < from {
        return -completed_years(to, from);
    }
    let before_anniversary = (to.month(), to.day()) < (from.month(), from.day());
    i64::from(to.year() - from.year()) - i64::from(before_anniversary)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn on_dates(function: Function, from: &str, to: &str) -> Option<Value> {
        let [from, to] = [from, to].map(|text| Value::Date(text.parse().unwrap()));
        function.apply(&[Some(&from), Some(&to)]).unwrap()
    }

    #[test]
    fn dates() {
        assert_eq!(on_dates(Function::Days, "2024-02-28", "2024-03-01"), Some(2.into()));
        assert_eq!(on_dates(Function::Years, "2000-06-15", "2018-06-14"), Some(17.into()));
        assert_eq!(on_dates(Function::Years, "2000-06-15", "2018-06-15"), Some(18.into()));
        assert_eq!(on_dates(Function::Years, "2018-06-14", "2000-06-15"), Some((-17).into()));
    }

    #[test]
    fn an_unknown_operand_gives_no_value() {
        assert_eq!(Function::Max.apply(&[Some(&1.into()), None]), Ok(None));
    }

    #[test]
    fn runaway_numbers_are_refused() {
        let large = Value::Number(Number::power_of_ten(900));
        assert_eq!(Function::Multiply.apply(&[Some(&large), Some(&large)]), Err(Excess::Digits));
    }
}
