//! What every proved check is given.

use rayon::prelude::*;
use rulelens_engine::{Omission, Omissions, View};
use rulelens_logic::{Inquiry, Limits, Prover, Question, Search, Survey, Surveyor, Verdict};
use rulelens_model::{Code, Diagnostic, ItemId, NameId, RuleBase, Vertex, Witness};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::agenda::Territory;
use crate::codes::cycle;
use crate::crowd::Crowds;

/// Each rule that never fires, with the dead rule that this goes back to: itself, or one upstream.
pub(crate) type DeadRules = FxHashMap<ItemId, ItemId>;

#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub(crate) base: &'a RuleBase,
    pub(crate) prover: &'a Prover,
    pub(crate) limits: Limits<'a>,
    pub(crate) crowds: &'a Crowds,
    pub(crate) dead: &'a DeadRules,
    /// Items that stay as they are, so that no redundancy may rest on their removal.
    pub(crate) kept: &'a FxHashSet<ItemId>,
}

impl<'a> Context<'a> {
    pub(crate) fn inquire<'v>(&self, view: impl Into<View<'v>>, roots: Vec<Vertex>) -> Inquiry<'v>
    where
        'a: 'v,
    {
        Inquiry::new(self.prover, view.into(), roots, self.limits)
    }

    /// No redundancy may rest on a typo, or on a constraint that depends on the item.
    pub(crate) fn inquire_of_redundancy<'v>(&self, view: View<'v>, roots: Vec<Vertex>, item: ItemId) -> Inquiry<'v>
    where
        'a: 'v,
    {
        self.inquire(view, roots).judging(item).doubting_typos()
    }

    /// A case that answers the question, with the inquiry that found it.
    pub(crate) fn witness(
        &self,
        roots: Vec<Vertex>,
        question: &impl Question,
        found: &mut Vec<Diagnostic>,
        undecided: impl FnOnce() -> Diagnostic,
    ) -> Option<(Witness, Inquiry<'a>)> {
        let mut inquiry = self.inquire(self.base, roots);
        let witness = witness_of(inquiry.witness(question), found, undecided)?;
        Some((witness, inquiry))
    }

    /// The part of what is known of dead rules that is about these and their root causes.
    pub(crate) fn only_dead(&self, rules: &[ItemId]) -> DeadRules {
        let known = rules.iter().filter_map(|rule| Some((*rule, *self.dead.get(rule)?)));
        known.flat_map(|(rule, root)| [(rule, root), (root, root)]).collect()
    }

    /// For many questions about the constraints of a territory.
    pub(crate) fn survey(&self, territory: &'a Territory) -> Survey<'a> {
        Survey::new(self.base, if territory.groups.is_empty() { &territory.constraints } else { &[] }, self.limits)
    }

    pub(crate) fn wants(&self, code: Code) -> bool {
        !self.base.dialect.silenced.contains(&code)
    }

    /// Whether an item gets verdicts of its own.
    pub(crate) fn judges(&self, item: ItemId) -> bool {
        !self.base.dialect.structural.contains(&item) && self.is_tractable(Vertex::Item(item))
    }

    /// Whether it is a rule that was judged, and not found dead.
    pub(crate) fn is_live(&self, item: ItemId) -> bool {
        self.base.item(item).as_rule().is_some()
            && self.wants(Code::DeadRule)
            && self.judges(item)
            && !self.dead.contains_key(&item)
    }

    /// Whether an item, or a part of it, may be called redundant.
    pub(crate) fn may_cut(&self, item: ItemId) -> bool {
        self.judges(item) && !self.kept.contains(&item) && !self.dead.contains_key(&item)
    }

    /// Whether it is on no cycle that lacks a meaning or is too large.
    pub(crate) fn is_tractable(&self, vertex: Vertex) -> bool {
        self.base.cycle(vertex).is_none_or(|cycle| cycle.negation.is_none() && !cycle::is_too_large(cycle))
    }

    /// The dead rules that conclude these names. Taking them as given keeps each proof in a dead chain one step long.
    pub(crate) fn dead_concluders(&self, names: impl IntoIterator<Item = NameId>) -> Omissions {
        let rules = names.into_iter().filter(|_| !self.dead.is_empty()).flat_map(|name| self.base.concluders(name));
        rules.filter(|rule| self.dead.contains_key(rule)).map(|&rule| Omission::Item(rule)).collect()
    }
}

/// Puts a question about each of the subjects, in parallel.
pub(crate) fn survey_each<S: Sync, T: Send>(
    survey: &Survey,
    subjects: &[S],
    ask: impl Fn(&mut Surveyor, &S) -> T + Sync + Send,
) -> Vec<T> {
    subjects.par_iter().with_min_len(32).map_init(|| survey.surveyor(), ask).collect()
}

/// Whether the question is proved impossible. If it ran out of budget, that is reported instead.
pub(crate) fn is_impossible(
    verdict: Verdict,
    found: &mut Vec<Diagnostic>,
    undecided: impl FnOnce() -> Diagnostic,
) -> bool {
    if verdict == Verdict::Undecided && !found.iter().any(|diagnostic| diagnostic.code == Code::Undecided) {
        found.push(undecided());
    }
    verdict == Verdict::Impossible
}

/// The witness, if one was found. If the search ran out of budget, that is reported instead.
pub(crate) fn witness_of(
    search: Search<Witness>,
    found: &mut Vec<Diagnostic>,
    undecided: impl FnOnce() -> Diagnostic,
) -> Option<Witness> {
    match search {
        Search::Found(witness) => return Some(witness),
        Search::Undecided => is_impossible(Verdict::Undecided, found, undecided),
        Search::Impossible | Search::Unconfirmed => return None,
    };
    None
}
