//! Which statements define, conclude and mention each name, and what it therefore means.

mod inference;
mod meaning;

use std::sync::Arc;

use rulelens_model::{IdMap, NameId, RuleBase, Text};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use self::inference::{Inference, votes};
pub(crate) use self::meaning::{Meaning, Profile, Sort};
use crate::document::Anchor;
use crate::lower::declared_type;
use crate::tree::{Form, Head, Ref, Statement};

#[derive(Clone, Default)]
pub(crate) struct Names {
    uses: IdMap<NameId, Uses>,
    inference: Inference,
    claims: FxHashMap<Claim, SmallVec<[Anchor; 2]>>,
    pending: Pending,
}

/// Changes wait here, so that each list is swept once however many of its statements went.
#[derive(Clone, Default)]
struct Pending {
    lost_mentions: FxHashMap<NameId, FxHashSet<Anchor>>,
    /// Statements whose definitions and claims no longer hold, and what those were for.
    retracted: FxHashSet<Anchor>,
    redefined: Vec<NameId>,
    contested: FxHashSet<Claim>,
    definers: Vec<(NameId, Definer)>,
    claims: Vec<(Claim, Anchor)>,
}

#[derive(Clone, Default)]
struct Uses {
    meaning: Meaning,
    /// In source order, once settled. The first counts.
    definers: SmallVec<[Definer; 1]>,
    mentions: SmallVec<[Anchor; 4]>,
    mentions_in_lets: usize,
}

/// A declaration or `let`.
#[derive(Clone)]
pub(crate) struct Definer {
    pub anchor: Anchor,
    pub node: Ref,
    pub meaning: Meaning,
}

/// What only one statement may have.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Claim {
    Label(Head, Text),
    Default(NameId),
}

/// What follows from a batch of changed statements.
pub(crate) struct Settled {
    /// The names whose meaning changed.
    pub changed: Vec<NameId>,
    pub redefined: Vec<NameId>,
    /// Statements that may have become or ceased to be duplicates.
    pub rivals: Vec<Anchor>,
}

impl Claim {
    pub fn of(statement: &Statement, base: &RuleBase) -> Option<Self> {
        match statement.form {
            Form::Default(_) => base.lookup(&statement.spelling(statement.targets().next()?)).map(Self::Default),
            Form::Broken { .. } => None,
            _ => Some(Self::Label(statement.head(), statement.spelling(statement.label?).into())),
        }
    }
}

impl Names {
    pub fn meaning(&self, name: NameId) -> &Meaning {
        &self.uses[name].meaning
    }

    pub fn profile(&self, name: NameId) -> Option<&Profile> {
        match self.meaning(name) {
            Meaning::Name(profile) => Some(profile),
            _ => None,
        }
    }

    pub fn definer(&self, name: NameId) -> Option<&Definer> {
        self.uses[name].definers.first()
    }

    pub fn is_concluded(&self, name: NameId) -> bool {
        self.inference.has_votes(name)
    }

    /// The statements that have this word, in no particular order.
    pub fn mentions(&self, name: NameId) -> &[Anchor] {
        &self.uses[name].mentions
    }

    pub fn mentions_outside_lets(&self, name: NameId) -> usize {
        self.uses[name].mentions.len() - self.uses[name].mentions_in_lets
    }

    pub fn mentioned(&self) -> impl Iterator<Item = NameId> {
        self.uses.iter().filter(|(_, uses)| !uses.mentions.is_empty()).map(|(name, _)| name)
    }

    /// In source order.
    pub fn claimants(&self, claim: &Claim) -> &[Anchor] {
        self.claims.get(claim).map_or(&[], SmallVec::as_slice)
    }

    /// Records that a statement came, went or changed.
    pub fn replace(&mut self, anchor: Anchor, [old, new]: [Option<&Statement>; 2], base: &mut RuleBase) {
        let [old_words, new_words] = [old, new].map(|statement| words(statement, base));
        let [was_let, is_let] = [old, new].map(|statement| statement.is_some_and(|it| it.head() == Head::Let));
        for &word in &old_words {
            self.uses[word].mentions_in_lets -= usize::from(was_let);
            if new_words.binary_search(&word).is_err() {
                self.pending.lost_mentions.entry(word).or_default().insert(anchor);
            }
        }
        for &word in &new_words {
            self.uses[word].mentions_in_lets += usize::from(is_let);
            if old_words.binary_search(&word).is_err() {
                self.uses[word].mentions.push(anchor);
            }
        }

        let [old_votes, new_votes] =
            [old, new].map(|statement| statement.map(|it| votes(it, base)).unwrap_or_default());
        if old_votes != new_votes {
            self.inference.count(&old_votes, -1);
            self.inference.count(&new_votes, 1);
        }
        if let Some(old) = old {
            self.retract(anchor, old, base);
        }
        if let Some(new) = new {
            self.record(anchor, new, base);
        }
    }

    fn retract(&mut self, anchor: Anchor, statement: &Statement, base: &mut RuleBase) {
        self.pending.retracted.insert(anchor);
        self.pending.contested.extend(Claim::of(statement, base));
        if matches!(statement.head(), Head::Declaration(_) | Head::Let) {
            self.pending.redefined.extend(statement.targets().map(|node| base.intern(&statement.spelling(node))));
        }
    }

    fn record(&mut self, anchor: Anchor, statement: &Statement, base: &mut RuleBase) {
        self.pending.claims.extend(Claim::of(statement, base).map(|claim| (claim, anchor)));
        if let Some(meaning) = defined_meaning(statement) {
            let definer =
                |node| (base.intern(&statement.spelling(node)), Definer { anchor, node, meaning: meaning.clone() });
            self.pending.definers.extend(statement.targets().map(definer));
        }
    }

    /// `precedence` orders rival statements.
    pub fn settle<Key: Ord>(&mut self, precedence: impl Fn(Anchor) -> Key) -> Settled {
        let Pending { lost_mentions, retracted, mut redefined, mut contested, definers, claims } =
            std::mem::take(&mut self.pending);
        for (name, anchors) in lost_mentions {
            self.uses[name].mentions.retain(|anchor| !anchors.contains(anchor));
        }

        for claim in &contested {
            self.claims.entry(claim.clone()).or_default().retain(|anchor| !retracted.contains(anchor));
        }
        self.claims.reserve(claims.len());
        for (claim, anchor) in claims {
            let claimants = self.claims.entry(claim.clone()).or_default();
            claimants.push(anchor);
            if claimants.len() > 1 || matches!(claim, Claim::Default(_)) {
                contested.insert(claim);
            }
        }
        let mut rivals = Vec::new();
        for claim in contested {
            if let Claim::Default(name) = claim {
                redefined.push(name);
            }
            match self.claims.get_mut(&claim) {
                Some(claimants) if !claimants.is_empty() => {
                    claimants.sort_by_cached_key(|&anchor| precedence(anchor));
                    rivals.extend_from_slice(claimants);
                }
                _ => _ = self.claims.remove(&claim),
            }
        }

        redefined.extend(definers.iter().map(|(name, _)| name));
        redefined.sort_unstable();
        redefined.dedup();
        redefined.iter().for_each(|&name| self.uses[name].definers.retain(|it| !retracted.contains(&it.anchor)));
        definers.into_iter().for_each(|(name, definer)| self.uses[name].definers.push(definer));
        for &name in &redefined {
            let definers = &mut self.uses[name].definers;
            definers.sort_by_cached_key(|definer| (precedence(definer.anchor), definer.node));
            rivals.extend(definers.iter().map(|definer| definer.anchor));
        }

        let Self { uses, inference, .. } = self;
        let mut changed = Vec::new();
        for name in inference.settle(&redefined, |name| uses[name].definers.first().map(|first| &first.meaning)) {
            let meaning = uses[name].definers.first().map_or_else(|| inference.meaning(name), |it| it.meaning.clone());
            if meaning != uses[name].meaning {
                uses[name].meaning = meaning;
                changed.push(name);
            }
        }
        Settled { changed, redefined, rivals }
    }
}

/// Sorted, without repeats.
fn words(statement: Option<&Statement>, base: &mut RuleBase) -> SmallVec<[NameId; 8]> {
    let Some(statement) = statement else { return SmallVec::new() };
    let mut words: SmallVec<[NameId; 8]> =
        statement.words().map(|node| base.intern(&statement.spelling(node))).collect();
    words.sort_unstable();
    words.dedup();
    words
}

pub(crate) fn defined_meaning(statement: &Statement) -> Option<Meaning> {
    let profile = match (&statement.form, statement.head()) {
        (_, Head::Let) => return Some(Meaning::Let),
        (&Form::Declaration { role, optional, is_set, ty, .. }, _) => {
            Profile::declared(role, optional, is_set, declared_type(statement, ty).ok())
        }
        (_, Head::Declaration(role)) => Profile::declared(role, true, false, None),
        _ => return None,
    };
    Some(Meaning::Name(Arc::new(profile)))
}
