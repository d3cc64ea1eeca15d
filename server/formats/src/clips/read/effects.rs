//! What actions can do to the facts.

use rustc_hash::{FxHashMap, FxHashSet};

use super::form::Form;
use super::load::LOADERS;
use super::template::Templates;
use super::values::{Scope, Values};
use crate::clips::fields::Fields;

/// The slot that every fact of a template has, to stand for its existence.
pub const EXISTENCE: &str = "()";

/// Functions that can bring in any fact.
const DYNAMIC: &[&str] = &["eval", "build", "load-facts", "bload-facts", "bload", "funcall"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Rule(usize),
    /// A `deffacts`, or an `assert` at the top level.
    Start,
    /// A function or handler, which the host may call as well.
    Elsewhere,
}

/// One way in which a slot of a relation gets its fields.
pub struct Supply<'a> {
    pub relation: &'a str,
    pub slot: &'a str,
    pub fields: Fields<'a>,
    pub origin: Origin,
    /// The fact or slot as it is written.
    pub form: &'a Form,
    /// It is an ordered fact of constants alone, and is asserted whenever its origin runs.
    pub is_plain: bool,
}

#[derive(Default)]
pub struct Effects<'a> {
    pub supplies: Vec<Supply<'a>>,
    /// Relations of which any fact may turn up.
    pub open: FxHashSet<&'a str>,
    /// The first call that may bring in any fact of any relation.
    pub dynamic: Option<(Origin, &'a Form)>,
    pub retracted: FxHashSet<&'a str>,
    pub retracts_anything: bool,
}

pub struct Actor<'a, 'p> {
    pub origin: Origin,
    pub scope: Scope<'a>,
    /// The relations of the facts that each variable may be the address of.
    pub addresses: FxHashMap<&'a str, Vec<&'a str>>,
    pub templates: &'p Templates<'a>,
    pub values: &'p Values<'a>,
}

impl<'a> Actor<'a, '_> {
    /// Each action runs whenever the origin does; what is nested in it may not.
    pub fn act(&self, actions: &'a [Form], effects: &mut Effects<'a>) {
        actions.iter().for_each(|action| self.call(action, true, effects));
    }

    fn call(&self, call: &'a Form, is_certain: bool, effects: &mut Effects<'a>) {
        let mut arguments = call.items.iter().collect::<Vec<_>>();
        match (call.head(), call.rest()) {
            ("assert", facts) => return facts.iter().for_each(|fact| self.assert(fact, is_certain, effects)),
            (verb @ ("modify" | "duplicate"), [target, slots @ ..]) => {
                self.change(target, slots, effects);
                self.retract(std::slice::from_ref(target).iter().filter(|_| verb == "modify"), effects);
                arguments = slots.iter().flat_map(Form::rest).chain([target]).collect();
            }
            ("retract", targets) => self.retract(targets.iter(), effects),
            ("reset" | "clear", _) => effects.retracts_anything |= self.origin != Origin::Start,
            ("assert-string" | "str-assert", [text]) if let Some(relation) = relation_in(text) => {
                effects.open.insert(relation);
            }
            ("assert-string" | "str-assert", _) => effects.dynamic = effects.dynamic.or(Some((self.origin, call))),
            (function, _) if DYNAMIC.contains(&function) || LOADERS.contains(&function) => {
                effects.dynamic = effects.dynamic.or(Some((self.origin, call)));
            }
            _ => {}
        }
        arguments.into_iter().filter(|form| form.is_list()).for_each(|form| self.call(form, false, effects));
    }

    pub fn assert(&self, fact: &'a Form, is_certain: bool, effects: &mut Effects<'a>) {
        let relation = fact.head();
        if relation.is_empty() {
            return;
        }
        let mut supply = |slot, fields, form, is_plain| {
            effects.supplies.push(Supply { relation, slot, fields, origin: self.origin, form, is_plain });
        };
        let Some(template) = self.templates.get(relation) else {
            let is_ground = fact.rest().iter().all(|field| !field.is_list() && !field.is_variable());
            supply("", self.values.fields(fact.rest(), &self.scope), fact, is_certain && is_ground);
            return fact.rest().iter().for_each(|field| self.call(field, false, effects));
        };
        supply(EXISTENCE, Vec::new(), fact, false);
        for slot in fact.rest() {
            supply(slot.head(), self.values.fields(slot.rest(), &self.scope), slot, false);
        }
        for (&name, default) in &template.slots {
            if !fact.rest().iter().any(|slot| slot.head() == name) {
                supply(name, default.clone(), fact, false);
            }
        }
        fact.rest().iter().flat_map(Form::rest).for_each(|field| self.call(field, false, effects));
    }

    fn relations_of(&self, target: &Form) -> Option<&[&'a str]> {
        let name = target.variable().filter(|name| !self.scope.is_rebound(name))?;
        self.addresses.get(name).map(Vec::as_slice)
    }

    fn change(&self, target: &Form, slots: &'a [Form], effects: &mut Effects<'a>) {
        for form in slots {
            let (slot, fields) = (form.head(), self.values.fields(form.rest(), &self.scope));
            for &relation in self.relations_of(target).unwrap_or_else(|| self.templates.with_slot(slot)) {
                let fields = fields.clone();
                effects.supplies.push(Supply { relation, slot, fields, origin: self.origin, form, is_plain: false });
            }
        }
    }

    fn retract<'f>(&self, targets: impl Iterator<Item = &'f Form>, effects: &mut Effects<'a>) {
        for target in targets {
            match self.relations_of(target) {
                Some(relations) => effects.retracted.extend(relations),
                None => effects.retracts_anything = true,
            }
        }
    }
}

/// The relation of a fact that is put together as text, where the start of that text gives it away.
fn relation_in(text: &Form) -> Option<&str> {
    let start = match (text.head(), text.rest()) {
        ("str-cat", [start, ..]) | ("format", [_, start, ..]) => start,
        _ => text,
    };
    let (relation, _) = start.string()?.trim_start().strip_prefix('(')?.split_once([' ', ')', '('])?;
    (!relation.is_empty() && !relation.contains('%')).then_some(relation)
}
