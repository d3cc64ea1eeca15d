//! The diagnostics found so far, filed so that each check replaces only its own.

use std::sync::Arc;

use rulelens_model::{Change, Changes, Diagnostic, Fix, ItemId, Message, NameId, Piece, Related, RuleBase, Subject};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Topic {
    Dangling(ItemId),
    Liveness(ItemId),
    Clashes(ItemId),
    Redundancy(ItemId),
    Assertion(ItemId),
    /// Which values a class or finding can take.
    Values(NameId),
    Cycles,
    Usage,
    Ambiguity,
    Validity,
}

impl Topic {
    /// Whether its verdicts mean nothing when no case is valid.
    fn presumes_valid_case(self) -> bool {
        !matches!(self, Self::Dangling(_) | Self::Cycles | Self::Usage | Self::Validity)
    }
}

/// What one check found on one topic.
pub(crate) type Filing = (Topic, Vec<Diagnostic>);

#[derive(Default)]
pub(crate) struct Verdicts {
    /// Shared, so that handing out thousands after each edit copies none.
    filed: FxHashMap<Topic, Vec<Arc<Diagnostic>>>,
    pub(crate) revision: u64,
}

impl Verdicts {
    /// None yet, in place of those of an earlier revision.
    pub(crate) fn after(revision: u64) -> Self {
        Self { filed: FxHashMap::default(), revision: revision + 1 }
    }

    pub(crate) fn file(&mut self, (topic, diagnostics): Filing) {
        if self.on(topic).iter().map(Arc::as_ref).eq(&diagnostics) {
            return;
        }
        self.revision += 1;
        match diagnostics.is_empty() {
            true => self.filed.remove(&topic),
            false => self.filed.insert(topic, diagnostics.into_iter().map(Arc::new).collect()),
        };
    }

    pub(crate) fn on(&self, topic: Topic) -> &[Arc<Diagnostic>] {
        self.filed.get(&topic).map_or(&[], Vec::as_slice)
    }

    /// The items that have a dangling condition.
    pub(crate) fn dangling(&self) -> impl Iterator<Item = ItemId> {
        self.filed.keys().filter_map(|topic| match topic {
            Topic::Dangling(item) => Some(*item),
            _ => None,
        })
    }

    pub(crate) fn all(&self, has_valid_case: bool) -> impl Iterator<Item = &Arc<Diagnostic>> {
        let filed = self.filed.iter().filter(move |(topic, _)| has_valid_case || !topic.presumes_valid_case());
        filed.flat_map(|(_, diagnostics)| diagnostics)
    }

    /// Drops what speaks of edited text or of items that are gone. The rest stays until it is checked again.
    pub(crate) fn forget(&mut self, base: &RuleBase, changes: &Changes) {
        let edited = changes.items.iter().filter(|(_, before)| before.is_some()).map(|(id, _)| *id);
        let edited: FxHashSet<ItemId> = edited.collect();
        for topic in [Topic::Dangling, Topic::Liveness, Topic::Clashes, Topic::Redundancy, Topic::Assertion] {
            edited.iter().for_each(|&item| self.file((topic(item), Vec::new())));
        }
        let is_any_gone = edited.iter().any(|&item| base.get(item).is_none());
        let is_gone = |item: &ItemId| base.get(*item).is_none();
        let is_sayable =
            |message: &Message| !message.0.iter().any(|piece| matches!(piece, Piece::Item(item) if is_gone(item)));
        let is_related =
            |one: &Related| is_sayable(&one.message) && !matches!(&one.subject, Subject::Item(item) if is_gone(item));
        let is_applicable =
            |fix: &Fix| !matches!(&fix.change, Change::Exclude { rule, other } if is_gone(rule) || is_gone(other));
        let mut sweep = |diagnostics: &mut Vec<Arc<Diagnostic>>| {
            let before = diagnostics.len();
            diagnostics.retain(|one| {
                is_sayable(&one.message) && !matches!(&one.subject, Subject::Item(item) if edited.contains(item))
            });
            self.revision += u64::from(diagnostics.len() != before);
            let is_whole = |one: &Diagnostic| one.related.iter().all(is_related) && one.fixes.iter().all(is_applicable);
            for diagnostic in diagnostics.iter_mut().filter(|one| !is_whole(one)).map(Arc::make_mut) {
                diagnostic.related.retain(is_related);
                diagnostic.fixes.retain(is_applicable);
                self.revision += 1;
            }
        };
        if is_any_gone {
            return self.filed.values_mut().for_each(sweep);
        }
        for topic in [Topic::Cycles, Topic::Ambiguity, Topic::Validity] {
            self.filed.get_mut(&topic).into_iter().for_each(&mut sweep);
        }
    }
}
