//! Diagnostics as people and scripts see them: located, and with their messages spelled out.

use ropey::Rope;
use rulelens_formats::dmn::to_json;
use rulelens_model::{
    Code, Diagnostic, Given, ItemId, Message, Place, Related, RuleBase, Severity, Span, Subject, Text, Value,
};
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use crate::Model;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Report {
    pub code: Code,
    pub severity: Severity,
    pub subject: Option<String>,
    pub at: Location,
    pub message: String,
    pub related: Vec<RelatedReport>,
    pub witness: Option<Case>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RelatedReport {
    pub subject: Option<String>,
    pub at: Location,
    pub message: String,
}

/// A place, with the text that it is a place in.
#[derive(Clone)]
pub struct Location {
    pub place: Place,
    pub text: Rope,
}

/// Both count from 1, and columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LineColumn {
    pub line: usize,
    pub column: usize,
}

impl Location {
    pub fn start(&self) -> LineColumn {
        self.line_column(self.place.bytes.start)
    }

    pub fn end(&self) -> LineColumn {
        self.line_column(self.place.bytes.end)
    }

    pub fn excerpt(&self) -> String {
        self.text.get_byte_slice(self.place.bytes.clone()).map(String::from).unwrap_or_default()
    }

    fn line_column(&self, offset: usize) -> LineColumn {
        let character = self.text.byte_to_char(offset.min(self.text.len_bytes()));
        let line = self.text.char_to_line(character);
        LineColumn { line: line + 1, column: character - self.text.line_to_char(line) + 1 }
    }
}

impl PartialEq for Location {
    fn eq(&self, other: &Self) -> bool {
        self.place == other.place
    }
}

impl Eq for Location {}

impl std::fmt::Debug for Location {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (start, end) = (self.start(), self.end());
        write!(f, "{}:{}:{}-{}:{}", self.place.file.display(), start.line, start.column, end.line, end.column)
    }
}

/// A whole case by the findings' names. It serialises as a line of a JSON Lines case table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Case(pub Vec<(Text, Vec<Value>)>);

impl Case {
    pub fn new(base: &RuleBase, given: &[Given]) -> Self {
        Self(given.iter().map(|given| (base.text(given.name).clone(), given.values.to_vec())).collect())
    }
}

impl Serialize for Case {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, values)| (name, Cell(values))))
    }
}

struct Cell<'a>(&'a [Value]);

impl Serialize for Cell<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            [] => serializer.serialize_none(),
            // A number is written digit for digit, since a float would round it. A fraction has to be a string.
            [value] => match RawValue::from_string(to_json(value)) {
                Ok(json) => json.serialize(serializer),
                Err(_) => serializer.collect_str(value),
            },
            values => serializer.collect_seq(values.chunks(1).map(Cell)),
        }
    }
}

/// Whether a diagnostic with this code says that part of the text could not be understood.
pub(crate) fn is_reading_error(code: Code) -> bool {
    matches!(code, Code::SyntaxError | Code::TypeError | Code::DuplicateName)
}

impl Model {
    pub fn location(&self, span: Span) -> Option<Location> {
        let place = self.locate(span)?;
        Some(Location { text: self.text(&place.file)?.clone(), place })
    }

    /// Counts from 1.
    pub fn line(&self, span: Span) -> Option<usize> {
        let place = self.locate(span)?;
        self.line_of(&place)
    }

    fn line_of(&self, place: &Place) -> Option<usize> {
        Some(self.text(&place.file)?.try_byte_to_line(place.bytes.start).ok()? + 1)
    }

    /// "`reject_young`", or "the rule on line 14".
    pub fn mention(&self, id: ItemId) -> String {
        let Some(item) = self.base().get(id) else { return "a statement that was removed".into() };
        let by_line = || {
            let place = self.locate(item.span)?;
            let file = place.file.file_name().filter(|_| self.files().nth(1).is_some());
            let file = file.map(|name| format!(" of {}", name.display())).unwrap_or_default();
            Some(format!("the {} on line {}{file}", item.noun(), self.line_of(&place)?))
        };
        let by_label = item.label.as_ref().map(|label| format!("`{label}`"));
        by_label.or_else(by_line).unwrap_or_else(|| format!("a {}", item.noun()))
    }

    pub fn render(&self, message: &Message) -> String {
        message.render(|item| self.mention(item))
    }

    /// A name or label, or `rule@LINE`.
    pub fn subject(&self, subject: &Subject) -> Option<String> {
        match subject {
            Subject::Item(id) => {
                let item = self.base().get(*id)?;
                let by_line = || Some(format!("{}@{}", item.noun(), self.line(item.span)?));
                item.label.as_deref().map(String::from).or_else(by_line)
            }
            Subject::Text(text) => Some(text.to_string()),
            Subject::None => None,
        }
    }

    /// Without its witness. `None` once its text is gone.
    pub fn report(&self, diagnostic: &Diagnostic) -> Option<Report> {
        let related = |related: &Related| {
            let (subject, message) = (self.subject(&related.subject), self.render(&related.message));
            Some(RelatedReport { subject, at: self.location(related.span)?, message })
        };
        Some(Report {
            code: diagnostic.code,
            severity: diagnostic.severity,
            subject: self.subject(&diagnostic.subject),
            at: self.location(diagnostic.span)?,
            message: self.render(&diagnostic.message),
            related: diagnostic.related.iter().filter_map(related).collect(),
            witness: None,
        })
    }

    /// The conditions that proofs do not decide, in no particular order.
    pub fn opaque_conditions(&self) -> Vec<Location> {
        let base = self.base();
        let opaque = rulelens_checks::opaque_conditions(base, base.items().map(|(id, _)| id));
        opaque.into_iter().filter_map(|(item, node)| self.location(base.item(item).nodes[node].span)).collect()
    }

    /// All that keeps cases from being evaluated.
    pub fn errors(&self) -> Vec<Report> {
        let inexact = self.source().inexact().and_then(|cause| self.report(&cause));
        self.reading_errors().into_iter().chain(inexact).collect()
    }

    /// The parts of the text that could not be understood.
    pub fn reading_errors(&self) -> Vec<Report> {
        let diagnostics = self.source().diagnostics();
        let errors =
            diagnostics.iter().filter(|found| is_reading_error(found.code) && found.severity == Severity::Error);
        errors.filter_map(|error| self.report(error)).collect()
    }
}

#[cfg(test)]
mod tests {
    use rulelens_model::Number;

    use super::*;

    #[test]
    fn a_case_is_exact_json() {
        let third = Number::from(1).checked_div(&3.into()).unwrap();
        let long = Number::parse("0.12345678901234567890123").unwrap();
        let values = [vec![], vec![Value::Number(third)], vec![Value::Number(long)], vec![Value::TRUE, "1".into()]];
        let case = Case(["a", "b", "c", "d"].map(Text::from).into_iter().zip(values).collect());
        let json = r#"{"a":null,"b":"1/3","c":0.12345678901234567890123,"d":[true,"1"]}"#;
        assert_eq!(serde_json::to_string(&case).unwrap(), json);
    }
}
