//! Numbers as people and spreadsheets write them.

use rulelens_model::Number;

/// What stands between the whole part of a number and its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum DecimalMark {
    Point,
    Comma,
}

impl DecimalMark {
    /// The mark that a cell proves its table to use: `38,5` does, `1,234` does not.
    pub(super) fn shown_by(cell: &str) -> Option<Self> {
        match (Self::Point.read(cell), Self::Comma.read(cell)) {
            (Some(_), None) => Some(Self::Point),
            (None, Some(_)) => Some(Self::Comma),
            _ => None,
        }
    }

    fn read(self, cell: &str) -> Option<Number> {
        let (mark, other) = if self == Self::Point { ('.', ',') } else { (',', '.') };
        let cell: String = cell.chars().map(plain_sign).collect();
        let (whole, fraction) = cell.split_at(cell.find(mark).unwrap_or(cell.len()));
        let is_group_mark = |letter: char| letter == other || letter.is_whitespace() || "'’".contains(letter);
        let groups: Vec<&str> = whole.split(is_group_mark).collect();
        if let [first, middle @ .., last] = groups.as_slice() {
            let first = first.trim_start_matches(['-', '+']);
            // India groups by two digits above the thousands.
            let is_grouped = (1..=3).contains(&first.len())
                && !first.starts_with('0')
                && middle.iter().all(|group| (2..=3).contains(&group.len()))
                && last.len() == 3;
            is_grouped.then_some(())?;
        }
        Number::parse(&(groups.concat() + &fraction.replacen(mark, ".", 1)))
    }
}

/// Without typographic dashes, and the wide forms of East Asian keyboards.
fn plain_sign(letter: char) -> char {
    match letter {
        '−' | '–' => '-',
        '＋'..='９' => char::from((u32::from(letter) - u32::from('＋')) as u8 + b'+'),
        _ => letter,
    }
}

/// Whether it is such as `25.000`, which is one number with a decimal point and another with a decimal comma.
pub(super) fn point_may_group(cell: &str) -> bool {
    let cell = cell.trim();
    cell.len() <= "-999.999".len()
        && cell.contains('.')
        && DecimalMark::Point.read(cell).zip(DecimalMark::Comma.read(cell)).is_some_and(|(one, other)| one != other)
}

/// What is known of how a table writes numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum NumberStyle {
    Shown(DecimalMark),
    /// Nothing but that `1.234` is, as everywhere in computing, a fraction.
    Plain,
    /// Not even that, as in a table with semicolons.
    Unknown,
}

impl NumberStyle {
    pub(super) fn parse(self, cell: &str) -> Result<Number, String> {
        let is_plain = !cell.contains('.') || matches!(self, Self::Plain | Self::Shown(DecimalMark::Point));
        if let Some(number) = is_plain.then(|| Number::parse(cell)).flatten() {
            return Ok(number);
        }
        match (DecimalMark::Point.read(cell), DecimalMark::Comma.read(cell), self) {
            (Some(number), None, _) | (None, Some(number), _) => Ok(number),
            (Some(number), _, Self::Shown(DecimalMark::Point)) => Ok(number),
            (_, Some(number), Self::Shown(DecimalMark::Comma)) => Ok(number),
            (Some(one), Some(other), _) if one == other => Ok(one),
            (Some(one), Some(other), _) => Err(format!(
                "`{cell}` may mean {one} or {other}: write it without a thousands separator, or with a fourth decimal"
            )),
            (None, None, _) => fraction(cell).ok_or_else(|| complaint(cell)),
        }
    }
}

fn complaint(cell: &str) -> String {
    let cause = match cell {
        _ if Number::is_too_long(cell) => return format!("a number may have {} digits at most", Number::MAX_DIGITS),
        _ if !cell.contains(char::is_numeric) => "is not a number",
        _ if cell.starts_with('(') || cell.ends_with('-') => "is not a plain number: write a minus sign before it",
        _ => "is not a plain number: write it without a unit, currency or percent sign",
    };
    format!("`{cell}` {cause}")
}

/// A computed value may have no end as a decimal, and is then written as `1/3`.
fn fraction(cell: &str) -> Option<Number> {
    let (numerator, denominator) = cell.split_once('/')?;
    let whole = |part| Number::parse(part).filter(Number::is_integer);
    whole(numerator)?.checked_div(&whole(denominator)?)
}
