//! What depends on what.
//!
//! An item depends on the names in its condition, and on the rule before it in its block. A name depends on the items
//! that conclude it, and directly on the names that its values are computed from, so `then x = 1, y = x + 1` is no
//! cycle.

use smallvec::SmallVec;

use crate::{Id, IdMap, Item, ItemId, NameId, RuleBase};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Vertex {
    Name(NameId),
    Item(ItemId),
}

impl Vertex {
    pub fn as_name(self) -> Option<NameId> {
        match self {
            Self::Name(name) => Some(name),
            Self::Item(_) => None,
        }
    }

    pub fn as_item(self) -> Option<ItemId> {
        match self {
            Self::Item(item) => Some(item),
            Self::Name(_) => None,
        }
    }
}

impl Id for Vertex {
    fn from_index(index: usize) -> Self {
        match index % 2 {
            0 => Self::Name(NameId::from_index(index / 2)),
            _ => Self::Item(ItemId::from_index(index / 2)),
        }
    }

    fn index(self) -> usize {
        match self {
            Self::Name(name) => name.index() * 2,
            Self::Item(item) => item.index() * 2 + 1,
        }
    }
}

/// A set for walks that may reach much of the rule base.
#[derive(Clone, Debug, Default)]
pub struct VertexSet(IdMap<Vertex, bool>);

impl VertexSet {
    /// Whether it was new.
    pub fn insert(&mut self, vertex: Vertex) -> bool {
        !std::mem::replace(&mut self.0[vertex], true)
    }

    pub fn contains(&self, vertex: Vertex) -> bool {
        self.0[vertex]
    }
}

impl Extend<Vertex> for VertexSet {
    fn extend<I: IntoIterator<Item = Vertex>>(&mut self, vertices: I) {
        vertices.into_iter().for_each(|vertex| self.0[vertex] = true);
    }
}

type Vertices = SmallVec<[Vertex; 8]>;

impl RuleBase {
    /// What a vertex directly depends on, in an order that follows the source alone. There may be repeats.
    pub fn inputs(&self, vertex: Vertex) -> Vertices {
        let mut inputs = Vertices::new();
        match vertex {
            Vertex::Name(name) => return self.inputs_through(name, self.concluders(name)),
            Vertex::Item(id) => {
                let Some(item) = self.get(id) else { return inputs };
                match item.condition() {
                    Some(condition) => inputs.extend(item.nodes.names(condition).map(Vertex::Name)),
                    None if item.conclusions().is_empty() => inputs.extend(item.reads().map(Vertex::Name)),
                    None => {}
                }
                inputs.extend(item.follows().map(Vertex::Item));
            }
        }
        inputs
    }

    /// What a name depends on through some of the items that conclude it.
    pub fn inputs_through(&self, name: NameId, concluders: &[ItemId]) -> Vertices {
        let mut inputs = Vertices::new();
        for &id in concluders {
            inputs.push(Vertex::Item(id));
            inputs.extend(self.item(id).operands_of(name).map(Vertex::Name));
        }
        inputs
    }

    /// What directly depends on a vertex, in no particular order. There may be repeats.
    pub fn outputs(&self, vertex: Vertex) -> Vertices {
        let mut outputs = Vertices::new();
        match vertex {
            Vertex::Name(name) => {
                for &id in self.readers(name) {
                    let item = self.item(id);
                    let computed = item.conclusions().iter().filter(|conclusion| item.constant(conclusion).is_none());
                    let computed = computed.filter(|conclusion| item.nodes.names(conclusion.value).any(|n| n == name));
                    let before = outputs.len();
                    outputs.extend(computed.map(|conclusion| Vertex::Name(conclusion.name)));
                    if outputs.len() == before || self.inputs(Vertex::Item(id)).contains(&vertex) {
                        outputs.push(Vertex::Item(id));
                    }
                }
            }
            Vertex::Item(id) => {
                let conclusions = self.get(id).map_or(&[][..], Item::conclusions);
                outputs.extend(conclusions.iter().map(|conclusion| Vertex::Name(conclusion.name)));
                outputs.extend(self.follower(id).map(Vertex::Item));
            }
        }
        outputs
    }

    /// The starts and all that they depend on, nearest first.
    pub fn upstream(&self, starts: impl IntoIterator<Item = Vertex>) -> Vec<Vertex> {
        Self::reach(starts, |vertex| self.inputs(vertex))
    }

    /// The starts and all that depends on them, nearest first.
    pub fn downstream(&self, starts: impl IntoIterator<Item = Vertex>) -> Vec<Vertex> {
        Self::reach(starts, |vertex| self.outputs(vertex))
    }

    /// The starts and all that `next` leads to from them, breadth first.
    pub fn reach<Next: IntoIterator<Item = Vertex>>(
        starts: impl IntoIterator<Item = Vertex>,
        mut next: impl FnMut(Vertex) -> Next,
    ) -> Vec<Vertex> {
        // Short walks are many, and must not pay for a table as large as the rule base.
        const SHORT_WALK: usize = 2048;
        let (mut few, mut many) = (rustc_hash::FxHashSet::default(), VertexSet::default());
        let mut is_new = |vertex| match few.len() {
            ..SHORT_WALK => few.insert(vertex) && (few.len() < SHORT_WALK || few.iter().all(|&seen| many.insert(seen))),
            _ => many.insert(vertex),
        };
        let mut reached: Vec<Vertex> = starts.into_iter().filter(|&vertex| is_new(vertex)).collect();
        let mut done = 0;
        while let Some(&vertex) = reached.get(done) {
            reached.extend(next(vertex).into_iter().filter(|&vertex| is_new(vertex)));
            done += 1;
        }
        reached
    }

    /// Every name and item, in no particular order.
    pub fn vertices(&self) -> impl Iterator<Item = Vertex> {
        self.names().map(|(name, _)| Vertex::Name(name)).chain(self.items().map(|(id, _)| Vertex::Item(id)))
    }
}

impl Item {
    /// The names that the values it gives `name` are computed from.
    pub fn operands_of(&self, name: NameId) -> impl Iterator<Item = NameId> {
        let conclusions = self.conclusions().iter().filter(move |conclusion| conclusion.name == name);
        conclusions.flat_map(|conclusion| self.nodes.names(conclusion.value))
    }
}
