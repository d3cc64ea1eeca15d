//! DMN 1.1 to 1.6: `read` turns XML into a graph of FEEL expressions and tables, and `lower` that into the model.

mod feel;
mod json;
mod lower;
mod mentions;
mod read;
mod refine;
mod rewrite;
mod shape;
mod table;
pub(crate) mod tck;
mod xml;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rulelens_model::{Change, Diagnostic, NameId, Place, RuleBase, Source, Span, Text, TextEdit};

pub use self::json::{from_json, to_json};
use self::lower::Lowered;
use self::read::Document;
pub use self::table::{Cell, Column, Row, Table};
use crate::files::ReadFile;

/// How imports are found.
struct Folder<'a> {
    read: ReadFile<'a>,
    list: &'a dyn Fn(&Path) -> Vec<PathBuf>,
}

/// A model and its imports.
pub struct Dmn {
    documents: Vec<Document>,
    tables: Vec<Arc<Table>>,
    lowered: Lowered,
}

impl Dmn {
    /// `read` gives the text of a file, and `list` the files in a folder.
    pub fn open(root: &Path, text: &str, read: ReadFile<'_>, list: &dyn Fn(&Path) -> Vec<PathBuf>) -> Self {
        let graph = read::read(root, text, &mut Folder { read, list });
        let mut lowered = lower::lower(&graph, test_files(root, list));
        lowered.diagnostics.extend(graph.diagnostics);
        lowered.diagnostics.sort_by_key(|diagnostic| (diagnostic.span.anchor, diagnostic.span.start));
        lowered.diagnostics.dedup();
        Self { documents: graph.documents, tables: graph.tables, lowered }
    }
}

/// The tables of a model, as they stand in it.
pub fn tables(text: &str) -> Vec<Arc<Table>> {
    read::read(Path::new(""), text, &mut Folder { read: &mut |_| Err(String::new()), list: &|_| Vec::new() }).tables
}

/// The case tables beside `fee.dmn` are those whose names start with `fee-test`.
fn test_files(root: &Path, list: &dyn Fn(&Path) -> Vec<PathBuf>) -> Vec<Text> {
    const EXTENSIONS: [&str; 5] = [".xml", ".csv", ".tsv", ".xlsx", ".jsonl"];
    let start = format!("{}-test", root.file_stem().unwrap_or_default().display());
    let beside = root.parent().map(list).unwrap_or_default();
    let names = beside.iter().filter_map(|path| path.file_name()?.to_str());
    names
        .filter(|name| name.starts_with(&start) && EXTENSIONS.iter().any(|end| name.ends_with(end)))
        .map(Text::from)
        .collect()
}

impl Source for Dmn {
    fn base(&self) -> &RuleBase {
        &self.lowered.base
    }

    fn locate(&self, span: Span) -> Option<Place> {
        let file = self.documents.get(span.anchor as usize)?.path.clone();
        Some(Place { file, bytes: span.bytes() })
    }

    fn quote(&self, span: Span) -> Option<String> {
        let after = self.tables.partition_point(|it| (it.span.anchor, it.span.start) < (span.anchor, span.start));
        self.tables[..after].last()?.quote(span)
    }

    fn mentions(&self) -> Option<Vec<(NameId, Span)>> {
        Some(self.lowered.spellings.iter().flat_map(|it| it.mentions(&self.documents[0].text)).collect())
    }

    fn diagnostics(&self) -> Vec<Diagnostic> {
        self.lowered.diagnostics.clone()
    }

    fn refine(&self, diagnostic: Diagnostic) -> Option<Diagnostic> {
        refine::refine(&self.lowered, diagnostic)
    }

    fn rewrite(&self, change: &Change) -> Option<Vec<TextEdit>> {
        let (span, text) = rewrite::rewrite(&self.documents[0].text, &self.lowered, change)?;
        Some(vec![TextEdit { place: self.locate(span)?, text }])
    }
}
