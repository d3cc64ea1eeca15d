//! Writing case tables that read back unchanged, and in which no cell becomes a formula.

use std::borrow::Cow;
use std::io::{self, Write};

use itertools::Itertools;
use rulelens_model::{Declaration, Rich, Role, RuleBase, Type, Value};

use super::cell::{MEMBER_SEPARATORS, NO_VALUE};
use super::header::{CASE_STATUS, STATUS};
use super::vocabulary::fold;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Separator {
    Comma,
    Tab,
}

pub struct TableWriter<Output: Write>(csv::Writer<Output>);

impl<Output: Write> TableWriter<Output> {
    /// Starts with the header row.
    pub fn new<'a>(
        output: Output,
        separator: Separator,
        headings: impl IntoIterator<Item = &'a str>,
    ) -> io::Result<Self> {
        let delimiter = if separator == Separator::Tab { b'\t' } else { b',' };
        let mut writer = Self(csv::WriterBuilder::new().delimiter(delimiter).from_writer(output));
        writer.row(headings.into_iter().map(label_text))?;
        Ok(writer)
    }

    /// Each cell comes from [`cell_text`] or [`label_text`], or is a status or a number.
    pub fn row<Cell: AsRef<str>>(&mut self, cells: impl IntoIterator<Item = Cell>) -> io::Result<()> {
        cells.into_iter().try_for_each(|cell| self.0.write_field(cell.as_ref())).map_err(unwrap_io)?;
        self.0.write_record(None::<&[u8]>).map_err(unwrap_io)
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// Keeps the kind of the error, by which a closed pipe is known.
fn unwrap_io(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    }
}

/// The heading of the status column, which gives way to a name of the rule base.
pub fn status_heading(base: &RuleBase) -> &'static str {
    if base.names().any(|(name, _)| fold(base.text(name)) == STATUS) { CASE_STATUS } else { STATUS }
}

/// Any text as a heading, or as the cell of a `name`, `id` or `note` column.
pub fn label_text(text: &str) -> Cow<'_, str> {
    if text.is_empty() || stands_bare(text) { text.into() } else { quoted(text).into() }
}

/// The cell that gives a finding these values, or expects them of a class or hypothesis.
pub fn cell_text(declaration: &Declaration, values: &[Value]) -> String {
    let spell = |value: &Value| match value {
        Value::Bool(truth) if declaration.ty == Type::YesNo => if *truth { "yes" } else { "no" }.to_string(),
        Value::Text(text) => {
            let could_be_other =
                declaration.ty == Type::Any && (text.contains(char::is_numeric) || text.parse::<bool>().is_ok());
            let could_be_several = declaration.is_set && text.contains(MEMBER_SEPARATORS);
            if stands_bare(text) && !could_be_other && !could_be_several { text.to_string() } else { quoted(text) }
        }
        // A spreadsheet would take `-P1D` for a formula.
        Value::Rich(rich) if rich.to_string().starts_with('-') => format!("{{\"{}\": \"{rich}\"}}", Rich::CALENDAR_KEY),
        // A spreadsheet would work out `-1/3`, and take `1/3` for a date.
        Value::Number(number) if number.decimal_places().is_none() && declaration.ty != Type::Any => {
            quoted(&number.to_string())
        }
        other => other.to_string(),
    };
    match values {
        [] if declaration.role == Role::Finding && declaration.may_be_unknown() => String::new(),
        [] if declaration.ty == Type::YesNo && !declaration.is_set => "no".into(),
        [] => NO_VALUE.into(),
        [value] => spell(value),
        _ => {
            let members = values.iter().map(spell).collect_vec();
            if members.iter().any(|member| member.starts_with(['"', '-'])) {
                let as_json = |(value, member): (&Value, String)| match value {
                    Value::Text(text) => quoted(text),
                    _ if member.starts_with('"') || member.parse::<f64>().is_ok() => member,
                    _ => quoted(&member),
                };
                format!("[{}]", values.iter().zip(members).map(as_json).join(", "))
            } else {
                members.join("; ")
            }
        }
    }
}

/// Whether text can be a cell as it is: neither a formula, nor changed by reading.
fn stands_bare(text: &str) -> bool {
    text.starts_with(|first: char| first.is_alphanumeric() || first == '_')
        && text.trim() == text
        && !text.contains(char::is_control)
        && unicode_normalization::is_nfc(text)
}

fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
