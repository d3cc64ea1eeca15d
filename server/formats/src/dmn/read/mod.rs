//! From the XML of a model and its imports to its requirements graph.

mod boxed;
mod elements;
mod imports;
mod tables;
mod types;

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use rulelens_model::{Code, Diagnostic, Span, Subject, Text};
use rustc_hash::FxHashMap;

pub use self::elements::sorted_by_need;
pub use self::imports::qualified;
use super::feel::Expr;
use super::shape::Shape;
use super::table::Table;
use super::{Folder, xml};

#[derive(Default)]
pub struct Graph {
    /// The root comes first. A span's anchor is a place in this list.
    pub documents: Vec<Document>,
    /// The opening tag of the root's `definitions`.
    pub start: Span,
    pub elements: Vec<Element>,
    /// As they stand in the documents.
    pub tables: Vec<Arc<Table>>,
    pub diagnostics: Vec<Diagnostic>,
}

pub struct Document {
    pub path: Arc<Path>,
    pub text: Arc<str>,
    /// What its names start with in the rule base.
    pub prefix: Text,
    /// The name of each import, and its document if that was found.
    pub imports: Vec<(Text, Option<usize>)>,
    /// A name that it does not declare is a variable of the calling process, as in Camunda and Flowable.
    pub is_open: bool,
    /// The elements that its expressions can name.
    pub visible: FxHashMap<Text, usize>,
}

pub struct Element {
    pub document: usize,
    pub name: Text,
    /// What expressions call it.
    pub variable: Text,
    pub id: Option<Text>,
    pub span: Span,
    pub doc: Option<Text>,
    pub shape: Shape,
    pub requires: Vec<usize>,
    /// Where its cells and literal expressions stand, ascending.
    pub texts: Vec<Span>,
    pub is_service: bool,
    pub body: Body,
}

pub enum Body {
    /// Input data, or a decision without logic, which a case has to give.
    Given,
    Decision(Expr),
    /// A business knowledge model or a decision service, with the shapes of its parameters.
    Function(Expr, Vec<Shape>),
}

pub fn read(root: &Path, text: &str, folder: &mut Folder) -> Graph {
    let mut graph = Graph::default();
    imports::load(&mut graph, root, text, folder);
    let texts = graph.documents.iter().map(|document| document.text.clone()).collect_vec();
    let parsed = texts.iter().map(|text| xml::parse(text)).collect_vec();
    let roots = parsed.iter().enumerate().map(|(document, parsed)| {
        let (bytes, cause) = match parsed.as_ref().map(roxmltree::Document::root_element) {
            Ok(root) if xml::tag(root) == "definitions" => return Some(root),
            Ok(root) => {
                (xml::opening_tag(root), format!("a DMN model starts with `definitions`, not `{}`", xml::tag(root)))
            }
            Err(fault) => fault.clone(),
        };
        graph.report(Code::SyntaxError, None, span(document, bytes), cause);
        None
    });
    let roots = roots.collect_vec();
    graph.start = span(0, roots[0].map(xml::opening_tag).unwrap_or_default());
    elements::read(&mut graph, &roots);
    graph.tables.sort_by_key(|table| (table.span.anchor, table.span.start));
    graph
}

impl Graph {
    /// An imported file is judged when it is itself opened, unless it cannot be read at all.
    fn report(&mut self, code: Code, subject: Option<&Text>, span: Span, message: String) {
        if span.anchor == 0 || subject.is_none() {
            self.diagnostics.push(Diagnostic::new(
                code,
                subject.cloned().map_or(Subject::None, Subject::Text),
                span,
                message,
            ));
        }
    }
}

fn span(document: usize, bytes: Range<usize>) -> Span {
    Span::new(document as u32, bytes)
}
