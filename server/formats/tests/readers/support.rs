#![allow(clippy::unwrap_used)]

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use itertools::Itertools;
use rulelens_checks::{Budget, Progress, Verifier};
use rulelens_model::{Code, Diagnostic, Source, Span, Subject};

/// What reading and the checks report, in source order.
pub fn diagnose(source: &dyn Source) -> Vec<Diagnostic> {
    let mut verifier = Verifier::new(Budget::default());
    verifier.absorb_all(source.base());
    while verifier.advance(source.base(), &AtomicBool::new(false)) != Progress::Finished {}
    let proved = verifier.diagnostics(source.base()).into_iter().filter_map(|found| source.refine(found));
    let all = source.diagnostics().into_iter().chain(proved);
    all.sorted_by_key(|found| (found.span.anchor, found.span.start, found.code)).collect()
}

pub fn subjects(source: &dyn Source, found: &[Diagnostic], code: Code) -> Vec<String> {
    let subject = |found: &Diagnostic| match &found.subject {
        Subject::Text(text) => text.to_string(),
        Subject::Item(item) => source.base().item(*item).label.as_deref().unwrap_or_default().to_string(),
        Subject::None => String::new(),
    };
    found.iter().filter(|found| found.code == code).map(subject).sorted().collect()
}

/// Texts by their paths. The first is the root.
#[derive(Clone, Copy)]
pub struct Folder<'a>(pub &'a [(&'a str, &'a str)]);

impl Folder<'_> {
    pub fn root(&self) -> (&Path, &str) {
        (Path::new(self.0[0].0), self.0[0].1)
    }

    pub fn read(&self, path: &Path) -> Result<String, String> {
        let file = self.0.iter().find(|(name, _)| Path::new(name) == path);
        file.map(|(_, text)| text.to_string()).ok_or("no such file".into())
    }

    /// One line for each diagnostic: `LINE code [text]: message`.
    pub fn report(&self, source: &dyn Source) -> Vec<String> {
        let located = |span: Span| {
            let place = source.locate(span).unwrap();
            let text = self.read(&place.file).unwrap();
            (text[..place.bytes.start].matches('\n').count() + 1, text[place.bytes].to_string())
        };
        let mention = |item| {
            let item = source.base().item(item);
            item.label.as_ref().map_or_else(|| format!("line {}", located(item.span).0), |label| format!("`{label}`"))
        };
        let line = |found: &Diagnostic| {
            let (line, text) = located(found.span);
            format!("{line} {} [{text}]: {}", found.code, found.message.render(mention))
        };
        diagnose(source).iter().map(line).collect()
    }

    /// The root's text after the first fix of each diagnostic that has one. Of overlapping edits the last is made.
    pub fn fixed(&self, source: &dyn Source) -> String {
        let found = diagnose(source);
        let edits = found.iter().filter_map(|found| source.rewrite(&found.fixes.first()?.change)).flatten();
        let mut text = self.root().1.to_string();
        let mut untouched = text.len();
        for edit in edits.sorted_by_key(|edit| edit.place.bytes.start).rev() {
            if edit.place.bytes.end <= untouched {
                untouched = edit.place.bytes.start;
                text.replace_range(edit.place.bytes, &edit.text);
            }
        }
        text
    }
}

pub fn read_from_disk(path: &Path) -> Result<String, String> {
    std::fs::read_to_string(path).map_err(|error| error.to_string())
}

/// A folder of the corpus, and its reference results.
pub fn corpus(format: &str) -> (PathBuf, serde_json::Value) {
    let folder = PathBuf::from(std::env::var_os("RULELENS_CORPUS").expect("RULELENS_CORPUS is set")).join(format);
    let expected = serde_json::from_str(&read_from_disk(&folder.join("expected.json")).unwrap()).unwrap();
    (folder, expected)
}

#[track_caller]
pub fn assert_reports(found: Vec<String>, starts: &[&str]) {
    assert!(found.len() == starts.len() && found.iter().zip(starts).all(|(a, b)| a.starts_with(b)), "{found:#?}");
}
