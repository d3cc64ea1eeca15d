//! The relations that have slots.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::form::Form;
use super::values::{Scope, Values};
use crate::clips::fields::{Field, Fields};

/// Templates of one name in several modules count as one that has all their slots.
#[derive(Default)]
pub struct Template<'a> {
    /// What each holds where an assertion leaves it out.
    pub slots: BTreeMap<&'a str, Fields<'a>>,
    /// Otherwise it is known only from patterns that name its slots.
    pub is_defined: bool,
}

#[derive(Default)]
pub struct Templates<'a> {
    by_name: FxHashMap<&'a str, Template<'a>>,
    by_slot: FxHashMap<&'a str, Vec<&'a str>>,
}

impl<'a> Templates<'a> {
    pub fn get(&self, relation: &str) -> Option<&Template<'a>> {
        self.by_name.get(relation)
    }

    pub fn with_slot(&self, slot: &str) -> &[&'a str] {
        self.by_slot.get(slot).map_or(&[], Vec::as_slice)
    }

    pub fn define(&mut self, name: &'a str, slots: &'a [Form]) {
        self.by_name.entry(name).or_default().is_defined = true;
        for slot in slots {
            if let [slot_name, attributes @ ..] = slot.rest() {
                self.add_slot(name, &slot_name.text, default(slot.head().starts_with("multi"), attributes));
            }
        }
    }

    /// Learns of a template from a pattern, unless it is defined.
    pub fn infer(&mut self, pattern: &'a Form) {
        if !self.by_name.entry(pattern.head()).or_default().is_defined {
            pattern.rest().iter().for_each(|slot| self.add_slot(pattern.head(), slot.head(), vec![Field::Many]));
        }
    }

    fn add_slot(&mut self, template: &'a str, slot: &'a str, default: Fields<'a>) {
        let slots = &mut self.by_name.entry(template).or_default().slots;
        if slots.insert(slot, default.clone()).is_some_and(|other| other != default) {
            slots.insert(slot, vec![Field::Many]);
        }
        let holders = self.by_slot.entry(slot).or_default();
        holders.extend((holders.last() != Some(&template)).then_some(template));
    }
}

fn default(is_multislot: bool, attributes: &[Form]) -> Fields<'_> {
    match attributes.iter().find(|attribute| attribute.head().starts_with("default")) {
        Some(default) => Values::default().fields(default.rest(), &Scope::default()),
        // CLIPS derives a value from the slot's constraints.
        None if !attributes.is_empty() => vec![Field::Many],
        None if is_multislot => Vec::new(),
        None => vec![Field::OneOf(vec!["nil"])],
    }
}
