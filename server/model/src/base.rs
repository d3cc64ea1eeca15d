//! The rule base: names, items, and the indexes between them, all patched by edits.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::guards::Guards;
use crate::order::Order;
use crate::{
    Declaration, Dialect, Id, IdMap, Item, ItemId, ItemKind, NameId, Role, Text, Type, Value, ValueSet, Vertex,
};

/// Edits are made in batches: the indexes and the dependency order catch up at [`RuleBase::commit`].
#[derive(Clone, Default)]
pub struct RuleBase {
    /// Set once, by a format that is read anew on each edit.
    pub dialect: Dialect,
    ids: FxHashMap<Text, NameId>,
    texts: Vec<Text>,
    names: IdMap<NameId, NameSlot>,
    items: IdMap<ItemId, ItemSlot>,
    item_count: usize,
    free_items: Vec<ItemId>,
    /// Each item edited since the last commit, as it was then.
    edited_items: Vec<(ItemId, Option<Arc<Item>>)>,
    edited_names: Vec<NameId>,
    redefined_names: Vec<NameId>,
    revision: u64,
    pub(crate) order: Order,
    pub(crate) guards: Guards,
}

#[derive(Clone, Default)]
struct NameSlot {
    declaration: Option<Box<Declaration>>,
    position: u64,
    concluders: Vec<ItemId>,
    broken_concluders: Vec<ItemId>,
    readers: Vec<ItemId>,
}

#[derive(Clone, Default)]
struct ItemSlot {
    item: Option<Arc<Item>>,
    position: u64,
    follower: Option<ItemId>,
    is_edited: bool,
}

/// What one commit changed.
#[derive(Clone, Debug, Default)]
pub struct Changes {
    /// The items that were added, replaced or removed, each as it was before.
    pub items: Vec<(ItemId, Option<Arc<Item>>)>,
    /// The names whose declarations changed, if only in place or documentation.
    pub declarations: Vec<NameId>,
    /// Where a difference in values can start: those items, what they conclude or concluded, and retyped names.
    pub sources: Vec<Vertex>,
    /// The vertices that joined, left or are in a changed cycle.
    pub recycled: Vec<Vertex>,
    /// What a constraint depended on, among the changed vertices and their inputs, before or after the change.
    /// Empty if the change cannot bear on which cases are valid.
    pub guarded: Vec<Vertex>,
}

/// Editing.
impl RuleBase {
    pub fn intern(&mut self, text: &str) -> NameId {
        self.lookup(text).unwrap_or_else(|| {
            let (id, text) = (NameId::from_index(self.texts.len()), Text::from(text));
            self.ids.insert(text.clone(), id);
            self.texts.push(text);
            id
        })
    }

    /// Sets or withdraws what is known of a name. Every name that an item concludes needs a declaration.
    /// `position` sorts declared names as they stand in the source.
    pub fn declare(&mut self, name: NameId, declaration: Option<Declaration>, position: u64) {
        let slot = &mut self.names[name];
        slot.position = position;
        if slot.declaration.as_deref() != declaration.as_ref() {
            if !slot.declaration.as_ref().zip(declaration.as_ref()).is_some_and(|(old, new)| old.means_the_same(new)) {
                self.redefined_names.push(name);
            }
            slot.declaration = declaration.map(Box::new);
            self.edited_names.push(name);
        }
    }

    /// `position` sorts items as they stand in the source, those of imported files first. No two may share one.
    pub fn insert(&mut self, item: Item, position: u64) -> ItemId {
        let id = self.free_items.pop().unwrap_or_else(|| {
            self.item_count += 1;
            ItemId::from_index(self.item_count - 1)
        });
        self.replace(id, item);
        self.renumber(id, position);
        id
    }

    pub fn replace(&mut self, id: ItemId, mut item: Item) {
        item.nodes.shrink_to_fit();
        self.write(id, Some(Arc::new(item)));
    }

    /// A rule that followed it in a block must be replaced in the same batch.
    pub fn remove(&mut self, id: ItemId) {
        self.write(id, None);
    }

    /// Makes room between positions. An item that changes its place among the others must be replaced as well.
    pub fn renumber(&mut self, id: ItemId, position: u64) {
        self.items[id].position = position;
    }

    fn write(&mut self, id: ItemId, item: Option<Arc<Item>>) {
        let slot = &mut self.items[id];
        let before = std::mem::replace(&mut slot.item, item);
        if !std::mem::replace(&mut slot.is_edited, true) {
            self.edited_items.push((id, before));
        }
    }

    pub fn commit(&mut self) -> Changes {
        let items = std::mem::take(&mut self.edited_items);
        let declarations = sorted_set(std::mem::take(&mut self.edited_names));
        let (mut concluded, mut read) = (Vec::new(), Vec::new());
        let mut inputs = Vec::new();
        for (id, before) in &items {
            for item in before.as_deref().into_iter().chain(self.get(*id)) {
                concluded.extend(concluded_names(item));
                read.extend(item.reads());
                inputs.extend(item.follows().map(Vertex::Item));
            }
        }
        let (concluded, read) = (sorted_set(concluded), sorted_set(read));
        self.reindex(&items, &concluded, &read);
        inputs.extend(read.into_iter().map(Vertex::Name));

        let names =
            sorted_set([std::mem::take(&mut self.redefined_names), concluded].concat()).into_iter().map(Vertex::Name);
        let sources: Vec<Vertex> = items.iter().map(|(id, _)| Vertex::Item(*id)).chain(names).collect();
        let mut order = std::mem::take(&mut self.order);
        let recycled = order.update(self, &sources);
        self.order = order;
        let mut guards = std::mem::take(&mut self.guards);
        let guarded = guards.update(self, sources.iter().chain(&recycled).copied(), &inputs);
        self.guards = guards;
        self.revision += 1;
        Changes { items, declarations, sources, recycled, guarded }
    }

    /// Each touched list is swept once, however many of its items were edited.
    fn reindex(&mut self, edited: &[(ItemId, Option<Arc<Item>>)], concluded: &[NameId], read: &[NameId]) {
        let Self { names, items, free_items, .. } = self;
        for &name in concluded {
            names[name].concluders.retain(|&id| !items[id].is_edited);
            names[name].broken_concluders.retain(|&id| !items[id].is_edited);
        }
        for &name in read {
            names[name].readers.retain(|&id| !items[id].is_edited);
        }
        for previous in edited.iter().filter_map(|(_, before)| before.as_ref()?.follows()) {
            items[previous].follower = None;
        }
        for &(id, _) in edited {
            items[id].is_edited = false;
            let Some(item) = items[id].item.clone() else {
                free_items.push(id);
                continue;
            };
            let add = |list: &mut Vec<ItemId>| list.extend((list.last() != Some(&id)).then_some(id));
            for name in concluded_names(&item) {
                let slot = &mut names[name];
                add(if item.conclusions().is_empty() { &mut slot.broken_concluders } else { &mut slot.concluders });
            }
            item.reads().for_each(|name| add(&mut names[name].readers));
            if let Some(previous) = item.follows() {
                items[previous].follower = Some(id);
            }
        }
        for &name in concluded {
            names[name].concluders.sort_by_key(|&id| items[id].position);
        }
    }
}

/// Reading.
impl RuleBase {
    /// Grows with every commit.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// What it takes to get here from an empty rule base.
    pub fn as_changes(&self) -> Changes {
        Changes {
            items: self.items().map(|(id, _)| (id, None)).collect(),
            declarations: self.names().map(|(name, _)| name).collect(),
            sources: self.vertices().collect(),
            recycled: self.cycles().flat_map(|cycle| cycle.members.iter().copied()).collect(),
            guarded: self.vertices().filter(|&vertex| self.is_guarded(vertex)).collect(),
        }
    }

    pub fn names_ever_mentioned(&self) -> usize {
        self.texts.len()
    }

    pub fn lookup(&self, text: &str) -> Option<NameId> {
        self.ids.get(text).copied()
    }

    pub fn text(&self, name: NameId) -> &Text {
        &self.texts[name.index()]
    }

    /// `None` for a name that is only mentioned.
    pub fn declaration(&self, name: NameId) -> Option<&Declaration> {
        self.names[name].declaration.as_deref()
    }

    pub fn role(&self, name: NameId) -> Option<Role> {
        self.declaration(name).map(|declaration| declaration.role)
    }

    pub fn is_finding(&self, name: NameId) -> bool {
        self.role(name) == Some(Role::Finding)
    }

    pub fn is_set(&self, name: NameId) -> bool {
        self.declaration(name).is_some_and(|declaration| declaration.is_set)
    }

    /// Whether some case may leave the name without a value.
    pub fn may_be_unknown(&self, name: NameId) -> bool {
        self.declaration(name).is_none_or(|declared| declared.role != Role::Finding || declared.may_be_unknown())
            && !self.dialect.presumed_known.contains(&name)
    }

    /// Every declared or concluded name, in no particular order.
    pub fn names(&self) -> impl Iterator<Item = (NameId, &Declaration)> {
        self.names.iter().filter_map(|(id, slot)| Some((id, slot.declaration.as_deref()?)))
    }

    /// The names with this role, as they stand in the source.
    pub fn names_with_role(&self, role: Role) -> Vec<NameId> {
        let names = self.names().filter(|(_, declaration)| declaration.role == role).map(|(id, _)| id);
        names.sorted_by_key(|&name| self.name_position(name)).collect()
    }

    /// Sorts names as they stand in the source; an undeclared one stands where it is first concluded.
    pub fn name_position(&self, name: NameId) -> (u64, u32, &str) {
        let slot = &self.names[name];
        match self.declaration(name).and_then(|declaration| declaration.span) {
            Some(span) => (slot.position, span.start, self.text(name)),
            None => (slot.concluders.first().map_or(u64::MAX, |&first| self.position(first)), 0, self.text(name)),
        }
    }

    pub fn get(&self, id: ItemId) -> Option<&Item> {
        self.items[id].item.as_deref()
    }

    /// Panics if the item was removed.
    pub fn item(&self, id: ItemId) -> &Item {
        self.get(id).expect("the item is in the rule base")
    }

    /// Every item, in no particular order.
    pub fn items(&self) -> impl Iterator<Item = (ItemId, &Item)> {
        self.items.iter().filter_map(|(id, slot)| Some((id, slot.item.as_deref()?)))
    }

    /// The items that pass the filter, as they stand in the source.
    pub fn items_in_order(&self, filter: impl Fn(&Item) -> bool) -> Vec<ItemId> {
        self.items().filter(|(_, item)| filter(item)).map(|(id, _)| id).sorted_by_key(|&id| self.position(id)).collect()
    }

    pub fn position(&self, id: ItemId) -> u64 {
        self.items[id].position
    }

    /// The rules and the default that conclude a name, as they stand in the source.
    pub fn concluders(&self, name: NameId) -> &[ItemId] {
        &self.names[name].concluders
    }

    /// The broken statements that might conclude a name.
    pub fn broken_concluders(&self, name: NameId) -> &[ItemId] {
        &self.names[name].broken_concluders
    }

    /// The items of any kind that read a name, in no particular order.
    pub fn readers(&self, name: NameId) -> &[ItemId] {
        &self.names[name].readers
    }

    /// The rule after this one in its block.
    pub fn follower(&self, id: ItemId) -> Option<ItemId> {
        self.items[id].follower
    }

    /// Whether it is no set, and its rules conclude more than one constant.
    pub fn may_conflict(&self, name: NameId) -> bool {
        let rules = self.concluders(name).iter().map(|&id| self.item(id)).filter(|item| item.as_rule().is_some());
        let mut values = rules.flat_map(|item| {
            item.conclusions().iter().filter(|conclusion| conclusion.name == name).map(|given| item.constant(given))
        });
        !self.is_set(name) && values.next().is_some_and(|first| first.is_none() || values.any(|other| other != first))
    }

    /// Whether the test can be true only of a yes/no name that is concluded false, and no rule concludes that.
    pub fn awaits_false_in_vain(&self, name: NameId, set: &ValueSet) -> bool {
        let may_give_false = |&id: &ItemId| {
            let item = self.item(id);
            let mut conclusions = item.conclusions().iter().filter(|conclusion| conclusion.name == name);
            conclusions.any(|conclusion| item.constant(conclusion) != Some(&Value::TRUE))
        };
        !set.contains(&Value::TRUE)
            && set.contains(&Value::FALSE)
            && self
                .declaration(name)
                .is_some_and(|declared| declared.role != Role::Finding && declared.ty == Type::YesNo)
            && self.broken_concluders(name).is_empty()
            && !self.concluders(name).iter().any(may_give_false)
    }

    /// Whether it is no finding, and nothing concludes it or might.
    pub fn is_dangling(&self, name: NameId) -> bool {
        !self.is_finding(name) && self.concluders(name).is_empty() && self.broken_concluders(name).is_empty()
    }
}

fn concluded_names(item: &Item) -> impl Iterator<Item = NameId> {
    let guessed = match &item.kind {
        ItemKind::Broken(broken) => broken.concludes.as_slice(),
        _ => &[],
    };
    item.conclusions().iter().map(|conclusion| conclusion.name).chain(guessed.iter().copied())
}

fn sorted_set(mut names: Vec<NameId>) -> Vec<NameId> {
    names.sort_unstable();
    names.dedup();
    names
}
