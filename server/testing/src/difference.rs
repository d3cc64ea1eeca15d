//! Finding a case that tells a variant from the original.

use itertools::Itertools;
use rulelens_engine::{
    Batch, Column, Evaluator, Facts, Lanes, Logic, Overflows, Overlay, Schedule, Status, Statuses, Store, View, Words,
};
use rulelens_logic::{Question, Search};
use rulelens_model::{Given, ItemId, Literal, NameId, Number, Role, RuleBase, Type, Value, ValueSet, Vertex};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::search::{Case, Space, left_out, mix};
use crate::suite::describe_values;
use crate::variant::{Knots, Variant};

/// A case on which a variant and the original differ.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    /// It leaves out what it can.
    pub given: Vec<Given>,
    pub original: Distinction,
    /// What the variant gives instead, in words.
    pub variant: String,
}

/// What a test of the original can expect that the variant does not give.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Distinction {
    Ok,
    Invalid,
    Value(Literal),
    Certainty(NameId, Number),
}

/// The plain case is run once. Each other case is laid over it, and so costs only what it changes.
pub(crate) struct Contrast<'a> {
    space: &'a Space<'a>,
    knots: Knots,
    /// The same in every lane.
    plain: Batch,
    overflowed: Overflows,
}

/// Some cases, as one version of the rules runs them.
struct Run<'a> {
    facts: Overlay<'a, Words>,
    statuses: Statuses,
}

impl<'a> Contrast<'a> {
    pub fn new(space: &'a Space<'a>) -> Self {
        let (base, mut plain) = (space.context.base(), space.plain_batch());
        let overflowed = plain.run(base, &Schedule::new(base)).overflowed;
        Self { space, knots: Knots::of(base), plain, overflowed }
    }

    /// A case that the original finds ok or invalid, so that a test can pass on it, and whose result differs.
    pub fn difference(&self, variant: Variant) -> Search<Difference> {
        let (space, base) = (self.space, self.space.context.base());
        let block = std::iter::successors(Some(variant.item), |&rule| base.follower(rule)).collect_vec();
        let concluded = block.iter().flat_map(|&id| base.item(id).conclusions()).map(|conclusion| conclusion.name);
        let names = concluded.unique().collect_vec();
        let near =
            block.into_iter().map(Vertex::Item).chain(names.iter().map(|&name| Vertex::Name(name))).collect_vec();
        let mut found = space.find(near.iter().copied(), &Differs { variant, near: &near });
        if !matches!(found, Search::Found(_)) && near.iter().any(|&vertex| base.is_guarded(vertex)) {
            let guarded = base.downstream(near.iter().copied()).into_iter().filter(|&vertex| base.is_guarded(vertex));
            let scope = space.scope(guarded.clone()).vertices.into_iter().filter_map(Vertex::as_item);
            let constraints = scope.filter(|&id| base.item(id).constrains()).collect_vec();
            match space.find_invalid(guarded, &IsValid { variant, constraints: &constraints }) {
                Search::Impossible => {}
                other => found = other,
            }
        }
        match found {
            Search::Found(partial) => self.describe(variant, partial).map_or(Search::Unconfirmed, Search::Found),
            Search::Impossible => Search::Impossible,
            Search::Unconfirmed => Search::Unconfirmed,
            Search::Undecided => Search::Undecided,
        }
    }

    /// Runs a case through both versions. `omitted` gives the lanes in which a finding is left out after all.
    fn compare<T>(
        &self,
        variant: Variant,
        case: &[Given],
        omitted: &FxHashMap<NameId, Lanes>,
        judge: impl FnOnce(&Run, &Run) -> T,
    ) -> T {
        let base = self.space.context.base();
        let absent = |name| Column::everywhere(left_out(base, name).unwrap_or_default());
        let mut columns: FxHashMap<_, _> =
            self.space.plain.iter().map(|given| (given.name, absent(given.name))).collect();
        for given in case {
            let lanes = omitted.get(&given.name).copied().unwrap_or_default();
            columns.insert(given.name, mix(&absent(given.name), &Column::everywhere(&given.values), lanes));
        }
        columns.retain(|&name, column| column != self.plain.column(name));
        let changed = columns.keys().map(|&name| Vertex::Name(name)).collect_vec();
        let mut facts = Overlay::on(&self.plain);
        columns.into_iter().for_each(|(name, column)| facts.set_column(name, column));
        let mut evaluator = Evaluator::new(Words { overflowed: self.overflowed });
        evaluator.propagate(base.into(), &mut facts, changed, |_| true);
        let statuses = self.knots.statuses(&facts, self.knots.conflictable(), evaluator.logic.overflowed);
        let original = Run { facts, statuses };

        let facts = variant.lay_over(&mut evaluator, &original.facts, |_| true);
        let suspects = self.knots.conflictable().chain(variant.single_valued());
        let statuses = self.knots.statuses(&facts, suspects, evaluator.logic.overflowed);
        judge(&original, &Run { facts, statuses })
    }

    /// Leaves out findings as long as the two versions still differ. The lanes try each alone, then ever more together.
    fn simplify(&self, variant: Variant, mut case: Case) -> Case {
        const MOST_FINDINGS: usize = 300;
        let base = self.space.context.base();
        let is_spare = |name: &NameId| left_out(base, *name).is_some() && !base.dialect.presumed_known.contains(name);
        let differing = |case: &[Given], spare: &[NameId], lanes_without: fn(usize) -> Lanes| {
            let omitted = spare.iter().enumerate().map(|(place, &name)| (name, lanes_without(place))).collect();
            self.compare(variant, case, &omitted, |original, other| {
                let logic = &mut Words::default();
                let (ours, theirs) = (original.statuses, other.statuses);
                let changed = other.facts.names().fold(!theirs.ok, |changed, name| {
                    let (one, another) = (original.facts.column(name), other.facts.column(name));
                    changed | one.exceeds(logic, another) | another.exceeds(logic, one)
                });
                (ours.ok & changed | ours.invalid & (theirs.ok | theirs.conflict)) & Lanes::first(spare.len())
            })
        };
        let mut spare = case.iter().map(|given| given.name).filter(is_spare).collect_vec();
        while (1..=MOST_FINDINGS).contains(&spare.len()) {
            let alone = differing(&case, &spare, |place| Lanes::from_iter([place]));
            spare = alone.iter().map(|lane| spare[lane]).collect();
            let tails = differing(&case, &spare, |place| Lanes::first(place + 1));
            let dropped = spare.split_off(tails.iter().next().unwrap_or(0));
            case.retain(|given| !dropped.contains(&given.name));
        }
        case
    }

    fn describe(&self, variant: Variant, partial: Case) -> Option<Difference> {
        let base = self.space.context.base();
        let given = self.simplify(variant, self.space.whole(&partial));
        let told = self.compare(variant, &given, &FxHashMap::default(), |ours, theirs| tell_apart(base, ours, theirs));
        told.map(|(original, variant)| Difference { given, original, variant })
    }
}

/// What the original gives in the first lane, and in words what the variant gives instead. A class is preferred.
fn tell_apart(base: &RuleBase, original: &Run, other: &Run) -> Option<(Distinction, String)> {
    let (status, other_status) = (original.statuses.of(0).ok()?, other.statuses.of(0).ok()?);
    let held = |run: &Run, name| run.facts.column(name).in_lane(0).map(|(v, cf)| (v.clone(), cf.clone())).collect_vec();
    let differing = other.facts.names().filter(|&name| held(original, name) != held(other, name));
    let differing = differing.min_by_key(|&name| (base.role(name) != Some(Role::Class), base.name_position(name)));
    let other_status = (status != other_status).then(|| format!("status {}", other_status.as_str()));
    let name = match differing {
        _ if status == Status::Invalid => return Some((Distinction::Invalid, other_status?)),
        None => return Some((Distinction::Ok, other_status?)),
        Some(name) => name,
    };
    let [(ours, certainties), (theirs, others)] =
        [original, other].map(|run| held(run, name).into_iter().unzip::<_, _, Vec<_>, Vec<_>>());
    let (distinction, instead) = match ours == theirs {
        true => (
            Distinction::Certainty(name, certainties.into_iter().max()?),
            format!("cf({}) = {}", base.text(name), others.iter().max()?),
        ),
        false => (Distinction::Value(telling(base, name, &ours, &theirs)), describe_values(base, name, &theirs)),
    };
    Some((distinction, other_status.unwrap_or(instead)))
}

/// A test of a name that holds for the one list of values and not for the other.
fn telling(base: &RuleBase, name: NameId, ours: &[Value], theirs: &[Value]) -> Literal {
    let only = |some: &[Value], others: &[Value]| some.iter().find(|value| !others.contains(value)).cloned();
    let is_yes_no = base.declaration(name).is_some_and(|declaration| declaration.ty == Type::YesNo);
    match (only(ours, theirs), only(theirs, ours)) {
        (Some(value), _) => Literal { name, set: ValueSet::one(value), holds: true },
        (None, Some(value)) if !ours.is_empty() || is_yes_no && value == Value::TRUE => {
            Literal { name, set: ValueSet::one(value), holds: false }
        }
        _ => Literal { name, set: ValueSet::all(), holds: false },
    }
}

/// Something differs where a difference must first show: in the item, the rest of its block, or what they conclude.
struct Differs<'a> {
    variant: Variant<'a>,
    near: &'a [Vertex],
}

impl Question for Differs<'_> {
    fn ask<L: Logic>(&self, evaluator: &mut Evaluator<L>, view: View, facts: &dyn Facts<L>) -> L::Bit {
        let near: FxHashSet<Vertex> = self.near.iter().copied().collect();
        let other = self.variant.lay_over(evaluator, facts, |vertex| near.contains(&vertex));
        let logic = &mut evaluator.logic;
        let differences = self.near.iter().map(|&vertex| match vertex {
            Vertex::Item(id) if view.base.item(id).constrains() => !other.outcome(id).holds,
            Vertex::Name(name) if other.has(vertex) && other.column(name) != facts.column(name) => {
                let (ours, theirs) = (facts.column(name), other.column(name));
                let (lost, gained) = (ours.exceeds(logic, theirs), theirs.exceeds(logic, ours));
                logic.or(lost, gained)
            }
            _ => L::FALSE,
        });
        let differences = differences.collect_vec();
        logic.any(differences)
    }
}

/// The variant obeys these constraints.
struct IsValid<'a> {
    variant: Variant<'a>,
    constraints: &'a [ItemId],
}

impl Question for IsValid<'_> {
    fn ask<L: Logic>(&self, evaluator: &mut Evaluator<L>, view: View, facts: &dyn Facts<L>) -> L::Bit {
        let other = self.variant.lay_over(evaluator, facts, |vertex| view.base.is_guarded(vertex));
        let truths = self.constraints.iter().map(|&id| evaluator.outcome(self.variant.view, &other, id).holds);
        let truths = truths.collect_vec();
        evaluator.logic.all(truths)
    }
}
