//! Dates as people and spreadsheets write them.

use itertools::Itertools;
use rulelens_model::Date;

/// Which comes first in `03/04/2024`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum DateOrder {
    DayFirst,
    MonthFirst,
}

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

impl DateOrder {
    /// The order that a cell proves its table to use: `25/03/2024` does, `03/04/2024` does not.
    pub(super) fn shown_by(cell: &str) -> Option<Self> {
        match (Self::DayFirst.read(cell), Self::MonthFirst.read(cell)) {
            (Some(_), None) => Some(Self::DayFirst),
            (None, Some(_)) => Some(Self::MonthFirst),
            _ => None,
        }
    }

    fn read(self, cell: &str) -> Option<Date> {
        let cell = without_midnight(cell);
        if cell.len() == 8 && cell.bytes().all(|byte| byte.is_ascii_digit()) {
            return cell.parse().ok();
        }
        let words = cell.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
        let (first, second, third) = words.collect_tuple()?;
        let (year, month, day) = match self {
            _ if first.len() == 4 && first.parse::<i16>().is_ok() => (first, second, third),
            _ if month_named(first).is_some() => (third, first, second),
            // Nobody puts the month first between points.
            _ if month_named(second).is_some() || cell.contains('.') => (third, second, first),
            Self::DayFirst => (third, second, first),
            Self::MonthFirst => (third, first, second),
        };
        let day = ["st", "nd", "rd", "th"].iter().find_map(|ending| day.strip_suffix(ending)).unwrap_or(day);
        let year = year.parse().ok().filter(|_| year.len() == 4)?;
        Date::new(year, month_named(month).or_else(|| month.parse().ok())?, day.parse().ok()?).ok()
    }
}

pub(super) fn parse(cell: &str, order: Option<DateOrder>) -> Result<Date, String> {
    match (DateOrder::DayFirst.read(cell), DateOrder::MonthFirst.read(cell), order) {
        (Some(date), _, Some(DateOrder::DayFirst)) | (_, Some(date), Some(DateOrder::MonthFirst)) => Ok(date),
        (Some(one), Some(other), _) if one != other => {
            Err(format!("`{cell}` may mean {one} or {other}: write dates as YYYY-MM-DD"))
        }
        (Some(date), ..) | (_, Some(date), _) => Ok(date),
        (None, None, _) if cell.contains(':') => Err(format!("`{cell}` has a time of day: write dates as YYYY-MM-DD")),
        (None, None, _) if cell.len() == 5 && cell.parse::<u32>().is_ok() => {
            Err(format!("`{cell}` looks like a spreadsheet's day number: format the column as dates"))
        }
        (None, None, _) => Err(format!("`{cell}` is not a date with a four-digit year: write dates as YYYY-MM-DD")),
    }
}

fn month_named(word: &str) -> Option<i8> {
    let word = word.to_lowercase();
    MONTHS.iter().zip(1..).find(|(month, _)| word.len() >= 3 && month.starts_with(&word)).map(|(_, number)| number)
}

/// Programs that know only moments write a date as its first one.
fn without_midnight(cell: &str) -> &str {
    let Some(colon) = cell.find(':') else { return cell };
    let Some(gap) = cell[..colon].rfind([' ', 'T']) else { return cell };
    let time = &cell[gap + 1..];
    let time = time.strip_suffix(" AM").and_then(|time| time.strip_prefix("12")).unwrap_or(time);
    if time.chars().all(|letter| "0:.+Z".contains(letter)) { &cell[..gap] } else { cell }
}
