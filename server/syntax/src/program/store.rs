//! Lowers statements, and writes what differs into the rule base.

use itertools::Itertools;
use rayon::prelude::*;
use rulelens_model::{Broken, Declaration, Item, ItemKind, NameId, Nodes, Type};
use rustc_hash::FxHashMap;

use super::Program;
use super::update::Work;
use crate::document::Anchor;
use crate::fault::Fault;
use crate::lower::Lowered;
use crate::names::{Claim, Meaning};
use crate::tree::Form;

/// Statements that are lowered together. It bounds the memory in flight.
const BATCH: usize = 4096;
/// Fewer are not worth waking another thread for.
const PARALLEL_FROM: usize = 256;

impl Program {
    pub(super) fn store(&mut self, mut work: Work) {
        let placed = work.statements.iter().filter_map(|anchor| Some((self.entries.get(anchor)?.position, *anchor)));
        let anchors = placed.sorted_unstable().dedup().map(|(_, anchor)| anchor).collect_vec();
        let failures: FxHashMap<_, _> = self.imports.failures.iter().cloned().collect();
        let mut next = anchors.iter().copied().skip(1);
        for batch in anchors.chunks(BATCH) {
            let lower = |&anchor: &Anchor| self.scope().lower(anchor, |anchor| &*self.entries[&anchor].statement);
            let lowered: Vec<Lowered> = match batch.len() {
                ..PARALLEL_FROM => batch.iter().map(lower).collect(),
                _ => batch.par_iter().map(lower).collect(),
            };
            for (&anchor, mut lowered) in batch.iter().zip(lowered) {
                if let Some(Some(cause)) = failures.get(&anchor) {
                    lowered = self.failed_import(anchor, cause);
                }
                let index = self.seat(anchor, &mut lowered);
                self.put(anchor, lowered, &mut work);
                self.relink_after(anchor, index, next.next());
            }
        }
        self.doubt_rest_of_blocks();
        self.doubt_what_imports_may_hold();
        work.names.into_iter().sorted_unstable().dedup().for_each(|name| self.declare(name));
    }

    fn put(&mut self, anchor: Anchor, lowered: Lowered, work: &mut Work) {
        let Some(entry) = self.entries.get_mut(&anchor) else { return };
        match (entry.item, lowered.item) {
            (Some(id), Some(item)) if work.is_reordered || *self.base.item(id) != item => self.base.replace(id, item),
            (None, Some(item)) => entry.item = Some(self.base.insert(item, entry.position)),
            (Some(id), None) => {
                self.base.remove(id);
                entry.item = None;
            }
            _ => {}
        }
        if let Form::Default(_) = entry.statement.form
            && let Some(Claim::Default(name)) = Claim::of(&entry.statement, &self.base)
        {
            work.names.push(name);
        }
        match lowered.default {
            Some(value) => self.finding_defaults.insert(anchor, value),
            None => self.finding_defaults.remove(&anchor),
        };
        match lowered.faults.is_empty() {
            true => self.faults.remove(&anchor),
            false => self.faults.insert(anchor, lowered.faults),
        };
    }

    fn declare(&mut self, name: NameId) {
        let Some(profile) = self.names.profile(name) else { return self.base.declare(name, None, 0) };
        let definer = self.names.definer(name).map(|definer| (definer, &self.entries[&definer.anchor]));
        let claimants = self.names.claimants(&Claim::Default(name));
        let declaration = Declaration {
            role: profile.role,
            ty: profile.ty.clone().unwrap_or(Type::Any),
            optional: profile.optional,
            is_set: profile.is_set,
            default: claimants.first().and_then(|anchor| self.finding_defaults.get(anchor)).cloned(),
            span: definer.map(|(definer, entry)| entry.statement[definer.node].extent.span(definer.anchor)),
            doc: definer.and_then(|(_, entry)| entry.statement.doc()),
        };
        self.base.declare(name, Some(declaration), definer.map_or(0, |(_, entry)| entry.position));
    }

    fn failed_import(&self, anchor: Anchor, cause: &str) -> Lowered {
        let statement = &self.entries[&anchor].statement;
        let item = Item::new(ItemKind::Broken(Broken::default()), Nodes::default(), statement.extent().span(anchor));
        Lowered { item: Some(item), faults: vec![Fault::syntax(statement.extent(), cause)], default: None }
    }

    /// A file that cannot be read may test any name, and declare or conclude any that nothing else does.
    fn doubt_what_imports_may_hold(&mut self) {
        let Some(&(anchor, _)) = self.imports.failures.first() else { return };
        let is_unfounded = |&name: &NameId| match self.names.meaning(name) {
            Meaning::Nothing => true,
            Meaning::Let => false,
            Meaning::Name(profile) => profile.role != rulelens_model::Role::Finding && !self.names.is_concluded(name),
        };
        let concludes = self.names.mentioned().filter(is_unfounded).collect();
        let reads = self.names.mentioned().filter(|&name| self.names.profile(name).is_some()).collect();
        self.revise_guess(anchor, |broken| (broken.concludes, broken.reads) = (concludes, reads));
    }

    pub(super) fn revise_guess(&mut self, anchor: Anchor, revise: impl FnOnce(&mut Broken)) {
        let Some(id) = self.item_of(anchor) else { return };
        let mut item = self.base.item(id).clone();
        if let ItemKind::Broken(broken) = &mut item.kind {
            revise(broken);
        }
        if item != *self.base.item(id) {
            self.base.replace(id, item);
        }
    }
}
