//! What a name stands for.

use std::collections::VecDeque;

use rulelens_model::{Code, Fix, NameId, Span, Text, nearest};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Lowering;
use crate::dmn::feel::{Expr, INPUT, Val};
use crate::dmn::mentions::{Spellings, find};
use crate::dmn::read::{Body, Document};

/// Where lowering stands.
#[derive(Default)]
pub struct Scope {
    pub element: usize,
    /// The elements whose calls lead here, and this one.
    pub callers: Vec<usize>,
    /// What each local name stands for; `None` for one that gets its value during evaluation.
    pub locals: Vec<(Text, Option<Expr>)>,
    /// How many loops, filters and functions enclose the expression.
    pub binders: usize,
    /// Whether a name may be a member of the item being filtered.
    pub in_filter: bool,
    /// In a table that is judged apart from its callers: what its parameters' findings start with.
    pub apart: Option<Text>,
    /// The decision or row, and the column.
    pub subject: Text,
    pub column: Option<Text>,
    pub span: Span,
}

impl<'a> Lowering<'a> {
    pub(super) fn document(&self) -> &'a Document {
        &self.graph.documents[self.graph.elements[self.scope.element].document]
    }

    /// What the model itself defines under this name.
    pub(super) fn defined(&self, name: &Text) -> Option<Expr> {
        if let Some((_, local)) = self.scope.locals.iter().rfind(|(own, _)| own == name) {
            return Some(local.clone().unwrap_or_else(|| Expr::Name(name.clone())));
        }
        let (element, document) = (&self.graph.elements[self.scope.element], self.document());
        if let Some(value) = self.exports.get(name).filter(|_| document.is_open).and_then(|it| self.nearest_of(it)) {
            return Some(value.clone());
        }
        let Some(&index) = document.visible.get(name) else {
            // SpiffWorkflow runs Camunda's files with Python, and nothing in them says so.
            let python = [("True", true.into()), ("False", false.into()), ("None", Val::Null)];
            if let Some((_, value)) = python.into_iter().find(|(word, _)| document.is_open && **word == **name) {
                return Some(Expr::Literal(value));
            }
            let is_missing = document.imports.iter().any(|(import, found)| found.is_none() && import == name);
            return is_missing.then(|| Expr::Unknown(name.clone()));
        };
        let is_in_reach =
            !matches!(self.graph.elements[index].body, Body::Decision(_)) || element.requires.contains(&index);
        // An imported function knows itself by its qualified name.
        let itself =
            || self.scope.locals.first().filter(|_| index == self.scope.element).map(|it| Expr::Name(it.0.clone()));
        is_in_reach.then(|| self.bound[index].clone().or_else(itself).unwrap_or_else(|| Expr::Unknown(name.clone())))
    }

    pub(super) fn lookup(&mut self, name: &Text) -> Expr {
        let is_local = self.scope.locals.iter().any(|(own, local)| own == name && local.is_none());
        let (defined, is_open) = (self.defined(name), self.document().is_open);
        if self.scope.in_filter && !is_local {
            let is_input = is_open && self.survey.is_some_and(|survey| survey.is_used_whole(name));
            let outer = defined.or_else(|| is_input.then(|| Expr::Input(name.clone())));
            return outer
                .map_or(Expr::Name(name.clone()), |it| Expr::MemberOr(name.clone(), Box::new(self.settled(it))));
        }
        match (defined, &self.scope.apart) {
            (Some(defined), _) => defined,
            (None, Some(table)) => Expr::Input(format!("{table}.{name}").into()),
            (None, None) if is_open => Expr::Input(name.clone()),
            (None, None) => self.dangling(name, false),
        }
    }

    /// Reports a name that stands for nothing. With `is_alone`, it is all that a cell or one of its tests says.
    pub(super) fn dangling(&mut self, name: &Text, is_alone: bool) -> Expr {
        let document = self.document();
        let known = document.visible.keys().chain(self.scope.locals.iter().map(|(name, _)| name)).map(|name| &**name);
        let meant = match name.to_lowercase().as_str() {
            word @ ("true" | "false" | "null") => Some(word.to_string()),
            _ => nearest(name, known).map(String::from).or_else(|| is_alone.then(|| format!("\"{name}\""))),
        };
        let (hint, meant) = match meant {
            _ if document.visible.contains_key(name) && !document.is_open => {
                ("is a decision that this one does not require".into(), None)
            }
            Some(meant) => (format!("names nothing; did you mean `{meant}`?"), Some(meant)),
            None => ("names nothing".into(), None),
        };
        let (message, within) = (format!("`{name}` in {} {hint}", self.place()), self.span_of(name));
        if let Some(diagnostic) = self.report_at(within, Code::DanglingCondition, message) {
            diagnostic.fixes.extend(meant.map(|to| Fix::respelling(within, name, &to)));
        }
        let spelling = format!("{name} (undefined)");
        let typo = self.named.get(&spelling).copied().unwrap_or_else(|| self.fresh(&spelling));
        self.named.insert(spelling, typo);
        self.inputs.typos.insert(typo);
        self.operand(typo)
    }

    pub(super) fn place(&self) -> String {
        match &self.scope.column {
            Some(column) => format!("column `{column}` of `{}`", self.scope.subject),
            None => format!("`{}`", self.scope.subject),
        }
    }

    /// Camunda hands a decision the results of all that it requires, however indirectly.
    fn nearest_of<'r>(&self, results: &'r FxHashMap<usize, Expr>) -> Option<&'r Expr> {
        let (mut seen, mut pending) = (FxHashSet::default(), VecDeque::from([self.scope.element]));
        while let Some(next) = pending.pop_front() {
            let requires = &self.graph.elements[next].requires;
            if let Some(result) = requires.iter().find_map(|need| results.get(need)) {
                return Some(result);
            }
            pending.extend(requires.iter().filter(|&&need| seen.insert(need)));
        }
        None
    }

    /// Where the name stands in what is being lowered, as nearly as that can be told.
    pub(super) fn span_of(&self, name: &str) -> Span {
        let texts = &self.graph.elements[self.scope.element].texts;
        let from_here = &texts[texts.partition_point(|text| text.start < self.scope.span.start)..];
        let mut searched = from_here.iter().take(if self.scope.column.is_some() { 1 } else { usize::MAX });
        searched.find_map(|&text| find(&self.document().text, text, name)).unwrap_or(self.scope.span)
    }

    /// Remembers for the editor what a name or path has turned out to be.
    pub(super) fn note_spelling(&mut self, written: &Expr, resolved: &Expr) {
        let is_path = |it: &Expr| it.parts().all(|part| matches!(part, Expr::Name(_) | Expr::Path(..)));
        let spelling = match written {
            Expr::Name(name) if **name != *INPUT => name.clone(),
            Expr::Path(..) if is_path(written) => written.to_string().into(),
            _ => return,
        };
        let meant = match resolved {
            Expr::Operand(_, text) | Expr::Input(text) => text.clone(),
            Expr::Literal(_) => spelling.clone(),
            _ => return,
        };
        self.spelt[self.scope.element].entry(spelling).or_insert(meant);
    }

    pub(super) fn spellings(&self) -> Vec<Spellings> {
        let base = &self.lowered.base;
        let is_shown = |name: &NameId| base.declaration(*name).is_some_and(|it| it.span.is_some());
        let own = self.graph.elements.iter().zip(&self.spelt).filter(|(element, _)| element.document == 0);
        let spellings = own.map(|(element, spelt)| {
            let names = spelt.iter().filter_map(|(it, meant)| Some((it.clone(), base.lookup(meant).filter(is_shown)?)));
            Spellings { texts: element.texts.clone(), names: names.collect() }
        });
        spellings.collect()
    }
}
