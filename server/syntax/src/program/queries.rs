//! What a program tells its callers: places, errors, `allow` comments, and the meaning of text typed outside it.

use std::ops::{Range, RangeInclusive};
use std::path::Path;

use itertools::Itertools;
use rulelens_model::{
    Change, Diagnostic, Fix, Given, NodeId, Nodes, Place, Related, Role, RuleBase, Source, Span, Subject, TextEdit,
    nearest,
};

use super::Program;
use crate::document::Anchor;
use crate::fault::{Advice, Fault, excerpt};
use crate::lower::{Outcome, Stop};
use crate::names::Meaning;
use crate::parse;
use crate::token::{Extent, Kind};
use crate::tree::{Form, Head, Shape, Statement};

/// Marks a span that counts from the start of its statement's text, since comments may stand before the first token.
const FROM_TEXT_START: Anchor = 1 << 31;
/// Each suggestion of a finding reads all of them.
const MOST_SUGGESTIONS: usize = 200;

/// A `# rulelens: allow(code, …)` comment.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Allow {
    pub span: Span,
    /// As written, so they may be no codes at all.
    pub codes: Vec<(String, Span)>,
    /// The anchor of the spans in its statement; `None` after the last statement of a file.
    pub silences: Option<u32>,
}

impl Source for Program {
    fn base(&self) -> &RuleBase {
        &self.base
    }

    fn locate(&self, span: Span) -> Option<Place> {
        let (document, slot) = self.slot(span.anchor & !FROM_TEXT_START)?;
        let (text, code) = (&slot.statement.text, slot.statement.code);
        let origin = if span.anchor & FROM_TEXT_START == 0 { code.start } else { 0 };
        // A span from before an edit of its statement may point anywhere.
        let offset = |at: u32| slot.text_range().start + text.floor_char_boundary(origin as usize + at as usize);
        Some(Place { file: document.path().clone(), bytes: offset(span.start)..offset(span.end) })
    }

    fn diagnostics(&self) -> Vec<Diagnostic> {
        let has_all_imports = self.imports.failures.is_empty();
        let faults = self.faults.iter().flat_map(|(&anchor, faults)| faults.iter().map(move |fault| (anchor, fault)));
        let faults = faults.filter(|(_, fault)| has_all_imports || !fault.needs_all_imports);
        let mut suggestions = 0..MOST_SUGGESTIONS;
        let diagnostic = |(anchor, fault): (Anchor, &Fault)| match fault.advice {
            Advice::NearestFinding(_) if suggestions.next().is_some() => self.diagnostic(anchor, &self.suggest(fault)),
            _ => self.diagnostic(anchor, fault),
        };
        faults
            .sorted_by_cached_key(|(anchor, fault)| (self.position(*anchor), fault.extent.start))
            .map(diagnostic)
            .collect()
    }

    fn rewrite(&self, change: &Change) -> Option<Vec<TextEdit>> {
        crate::rewrite::rewrite(self, change)
    }
}

impl Program {
    fn suggest(&self, fault: &Fault) -> Fault {
        let Advice::NearestFinding(word) = &fault.advice else { return fault.clone() };
        let findings = self.base.names().filter(|(_, declaration)| declaration.role == Role::Finding);
        fault.clone().suggesting(word, nearest(word, findings.map(|(name, _)| &**self.base.text(name))))
    }

    fn diagnostic(&self, anchor: Anchor, fault: &Fault) -> Diagnostic {
        let span = fault.extent.span(anchor);
        let subject = fault.subject.clone().map_or_else(|| self.subject(anchor), Subject::Text);
        let mut diagnostic = Diagnostic::new(fault.code, subject, span, fault.message.as_str());
        match &fault.advice {
            Advice::Respell { from, to } => diagnostic.fixes.push(Fix::respelling(span, from, to)),
            &Advice::Earlier(span) => {
                let subject = diagnostic.subject.clone();
                diagnostic.related.push(Related { subject, span, message: "the first one is here".into() });
            }
            Advice::None | Advice::NearestFinding(_) => {}
        }
        diagnostic
    }

    fn subject(&self, anchor: Anchor) -> Subject {
        let statement = &self.entries[&anchor].statement;
        match (statement.head(), statement.targets().next()) {
            (Head::Declaration(_) | Head::Let, Some(name)) => Subject::Text(statement.spelling(name).into()),
            _ => self.item_of(anchor).map_or(Subject::None, Subject::Item),
        }
    }

    /// A number that grows from statement to statement of a file. It costs far less than locating the span.
    pub fn order(&self, span: Span) -> Option<u64> {
        self.entries.get(&(span.anchor & !FROM_TEXT_START)).map(|entry| entry.position)
    }

    /// The [`Self::order`]s of the statements whose text touches these bytes, and of no other file's.
    pub fn orders(&self, path: &Path, bytes: Range<usize>) -> Option<RangeInclusive<u64>> {
        let document = self.document(path)?;
        let at = |offset| Some(self.position(document.slots.get(document.index_at(offset))?.anchor));
        Some(at(bytes.start.saturating_sub(1))?..=at(bytes.end)?)
    }

    /// In source order.
    pub fn allows(&self) -> Vec<Allow> {
        let anchors = self.with_directives.iter().copied().sorted_by_key(|&anchor| self.position(anchor));
        let allows = anchors.flat_map(|anchor| {
            let statement = &self.entries[&anchor].statement;
            let span = move |extent: Extent| extent.span(anchor | FROM_TEXT_START);
            statement.directives().map(move |directive| Allow {
                span: span(directive.extent),
                codes: directive.codes.iter().map(|&code| (statement.text[code.range()].into(), span(code))).collect(),
                silences: (statement.form != Form::Blank).then_some(anchor),
            })
        });
        allows.collect()
    }

    /// Reads `a, not b, c = 3`, as after `given`.
    pub fn parse_given(&self, text: &str) -> Result<Vec<Given>, String> {
        let statement = self.fragment(Kind::Given, text)?;
        match statement.form {
            Form::Test { given, .. } => self.explain(self.scope().given(&statement, given)),
            _ => Ok(Vec::new()),
        }
    }

    /// Reads a condition. Its spans belong to no file.
    pub fn parse_condition(&self, text: &str) -> Result<(Nodes, NodeId), String> {
        let statement = self.fragment(Kind::Expect, text)?;
        let Form::Assertion(condition) = statement.form else { return Err("expected a condition".into()) };
        let (nodes, root) = self.explain(self.scope().condition(&statement, condition))?;
        let unknown = nodes.names(root).find(|&name| *self.names.meaning(name) == Meaning::Nothing);
        unknown.map_or(Ok((nodes, root)), |name| Err(self.unknown_word(self.base.text(name))))
    }

    fn fragment(&self, keyword: Kind, text: &str) -> Result<Statement, String> {
        let statement = parse::fragment(keyword, text);
        if let Form::Broken { fault, .. } = statement.form {
            return Err(fault.message);
        }
        let is_new =
            |&node: &u32| statement[node].shape == Shape::Word && self.scope().lookup(&statement, node).is_none();
        let unknown = statement.words().find(is_new).map(|node| self.unknown_word(&statement.spelling(node)));
        unknown.map_or(Ok(statement), Err)
    }

    fn unknown_word(&self, word: &str) -> String {
        let meant = nearest(word, self.names.mentioned().map(|name| &**self.base.text(name)));
        let message = format!("{} is no name or value of this rule base", excerpt(word));
        Fault::mistyped(Extent::default(), message).suggesting(word, meant).message
    }

    fn explain<T>(&self, outcome: Outcome<T>) -> Result<T, String> {
        outcome.map_err(|stop| match stop {
            Stop::Fault(fault) => self.suggest(&fault).message,
            Stop::Silent => "this depends on a statement that has an error".into(),
        })
    }
}
