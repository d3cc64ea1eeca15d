//! Works out which statements an edit bears on.

use std::path::Path;
use std::sync::Arc;

use rulelens_model::{Changes, NameId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Entry, FileId, Program};
use crate::document::{Anchor, KEY_BITS};
use crate::names::Meaning;
use crate::tree::{Head, Statement};

/// What one update has to do.
#[derive(Default)]
pub(super) struct Work {
    /// Statements to lower again, with repeats.
    pub statements: Vec<Anchor>,
    /// Names to declare again, with repeats.
    pub names: Vec<NameId>,
    /// Files changed places, so that even an unchanged item has other neighbours.
    pub is_reordered: bool,
}

impl Program {
    /// Lowers the edits since the last update, and commits them.
    pub fn update(&mut self, mut files: impl FnMut(&Path) -> Result<String, String>) -> Changes {
        let mut work = Work::default();
        let mut touched = FxHashMap::<FileId, Vec<Anchor>>::default();
        let mut moved = self.gather_news(&mut touched);
        if self.imports.is_stale {
            work.statements.extend(self.imports.failures.iter().map(|(anchor, _)| anchor));
            self.follow_imports(&mut files).into_iter().for_each(|file| self.drop_file(file));
            work.statements.extend(self.imports.failures.iter().map(|(anchor, _)| anchor));
            moved.extend(self.gather_news(&mut touched));
            moved.extend(self.rank_files(&mut work));
        }
        for mut document in std::mem::take(&mut self.dropped) {
            let anchors = document.take_news(&mut self.anchor_count).touched;
            let anchors = anchors.into_iter().chain(document.slots.iter().map(|slot| slot.anchor));
            anchors.for_each(|anchor| self.enter(anchor, None, &mut work));
        }
        for file in moved {
            self.renumber(file, touched.entry(file).or_default(), &mut work);
        }
        let mut touched: Vec<_> = touched.into_iter().collect();
        touched.sort_by_key(|(file, _)| self.files.get(file).map(|file| file.rank));
        for (file, mut anchors) in touched {
            anchors.sort_unstable();
            anchors.dedup();
            self.entries.reserve(anchors.len().saturating_sub(self.entries.len()));
            anchors.into_iter().for_each(|anchor| self.enter(anchor, self.current(file, anchor), &mut work));
        }
        self.settle_names(&mut work);
        self.store(work);
        self.base.commit()
    }

    /// Gives the files whose statements were all renumbered.
    fn gather_news(&mut self, touched: &mut FxHashMap<FileId, Vec<Anchor>>) -> Vec<FileId> {
        let mut renumbered = Vec::new();
        for (&id, file) in &mut self.files {
            let news = file.document.take_news(&mut self.anchor_count);
            if news.touched.is_empty() {
                continue;
            }
            let is_import = |&anchor: &Anchor| {
                self.entries.get(&anchor).is_some_and(|entry| entry.statement.head() == Head::Import)
                    || file.document.index_of(anchor).is_some_and(|at| file.document.slots[at].head == Head::Import)
            };
            self.imports.is_stale = file.rank.is_some() && news.touched.iter().any(is_import) || self.imports.is_stale;
            touched.entry(id).or_default().extend(news.touched);
            renumbered.extend(news.is_renumbered.then_some(id));
        }
        renumbered
    }

    /// Gives the files whose rank changed.
    fn rank_files(&mut self, work: &mut Work) -> Vec<FileId> {
        let ranks = self.imports.order.iter().rev().zip((0..=u16::MAX).rev());
        let ranked = ranks.filter_map(|(&id, rank)| Some((id, self.files.get_mut(&id)?.rank.replace(rank)?, rank)));
        let ranked: Vec<(FileId, u16, u16)> = ranked.collect();
        work.is_reordered = !ranked.is_sorted_by(|later, earlier| later.1 > earlier.1);
        ranked.into_iter().filter(|&(_, old, new)| old != new || work.is_reordered).map(|(id, ..)| id).collect()
    }

    fn current(&self, file: FileId, anchor: Anchor) -> Option<Entry> {
        let super::File { document, rank } = self.files.get(&file)?;
        let slot = &document.slots[document.index_of(anchor)?];
        let position = u64::from((*rank)?) << KEY_BITS | slot.key;
        Some(Entry { statement: slot.statement.clone(), position, file, item: self.item_of(anchor) })
    }

    fn renumber(&mut self, id: FileId, touched: &mut Vec<Anchor>, work: &mut Work) {
        let Some(super::File { document, rank: Some(rank) }) = self.files.get(&id) else { return };
        for slot in &document.slots {
            let Some(entry) = self.entries.get_mut(&slot.anchor) else { continue };
            entry.position = u64::from(*rank) << KEY_BITS | slot.key;
            entry.item.into_iter().for_each(|item| self.base.renumber(item, entry.position));
            if work.is_reordered || matches!(slot.head, Head::Declaration(_)) {
                touched.push(slot.anchor);
            }
        }
    }

    /// Records that a statement came, changed or went.
    fn enter(&mut self, anchor: Anchor, entry: Option<Entry>, work: &mut Work) {
        let new = entry.as_ref().map(|entry| entry.statement.clone());
        let old = match entry {
            Some(entry) => self.entries.insert(anchor, entry),
            None => self.entries.remove(&anchor),
        };
        let statements = [old.as_ref().map(|old| &*old.statement), new.as_deref()];
        self.names.replace(anchor, statements, &mut self.base);
        if new.as_deref().is_some_and(Statement::may_have_directives) {
            self.with_directives.insert(anchor);
        } else if old.is_some() {
            self.with_directives.remove(&anchor);
        }
        match (new, old) {
            (Some(_), _) => work.statements.push(anchor),
            (None, old) => {
                old.and_then(|old| old.item).into_iter().for_each(|item| self.base.remove(item));
                self.faults.remove(&anchor);
                self.finding_defaults.remove(&anchor);
                self.broken_in_blocks.remove(&anchor);
            }
        }
    }

    /// Brings each name's meaning and each `let` up to date, and adds their users to the work.
    fn settle_names(&mut self, work: &mut Work) {
        let Self { names, entries, lets, base, .. } = self;
        // A half-typed declaration must not displace a whole one.
        let settled = names.settle(|anchor| (entries[&anchor].statement.is_broken(), entries[&anchor].position));
        let definition = |name| {
            let definer = names.definer(name).filter(|definer| definer.meaning == Meaning::Let)?;
            Some((definer.anchor, &entries[&definer.anchor].statement))
        };
        let is_rewritten =
            |&name: &NameId| definition(name).map(|(_, new)| new.code()) != lets.statement(name).map(Statement::code);
        // Their users must be lowered again.
        let mut words: Vec<NameId> = settled.redefined.iter().copied().filter(is_rewritten).collect();
        words.extend(&settled.changed);
        work.statements.extend(settled.rivals);
        work.names.extend(settled.changed.into_iter().chain(settled.redefined));

        let mut seen = FxHashSet::default();
        let mut definitions: Vec<(NameId, Arc<Statement>)> = Vec::new();
        let mut users = FxHashSet::default();
        while let Some(word) = words.pop() {
            if !seen.insert(word) {
                continue;
            }
            lets.remove(word);
            definitions.extend(definition(word).map(|(_, statement)| (word, statement.clone())));
            for &anchor in names.mentions(word).iter().filter(|&&anchor| users.insert(anchor)) {
                let statement = &entries[&anchor].statement;
                if statement.head() == Head::Let {
                    words.extend(statement.targets().filter_map(|name| base.lookup(&statement.spelling(name))));
                }
            }
        }
        work.statements.extend(users);
        if lets.define(definitions, base, names) {
            work.statements.extend(lets.names().flat_map(|name| names.mentions(name)));
        }
    }
}
