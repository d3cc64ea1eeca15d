//! Where the results of evaluation are kept.

use rulelens_model::{ItemId, NameId, Vertex};
use rustc_hash::FxHashMap;

use crate::{Column, Logic};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Outcome<B> {
    /// When a rule fires, or a constraint or assertion holds.
    pub holds: B,
    /// When this rule or one before it in its block matches.
    pub taken: B,
}

pub trait Facts<L: Logic> {
    fn column(&self, name: NameId) -> &Column<L>;

    fn outcome(&self, item: ItemId) -> Outcome<L::Bit>;
}

pub trait Store<L: Logic>: Facts<L> {
    fn set_column(&mut self, name: NameId, column: Column<L>);

    fn set_outcome(&mut self, item: ItemId, outcome: Outcome<L::Bit>);
}

/// A few results on top of others that stay as they are.
pub struct Overlay<'a, L: Logic> {
    under: Option<&'a dyn Facts<L>>,
    columns: FxHashMap<NameId, Column<L>>,
    outcomes: FxHashMap<ItemId, Outcome<L::Bit>>,
    nothing: Column<L>,
}

impl<L: Logic> Default for Overlay<'_, L> {
    /// On top of nothing: no name has a value and no rule fires.
    fn default() -> Self {
        Self { under: None, columns: FxHashMap::default(), outcomes: FxHashMap::default(), nothing: Column::default() }
    }
}

impl<'a, L: Logic> Overlay<'a, L> {
    pub fn on(under: &'a dyn Facts<L>) -> Self {
        Self { under: Some(under), ..Self::default() }
    }

    /// Whether its result was set here.
    pub fn has(&self, vertex: Vertex) -> bool {
        match vertex {
            Vertex::Name(name) => self.columns.contains_key(&name),
            Vertex::Item(item) => self.outcomes.contains_key(&item),
        }
    }

    /// Moves these results to an overlay of their own.
    pub fn take(&mut self, vertices: &[Vertex]) -> Self {
        let columns = vertices.iter().filter_map(|vertex| self.columns.remove_entry(&vertex.as_name()?)).collect();
        let outcomes = vertices.iter().filter_map(|vertex| self.outcomes.remove_entry(&vertex.as_item()?)).collect();
        Self { columns, outcomes, ..Self::default() }
    }

    /// The names whose values were set here, in no particular order.
    pub fn names(&self) -> impl Iterator<Item = NameId> {
        self.columns.keys().copied()
    }

    /// The outcomes that were set here, in no particular order.
    pub fn outcomes(&self) -> impl Iterator<Item = (ItemId, Outcome<L::Bit>)> {
        self.outcomes.iter().map(|(item, outcome)| (*item, *outcome))
    }
}

impl<L: Logic> Facts<L> for Overlay<'_, L> {
    fn column(&self, name: NameId) -> &Column<L> {
        self.columns.get(&name).or_else(|| Some(self.under?.column(name))).unwrap_or(&self.nothing)
    }

    fn outcome(&self, item: ItemId) -> Outcome<L::Bit> {
        let outcome = self.outcomes.get(&item).copied().or_else(|| Some(self.under?.outcome(item)));
        outcome.unwrap_or(Outcome { holds: L::FALSE, taken: L::FALSE })
    }
}

impl<L: Logic> Store<L> for Overlay<'_, L> {
    fn set_column(&mut self, name: NameId, column: Column<L>) {
        self.columns.insert(name, column);
    }

    fn set_outcome(&mut self, item: ItemId, outcome: Outcome<L::Bit>) {
        self.outcomes.insert(item, outcome);
    }
}
