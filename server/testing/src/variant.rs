//! What difference it makes to change one statement: to the tests, and to any case at all.

use itertools::Itertools;
use rulelens_engine::{Batch, Evaluator, Facts, Lanes, Logic, Overlay, Schedule, Status, Statuses, View, Words};
use rulelens_logic::{Question, Search};
use rulelens_model::{Given, ItemId, Literal, NameId, Number, Role, RuleBase, Type, Value, ValueSet, Vertex};

use crate::search::Space;
use crate::suite::{Cases, Verdicts, case_in_lane, describe_values};

/// The rule base with one item changed or partly omitted. Its ids are those of the original.
#[derive(Clone, Copy)]
pub(crate) struct Variant<'a> {
    pub view: View<'a>,
    pub item: ItemId,
}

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

impl Variant<'_> {
    /// Works out, on top of the original's facts, those wanted ones that the change reaches.
    fn lay_over<'f, L: Logic>(
        &self,
        evaluator: &mut Evaluator<L>,
        facts: &'f dyn Facts<L>,
        is_wanted: impl Fn(Vertex) -> bool,
    ) -> Overlay<'f, L> {
        let concluded = self.view.base.item(self.item).conclusions().iter().map(|it| Vertex::Name(it.name));
        let mut overlay = Overlay::on(facts);
        let stale = concluded.chain([Vertex::Item(self.item)]).filter(|&vertex| is_wanted(vertex));
        evaluator.propagate(self.view, &mut overlay, stale, &is_wanted);
        overlay
    }

    /// How the cases of a batch fare. `knots` are the constraints and the names that may conflict in the original.
    pub fn verdicts(&self, cases: &Cases, knots: &Knots) -> Verdicts {
        let (base, mut evaluator) = (self.view.base, Evaluator::<Words>::default());
        let facts = self.lay_over(&mut evaluator, cases.batch, |_| true);
        let valid = knots.constraints.iter().fold(Lanes::ALL, |valid, &id| valid & facts.outcome(id).holds);
        let own = base.item(self.item).conclusions().iter().map(|it| it.name).filter(|&name| !base.is_set(name));
        // Where no case was anything but ok, only what has changed can be in conflict.
        let is_suspect = |name: &NameId| cases.accepted() != cases.statuses.ok || facts.has(Vertex::Name(*name));
        let suspects = knots.conflictable.iter().copied().chain(own).filter(is_suspect);
        let conflict = suspects.fold(Lanes::NONE, |all, name| all | facts.column(name).conflicts(&mut evaluator.logic));
        let (accepted, overflowed) = (cases.accepted(), evaluator.logic.overflowed.lanes());
        let (valid, invalid) = (accepted & valid, accepted & !valid);
        let conflict = conflict | overflowed;
        let statuses = Statuses { ok: valid & !conflict, conflict: valid & conflict, invalid, ..Statuses::default() };
        Verdicts::of(base, &facts, cases.origin, &statuses)
    }

    /// A case that the original finds ok or invalid, so that a test can pass on it, and whose result differs.
    pub fn difference(&self, space: &Space) -> Search<Difference> {
        let base = space.context.base();
        let block = std::iter::successors(Some(self.item), |&rule| base.follower(rule)).collect_vec();
        let concluded = block.iter().flat_map(|&id| base.item(id).conclusions()).map(|conclusion| conclusion.name);
        let names = concluded.unique().collect_vec();
        let near =
            block.into_iter().map(Vertex::Item).chain(names.iter().map(|&name| Vertex::Name(name))).collect_vec();
        let mut found = space.find(near.iter().copied(), &Differs { variant: *self, near: &near });
        if !matches!(found, Search::Found(_)) && near.iter().any(|&vertex| base.is_guarded(vertex)) {
            let guarded = base.downstream(near.iter().copied()).into_iter().filter(|&vertex| base.is_guarded(vertex));
            let scope = space.scope(guarded.clone()).vertices.into_iter().filter_map(Vertex::as_item);
            let constraints = scope.filter(|&id| base.item(id).constrains()).collect_vec();
            match space.find_invalid(guarded, &IsValid { variant: *self, constraints: &constraints }) {
                Search::Impossible => {}
                other => found = other,
            }
        }
        match found {
            Search::Found(case) => self.describe(space, case).map_or(Search::Unconfirmed, Search::Found),
            Search::Impossible => Search::Impossible,
            Search::Unconfirmed => Search::Unconfirmed,
            Search::Undecided => Search::Undecided,
        }
    }

    /// Leaves out findings as long as the two versions still differ. The lanes try each alone, then ever more together.
    fn simplify(&self, base: &RuleBase, mut case: Vec<Given>) -> Vec<Given> {
        const MOST_FINDINGS: usize = 300;
        let left_out = |given: &Given| base.declaration(given.name).and_then(|it| it.values_when_left_out());
        if case.len() > MOST_FINDINGS {
            return case;
        }
        case.retain(|given| left_out(given) != Some(&given.values));
        let (schedules, mut batches) = ([base, self.view.base].map(Schedule::new), <[Batch; 2]>::default());
        let is_spare = |given: &Given| left_out(given).is_some() && !base.dialect.presumed_known.contains(&given.name);
        let mut differing = |trials: Vec<Vec<Given>>| {
            let [original, other] = &mut batches;
            original.load(base, &schedules[0], &trials);
            other.clone_from(original);
            let (ours, theirs) = (original.run(base, &schedules[0]), other.run(self.view, &schedules[1]));
            let logic = &mut Words::default();
            let changed =
                base.names().filter(|&(name, _)| !base.is_finding(name)).fold(!theirs.ok, |changed, (name, _)| {
                    let (one, another) = (original.column(name), other.column(name));
                    changed | one.exceeds(logic, another) | another.exceeds(logic, one)
                });
            (ours.ok & changed | ours.invalid & (theirs.ok | theirs.conflict)) & Lanes::first(trials.len())
        };
        let without = |case: &[Given], names: &[NameId]| {
            case.iter().filter(|it| !names.contains(&it.name)).cloned().collect_vec()
        };
        let mut spare = case.iter().filter(|given| is_spare(given)).map(|given| given.name).collect_vec();
        while !spare.is_empty() {
            spare = differing(spare.chunks(1).map(|one| without(&case, one)).collect())
                .iter()
                .map(|lane| spare[lane])
                .collect();
            let tails = (0..spare.len()).map(|start| without(&case, &spare[start..])).collect();
            case = without(&case, &spare.split_off(differing(tails).iter().next().unwrap_or(0)));
        }
        case
    }

    /// Runs the case through both versions.
    fn describe(&self, space: &Space, case: Vec<Given>) -> Option<Difference> {
        let base = space.context.base();
        let case = self.simplify(base, case);
        let run = |view: View| {
            let (schedule, mut batch) = (Schedule::new(view.base), Batch::default());
            batch.load(view.base, &schedule, &[&case]);
            Some((batch.run(view, &schedule).of(0).ok()?, batch))
        };
        let ((status, original), (other_status, other)) = (run(base.into())?, run(self.view)?);
        let given = case_in_lane(base, &original, &space.findings, 0);
        let held =
            |batch: &Batch, name| batch.column(name).in_lane(0).map(|(v, cf)| (v.clone(), cf.clone())).collect_vec();
        let names =
            [Role::Class, Role::Hypothesis].into_iter().flat_map(|role| base.names_with_role(role)).collect_vec();
        let differing = names.iter().copied().find(|&name| held(&original, name) != held(&other, name));
        let other_status = (status != other_status).then(|| format!("status {}", other_status.as_str()));
        let (original, variant) = match differing {
            _ if status == Status::Invalid => (Distinction::Invalid, other_status?),
            None => (Distinction::Ok, other_status?),
            Some(name) => {
                let [(ours, certainties), (theirs, others)] =
                    [&original, &other].map(|batch| held(batch, name).into_iter().unzip::<_, _, Vec<_>, Vec<_>>());
                let (original, variant) = match ours == theirs {
                    true => (
                        Distinction::Certainty(name, certainties.into_iter().max()?),
                        format!("cf({}) = {}", base.text(name), others.iter().max()?),
                    ),
                    false => {
                        (Distinction::Value(telling(base, name, &ours, &theirs)), describe_values(base, name, &theirs))
                    }
                };
                (original, other_status.unwrap_or(variant))
            }
        };
        Some(Difference { given, original, variant })
    }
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

/// What the status of a case rests on.
pub(crate) struct Knots {
    constraints: Vec<ItemId>,
    conflictable: Vec<NameId>,
}

impl Knots {
    pub fn of(base: &RuleBase) -> Self {
        let constraints = base.items().filter(|(_, item)| item.constrains()).map(|(id, _)| id).collect();
        // One rule with a computed value, or a default, can give two values too.
        let can_hold_two = |&name: &NameId| {
            let is_computed = |&id: &ItemId| base.item(id).operands_of(name).next().is_some();
            base.may_conflict(name) || !base.is_set(name) && base.concluders(name).iter().any(is_computed)
        };
        Self { constraints, conflictable: base.names().map(|(name, _)| name).filter(can_hold_two).collect() }
    }
}

/// Something differs where a difference must first show: in the item, the rest of its block, or what they conclude.
struct Differs<'a> {
    variant: Variant<'a>,
    near: &'a [Vertex],
}

impl Question for Differs<'_> {
    fn ask<L: Logic>(&self, evaluator: &mut Evaluator<L>, view: View, facts: &dyn Facts<L>) -> L::Bit {
        let near: rustc_hash::FxHashSet<Vertex> = self.near.iter().copied().collect();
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
