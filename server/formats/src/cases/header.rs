//! What the columns of a table stand for.

use itertools::Itertools;
use rulelens_model::{Message, NameId, RuleBase, nearest};
use rustc_hash::FxHashSet;

use super::Fault;
use super::cell::{CellReader, unquote};
use super::vocabulary::{Ambiguous, Vocabulary, fold};

pub(super) const STATUS: &str = "status";
/// Heads the status where the rule base has a `status` of its own.
pub(super) const CASE_STATUS: &str = "case status";
pub(super) const NOT_UTF8: &str = "it is not UTF-8 text: save the table as \"CSV UTF-8\" or .xlsx";
/// The first of these that a row fills is its label.
const LABELS: [&str; 3] = ["name", "id", "note"];
/// Each takes a kilobyte in every chunk, however few its rows.
pub(super) const MAX_COLUMNS: usize = 250_000;

pub(super) fn too_many_columns() -> Fault {
    Fault::new(format!("there are more than {MAX_COLUMNS} columns: remove those that the rules do not use"))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Meaning {
    Name(NameId),
    Status,
    /// Its place among the label columns.
    Label(usize),
    Ignored,
}

pub(super) struct Column {
    pub(super) heading: String,
    pub(super) meaning: Meaning,
    pub(super) reader: Option<CellReader>,
}

/// The headings that mean something for one rule base.
pub(super) struct Headings<'a> {
    base: &'a RuleBase,
    names: Vocabulary<NameId>,
    /// What stands before a dot in a name.
    pub(super) structures: FxHashSet<&'a str>,
}

impl<'a> Headings<'a> {
    pub(super) fn new(base: &'a RuleBase) -> Self {
        let shown =
            base.names().filter(|(name, _)| !base.dialect.internal.contains(name)).map(|(name, _)| &**base.text(name));
        let structures = shown.flat_map(|text| text.match_indices('.').map(|(end, _)| &text[..end])).collect();
        Self {
            base,
            structures,
            names: Vocabulary::new(base.names().map(|(name, _)| (base.text(name).to_string(), name))),
        }
    }

    pub(super) fn is_finding(&self, text: &str) -> bool {
        self.base.lookup(text).is_some_and(|name| self.base.is_finding(name))
    }

    pub(super) fn meaning(&self, heading: &str) -> Result<Meaning, Ambiguous> {
        let (heading, _) = unquote(heading.trim());
        let heading = heading.strip_prefix('`').and_then(|rest| rest.strip_suffix('`')).unwrap_or(&heading);
        if let Some(&name) = self.names.get(heading)? {
            return Ok(Meaning::Name(name));
        }
        Ok(match fold(heading).as_str() {
            STATUS | CASE_STATUS => Meaning::Status,
            word => LABELS.iter().position(|&label| label == word).map_or(Meaning::Ignored, Meaning::Label),
        })
    }

    /// How much a row looks like the header.
    pub(super) fn score<'c>(&self, cells: impl Iterator<Item = &'c [u8]>) -> usize {
        let meanings = cells.map(|cell| self.meaning(&String::from_utf8_lossy(cell)).ok());
        meanings.filter(|meaning| *meaning != Some(Meaning::Ignored)).unique().count()
    }

    pub(super) fn column(&self, heading: &str) -> Result<Column, Fault> {
        let heading = heading.trim().to_string();
        let Ok(meaning) = self.meaning(&heading) else {
            let cause = "it may be several names that differ in letter case: spell it as declared";
            return Err(Fault::new(cause).in_column(&heading));
        };
        let reader = match meaning {
            Meaning::Name(name) => {
                self.base.declaration(name).map(|declared| CellReader::new(self.base, name, declared))
            }
            _ => None,
        };
        Ok(Column { heading, meaning, reader })
    }

    /// Why one of some unknown columns cannot just be ignored, given what else there are columns for;
    /// and what it seems meant to be, unless it is unreadable.
    pub(super) fn near_miss<'c>(
        &self,
        unknown: impl IntoIterator<Item = &'c Column>,
        present: &FxHashSet<Meaning>,
    ) -> Option<(Fault, Option<Meaning>)> {
        /// Keeps a very wide table for a very large rule base from taking minutes to open.
        const MOST_COMPARISONS: usize = 20_000_000;
        let names = self.base.names().map(|(name, _)| (self.text(name), Meaning::Name(name)));
        let lacking = names.chain([(STATUS, Meaning::Status)]).filter(|(_, it)| !present.contains(it)).collect_vec();
        let headings = unknown.into_iter().map(|column| &column.heading).filter(|heading| !heading.is_empty());
        headings.take(MOST_COMPARISONS / lacking.len().max(1)).find_map(|heading| {
            if heading.contains(char::REPLACEMENT_CHARACTER) {
                return Some((Fault::new(NOT_UTF8).in_column(heading), None));
            }
            let near = nearest(heading, lacking.iter().map(|(text, _)| *text))?;
            let meant = lacking.iter().find(|(text, _)| *text == near).map(|(_, meaning)| *meaning);
            let cause = format!("the rule base has no such name; did you mean `{near}`?");
            Some((Fault::new(cause).in_column(heading), meant))
        })
    }

    /// The columns of a header row, unless the table must be refused.
    pub(super) fn header<'c>(&self, cells: impl Iterator<Item = &'c [u8]>) -> Result<Vec<Column>, Fault> {
        let columns: Vec<Column> = cells.map(|cell| self.column(&String::from_utf8_lossy(cell))).try_collect()?;
        let (unknown, known): (Vec<_>, Vec<_>) = columns.iter().partition(|column| column.meaning == Meaning::Ignored);
        let mut present = FxHashSet::default();
        if let Some(repeat) = known.iter().find(|column| !present.insert(column.meaning)) {
            return Err(Fault::new("there are two such columns: remove one").in_column(&repeat.heading));
        }
        if let Some((mistake, _)) = self.near_miss(unknown, &present) {
            return Err(mistake);
        }
        let needed = self.absent_findings(&columns).into_iter().filter(|absent| absent.left_out().is_err());
        let needed = needed.map(|absent| format!("`{}`", self.base.text(absent.name))).collect_vec();
        if !needed.is_empty() {
            let is = if needed.len() == 1 { "is not optional and has" } else { "are not optional and have" };
            let needed = Message::list_text(needed);
            return Err(Fault::new(format!("there is no column for {needed}, which {is} no default")));
        }
        if !columns.iter().any(|column| column.reader.is_some()) {
            return Err(Fault::new("no column is named after a finding or class: the table needs a header row"));
        }
        Ok(columns)
    }

    /// The findings that have no column, as they stand in the source.
    pub(super) fn absent_findings(&self, columns: &[Column]) -> Vec<CellReader> {
        let present: FxHashSet<Meaning> = columns.iter().map(|column| column.meaning).collect();
        let absent = self
            .base
            .names()
            .filter(|&(name, _)| self.base.is_finding(name) && !present.contains(&Meaning::Name(name)));
        let absent = absent.sorted_by_key(|&(name, _)| self.base.name_position(name));
        absent.map(|(name, declaration)| CellReader::new(self.base, name, declaration)).collect()
    }

    pub(super) fn text(&self, name: NameId) -> &str {
        self.base.text(name)
    }
}
