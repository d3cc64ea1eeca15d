//! Feature models in the Universal Variability Language.

mod compose;
mod document;
mod lower;
mod parse;
mod wording;

use std::path::{Path, PathBuf};

use itertools::Itertools;
use rulelens_model::{Change, Diagnostic, ItemId, Place, RuleBase, Source, Span, TextEdit};
use rustc_hash::{FxHashMap, FxHashSet};

use self::compose::{Composition, import_path};
use crate::files::{Files, ReadFile};

pub struct FeatureModel {
    files: Files,
    base: RuleBase,
    errors: Vec<Diagnostic>,
    /// The constraints that stand on lines of their own.
    removable: FxHashSet<ItemId>,
    /// By the first constraint of each file's `constraints` section: the heading, and the second constraint.
    sections: FxHashMap<Span, (Span, Option<Span>)>,
}

/// The files that a model imports.
pub fn imports(path: &Path, text: &str) -> Vec<PathBuf> {
    if !text.to_ascii_lowercase().contains("imports") {
        return Vec::new();
    }
    parse::parse(text, 0).imports.iter().map(|import| import_path(path, import)).collect()
}

impl FeatureModel {
    pub fn read(root: &Path, text: &str, read: ReadFile<'_>) -> Self {
        let mut files = Files::new(root, text);
        let whole = Composition::new(&mut files, read);
        let lower::Lowered { base, errors, removable } = lower::lower(&whole);
        let sections = whole.documents.iter().filter_map(|document| {
            let mut lines = document.constraints.iter().filter(|it| !it.is_attribute).map(|it| it.span);
            Some((lines.next()?, (document.constraints_heading?, lines.next())))
        });
        Self { files, base, errors, removable, sections: sections.collect() }
    }

    /// Other tools refuse an empty section, so its heading goes with its last constraint.
    fn remove(&self, constraint: Span) -> Option<Vec<TextEdit>> {
        let mut edit = self.files.remove(constraint)?;
        match self.sections.get(&constraint) {
            Some(&(heading, None)) => return Some(vec![self.files.remove(heading)?, edit]),
            // Rewriting the second as it is keeps a bulk fix from removing both at once and leaving the heading.
            Some(&(_, Some(second))) => {
                let kept = Span { start: edit.place.bytes.end as u32, ..second };
                (edit.place.bytes.end, edit.text) = (kept.end as usize, self.files.excerpt(kept).into());
            }
            None => {}
        }
        Some(vec![edit])
    }

    fn respell(&self, within: Span, from: &str, to: &str) -> Option<TextEdit> {
        let mut span = self.files.find(within, from)?;
        let (text, marks) = (self.files.text(span.anchor as usize), ['"', '“', '”', '„']);
        let quoted = text[..span.start as usize].strip_suffix(marks).zip(text[span.end as usize..].strip_prefix(marks));
        if let Some((before, after)) = quoted {
            (span.start, span.end) = (before.len() as u32, (text.len() - after.len()) as u32);
        }
        let quote = |name: &str| if parse::is_plain_name(name) { name.to_string() } else { format!("\"{name}\"") };
        Some(TextEdit { place: self.files.locate(span)?, text: to.split('.').map(quote).join(".") })
    }
}

impl Source for FeatureModel {
    fn base(&self) -> &RuleBase {
        &self.base
    }

    fn locate(&self, span: Span) -> Option<Place> {
        self.files.locate(span)
    }

    fn diagnostics(&self) -> Vec<Diagnostic> {
        self.errors.clone()
    }

    fn refine(&self, diagnostic: Diagnostic) -> Option<Diagnostic> {
        Some(wording::reword(&self.base, diagnostic))
    }

    fn rewrite(&self, change: &Change) -> Option<Vec<TextEdit>> {
        match change {
            Change::RemoveItem(item) if self.removable.contains(item) => self.remove(self.base.item(*item).span),
            Change::Respell { within, from, to } => Some(vec![self.respell(*within, from, to)?]),
            _ => None,
        }
    }
}
