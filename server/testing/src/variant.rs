//! How cases fare when one statement is changed.

use rulelens_engine::{Evaluator, Facts, Lanes, Logic, Overflows, Overlay, Statuses, View, Words};
use rulelens_model::{ItemId, NameId, RuleBase, Vertex};

use crate::suite::{Cases, Verdicts};

/// The rule base with one item changed or partly omitted. Its ids are those of the original.
#[derive(Clone, Copy)]
pub(crate) struct Variant<'a> {
    pub view: View<'a>,
    pub item: ItemId,
}

impl Variant<'_> {
    /// Works out, on top of the original's facts, those wanted ones that the change reaches.
    pub fn lay_over<'f, L: Logic>(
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

    /// The names that the item concludes, and may now give a second value.
    pub fn single_valued(&self) -> impl Iterator<Item = NameId> {
        let base = self.view.base;
        base.item(self.item).conclusions().iter().map(|it| it.name).filter(|&name| !base.is_set(name))
    }

    /// How the cases of a batch fare. `knots` are those of the original.
    pub fn verdicts(&self, cases: &Cases, knots: &Knots) -> Verdicts {
        let (accepted, mut evaluator) = (cases.accepted(), Evaluator::<Words>::default());
        let facts = self.lay_over(&mut evaluator, cases.batch, |_| true);
        // Where no case was anything but ok, only what has changed can be in conflict.
        let is_suspect = |name: &NameId| accepted != cases.statuses.ok || facts.has(Vertex::Name(*name));
        let suspects = knots.conflictable().chain(self.single_valued()).filter(is_suspect);
        let Statuses { ok, invalid, .. } = knots.statuses(&facts, suspects, Overflows::default());
        // A case that the variant cannot finish fails as one in conflict does.
        let (ok, invalid) = (accepted & ok & !evaluator.logic.overflowed.lanes(), accepted & invalid);
        let statuses = Statuses { ok, conflict: accepted & !ok & !invalid, invalid, ..Statuses::default() };
        Verdicts::of(self.view.base, &facts, cases.origin, &statuses)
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

    pub fn conflictable(&self) -> impl Iterator<Item = NameId> {
        self.conflictable.iter().copied()
    }

    /// Only the suspects are looked at for conflicts.
    pub fn statuses(
        &self,
        facts: &impl Facts<Words>,
        suspects: impl Iterator<Item = NameId>,
        overflowed: Overflows,
    ) -> Statuses {
        let valid = self.constraints.iter().fold(Lanes::ALL, |valid, &id| valid & facts.outcome(id).holds);
        let conflict =
            suspects.fold(Lanes::NONE, |all, name| all | facts.column(name).conflicts(&mut Words::default()));
        Statuses::new(valid, conflict, overflowed)
    }
}
