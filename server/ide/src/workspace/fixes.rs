//! Applies every safe fix in a file, round after round, until none is left.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use itertools::Itertools;
use ropey::Rope;
use rulelens_model::{Change, Code, Diagnostic, ItemId, Span, Subject, TextEdit};
use rustc_hash::FxHashSet;

use super::{Workspace, lone_file};
use crate::Model;
use crate::disk::LONE_FILE;

const PASSES: [Code; 3] = [Code::RedundantRule, Code::RedundantCondition, Code::RedundantConstraint];

/// What fixing a file came to.
pub struct Fixed {
    pub before: String,
    pub after: String,
    pub count: usize,
}

#[derive(Default)]
struct Round {
    /// By where they start. No two overlap.
    edits: BTreeMap<usize, TextEdit>,
    count: usize,
    /// Redundant, but silenced, imported, or beyond what the format can rewrite.
    staying: Vec<ItemId>,
}

fn safe_change(diagnostic: &Diagnostic) -> Option<&Change> {
    diagnostic.fixes.iter().find(|fix| fix.safe).map(|fix| &fix.change)
}

fn item_of(change: &Change) -> Option<ItemId> {
    match change {
        Change::RemoveItem(item) | Change::RemoveParts(item, _) => Some(*item),
        _ => None,
    }
}

impl Workspace {
    /// Whether [`Self::fix_all`] may change the file. Imported files are left alone.
    pub fn may_have_safe_fixes(&self, path: &Path) -> bool {
        !self.imports.is_imported(path)
            && (!self.is_finished(path) || self.faults(path).iter().any(|it| safe_change(it.diagnostic()).is_some()))
    }

    /// A workspace of its own with just this file, to try fixes in.
    pub fn fork(&self, path: &Path) -> Self {
        let mut fork = Self::with_settings(self.texts.disk.clone(), self.settings.clone());
        (fork.texts, fork.imports) = (self.texts.clone(), self.imports.clone());
        fork.searches_under_way = self.searches_under_way;
        fork.include(path);
        fork
    }

    /// Fixes the file's buffer, which is opened if need be. `None` if nothing was fixed.
    pub fn fix_all(&mut self, path: &Path, cancel: &AtomicBool) -> Option<Fixed> {
        self.finish_unless(cancel);
        if !self.may_have_safe_fixes(path) {
            return None;
        }
        let text = self.project(path)?.model().text(path)?.clone();
        let before = text.to_string();
        self.texts.buffers.insert(path.into(), text);
        let (mut count, mut kept) = (0, FxHashSet::default());
        // A verdict of an unfinished check may be out of date, and a fix must never rest on one.
        while !cancel.load(Ordering::Relaxed) {
            let round = self.next_round(path)?;
            let known = kept.len();
            kept.extend(round.staying);
            if kept.len() > known {
                self.restart_keeping(path, &kept);
            } else if round.edits.is_empty() {
                break;
            } else {
                if !self.try_edits(path, round.edits) {
                    break;
                }
                count += round.count;
                // Items may be numbered anew.
                if !std::mem::take(&mut kept).is_empty() {
                    self.restart_keeping(path, &kept);
                }
            }
            self.finish_unless(cancel);
        }
        if !kept.is_empty() {
            self.restart_keeping(path, &FxHashSet::default());
            self.finish_unless(cancel);
        }
        (count > 0).then(|| Fixed { before, after: self.texts.buffers[path].to_string(), count })
    }

    /// Takes them back if they change nothing, which would go on for ever, or if they break a statement.
    fn try_edits(&mut self, path: &Path, edits: BTreeMap<usize, TextEdit>) -> bool {
        let errors = |workspace: &Self| workspace.project(path).map(|it| it.model().reading_errors().len());
        let (before, errors_before) = (self.texts.buffers[path].clone(), errors(self));
        close_gaps(edits, &before).into_iter().rev().for_each(|edit| self.edit(path, edit.place.bytes, &edit.text));
        self.settle();
        let is_sound = self.texts.buffers[path] != before && errors(self) <= errors_before;
        if !is_sound {
            self.open(path, &before.to_string());
            self.finish();
        }
        is_sound
    }

    fn restart_keeping(&mut self, root: &Path, items: &FxHashSet<ItemId>) {
        self.projects.get_mut(root).into_iter().for_each(|project| project.restart_keeping(items.iter().copied()));
    }

    fn next_round(&self, path: &Path) -> Option<Round> {
        let project = self.project(path)?;
        let (model, verdicts) = (project.model(), project.verdicts());
        let key = |diagnostic: &Diagnostic| (diagnostic.code, diagnostic.span);
        let shown: FxHashSet<(Code, Span)> = self.faults(path).iter().map(|fault| key(fault.diagnostic())).collect();
        let unfixable = verdicts.iter().filter(|it| PASSES.contains(&it.code) && safe_change(it).is_none());
        let staying = unfixable.filter_map(|it| if let Subject::Item(item) = it.subject { Some(item) } else { None });
        let (mut round, mut is_stopped) = (Round { staying: staying.collect(), ..Round::default() }, false);
        for (verdict, change) in in_order_of_judgement(model, &verdicts) {
            let edits = shown.contains(&key(verdict)).then(|| model.source().rewrite(change)).flatten();
            match edits.filter(|edits| edits.iter().all(|edit| *edit.place.file == *path)) {
                Some(edits) if !is_stopped && edits.iter().all(|edit| fits(&round.edits, edit)) => {
                    edits.into_iter().for_each(|edit| add(&mut round.edits, edit));
                    round.count += 1;
                    continue;
                }
                Some(_) => {}
                None => round.staying.extend(item_of(change)),
            }
            is_stopped = true;
        }
        Some(round)
    }
}

/// Each redundancy is judged on what the removal of the earlier ones leaves, so fixes may stop short but never skip.
fn in_order_of_judgement<'a>(
    model: &Model,
    verdicts: &'a [Arc<Diagnostic>],
) -> impl Iterator<Item = (&'a Diagnostic, &'a Change)> {
    let fixable = verdicts.iter().filter_map(|verdict| Some((&**verdict, safe_change(verdict)?)));
    fixable.sorted_by_key(|(verdict, change)| {
        let pass = PASSES.iter().position(|&code| code == verdict.code);
        (pass, Reverse(item_of(change).map(|item| model.base().position(item))))
    })
}

fn clashing<'a>(edits: &'a BTreeMap<usize, TextEdit>, edit: &TextEdit) -> impl Iterator<Item = &'a TextEdit> {
    let (start, end) = (edit.place.bytes.start, edit.place.bytes.end);
    let before_end = edits.range(..end.max(start + 1)).rev().map(|(_, other)| other);
    before_end.take_while(move |other| other.place.bytes.end > start || other.place.bytes.start == start)
}

/// Two deletions may overlap, as when both take the blank line between them.
fn fits(edits: &BTreeMap<usize, TextEdit>, edit: &TextEdit) -> bool {
    clashing(edits, edit).all(|other| other.text.is_empty() && edit.text.is_empty())
}

fn add(edits: &mut BTreeMap<usize, TextEdit>, mut edit: TextEdit) {
    for other in clashing(edits, &edit).map(|other| other.place.bytes.clone()).collect_vec() {
        edits.remove(&other.start);
        edit.place.bytes = edit.place.bytes.start.min(other.start)..edit.place.bytes.end.max(other.end);
    }
    edits.insert(edit.place.bytes.start, edit);
}

/// Neighbours that go together must not leave two blank lines in a row, or one at an end of the file.
fn close_gaps(edits: BTreeMap<usize, TextEdit>, text: &Rope) -> Vec<TextEdit> {
    let joined = edits.into_values().coalesce(|mut one, next| {
        if !one.text.is_empty() || !next.text.is_empty() || one.place.bytes.end != next.place.bytes.start {
            return Err((one, next));
        }
        one.place.bytes.end = next.place.bytes.end;
        Ok(one)
    });
    let (mut edits, mut taken) = (joined.collect_vec(), 0);
    let is_blank = |line: usize| text.line(line).chars().all(char::is_whitespace);
    for TextEdit { place, text: new } in &mut edits {
        let [first, below] = [place.bytes.start, place.bytes.end].map(|offset| text.byte_to_line(offset));
        if new.is_empty() && place.bytes == (text.line_to_byte(first)..text.line_to_byte(below)) && is_blank(below) {
            match first.checked_sub(1) {
                Some(above) if is_blank(above) => place.bytes.start = text.line_to_byte(above),
                Some(_) => {}
                None => place.bytes.end = text.line_to_byte(below + 1),
            }
        }
        place.bytes.start = place.bytes.start.max(taken);
        taken = place.bytes.end.max(place.bytes.start);
    }
    edits
}

/// What `rulelens check --fix` makes of a rule file without imports.
pub fn fix_text(text: &str) -> String {
    lone_file(text).fix_all(Path::new(LONE_FILE), &AtomicBool::new(false)).map_or_else(|| text.into(), |it| it.after)
}
