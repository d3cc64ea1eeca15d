//! A model of parameters, and the building of one.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use rulelens_model::{
    Change, Code, Combining, Declaration, Diagnostic, Expectation, Given, Group, Item, ItemKind, NameId, Nodes, Number,
    Place, Role, RuleBase, Severity, Source, Span, Subject, Test, Text, TextEdit, Type, Value, ValueNotes, suggestion,
};
use rustc_hash::FxHashMap;

use super::Piece;
use super::compare::fold;
use super::parse::Mistake;

pub struct ParameterModel {
    file: Arc<Path>,
    base: RuleBase,
    diagnostics: Vec<Diagnostic>,
}

impl Source for ParameterModel {
    fn base(&self) -> &RuleBase {
        &self.base
    }

    fn locate(&self, span: Span) -> Option<Place> {
        Some(Place { file: self.file.clone(), bytes: span.bytes() })
    }

    fn diagnostics(&self) -> Vec<Diagnostic> {
        self.diagnostics.clone()
    }

    fn rewrite(&self, change: &Change) -> Option<Vec<TextEdit>> {
        let Change::RemoveItem(item) = change else { return None };
        Some(vec![TextEdit { place: self.locate(self.base.item(*item).span)?, text: String::new() }])
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Text,
    Number,
    Boolean,
}

/// One value as it is declared.
#[derive(Clone)]
pub struct Entry {
    /// What constraints call it.
    pub name: Text,
    pub notes: ValueNotes,
}

pub struct Parameter {
    pub name: NameId,
    pub kind: Kind,
    pub entries: Vec<Entry>,
    /// For each entry, the value in the rule base and the value that constraints compare.
    pub(super) values: Vec<(Value, Value)>,
}

pub struct Builder {
    pub(super) base: RuleBase,
    pub(super) parameters: Vec<Parameter>,
    pub(super) diagnostics: Vec<Diagnostic>,
    pub(super) ignores_case: bool,
    places: FxHashMap<String, usize>,
    combining: Combining,
}

impl Builder {
    pub fn new(ignores_case: bool) -> Self {
        let (base, parameters, diagnostics, places, combining) = Default::default();
        Self { base, parameters, diagnostics, ignores_case, places, combining }
    }

    pub fn fold(&self, text: &str) -> String {
        fold(text, self.ignores_case)
    }

    pub fn parameter(&self, name: &str) -> Option<&Parameter> {
        self.places.get(&self.fold(name)).map(|&place| &self.parameters[place])
    }

    /// A value that is listed twice counts once.
    pub fn declare(&mut self, name: Piece, kind: Kind, entries: Vec<Entry>) {
        if self.parameter(name.text).is_some() {
            return self.report(Code::DuplicateName, (name.bytes(), format!("`{}` is already a parameter", name.text)));
        }
        let entries = entries.into_iter().unique_by(|entry| entry.notes.spellings[0].clone()).collect_vec();
        let meaning = |entry: &Entry| match (kind, Number::parse(&entry.name)) {
            (Kind::Number, Some(number)) => Value::Number(number),
            (Kind::Boolean, _) => Value::Bool(entry.name.eq_ignore_ascii_case("true")),
            _ => Value::Text(entry.name.clone()),
        };
        // Versions 1.1 and 1.10 are one number, and must stay two values.
        let are_distinct = entries.iter().map(meaning).all_unique();
        let value =
            |entry: &Entry| if are_distinct { meaning(entry) } else { Value::Text(entry.notes.spellings[0].clone()) };
        let values = entries.iter().map(|entry| (value(entry), meaning(entry))).collect_vec();

        let id = self.base.intern(name.text);
        let ty = Type::Listed(values.iter().map(|(value, _)| value.clone()).collect());
        self.base.declare(id, Some(Declaration::new(Role::Finding, ty, Some(span(&name.bytes())))), name.start as u64);
        self.combining.values.insert(id, entries.iter().map(|entry| entry.notes.clone()).collect());
        self.places.insert(self.fold(name.text), self.parameters.len());
        self.parameters.push(Parameter { name: id, kind, entries, values });
    }

    pub fn group(&mut self, members: &[Piece], strength: usize) {
        let findings = members.iter().map(|member| self.resolve(member.text, member.bytes()).map(|found| found.name));
        match findings.collect::<Result<Vec<_>, _>>() {
            Ok(findings) => self.combining.groups.push(Group { findings, strength }),
            Err(mistake) => self.report(Code::DanglingCondition, mistake),
        }
    }

    /// A test that gives each of these parameters a value, and expects nothing.
    pub fn test(&mut self, bytes: Range<usize>, cells: &[(Piece, Piece)]) {
        let given = |(name, cell): &(Piece, Piece)| {
            let parameter = self.resolve(name.text, name.bytes())?;
            let text = cell.text.trim_matches('"');
            let place = parameter.entries.iter().position(|entry| *entry.name == *text);
            let place =
                place.or_else(|| parameter.entries.iter().position(|it| fold(&it.name, true) == fold(text, true)));
            let unknown = || (cell.bytes(), format!("`{}` is not a value of `{}`", cell.text, name.text));
            Ok(Given::one(parameter.name, parameter.values[place.ok_or_else(unknown)?].0.clone()))
        };
        match cells.iter().map(given).collect() {
            Ok(given) => {
                let kind = ItemKind::Test(Test { given, expectation: Expectation::Unstated });
                self.base.insert(Item::new(kind, Nodes::default(), span(&bytes)), bytes.start as u64);
            }
            Err(mistake) => self.report(Code::TypeError, mistake),
        }
    }

    pub(super) fn resolve(&self, name: &str, bytes: Range<usize>) -> Result<&Parameter, Mistake> {
        self.parameter(name).ok_or_else(|| {
            let names = self.parameters.iter().map(|parameter| &**self.base.text(parameter.name));
            (bytes, format!("`{name}` is not a parameter{}", suggestion(name, names)))
        })
    }

    pub fn report(&mut self, code: Code, (bytes, message): Mistake) {
        self.diagnostics.push(Diagnostic::new(code, Subject::None, span(&bytes), message));
    }

    pub fn warn(&mut self, code: Code, (bytes, message): Mistake) {
        let diagnostic = Diagnostic::new(code, Subject::None, span(&bytes), message);
        self.diagnostics.push(Diagnostic { severity: Severity::Warning, ..diagnostic });
    }

    pub fn finish(mut self, path: &Path) -> ParameterModel {
        // A parameter is there to be combined, whether or not a constraint tests it.
        self.base.dialect.silenced.push(Code::UnusedFinding);
        self.base.dialect.combining = Some(self.combining);
        self.base.commit();
        ParameterModel { file: path.into(), base: self.base, diagnostics: self.diagnostics }
    }
}

pub(super) fn span(bytes: &Range<usize>) -> Span {
    Span::new(0, bytes.clone())
}
