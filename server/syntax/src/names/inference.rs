//! The types of undeclared hypotheses. Each conclusion casts a vote, so that one slip is the only error.

use std::sync::{Arc, LazyLock};

use rulelens_model::{IdMap, NameId, RuleBase};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{Meaning, Profile, Sort};
use crate::token::Kind;
use crate::tree::{Form, Head, Ref, Shape, Statement};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Vote {
    For(Sort),
    Like(Original),
    /// A broken statement shows only that the name exists.
    Abstains,
}

/// A word whose sort another name takes on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Original {
    word: NameId,
    /// It is itself the value if it names nothing.
    may_be_value: bool,
}

#[derive(Clone, Default)]
pub(super) struct Inference {
    tallies: IdMap<NameId, Tally>,
    /// For each name, the words that it is given, and how often.
    originals: FxHashMap<NameId, FxHashMap<Original, i32>>,
    /// The reverse: for each word, the names that are given it.
    copiers: FxHashMap<NameId, FxHashMap<NameId, i32>>,
    recounted: Vec<NameId>,
}

#[derive(Clone, Copy, Default)]
struct Tally {
    total: i32,
    votes: [i32; Sort::ALL.len()],
    standing: Standing,
    sort: Option<Sort>,
    /// It is given only other undeclared names, and takes its sort from them.
    is_derived: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Standing {
    #[default]
    Nothing,
    Declared(Option<Sort>),
    Inferred,
}

pub(super) type Votes = SmallVec<[(NameId, Vote); 2]>;

pub(super) fn votes(statement: &Statement, base: &mut RuleBase) -> Votes {
    let mut cast = |name, value: Option<Ref>| {
        (base.intern(&statement.spelling(name)), value.map_or(Vote::Abstains, |value| vote(statement, value, base)))
    };
    match statement.form {
        Form::Let { name, value } => [cast(name, Some(value))].into_iter().collect(),
        Form::Broken { guess: Head::Declaration(_), .. } => Votes::new(),
        Form::Broken { .. } => statement.targets().map(|name| cast(name, None)).collect(),
        _ => statement.conclusions().map(|conclusion| cast(conclusion.name, Some(conclusion.value))).collect(),
    }
}

fn vote(statement: &Statement, mut value: Ref, base: &mut RuleBase) -> Vote {
    let mut may_be_value = true;
    loop {
        value = statement.bare(value);
        return Vote::For(match statement[value].shape {
            Shape::Word => return Vote::Like(Original { word: base.intern(&statement.spelling(value)), may_be_value }),
            Shape::Call(Kind::Min | Kind::Max, operands) => {
                let operands = statement.list(operands).iter().copied();
                let plainest = operands.min_by_key(|&operand| statement[operand].shape == Shape::Word);
                let Some(operand) = plainest else { return Vote::Abstains };
                (value, may_be_value) = (operand, false);
                continue;
            }
            Shape::Text => Sort::Words,
            Shape::Date => Sort::Date,
            Shape::Number | Shape::Call(..) | Shape::Prefix(Kind::Minus, _) => Sort::Number,
            Shape::Infix(Kind::Plus | Kind::Minus | Kind::Times | Kind::Slash, ..) => Sort::Number,
            Shape::Parentheses(_) | Shape::Infix(Kind::Dots, ..) => return Vote::Abstains,
            _ => Sort::YesNo,
        });
    }
}

impl Inference {
    pub fn count(&mut self, votes: &Votes, weight: i32) {
        for &(name, vote) in votes {
            self.recounted.push(name);
            self.tallies[name].total += weight;
            match vote {
                Vote::For(sort) => self.tallies[name].votes[sort as usize] += weight,
                Vote::Like(original) => {
                    adjust(self.originals.entry(name).or_default(), original, weight);
                    adjust(self.copiers.entry(original.word).or_default(), name, weight);
                }
                Vote::Abstains => {}
            }
        }
    }

    pub fn has_votes(&self, name: NameId) -> bool {
        self.tallies[name].total > 0
    }

    /// What a name without a declaration or `let` means.
    pub fn meaning(&self, name: NameId) -> Meaning {
        static UNKNOWN: LazyLock<Arc<Profile>> = LazyLock::new(|| Profile::inferred(None).into());
        static SORTED: LazyLock<[Arc<Profile>; 4]> =
            LazyLock::new(|| Sort::ALL.map(|it| Profile::inferred(Some(it)).into()));
        match self.tallies[name] {
            Tally { standing: Standing::Nothing, .. } => Meaning::Nothing,
            Tally { sort, .. } => Meaning::Name(sort.map_or(&*UNKNOWN, |sort| &SORTED[sort as usize]).clone()),
        }
    }

    /// Gives the names whose meaning may have changed.
    pub fn settle<'a>(&mut self, redefined: &[NameId], defined: impl Fn(NameId) -> Option<&'a Meaning>) -> Vec<NameId> {
        let mut names = std::mem::take(&mut self.recounted);
        names.extend(redefined);
        names.sort_unstable();
        names.dedup();
        for index in 0..names.len() {
            let name = names[index];
            let standing = match defined(name) {
                Some(Meaning::Name(profile)) => Standing::Declared(profile.sort),
                _ if self.tallies[name].total > 0 => Standing::Inferred,
                _ => Standing::Nothing,
            };
            if std::mem::replace(&mut self.tallies[name].standing, standing) != standing {
                names.extend(self.copiers_of(name));
            }
        }
        names.sort_unstable();
        names.dedup();

        let mut unsettled = Vec::new();
        for &name in &names {
            let is_inferred = self.tallies[name].standing == Standing::Inferred;
            let sort = is_inferred.then(|| self.majority(name)).flatten();
            let tally = &mut self.tallies[name];
            tally.is_derived = is_inferred && sort.is_none();
            if std::mem::replace(&mut tally.sort, sort) != sort || tally.is_derived {
                unsettled.push(name);
            }
        }
        names.extend(self.derive(unsettled));
        names
    }

    fn majority(&self, name: NameId) -> Option<Sort> {
        let mut votes = self.tallies[name].votes;
        for (original, count) in self.originals.get(&name).into_iter().flatten() {
            let sort = match self.tallies[original.word].standing {
                Standing::Nothing => original.may_be_value.then_some(Sort::Words),
                Standing::Declared(sort) => sort,
                Standing::Inferred => None,
            };
            sort.into_iter().for_each(|sort| votes[sort as usize] += count);
        }
        Sort::ALL.into_iter().filter(|&sort| votes[sort as usize] > 0).max_by_key(|&sort| votes[sort as usize])
    }

    /// Recomputes the derived names that follow from these, as a least fixed point, and gives them.
    fn derive(&mut self, mut reached: Vec<NameId>) -> Vec<NameId> {
        let mut seen: FxHashSet<NameId> = reached.iter().copied().collect();
        let mut done = 0;
        while let Some(&name) = reached.get(done) {
            reached.extend(self.copiers_of(name).filter(|&it| self.tallies[it].is_derived && seen.insert(it)));
            done += 1;
        }
        reached.retain(|&name| self.tallies[name].is_derived);
        reached.iter().for_each(|&name| self.tallies[name].sort = None);
        let highest = |name| self.originals.get(name)?.keys().filter_map(|it| self.tallies[it.word].sort).max();
        let mut raises: Vec<_> = reached.iter().map(|name| (*name, highest(name))).collect();
        while let Some((name, sort)) = raises.pop() {
            if self.tallies[name].is_derived && self.tallies[name].sort < sort {
                self.tallies[name].sort = sort;
                raises.extend(self.copiers_of(name).map(|copier| (copier, sort)));
            }
        }
        reached
    }

    fn copiers_of(&self, word: NameId) -> impl Iterator<Item = NameId> {
        self.copiers.get(&word).into_iter().flat_map(|copiers| copiers.keys().copied())
    }
}

fn adjust<Key: Copy + Eq + std::hash::Hash>(counts: &mut FxHashMap<Key, i32>, key: Key, weight: i32) {
    let count = counts.entry(key).or_default();
    *count += weight;
    if *count == 0 {
        counts.remove(&key);
    }
}
