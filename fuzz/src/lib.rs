//! What the targets share: an input as a folder of files, and what must hold of any source that is read from it.

use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use itertools::Itertools;
use rulelens_checks::{Budget, Progress, Verifier};
use rulelens_engine::{Batch, Column, Lanes, Schedule, Store};
use rulelens_formats::cases::{Chunk, Table};
use rulelens_model::{Diagnostic, Place, RuleBase, Source, Span, Subject};

/// An input, cut at each zero byte into the files `main`, `a` and `b`.
pub struct Folder {
    pub files: Vec<(PathBuf, String)>,
}

impl Folder {
    pub fn new(input: &str, extension: &str) -> Self {
        let paths = ["main", "a", "b"].map(|name| Path::new(name).with_extension(extension));
        Self { files: paths.into_iter().zip(input.splitn(3, '\0').map(String::from)).collect() }
    }

    pub fn root(&self) -> (&Path, &str) {
        (&self.files[0].0, &self.files[0].1)
    }

    pub fn read(&self, path: &Path) -> Result<String, String> {
        self.text(path).map(String::from).ok_or("there is no such file".into())
    }

    pub fn list(&self) -> Vec<PathBuf> {
        self.files.iter().map(|(path, _)| path.clone()).sorted().collect()
    }

    fn text(&self, path: &Path) -> Option<&str> {
        self.files.iter().find(|(own, _)| own == path).map(|(_, text)| text.as_str())
    }

    /// Panics unless the place is a stretch of whole characters in one of the files.
    pub fn excerpt(&self, place: &Place) -> &str {
        &self.text(&place.file).expect("the place is in one of the files")[place.bytes.clone()]
    }

    /// Panics unless the span is still in the text.
    pub fn place(&self, source: &dyn Source, span: Span) -> Place {
        let place = source.locate(span).expect("the span has a place");
        self.excerpt(&place);
        place
    }

    /// A diagnostic as a user sees it, with places for ids. Each of its fixes must lie within the text.
    pub fn describe(&self, source: &dyn Source, diagnostic: &Diagnostic) -> String {
        let mention = |item| format!("{:?}", self.place(source, source.base().item(item).span));
        for edit in diagnostic.fixes.iter().filter_map(|fix| source.rewrite(&fix.change)).flatten() {
            self.excerpt(&edit.place);
        }
        let subject = match &diagnostic.subject {
            Subject::Item(item) => mention(*item),
            other => format!("{other:?}"),
        };
        let related = diagnostic.related.iter().map(|it| (self.place(source, it.span), it.message.render(mention)));
        let (place, message) = (self.place(source, diagnostic.span), diagnostic.message.render(mention));
        format!("{} {subject} {place:?} {message} {:?}", diagnostic.code, related.collect_vec())
    }

    /// Looks at all that was read. Checking is much slower than reading, so only one input in four is checked too.
    pub fn examine(&self, source: &dyn Source) {
        let base = source.base();
        for (_, item) in base.items() {
            self.place(source, item.span);
            item.nodes.iter().for_each(|(_, node)| _ = self.place(source, node.span));
        }
        base.names().filter_map(|(_, declared)| declared.span).for_each(|span| _ = self.place(source, span));
        let mut diagnostics = source.diagnostics();
        if self.root().1.len().is_multiple_of(4) {
            let mut verifier = Verifier::new(Budget(200));
            verifier.absorb_all(base);
            diagnostics.extend(verdicts(&mut verifier, source));
        }
        diagnostics.iter().for_each(|diagnostic| _ = self.describe(source, diagnostic));
    }
}

/// Finishes the checks.
pub fn verdicts(verifier: &mut Verifier, source: &dyn Source) -> Vec<Diagnostic> {
    while verifier.advance(source.base(), &AtomicBool::new(false)) != Progress::Finished {}
    verifier.diagnostics(source.base()).into_iter().filter_map(|verdict| source.refine(verdict)).collect()
}

/// Runs the cases of a table, and gives the numbers of its rows.
pub fn run_table(base: &RuleBase, name: &str, bytes: &[u8]) -> Vec<u64> {
    let Ok((mut table, decoder)) = Table::open(base, Path::new(name), Cursor::new(bytes)) else { return Vec::new() };
    let (mut chunk, mut batch, schedule) = (Chunk::default(), Batch::default(), Schedule::new(base));
    let mut numbers = Vec::new();
    while table.read(&mut chunk) == Ok(true) {
        let rows = decoder.decode(&chunk);
        for (finding, values) in rows.findings {
            batch.set_column(finding, Column::from_masks(values.into_iter().map(|(value, mask)| (value, Lanes(mask)))));
        }
        batch.run(base, &schedule);
        numbers.extend(rows.numbers);
    }
    numbers
}
