//! A root file with its imports, kept lowered through edits.

mod blocks;
mod imports;
mod queries;
mod store;
mod update;

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use rulelens_model::{Changes, ItemId, RuleBase, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use self::imports::Imports;
pub use self::imports::{imports, normalize, resolve};
pub use self::queries::Allow;
use crate::document::{Anchor, Document, Slot};
use crate::fault::Fault;
use crate::lower::{Lets, Scope};
use crate::names::Names;
use crate::tree::Statement;

/// Gives the text of an imported file, or says why it cannot be read.
trait Files: FnMut(&Path) -> Result<String, String> {}
impl<F: FnMut(&Path) -> Result<String, String>> Files for F {}

/// Edits show in the rule base, the diagnostics and every query only after [`Program::update`].
#[derive(Clone)]
pub struct Program {
    files: FxHashMap<FileId, File>,
    paths: FxHashMap<Arc<Path>, FileId>,
    imports: Imports,
    file_count: u32,
    anchor_count: Anchor,
    entries: FxHashMap<Anchor, Entry>,
    faults: FxHashMap<Anchor, Vec<Fault>>,
    finding_defaults: FxHashMap<Anchor, Value>,
    with_directives: FxHashSet<Anchor>,
    broken_in_blocks: FxHashSet<Anchor>,
    /// Imports that were forgotten, whose statements have yet to be removed.
    dropped: Vec<Document>,
    names: Names,
    lets: Lets,
    base: RuleBase,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct FileId(u32);

impl FileId {
    const ROOT: Self = Self(0);
}

#[derive(Clone)]
struct File {
    document: Document,
    /// Counts down from the root, so that a new import moves no statement of the root. `None` until it is lowered.
    rank: Option<u16>,
}

/// A statement as it was last lowered.
#[derive(Clone)]
struct Entry {
    statement: Arc<Statement>,
    position: u64,
    file: FileId,
    item: Option<ItemId>,
}

impl Program {
    /// One file, named `main.rulebase`, that can import nothing.
    pub fn from_text(text: &str) -> Self {
        Self::open(Path::new("main.rulebase"), text, |_: &Path| Err("there is no such file".to_string())).0
    }

    /// Import paths are joined to the importing file's folder and normalised, so `root` should be normalised too.
    pub fn open(root: &Path, text: &str, files: impl FnMut(&Path) -> Result<String, String>) -> (Self, Changes) {
        let mut program = Self {
            files: FxHashMap::default(),
            paths: FxHashMap::default(),
            imports: Imports { is_stale: true, ..Imports::default() },
            file_count: 0,
            anchor_count: 0,
            entries: FxHashMap::default(),
            faults: FxHashMap::default(),
            finding_defaults: FxHashMap::default(),
            with_directives: FxHashSet::default(),
            broken_in_blocks: FxHashSet::default(),
            dropped: Vec::new(),
            names: Names::default(),
            lets: Lets::default(),
            base: RuleBase::default(),
        };
        program.add_file(root, text);
        let changes = program.update(files);
        (program, changes)
    }

    /// Replaces some bytes of a file. False if it is not one of this program's.
    pub fn edit(&mut self, path: &Path, bytes: Range<usize>, text: &str) -> bool {
        self.change(path, |document, anchors| document.edit(bytes, text, anchors))
    }

    /// Replaces a file's whole text, and keeps the statements that are unchanged.
    pub fn set_text(&mut self, path: &Path, text: &str) -> bool {
        self.change(path, |document, anchors| document.set_text(text, anchors))
    }

    fn change(&mut self, path: &Path, change: impl FnOnce(&mut Document, &mut Anchor)) -> bool {
        let file = self.paths.get(path).and_then(|id| self.files.get_mut(id));
        file.map(|file| change(&mut file.document, &mut self.anchor_count)).is_some()
    }

    /// Makes the next update ask for an imported file again, as when it was created or deleted.
    pub fn forget(&mut self, path: &Path) {
        self.imports.is_stale |= self.imports.unreadable.remove(path).is_some();
        if let Some(&id) = self.paths.get(path).filter(|&&id| id != FileId::ROOT) {
            self.drop_file(id);
            self.imports.is_stale = true;
        }
    }

    fn drop_file(&mut self, id: FileId) {
        if let Some(File { document, .. }) = self.files.remove(&id) {
            self.paths.remove(document.path());
            self.dropped.push(document);
        }
    }

    pub fn root(&self) -> &Arc<Path> {
        self.files[&FileId::ROOT].document.path()
    }

    /// Each file after those that it imports.
    pub fn documents(&self) -> impl Iterator<Item = &Document> {
        self.imports.order.iter().filter_map(|id| Some(&self.files.get(id)?.document))
    }

    pub fn document(&self, path: &Path) -> Option<&Document> {
        Some(&self.files[self.paths.get(path)?].document)
    }

    /// Whether it is one of the program's files, or an import that could not be read.
    pub fn depends_on(&self, path: &Path) -> bool {
        self.paths.contains_key(path) || self.imports.unreadable.contains_key(path)
    }

    pub(crate) fn scope(&self) -> Scope<'_> {
        Scope { base: &self.base, names: &self.names, lets: &self.lets }
    }

    /// The statement's document, and its index there.
    pub(crate) fn find(&self, anchor: Anchor) -> Option<(&Document, usize)> {
        let document = &self.files.get(&self.entries.get(&anchor)?.file)?.document;
        Some((document, document.index_of(anchor)?))
    }

    pub(crate) fn slot(&self, anchor: Anchor) -> Option<(&Document, &Slot)> {
        self.find(anchor).map(|(document, index)| (document, &document.slots[index]))
    }

    pub(crate) fn item_of(&self, anchor: Anchor) -> Option<ItemId> {
        self.entries.get(&anchor)?.item
    }

    pub(crate) fn position(&self, anchor: Anchor) -> u64 {
        self.entries.get(&anchor).map_or(u64::MAX, |entry| entry.position)
    }
}
