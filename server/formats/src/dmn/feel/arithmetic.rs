//! Operators and properties of numbers, text, dates, times and durations.

use jiff::{SignedDuration, Span};
use rulelens_model::calendar::{self, Moment};
use rulelens_model::{Date, Number};

use super::decimal::{self, Rounding};
use super::{Operator, Val};

pub fn apply(operator: Operator, left: &Val, right: &Val) -> Option<Val> {
    match operator {
        Operator::Add => add(left, right).or_else(|| add(right, left)),
        Operator::Subtract => between(right, left).or_else(|| add(left, &negate(right)?)),
        Operator::Multiply => {
            let (scaled, factor) = if left.number().is_some() { (right, left) } else { (left, right) };
            with_amount(scaled, &amount(scaled)? * factor.number()?)
        }
        Operator::Divide if left.kind() == right.kind() => {
            decimal::fit(amount(left)?.checked_div(&amount(right)?)?).map(Val::Number)
        }
        Operator::Divide => with_amount(left, amount(left)?.checked_div(right.number()?)?),
        Operator::Power => decimal::power(left.number()?, right.number()?).map(Val::Number),
    }
}

pub fn negate(value: &Val) -> Option<Val> {
    with_amount(value, -&amount(value)?)
}

/// A number, or a duration in months or seconds.
pub fn amount(value: &Val) -> Option<Number> {
    match value {
        Val::Number(number) => Some(number.clone()),
        Val::Months(months) => Some((*months).into()),
        Val::Duration(duration) => Some(calendar::seconds(*duration)),
        _ => None,
    }
}

pub fn with_amount(like: &Val, amount: Number) -> Option<Val> {
    match like {
        Val::Months(_) => decimal::round(&amount, 0, Rounding::Down).to_i64().map(Val::Months),
        Val::Duration(_) => calendar::duration(&amount).map(Val::Duration),
        _ => decimal::fit(amount).map(Val::Number),
    }
}

pub fn midnight(date: Date) -> Moment {
    Moment { local: date.into(), offset: None }
}

fn add(left: &Val, right: &Val) -> Option<Val> {
    let months = |months: &i64| Span::new().try_months(*months).ok();
    Some(match (left, right) {
        (Val::Text(a), Val::Text(b)) => [&**a, b].concat().as_str().into(),
        (Val::Date(date), Val::Months(count)) => Val::Date(date.checked_add(months(count)?).ok()?),
        (Val::Date(date), Val::Duration(by)) => Val::Date(midnight(*date).local.checked_add(*by).ok()?.date()),
        (Val::DateTime(at), Val::Months(count)) => {
            Val::DateTime(Moment { local: at.local.checked_add(months(count)?).ok()?, ..*at })
        }
        (Val::DateTime(at), Val::Duration(by)) => {
            Val::DateTime(Moment { local: at.local.checked_add(*by).ok()?, ..*at })
        }
        (Val::Time(at), Val::Duration(by)) => Val::Time(Moment::of_day(at.local.time().wrapping_add(*by), at.offset)),
        _ if left.kind() == right.kind() => with_amount(left, &amount(left)? + &amount(right)?)?,
        _ => return None,
    })
}

fn between(from: &Val, to: &Val) -> Option<Val> {
    let instant = |value: &Val| match value {
        Val::Date(date) => Some(midnight(*date).since_epoch()),
        Val::DateTime(moment) => Some(moment.since_epoch()),
        _ => None,
    };
    Some(Val::Duration(match (from, to) {
        (Val::Time(from), Val::Time(to)) => to.since_epoch() - from.since_epoch(),
        _ => instant(to)? - instant(from)?,
    }))
}

/// What `value.name` is, for anything but a context or a list.
pub fn property(value: &Val, name: &str) -> Option<Val> {
    let whole: i64 = match (value, name) {
        (Val::Date(date), "year") => date.year().into(),
        (Val::Date(date), "month") => date.month().into(),
        (Val::Date(date), "day") => date.day().into(),
        (Val::Date(date), "weekday") => date.weekday().to_monday_one_offset().into(),
        (Val::Date(_), "hour" | "minute" | "second") => 0,
        (Val::Time(at) | Val::DateTime(at), "hour") => at.local.hour().into(),
        (Val::Time(at) | Val::DateTime(at), "minute") => at.local.minute().into(),
        (Val::Time(at) | Val::DateTime(at), "second") => at.local.second().into(),
        (Val::Time(at) | Val::DateTime(at), "time offset") => {
            return Some(Val::Duration(SignedDuration::from_secs(at.offset?.into())));
        }
        (Val::DateTime(at), _) => return property(&Val::Date(at.local.date()), name),
        (Val::Months(months), "years") => months / 12,
        (Val::Months(months), "months") => months % 12,
        (Val::Duration(duration), "days") => duration.as_hours() / 24,
        (Val::Duration(duration), "hours") => duration.as_hours() % 24,
        (Val::Duration(duration), "minutes") => duration.as_mins() % 60,
        (Val::Duration(duration), "seconds") => duration.as_secs() % 60,
        _ => return None,
    };
    Some(whole.into())
}
