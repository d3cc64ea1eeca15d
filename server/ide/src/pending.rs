//! Stands in for the parser and the verifier until they are in the workspace.
#![allow(dead_code, unused_variables, clippy::all)]
use rulelens_model::*;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, atomic::AtomicBool};

pub fn imports(path: &Path, text: &str) -> Vec<PathBuf> {
    Vec::new()
}
#[derive(Clone)]
pub struct Document(Arc<Path>, ropey::Rope);
impl Document {
    pub fn path(&self) -> &Arc<Path> {
        &self.0
    }
    pub fn rope(&self) -> &ropey::Rope {
        &self.1
    }
}
#[derive(Clone)]
pub struct Program(Document, RuleBase);
type Text = Result<String, String>;
impl Program {
    pub fn open(root: &Path, text: &str, f: impl FnMut(&Path) -> Text) -> (Self, Changes) {
        (Self(Document(root.into(), text.into()), RuleBase::default()), Changes::default())
    }
    pub fn edit(&mut self, path: &Path, bytes: Range<usize>, text: &str) -> bool {
        crate::document::splice(&mut self.0.1, bytes, text);
        true
    }
    pub fn set_text(&mut self, path: &Path, text: &str) {
        self.0.1 = text.into()
    }
    pub fn forget(&mut self, path: &Path) {}
    pub fn update(&mut self, f: impl FnMut(&Path) -> Text) -> Changes {
        Changes::default()
    }
    pub fn documents(&self) -> impl Iterator<Item = &Document> {
        [&self.0].into_iter()
    }
    pub fn document(&self, path: &Path) -> Option<&Document> {
        self.depends_on(path).then_some(&self.0)
    }
    pub fn depends_on(&self, path: &Path) -> bool {
        *self.0.0 == *path
    }
    pub fn items_in(&self, path: &Path, bytes: Range<usize>) -> Vec<ItemId> {
        Vec::new()
    }
    pub fn parse_given(&self, text: &str) -> Result<Vec<Given>, String> {
        Ok(Vec::new())
    }
}
impl Source for Program {
    fn base(&self) -> &RuleBase {
        &self.1
    }
    fn locate(&self, span: Span) -> Option<Place> {
        None
    }
    fn diagnostics(&self) -> Vec<Diagnostic> {
        Vec::new()
    }
    fn rewrite(&self, change: &Change) -> Option<Vec<TextEdit>> {
        None
    }
}
#[derive(PartialEq, Clone, Copy)]
pub enum Progress {
    Finished,
    More,
    Cancelled,
}
pub struct Verifier;
impl Verifier {
    pub fn new(budget: Option<u64>) -> Self {
        Self
    }
    pub fn absorb(&mut self, base: &RuleBase, changes: &Changes) {}
    pub fn absorb_all(&mut self, base: &RuleBase) {}
    pub fn advance(&mut self, base: &RuleBase, cancel: &AtomicBool) -> Progress {
        Progress::Finished
    }
    pub fn diagnostics(&self, base: &RuleBase) -> Vec<Diagnostic> {
        Vec::new()
    }
    pub fn revision(&self) -> u64 {
        0
    }
    pub fn whole_case(&self, base: &RuleBase, witness: &Witness) -> Vec<Given> {
        Vec::new()
    }
}
