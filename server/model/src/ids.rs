//! Dense ids, and a table keyed by them.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

pub trait Id: Copy {
    fn from_index(index: usize) -> Self;
    fn index(self) -> usize;
}

macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(u32);

        impl Id for $name {
            fn from_index(index: usize) -> Self {
                Self(index as u32)
            }

            fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

id! {
    /// A name. The order of ids depends on the history of edits, so nothing shown to a user may follow it.
    NameId
}
id! {
    /// A rule, constraint or other statement. The id of a removed item is reused after the next commit.
    ItemId
}
id! {
    /// A node of one item's expressions.
    NodeId
}

/// A total map: an id that was never written reads as the default value.
#[derive(Clone, Debug)]
pub struct IdMap<K, V> {
    values: Vec<V>,
    absent: V,
    key: PhantomData<fn(K)>,
}

impl<K, V: Default> Default for IdMap<K, V> {
    fn default() -> Self {
        Self { values: Vec::new(), absent: V::default(), key: PhantomData }
    }
}

impl<K: Id, V> IdMap<K, V> {
    /// Every id up to the highest that was written.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (K, &V)> {
        self.values.iter().enumerate().map(|(index, value)| (K::from_index(index), value))
    }
}

impl<K: Id, V> Index<K> for IdMap<K, V> {
    type Output = V;

    fn index(&self, key: K) -> &V {
        self.values.get(key.index()).unwrap_or(&self.absent)
    }
}

impl<K: Id, V: Default> IndexMut<K> for IdMap<K, V> {
    fn index_mut(&mut self, key: K) -> &mut V {
        if key.index() >= self.values.len() {
            self.values.resize_with(key.index() + 1, V::default);
        }
        &mut self.values[key.index()]
    }
}
