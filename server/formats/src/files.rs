//! The texts that a reader has opened. A span's anchor is the index of its file.

use std::path::Path;
use std::sync::Arc;

use rulelens_model::{Place, Span, TextEdit};
use rustc_hash::FxHashMap;

/// Gives the text of a file, or why it cannot be read.
pub type ReadFile<'a> = &'a mut dyn FnMut(&Path) -> Result<String, String>;

pub struct Files {
    texts: Vec<(Arc<Path>, String)>,
    indexes: FxHashMap<Arc<Path>, usize>,
}

impl Files {
    pub fn new(root: &Path, text: &str) -> Self {
        let root = Arc::<Path>::from(root);
        Self { texts: vec![(root.clone(), text.into())], indexes: [(root, 0)].into_iter().collect() }
    }

    /// The index of a file, which is read the first time only.
    pub fn open(&mut self, path: &Path, read: ReadFile<'_>) -> Result<usize, String> {
        if let Some(&index) = self.indexes.get(path) {
            return Ok(index);
        }
        self.texts.push((path.into(), read(path)?));
        self.indexes.insert(path.into(), self.texts.len() - 1);
        Ok(self.texts.len() - 1)
    }

    pub fn path(&self, index: usize) -> Option<&Arc<Path>> {
        self.texts.get(index).map(|(path, _)| path)
    }

    pub fn text(&self, index: usize) -> &str {
        &self.texts[index].1
    }

    pub fn excerpt(&self, span: Span) -> &str {
        &self.text(span.anchor as usize)[span.bytes()]
    }

    pub fn locate(&self, span: Span) -> Option<Place> {
        Some(Place { file: self.path(span.anchor as usize)?.clone(), bytes: span.bytes() })
    }

    /// The last place within a span where a text stands.
    pub fn find(&self, within: Span, text: &str) -> Option<Span> {
        let start = within.start + self.excerpt(within).rfind(text)? as u32;
        Some(Span { start, end: start + text.len() as u32, ..within })
    }

    /// Deletes a span, and its lines too if nothing else stands on them.
    pub fn remove(&self, span: Span) -> Option<TextEdit> {
        let (mut place, text) = (self.locate(span)?, self.text(span.anchor as usize));
        let before = text[..place.bytes.start].trim_end_matches([' ', '\t']);
        let after = text[place.bytes.end..].trim_start_matches([' ', '\t']);
        let next_line = ["\r\n", "\n", "\r"].iter().find_map(|line_break| after.strip_prefix(line_break));
        let rest = next_line.or(after.is_empty().then_some(after));
        place.bytes = match rest.filter(|_| before.is_empty() || before.ends_with(['\n', '\r'])) {
            Some(rest) => before.len()..text.len() - rest.len(),
            None => place.bytes.start..text.len() - after.len(),
        };
        Some(TextEdit { place, text: String::new() })
    }
}
