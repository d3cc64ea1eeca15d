//! Times and durations, and their ISO 8601 spelling.

use std::cmp::Ordering;
use std::fmt;

use jiff::civil::{DateTime, Time};
use jiff::{SignedDuration, Span};

use crate::{Date, Number, Rich, Value};

const NANOSECONDS: i64 = 1_000_000_000;

/// What a clock shows, and how many seconds it is ahead of UTC. One without an offset is ordered as if it showed UTC.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Moment {
    pub local: DateTime,
    pub offset: Option<i32>,
}

impl Moment {
    pub const EPOCH: Self = Self { local: DateTime::constant(2000, 1, 1, 0, 0, 0, 0), offset: None };

    pub fn of_day(time: Time, offset: Option<i32>) -> Self {
        Self { local: Self::EPOCH.local.date().to_datetime(time), offset }
    }

    pub fn after_epoch(duration: SignedDuration) -> Option<Self> {
        Some(Self { local: Self::EPOCH.local.checked_add(duration).ok()?, offset: None })
    }

    pub fn since_epoch(self) -> SignedDuration {
        self.local.duration_since(Self::EPOCH.local) - SignedDuration::from_secs(self.offset.unwrap_or(0).into())
    }

    pub(super) fn zone(self) -> String {
        match self.offset.map(|seconds| (if seconds < 0 { '-' } else { '+' }, seconds.abs() / 60)) {
            None => String::new(),
            Some((_, 0)) => "Z".into(),
            Some((sign, minutes)) => format!("{sign}{:02}:{:02}", minutes / 60, minutes % 60),
        }
    }
}

impl Ord for Moment {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.since_epoch(), self.offset).cmp(&(other.since_epoch(), other.offset))
    }
}

impl PartialOrd for Moment {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

pub fn seconds(duration: SignedDuration) -> Number {
    let fraction = Number::from(i64::from(duration.subsec_nanos())).checked_div(&NANOSECONDS.into());
    &Number::from(duration.as_secs()) + &fraction.unwrap_or(Number::ZERO)
}

/// To the nearest nanosecond. `None` past a million years.
pub fn duration(seconds: &Number) -> Option<SignedDuration> {
    let whole = seconds.floor().to_i64().filter(|whole| whole.unsigned_abs() < 1 << 45)?;
    let nanoseconds = (&(seconds - &whole.into()) * &NANOSECONDS.into()).round().to_i64()?;
    Some(SignedDuration::new(whole, nanoseconds as i32))
}

/// Reads a date, a time, both with a `T` or a space between them, or a duration.
pub fn parse(text: &str) -> Option<Value> {
    if text.trim_start_matches('-').starts_with('P') {
        return parse_duration(text).map(Value::from);
    }
    let date = |text: &str| text.parse::<Date>().ok().filter(|_| text.len() == "2000-01-01".len());
    match text.split_once(['T', ' ']) {
        Some((day, time)) => {
            let time = parse_time(time)?;
            Some(Rich::DateTime(Moment { local: date(day)?.to_datetime(time.local.time()), ..time }).into())
        }
        None if text.contains(':') => Some(Rich::Time(parse_time(text)?).into()),
        None => date(text).map(Value::Date),
    }
}

fn parse_time(text: &str) -> Option<Moment> {
    let (clock, zone) = text.split_at(text.find(['Z', 'z', '+', '-']).unwrap_or(text.len()));
    let offset = match zone {
        "" => None,
        "Z" | "z" => Some(0),
        _ => {
            let ahead = zone[1..].parse::<Time>().ok()?.duration_since(Time::midnight()).as_secs() as i32;
            Some(if zone.starts_with('-') { -ahead } else { ahead })
        }
    };
    Some(Moment::of_day(clock.parse().ok().filter(|_| clock.contains(':'))?, offset))
}

fn parse_duration(text: &str) -> Option<Rich> {
    let span: Span = text.parse().ok()?;
    let months = i64::from(span.get_years()) * 12 + i64::from(span.get_months());
    let day_is_fixed = jiff::SpanRelativeTo::days_are_24_hours();
    let rest = span.years(0).months(0).to_duration(day_is_fixed).ok()?;
    match text.split('T').next()?.contains(['Y', 'M']) {
        true => rest.is_zero().then_some(Rich::Months(months)),
        false => Some(Rich::Duration(rest)),
    }
}

pub(super) fn write_months(f: &mut fmt::Formatter<'_>, months: i64) -> fmt::Result {
    f.write_str(if months < 0 { "-P" } else { "P" })?;
    match (months.unsigned_abs() / 12, months.unsigned_abs() % 12) {
        (0, months) => write!(f, "{months}M"),
        (years, 0) => write!(f, "{years}Y"),
        (years, months) => write!(f, "{years}Y{months}M"),
    }
}

pub(super) fn write_duration(f: &mut fmt::Formatter<'_>, duration: SignedDuration) -> fmt::Result {
    let days = duration.abs().as_hours() / 24;
    let rest = duration.abs() - SignedDuration::from_hours(days * 24);
    let sign = if duration.is_negative() { "-" } else { "" };
    match (days, rest.is_zero()) {
        (0, _) => write!(f, "{sign}{rest}"),
        (_, true) => write!(f, "{sign}P{days}D"),
        (_, false) => write!(f, "{sign}P{days}D{}", &rest.to_string()[1..]),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_are_read_and_written() {
        let moments = ["2024-02-29", "15:13:00", "00:00:01.5-05:30", "2018-07-29T15:13:00Z"];
        for text in moments.into_iter().chain(["P1Y2M", "-P3M", "P0M", "PT0S", "P2D", "-P1DT2H3M4.5S"]) {
            assert_eq!(parse(text).map(|value| value.to_string()).as_deref(), Some(text));
        }
        assert_eq!(parse("PT36H"), parse("P1DT12H"));
        for text in ["", "P", "P1M1D", "2023-02-29", "25:00:00", "20240229", "Paris", "10:00:00+"] {
            assert_eq!(parse(text), None, "{text}");
        }
    }

    #[test]
    fn moments_are_ordered_across_offsets() {
        assert!(parse("2024-01-01T00:30:00+01:00") < parse("2023-12-31T23:45:00Z"));
    }
}
