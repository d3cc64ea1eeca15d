//! What the text of one cell means for one name.

use std::borrow::Cow;

use itertools::Itertools;
use rulelens_model::graph::Values;
use rulelens_model::{Declaration, Expr, NameId, Number, Role, RuleBase, Type, Value, calendar, nearest};
use smallvec::SmallVec;
use unicode_normalization::UnicodeNormalization;

use super::date::{self, DateOrder};
use super::number::NumberStyle;
use super::vocabulary::{Ambiguous, Vocabulary, plain};
use crate::dmn::from_json;

pub(super) const NO_VALUE: &str = "-";
pub(super) const MEMBER_SEPARATORS: [char; 3] = [';', '|', ','];

pub(super) type CellValues = SmallVec<[Value; 1]>;

/// What a row expects of a class or hypothesis.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Expected {
    /// Exactly these values, in ascending order; there may be none.
    Values(CellValues),
    NotTrue,
    /// Written after `~`: this value, but for rounding in its numbers.
    Near(Value),
}

/// How one table writes what can be written in several ways.
#[derive(Clone, Copy, Debug)]
pub(super) struct Style {
    pub(super) numbers: NumberStyle,
    pub(super) dates: Option<DateOrder>,
}

pub(super) struct CellReader {
    pub(super) name: NameId,
    pub(super) declaration: Declaration,
    /// The values that it lists, that rules conclude or, for a finding that is text, that rules test.
    known: Option<Vocabulary<Value>>,
    is_computed: bool,
}

impl CellReader {
    pub(super) fn new(base: &RuleBase, name: NameId, declaration: &Declaration) -> Self {
        let words = |values: Vec<Value>| Vocabulary::new(values.into_iter().map(|value| (value.to_string(), value)));
        let known = match &declaration.ty {
            Type::Listed(values) => {
                // A parameter model's own spellings come last, so that they win.
                let notes = base.dialect.combining.iter().filter_map(|combining| combining.values.get(&name)).flatten();
                let aliases = values
                    .iter()
                    .zip(notes)
                    .flat_map(|(value, notes)| notes.spellings.iter().map(move |it| (it.to_string(), value)));
                let spellings = values.iter().map(|value| (value.to_string(), value)).chain(aliases);
                Some(Vocabulary::new(spellings.map(|(word, value)| (word, value.clone()))))
            }
            Type::Text if declaration.role == Role::Finding => {
                Some(Vocabulary::with_folding(tested_texts(base, name), plain))
            }
            Type::Text | Type::Any => Some(words(Values::of(base, name).iter().flatten().cloned().collect())),
            _ => None,
        };
        Self { name, declaration: declaration.clone(), known, is_computed: *Values::of(base, name) == [None] }
    }

    pub(super) fn is_finding(&self) -> bool {
        self.declaration.role == Role::Finding
    }

    /// The values of a finding, with what it holds when left out filled in.
    pub(super) fn given(&self, cell: &str, style: Style) -> Result<CellValues, String> {
        // Wide tables are mostly these.
        if let (Type::YesNo, "0" | "1" | "no" | "yes") = (&self.declaration.ty, cell) {
            return Ok(CellValues::from_buf([Value::Bool(matches!(cell, "1" | "yes"))]));
        }
        let is_dash = self.is_dash(cell) && (self.declaration.may_be_unknown() || self.declaration.is_set);
        if is_dash {
            Ok(CellValues::new())
        } else if self.is_blank(cell) {
            self.left_out()
        } else {
            self.values(cell, style)
        }
    }

    pub(super) fn left_out(&self) -> Result<CellValues, String> {
        let values = self.declaration.values_when_left_out().map(CellValues::from);
        values.ok_or_else(|| "it needs a value, as the finding is not optional and has no default".into())
    }

    /// `None` when nothing is expected.
    pub(super) fn expected(&self, cell: &str, style: Style) -> Result<Option<Expected>, String> {
        if self.is_blank(cell) {
            return Ok(None);
        }
        if let Some(near) = cell.strip_prefix('~').filter(|_| !self.declaration.is_set) {
            return Ok(Some(Expected::Near(self.value(near.trim(), style)?)));
        }
        let values = if self.is_dash(cell) { CellValues::new() } else { self.values(cell, style)? };
        let is_no = !self.declaration.is_set && values.as_slice() == [Value::FALSE];
        Ok(Some(if is_no { Expected::NotTrue } else { Expected::Values(values) }))
    }

    fn holds_any_text(&self) -> bool {
        matches!(self.declaration.ty, Type::Text | Type::Any)
    }

    fn lists(&self, word: &str) -> bool {
        matches!(self.declaration.ty, Type::Listed(_))
            && self.known.as_ref().is_some_and(|known| !matches!(known.get(word), Ok(None)))
    }

    fn is_blank(&self, cell: &str) -> bool {
        cell.is_empty() || cell == "\"\"" && !self.holds_any_text() && !self.lists("")
    }

    fn is_dash(&self, cell: &str) -> bool {
        matches!(cell, NO_VALUE | "–" | "—") || cell == "\"-\"" && !self.holds_any_text() && !self.lists(NO_VALUE)
    }

    fn values(&self, cell: &str, style: Style) -> Result<CellValues, String> {
        let array = cell.starts_with('[').then(|| serde_json::from_str::<Vec<&serde_json::value::RawValue>>(cell).ok());
        let members = match array.flatten() {
            Some(members) if self.declaration.is_set => members.iter().map(|member| member.get()).collect(),
            _ if self.declaration.is_set && !cell.starts_with('"') && !self.lists(cell) => {
                let separator = MEMBER_SEPARATORS.into_iter().find(|&separator| cell.contains(separator));
                cell.split(separator.unwrap_or(';')).map(str::trim).filter(|member| !member.is_empty()).collect()
            }
            _ => SmallVec::<[&str; 1]>::from_buf([cell]),
        };
        let value = |member| self.value(member, style).map_err(|cause| failed_formula(member).unwrap_or(cause));
        let mut values: CellValues = members.into_iter().map(value).try_collect()?;
        values.sort();
        values.dedup();
        Ok(values)
    }

    fn value(&self, cell: &str, style: Style) -> Result<Value, String> {
        let (word, is_quoted) = unquote(cell);
        let ty = &self.declaration.ty;
        match self.known.as_ref().map_or(Ok(None), |known| known.get(&word)) {
            Ok(Some(value)) if !is_quoted || !self.holds_any_text() => return Ok(value.clone()),
            Err(Ambiguous) if !self.holds_any_text() => {
                return Err(format!("`{word}` may be several values that differ in letter case: spell it as declared"));
            }
            _ => {}
        }
        let text = || Value::from(&*if is_quoted { word.clone() } else { word.nfc().collect() });
        let number = || style.numbers.parse(word.trim()).map(Value::Number);
        let date = || date::parse(word.trim(), style.dates).map(Value::Date);
        let structure = || from_json(cell).ok().flatten().filter(|_| cell.starts_with(['[', '{']));
        let value = match ty {
            _ if let Some(value) = structure().filter(|value| ty.admits(value)) => value,
            Type::Text => text(),
            Type::Any if is_quoted => text(),
            Type::Any => {
                let is_yes_no = self.known.iter().flat_map(Vocabulary::words).any(|word| word == "true");
                let truth = yes_no(&word).filter(|_| is_yes_no).or_else(|| word.parse().ok());
                truth
                    .map(Value::Bool)
                    .or_else(|| calendar::parse(&word))
                    .or_else(|| number().or_else(|_| date()).ok())
                    .unwrap_or_else(text)
            }
            Type::YesNo => Value::Bool(yes_no(&word).ok_or_else(|| {
                format!("`{word}` is neither yes (`yes`, `true`, `1`, `x`) nor no (`no`, `false`, `0`)")
            })?),
            Type::Int(..) | Type::Number(..) => number()?,
            Type::Date(..) => date()?,
            Type::Like(example) => calendar::parse(word.trim())
                .filter(|value| ty.admits(value))
                .ok_or_else(|| format!("`{word}` is not a {ty}, such as `{example}`"))?,
            Type::Listed(_) => {
                let spellings = [number().ok(), date().ok(), yes_no(&word).map(Value::Bool)];
                spellings.into_iter().flatten().find(|value| ty.admits(value)).ok_or_else(|| self.unlisted(&word))?
            }
        };
        match ty {
            // What rules compute can lie outside the type, and a table must be able to say so.
            _ if ty.admits(&value) || self.is_computed => Ok(value),
            Type::Int(..) if !value.as_number().is_some_and(Number::is_integer) => {
                Err(format!("`{word}` is not a whole number"))
            }
            _ => Err(format!("`{word}` is outside {ty}")),
        }
    }

    fn unlisted(&self, word: &str) -> String {
        const SHOWN: usize = 12;
        let listed = self.declaration.ty.listed().unwrap_or_default();
        match nearest(word, self.known.iter().flat_map(Vocabulary::words)) {
            Some(near) => format!("`{word}` is not one of its values; did you mean `{near}`?"),
            None if listed.len() > SHOWN => format!("`{word}` is not one of its {} values", listed.len()),
            None => format!("`{word}` is not one of its values: {}", self.declaration.ty),
        }
    }
}

fn tested_texts(base: &RuleBase, name: NameId) -> impl Iterator<Item = (String, Value)> {
    let nodes = base.readers(name).iter().flat_map(|&item| base.item(item).nodes.iter());
    let sets = nodes.filter_map(move |(_, node)| match &node.expr {
        Expr::Test(tested, set) if *tested == name => Some(set),
        _ => None,
    });
    sets.flat_map(|set| set.edges()).map(|value| (value.to_string(), value.clone()))
}

/// `#DIV/0!`, `#N/A` and their kin, in any language, and the `####` of a value that could not be shown.
fn failed_formula(cell: &str) -> Option<String> {
    let is_error = cell.starts_with('#') && (cell.ends_with(['!', '?', '#']) || cell == "#N/A");
    is_error.then(|| format!("`{cell}` is a spreadsheet's error, not a value: mend the cell there"))
}

/// Text between double quotes, with JSON's escapes, is taken to the letter.
pub(super) fn unquote(cell: &str) -> (Cow<'_, str>, bool) {
    let quoted = cell.starts_with('"').then(|| serde_json::from_str::<String>(cell).ok()).flatten();
    quoted.map_or((cell.into(), false), |text| (text.into(), true))
}

fn yes_no(word: &str) -> Option<bool> {
    let is_any = |spellings: &[&str]| spellings.iter().any(|spelling| spelling.eq_ignore_ascii_case(word.trim()));
    // Spreadsheets save TRUE and FALSE in their own language.
    let yes = ["1", "yes", "true", "x", "y", "1.0", "1,0", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar"];
    let no = ["0", "no", "false", "n", "0.0", "0,0", "falsch", "faux", "falso", "onwaar"];
    is_any(&yes).then_some(true).or_else(|| is_any(&no).then_some(false))
}
