//! A rule base with some of it left out, for asking what difference that makes.

use rulelens_model::{ItemId, NameId, NodeId, RuleBase, Vertex};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Omission {
    /// A rule that never matches, or a constraint that always holds.
    Item(ItemId),
    /// An operand of `and`, `or` or `N of`.
    Part(ItemId, NodeId),
}

pub type Omissions = FxHashSet<Omission>;

/// Shortcuts past rules that cannot match in the cases at issue, so that one row of a large table costs only the rows
/// that overlap it.
#[derive(Clone, Debug, Default)]
pub struct Focus {
    pub concluders: FxHashMap<NameId, Vec<ItemId>>,
    pub follows: FxHashMap<ItemId, Option<ItemId>>,
    pub followers: FxHashMap<ItemId, Option<ItemId>>,
}

#[derive(Clone, Copy)]
pub struct View<'a> {
    pub base: &'a RuleBase,
    omissions: Option<&'a Omissions>,
    trial: Option<Omission>,
    focus: Option<&'a Focus>,
}

impl<'a> From<&'a RuleBase> for View<'a> {
    fn from(base: &'a RuleBase) -> Self {
        Self { base, omissions: None, trial: None, focus: None }
    }
}

impl<'a> View<'a> {
    pub fn omitting(self, omissions: &'a Omissions) -> Self {
        Self { omissions: Some(omissions).filter(|omissions| !omissions.is_empty()), ..self }
    }

    /// One more omission on top of the others. It replaces any earlier trial.
    pub fn trying(self, omission: Omission) -> Self {
        Self { trial: Some(omission), ..self }
    }

    pub fn focused(self, focus: Option<&'a Focus>) -> Self {
        Self { focus, ..self }
    }

    #[inline]
    pub fn omits(&self, omission: Omission) -> bool {
        self.trial == Some(omission) || self.omissions.is_some_and(|omissions| omissions.contains(&omission))
    }

    pub fn has_omissions(&self) -> bool {
        self.omissions.is_some() || self.trial.is_some()
    }

    pub fn concluders(&self, name: NameId) -> &'a [ItemId] {
        self.focus.and_then(|focus| focus.concluders.get(&name)).map_or(self.base.concluders(name), Vec::as_slice)
    }

    pub fn follows(&self, item: ItemId) -> Option<ItemId> {
        let shortcut = self.focus.and_then(|focus| focus.follows.get(&item).copied());
        shortcut.unwrap_or_else(|| self.base.item(item).follows())
    }

    pub fn follower(&self, item: ItemId) -> Option<ItemId> {
        let shortcut = self.focus.and_then(|focus| focus.followers.get(&item).copied());
        shortcut.unwrap_or_else(|| self.base.follower(item))
    }

    /// As [`RuleBase::inputs`], past the shortcuts and what is omitted.
    pub fn inputs(&self, vertex: Vertex) -> SmallVec<[Vertex; 8]> {
        match vertex {
            Vertex::Name(name) => self.base.inputs_through(name, self.concluders(name)),
            Vertex::Item(item) => {
                let mut inputs = self.base.inputs(vertex);
                inputs.retain(|input| input.as_item().is_none() && !self.omits(Omission::Item(item)));
                inputs.extend(self.follows(item).map(Vertex::Item));
                inputs
            }
        }
    }
}
