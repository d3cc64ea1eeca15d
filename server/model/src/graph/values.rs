//! The nodes that a class or hypothesis adds to the graph.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{Conclusion, Item, NameId, RuleBase, Type, Value, ValueSet};

/// One node for each value, or one in all (`None`) for a name with computed values.
#[derive(Clone, Debug, Default)]
pub struct Values {
    nodes: SmallVec<[Option<Value>; 1]>,
    /// Left empty while a search of the nodes is as quick.
    places: FxHashMap<Value, usize>,
}

const SEARCHED: usize = 8;

impl Values {
    /// In the order of their declaration, or else of the rules that conclude them.
    pub fn of(base: &RuleBase, name: NameId) -> Self {
        let mut values = Self::default();
        match base.declaration(name).map(|declaration| &declaration.ty) {
            Some(Type::Listed(listed)) => listed.iter().for_each(|value| values.add(value)),
            Some(Type::YesNo) => values.add(&Value::TRUE),
            _ => {}
        }
        for item in base.concluders(name).iter().map(|&id| base.item(id)) {
            for conclusion in item.conclusions().iter().filter(|conclusion| conclusion.name == name) {
                match item.constant(conclusion) {
                    Some(value) => values.add(value),
                    None => return Self { nodes: SmallVec::from_buf([None]), places: FxHashMap::default() },
                }
            }
        }
        values
    }

    fn add(&mut self, value: &Value) {
        if self.place(value).is_none() {
            self.nodes.push(Some(value.clone()));
            if self.nodes.len() > SEARCHED {
                let unplaced =
                    (self.places.len()..self.nodes.len()).filter_map(|at| Some((self.nodes[at].clone()?, at)));
                self.places.extend(unplaced);
            }
        }
    }

    /// The node that stands for a value.
    pub fn place(&self, value: &Value) -> Option<usize> {
        match self.places.is_empty() {
            true => self.nodes.iter().position(|node| node.as_ref().is_none_or(|own| own == value)),
            false => self.places.get(value).copied(),
        }
    }

    /// The node that a conclusion about this name leads to.
    pub fn concluded_by(&self, item: &Item, conclusion: &Conclusion) -> usize {
        item.constant(conclusion).and_then(|value| self.place(value)).unwrap_or(0)
    }

    /// The nodes that may hold a value in the set.
    pub fn within(&self, set: &ValueSet) -> SmallVec<[usize; 2]> {
        match set.as_one() {
            Some(value) => self.place(value).into_iter().collect(),
            None => (0..self.len()).filter(|&at| self[at].as_ref().is_none_or(|value| set.contains(value))).collect(),
        }
    }
}

impl std::ops::Deref for Values {
    type Target = [Option<Value>];

    fn deref(&self) -> &[Option<Value>] {
        &self.nodes
    }
}
