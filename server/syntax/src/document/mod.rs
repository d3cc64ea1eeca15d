//! One file: its text, and its statements kept in step with edits.

mod align;
mod blocks;

use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ropey::Rope;
use rustc_hash::{FxHashMap, FxHasher};

pub(crate) use self::blocks::Seat;
use crate::limits::{MAX_FILE_BYTES, MAX_STATEMENTS};
use crate::parse;
use crate::token::sets::HEADS;
use crate::token::{self, Extent};
use crate::tree::{Head, Statement};

/// Names a statement for as long as it exists, through any edits. None is used twice in a program.
pub(crate) type Anchor = u32;

/// Keys take the low bits of an item's position, and its file the rest.
pub(crate) const KEY_BITS: u32 = 48;

/// Each edit moves all the statements after it, so more than this at once cost more than reading the file anew.
const MOST_PATCHES: usize = 256;

#[derive(Clone)]
pub struct Document {
    path: Arc<Path>,
    rope: Rope,
    pub(crate) imports: Vec<PathBuf>,
    pub(crate) slots: Vec<Slot>,
    keys: FxHashMap<Anchor, u64>,
    /// The file is past a limit, and its one statement says so.
    is_refused: bool,
    /// Since it was last asked for news. Past [`MOST_PATCHES`], the statements lag behind the text until then.
    edits: usize,
    touched: Vec<Anchor>,
    is_renumbered: bool,
}

#[derive(Clone)]
pub(crate) struct Slot {
    pub statement: Arc<Statement>,
    /// Ascends through the file, with room between neighbours.
    pub key: u64,
    pub anchor: Anchor,
    /// Where the statement's text starts in the file.
    start: u32,
    /// Equal for statements that conclude the same names, so that a long block is summed up without reading each rule.
    pub targets_hash: u64,
    pub head: Head,
    pub seat: Seat,
}

impl Slot {
    pub fn text_range(&self) -> Range<usize> {
        self.start as usize..self.start as usize + self.statement.text.len()
    }

    /// Where its first token starts in the file.
    pub fn origin(&self) -> usize {
        (self.start + self.statement.code.start) as usize
    }

    pub fn place(&self, extent: Extent) -> Range<usize> {
        self.origin() + extent.start as usize..self.origin() + extent.end as usize
    }

    pub fn code(&self) -> Range<usize> {
        self.place(self.statement.extent())
    }
}

/// What happened to a document since it was last asked.
pub(crate) struct News {
    /// Statements that were added, changed or removed, or whose place in a block may differ.
    pub touched: Vec<Anchor>,
    pub is_renumbered: bool,
}

impl Document {
    pub fn path(&self) -> &Arc<Path> {
        &self.path
    }

    pub fn rope(&self) -> &Rope {
        &self.rope
    }

    /// The paths that it imports as of the last update, missing ones too.
    pub fn imports(&self) -> &[PathBuf] {
        &self.imports
    }

    pub(crate) fn new(path: Arc<Path>, text: &str, anchors: &mut Anchor) -> Self {
        let (rope, slots, keys, touched) = (Rope::from_str(text), Vec::new(), FxHashMap::default(), Vec::new());
        let mut document = Self {
            path,
            rope,
            imports: Vec::new(),
            slots,
            keys,
            is_refused: false,
            edits: 0,
            touched,
            is_renumbered: false,
        };
        document.read_all(text, anchors);
        document
    }

    /// The range is cut to the text, and to whole characters.
    pub(crate) fn edit(&mut self, bytes: Range<usize>, text: &str, anchors: &mut Anchor) {
        let length = self.rope.len_bytes();
        let [start, end] = [bytes.start, bytes.end.max(bytes.start)].map(|at| self.rope.byte_to_char(at.min(length)));
        let bytes = self.rope.char_to_byte(start)..self.rope.char_to_byte(end);
        self.rope.remove(start..end);
        self.rope.insert(start, text);
        self.edits += 1;
        if self.edits > MOST_PATCHES {
            return;
        }
        let is_large = self.rope.len_bytes() > MAX_FILE_BYTES;
        if self.is_refused || is_large || self.slots.is_empty() || self.reread(bytes, length, anchors).is_none() {
            self.read_all(&self.rope.to_string(), anchors);
        }
    }

    pub(crate) fn set_text(&mut self, text: &str, anchors: &mut Anchor) {
        let old = self.rope.to_string();
        if old == text {
            return;
        }
        let prefix = text.floor_char_boundary(old.bytes().zip(text.bytes()).take_while(|(a, b)| a == b).count());
        let tails = old[prefix..].bytes().rev().zip(text[prefix..].bytes().rev());
        let end = text.ceil_char_boundary(text.len() - tails.take_while(|(a, b)| a == b).count());
        self.edit(prefix..old.len() - (text.len() - end), &text[prefix..end], anchors);
    }

    pub(crate) fn take_news(&mut self, anchors: &mut Anchor) -> News {
        if std::mem::take(&mut self.edits) > MOST_PATCHES {
            self.read_all(&self.rope.to_string(), anchors);
        }
        if !self.touched.is_empty() {
            self.seat_statements();
        }
        News { touched: std::mem::take(&mut self.touched), is_renumbered: std::mem::take(&mut self.is_renumbered) }
    }

    pub(crate) fn index_of(&self, anchor: Anchor) -> Option<usize> {
        self.slots.binary_search_by_key(self.keys.get(&anchor)?, |slot| slot.key).ok()
    }

    /// The statement whose text holds the offset; the last one at the end of the file.
    pub(crate) fn index_at(&self, offset: usize) -> usize {
        self.slots.partition_point(|slot| slot.start as usize <= offset).saturating_sub(1)
    }

    pub(crate) fn starts_line(&self, index: usize) -> bool {
        index == 0 || self.slots[index - 1].statement.text.ends_with(['\r', '\n'])
    }

    pub(crate) fn text(&self, bytes: Range<usize>) -> String {
        self.rope.byte_slice(bytes).to_string()
    }

    pub(crate) fn letter_at(&self, offset: usize) -> Option<char> {
        self.rope.get_char(self.rope.byte_to_char(offset))
    }

    pub(crate) fn letter_before(&self, offset: usize) -> Option<char> {
        self.rope.get_char(self.rope.byte_to_char(offset).checked_sub(1)?)
    }

    /// What its first line ends with.
    pub(crate) fn line_break(&self) -> &'static str {
        let line = self.rope.line(0);
        let mut ending = line.bytes_at(line.len_bytes()).reversed();
        match (ending.next(), ending.next()) {
            (Some(b'\n'), Some(b'\r')) => "\r\n",
            (Some(b'\r'), _) => "\r",
            _ => "\n",
        }
    }

    fn read_all(&mut self, text: &str, anchors: &mut Anchor) {
        let statements = (text.len() <= MAX_FILE_BYTES).then(|| parse::statements(text)).flatten();
        let statements = statements.filter(|statements| statements.len() <= MAX_STATEMENTS);
        self.is_refused = statements.is_none();
        let statements = statements.unwrap_or_else(|| {
            let limits = format!("{} MB or {MAX_STATEMENTS} statements", MAX_FILE_BYTES >> 20);
            vec![Arc::new(parse::refusal(format!(
                "this file has more than {limits}. Split it, and `import` the parts"
            )))]
        });
        self.splice(0..self.slots.len(), statements, anchors);
    }

    /// Parses a window around an edit, widened until its last statement comes out as it was.
    fn reread(&mut self, edited: Range<usize>, old_length: usize, anchors: &mut Anchor) -> Option<()> {
        // Whether a statement starts depends on the token after its first, which may be in the next one.
        const MARGIN: usize = 2;
        let count = self.slots.len();
        let before = self.index_at(edited.start.saturating_sub(1)).saturating_sub(MARGIN);
        let first = (1..=before).rev().find(|&index| self.is_fresh_start(index)).unwrap_or(0);
        let mut margin = MARGIN;
        loop {
            let after = self.index_at(edited.end) + margin;
            let end = (after..count).find(|&index| self.is_fresh_start(index)).unwrap_or(count);
            let old_end = self.slots.get(end).map_or(old_length, |slot| slot.start as usize);
            let window = self.slots[first].start as usize..old_end + self.rope.len_bytes() - old_length;
            let statements = parse::statements(&self.rope.byte_slice(window).to_string())?;
            if end == count || statements.last() == Some(&self.slots[end - 1].statement) {
                let fits = count - (end - first) + statements.len() <= MAX_STATEMENTS;
                return fits.then(|| self.splice(first..end, statements, anchors));
            }
            margin *= 2;
        }
    }

    /// Whether the statement starts a line with its keyword, so that parsing can start there.
    pub(crate) fn is_fresh_start(&self, index: usize) -> bool {
        let statement = &self.slots[index].statement;
        let has_keyword = || token::lex(statement.code()).next().is_some_and(|first| HEADS.has(first.kind));
        self.starts_line(index) && statement.head() != Head::Blank && (!statement.is_broken() || has_keyword())
    }

    fn splice(&mut self, window: Range<usize>, statements: Vec<Arc<Statement>>, anchors: &mut Anchor) {
        let old = &self.slots[window.clone()];
        let old_code: Vec<&str> = old.iter().map(|slot| slot.statement.code()).collect();
        let aligned = align::align(&old_code, &statements.iter().map(|statement| statement.code()).collect::<Vec<_>>());
        let mut start = old.first().map_or(0, |slot| slot.start);
        let mut slots = Vec::with_capacity(statements.len());
        let mut passed = 0;
        let mut removed = Vec::new();
        for (statement, continued) in statements.into_iter().zip(aligned) {
            let (head, length) = (statement.head(), statement.text.len() as u32);
            let mut hasher = FxHasher::default();
            statement.targets().for_each(|target| statement.source(target).hash(&mut hasher));
            let targets_hash = hasher.finish();
            let slot = match continued {
                Some(index) => {
                    let gone = &old[std::mem::replace(&mut passed, index + 1)..index];
                    removed.extend(gone.iter().map(|slot| slot.anchor));
                    let is_same = old[index].statement == statement;
                    self.touched.extend((!is_same || !gone.is_empty()).then_some(old[index].anchor));
                    let statement = if is_same { old[index].statement.clone() } else { statement };
                    Slot { statement, start, targets_hash, head, ..old[index] }
                }
                None => {
                    *anchors += 1;
                    self.touched.push(*anchors);
                    Slot { statement, key: 0, anchor: *anchors, start, targets_hash, head, seat: Seat::Outside }
                }
            };
            slots.push(slot);
            start += length;
        }
        removed.extend(old[passed..].iter().map(|slot| slot.anchor));
        self.touched.extend(self.slots.get(window.end).filter(|_| passed < old.len()).map(|slot| slot.anchor));
        for anchor in removed {
            self.keys.remove(&anchor);
            self.touched.push(anchor);
        }
        let shift = self.slots.get(window.end).map_or(0, |slot| start.wrapping_sub(slot.start));
        self.slots[window.end..].iter_mut().for_each(|slot| slot.start = slot.start.wrapping_add(shift));
        let added = window.start..window.start + slots.len();
        self.slots.splice(window, slots);
        self.assign_keys(added);
    }

    fn assign_keys(&mut self, indexes: Range<usize>) {
        // Short steps leave most of a gap to the statements that are typed next.
        const WIDEST_STEP: u64 = 1 << 27;
        const SHORT_STEP: u64 = 1 << 18;
        let mut index = indexes.start;
        while index < indexes.end {
            let count = self.slots[index..].iter().take_while(|slot| slot.key == 0).count();
            let low = index.checked_sub(1).map_or(0, |previous| self.slots[previous].key);
            let high = self.slots.get(index + count).map(|slot| slot.key);
            let room = (high.unwrap_or(1 << KEY_BITS) - low) / (count as u64 + 1);
            let step = room.min(if high.is_some() { SHORT_STEP } else { WIDEST_STEP });
            if step == 0 {
                self.is_renumbered = true;
                self.slots.iter_mut().for_each(|slot| slot.key = 0);
                return self.assign_keys(0..self.slots.len());
            }
            self.keys.reserve(count.saturating_sub(self.keys.len()));
            for (slot, steps) in self.slots[index..index + count].iter_mut().zip(1..) {
                slot.key = low + step * steps;
                self.keys.insert(slot.anchor, slot.key);
            }
            index += count + 1;
        }
    }
}
