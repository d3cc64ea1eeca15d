//! A root file and its imports, in any format: their texts, and the rule base that they lower into.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::{Either, Itertools};
use ropey::Rope;
use rulelens_model::{Changes, Given, ItemId, NameId, NodeId, Place, RuleBase, Source, Span, TextEdit};
use rulelens_syntax::{Occurrence, Program, Symbol};

use crate::disk::{LONE_FILE, no_files};
use crate::{Disk, Format};

const SPARE_NAMES: usize = 1000;

#[derive(Clone)]
pub struct Model {
    root: Arc<Path>,
    content: Content,
    /// A rule base never forgets a name, not even a half-typed one, so past this many it is read anew.
    most_names: usize,
}

#[derive(Clone)]
enum Content {
    Patched(Box<Program>),
    Reread {
        source: Arc<dyn Source>,
        /// Every file that the reader asked for; `None` if it could not be read.
        texts: BTreeMap<Arc<Path>, Option<Rope>>,
    },
}

/// What the cursor is on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Name(NameId),
    Item(ItemId),
    Node(ItemId, NodeId),
}

/// Opening and editing.
impl Model {
    pub fn open(root: &Path, disk: &dyn Disk) -> Result<Self, String> {
        Ok(Self::with_text(root, &disk.read(root)?, disk))
    }

    pub fn from_text(text: &str) -> Self {
        Self::with_text(Path::new(LONE_FILE), text, &no_files)
    }

    fn with_text(root: &Path, text: &str, disk: &dyn Disk) -> Self {
        let content = match Format::of(root).read {
            None => Content::Patched(Box::new(Program::open(root, text, |path: &Path| disk.read(path)).0)),
            Some(read) => {
                let mut texts = BTreeMap::from([(root.into(), Some(Rope::from_str(text)))]);
                let mut files = |path: &Path| {
                    let text = disk.read(path);
                    texts.insert(path.into(), text.as_deref().ok().map(Rope::from_str));
                    text
                };
                let source = read(root, text, &mut files, &|folder| disk.list(folder));
                Content::Reread { source, texts }
            }
        };
        let mut model = Self { root: root.into(), content, most_names: 0 };
        model.most_names = 2 * model.base().names_ever_mentioned() + SPARE_NAMES;
        model
    }

    /// A copy with the edits made. They must not overlap.
    pub fn edited(&self, edits: &[TextEdit]) -> Self {
        let mut copy = self.clone();
        for edit in last_first(edits) {
            copy.edit(&edit.place.file, edit.place.bytes.clone(), &edit.text);
        }
        copy.update(&no_files);
        copy
    }

    pub(crate) fn edit(&mut self, path: &Path, bytes: Range<usize>, text: &str) {
        match &mut self.content {
            Content::Patched(program) => _ = program.edit(path, bytes, text),
            Content::Reread { texts, .. } => {
                if let Some(Some(rope)) = texts.get_mut(path) {
                    splice(rope, bytes, text);
                }
            }
        }
    }

    /// Gives a file a whole new text; `None` when it can no longer be read.
    pub(crate) fn replace(&mut self, path: &Path, text: Option<&str>) {
        match (&mut self.content, text) {
            (Content::Patched(program), Some(text)) if program.document(path).is_some() => {
                program.set_text(path, text);
            }
            (Content::Patched(program), _) => program.forget(path),
            (Content::Reread { texts, .. }, _) => _ = texts.insert(path.into(), text.map(Rope::from_str)),
        }
    }

    /// Brings the rule base up to date with the texts. Gives no changes when it was read anew.
    pub(crate) fn update(&mut self, disk: &dyn Disk) -> Option<Changes> {
        if let Content::Patched(program) = &mut self.content {
            let changes = program.update(|path: &Path| disk.read(path));
            if program.base().names_ever_mentioned() <= self.most_names {
                return Some(changes);
            }
        }
        let held = Held { model: self, disk };
        *self = Self::with_text(&self.root, &held.read(&self.root).unwrap_or_default(), &held);
        None
    }
}

/// A model's own texts over the disk.
struct Held<'a> {
    model: &'a Model,
    disk: &'a dyn Disk,
}

impl Disk for Held<'_> {
    fn read(&self, path: &Path) -> Result<String, String> {
        self.model.text(path).map_or_else(|| self.disk.read(path), |text| Ok(text.into()))
    }

    fn list(&self, folder: &Path) -> Vec<PathBuf> {
        let held = self.model.files().filter(|file| file.parent() == Some(folder)).map(|file| file.to_path_buf());
        held.chain(self.disk.list(folder)).sorted().dedup().collect()
    }
}

/// Reading.
impl Model {
    pub fn root(&self) -> &Arc<Path> {
        &self.root
    }

    pub fn source(&self) -> &dyn Source {
        match &self.content {
            Content::Patched(program) => &**program,
            Content::Reread { source, .. } => &**source,
        }
    }

    pub fn base(&self) -> &RuleBase {
        self.source().base()
    }

    /// `None` for any format but the rule language.
    pub fn program(&self) -> Option<&Program> {
        match &self.content {
            Content::Patched(program) => Some(program),
            Content::Reread { .. } => None,
        }
    }

    pub fn files(&self) -> impl Iterator<Item = &Arc<Path>> {
        match &self.content {
            Content::Patched(program) => Either::Left(program.documents().map(|document| document.path())),
            Content::Reread { texts, .. } => {
                Either::Right(texts.iter().filter_map(|(path, text)| text.as_ref().map(|_| path)))
            }
        }
    }

    pub fn text(&self, path: &Path) -> Option<&Rope> {
        match &self.content {
            Content::Patched(program) => program.document(path).map(|document| document.rope()),
            Content::Reread { texts, .. } => texts.get(path)?.as_ref(),
        }
    }

    /// Whether it is one of its files, or an import that is missing.
    pub fn depends_on(&self, path: &Path) -> bool {
        match &self.content {
            Content::Patched(program) => program.depends_on(path),
            Content::Reread { texts, .. } => texts.contains_key(path),
        }
    }

    pub(crate) fn imports(&self, path: &Path) -> Vec<PathBuf> {
        match (self.program().and_then(|program| program.document(path)), self.text(path)) {
            (Some(document), _) => document.imports().to_vec(),
            (None, Some(text)) if Format::of(path).imports.is_some() => Format::imports_of(path, &text.to_string()),
            (None, _) => Vec::new(),
        }
    }

    pub fn locate(&self, span: Span) -> Option<Place> {
        self.source().locate(span)
    }

    pub fn excerpt(&self, span: Span) -> Option<String> {
        self.source().quote(span).or_else(|| Some(self.location(span)?.excerpt()))
    }

    /// The items that touch a stretch of a file, as they stand in it, without those that only stand for its structure.
    pub fn items_in(&self, path: &Path, bytes: Range<usize>) -> Vec<ItemId> {
        if let Some(program) = self.program() {
            return program.items_in(path, bytes);
        }
        let mut items = self.base().items_in_order(|item| self.place_touching(item.span, path, &bytes).is_some());
        items.retain(|item| !self.base().dialect.structural.contains(item));
        items
    }

    /// The smallest thing that has text at an offset.
    pub fn target_at(&self, path: &Path, offset: usize) -> Option<(Target, Place)> {
        let placed = |(target, span)| Some((target, self.place_touching(span, path, &(offset..offset))?));
        let candidates = match self.program() {
            Some(program) => Vec::from_iter(target_in_program(program, path, offset)),
            None => self.targets_near(path, offset),
        };
        candidates.into_iter().filter_map(placed).min_by_key(|(_, place)| place.bytes.len())
    }

    /// Without a syntax tree to ask, a test of a name has to stand for the name.
    fn targets_near(&self, path: &Path, offset: usize) -> Vec<(Target, Span)> {
        let base = self.base();
        let mut targets = base.names().filter_map(|(name, it)| Some((Target::Name(name), it.span?))).collect_vec();
        targets.extend(self.source().mentions().into_iter().flatten().map(|(name, span)| (Target::Name(name), span)));
        let shown = |name: NameId| (!base.dialect.internal.contains(&name)).then_some(Target::Name(name));
        for id in self.items_in(path, offset..offset) {
            let item = base.item(id);
            targets.extend(item.conclusions().iter().filter_map(|it| Some((shown(it.name)?, it.span))));
            let parts = item.condition().into_iter().flat_map(|root| item.nodes.subtree(root));
            targets.extend(
                parts.map(|(node, it)| (it.expr.name().and_then(shown).unwrap_or(Target::Node(id, node)), it.span)),
            );
            targets.push((Target::Item(id), item.span));
        }
        targets
    }

    /// A case as it is written after `given`, whatever the format.
    pub fn parse_given(&self, text: &str) -> Result<Vec<Given>, String> {
        self.program().map_or_else(|| crate::given::parse(self.base(), text), |program| program.parse_given(text))
    }

    fn place_touching(&self, span: Span, path: &Path, bytes: &Range<usize>) -> Option<Place> {
        self.locate(span).filter(|place| touch(&place.bytes, bytes) && *place.file == *path)
    }
}

fn target_in_program(program: &Program, path: &Path, offset: usize) -> Option<(Target, Span)> {
    if let Some(Occurrence { symbol: Symbol::Name(name), span, .. }) = program.symbol_at(path, offset) {
        return Some((Target::Name(name), span));
    }
    let base = program.base();
    let part = program.node_at(path, offset).map(|(id, node)| (Target::Node(id, node), base.item(id).nodes[node].span));
    part.or_else(|| program.item_at(path, offset).map(|id| (Target::Item(id), base.item(id).span)))
}

pub(crate) fn touch(one: &Range<usize>, other: &Range<usize>) -> bool {
    one.start <= other.end && other.start <= one.end
}

/// As the first line ends.
pub(crate) fn line_break(text: &Rope) -> &'static str {
    if text.line(0).to_string().ends_with("\r\n") { "\r\n" } else { "\n" }
}

/// The order in which edits leave each other's offsets alone.
fn last_first(edits: &[TextEdit]) -> impl Iterator<Item = &TextEdit> {
    edits.iter().rev().sorted_by_key(|edit| Reverse((edit.place.bytes.start, edit.place.bytes.end)))
}

pub(crate) fn splice(rope: &mut Rope, bytes: Range<usize>, text: &str) {
    let start = rope.byte_to_char(bytes.start);
    rope.remove(start..rope.byte_to_char(bytes.end));
    rope.insert(start, text);
}
