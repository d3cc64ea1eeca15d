//! An index of the rules of a large table by the intervals that they test, so that no check visits all pairs.

mod cells;
mod extent;

use std::sync::OnceLock;

use itertools::Itertools;
use rulelens_engine::Focus;
use rulelens_model::{IdMap, Item, ItemId, Literal, NameId, NodeId, RuleBase, Value, Vertex};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use self::extent::Interval;
pub(crate) use self::extent::{are_apart, bounds};

/// A name or block with more rules than this is indexed.
const FEW: usize = 24;
/// The index goes by the findings that are tested most.
const MOST_DIMENSIONS: usize = 16;
const LEAF_SIZE: usize = 8;
/// Building the tree costs about as much as this many scans.
const FEW_QUERIES: usize = 32;

const EVERYTHING: Interval = (f64::NEG_INFINITY, f64::INFINITY);

#[derive(Default)]
pub(crate) struct Crowds {
    crowds: Vec<Crowd>,
    /// Each rule's crowd, and its place there.
    places: IdMap<ItemId, Option<(u32, u32)>>,
    /// For each large name, a value that many of its rules give, and the rules that may give another.
    majorities: FxHashMap<NameId, (Value, Vec<ItemId>)>,
}

/// The rules that large names and blocks connect, as they stand in the source.
struct Crowd {
    rules: Vec<ItemId>,
    /// The first rule of each rule's block, or itself.
    blocks: Vec<ItemId>,
    is_one_block: bool,
    findings: Vec<NameId>,
    /// For each rule in turn, an interval for each finding, outside which it cannot match.
    boxes: Vec<Interval>,
    tree: Option<OnceLock<Tree>>,
}

/// Halves within halves of `order`. Node `n` has the halves `2n` and `2n + 1`.
struct Tree {
    order: Vec<u32>,
    boxes: Vec<Interval>,
}

impl Crowds {
    /// The crowds that these rules are in.
    pub(crate) fn around(base: &RuleBase, rules: impl IntoIterator<Item = ItemId>) -> Self {
        let mut found = Self::default();
        let mut alone = IdMap::<ItemId, bool>::default();
        let rules = rules.into_iter().collect_vec();
        for &rule in &rules {
            if found.places[rule].is_some() || alone[rule] || neighbours(base, Vertex::Item(rule)).is_empty() {
                continue;
            }
            let reached = RuleBase::reach([Vertex::Item(rule)], |vertex| neighbours(base, vertex));
            found.majorities.extend(
                reached
                    .iter()
                    .filter_map(|vertex| vertex.as_name())
                    .filter_map(|name| Some((name, majority(base, name)?))),
            );
            let members = reached
                .into_iter()
                .filter_map(Vertex::as_item)
                .sorted_by_cached_key(|&id| base.position(id))
                .collect_vec();
            if members.len() <= FEW {
                members.into_iter().for_each(|member| alone[member] = true);
                continue;
            }
            let crowd = found.crowds.len() as u32;
            members.iter().zip(0..).for_each(|(&member, place)| found.places[member] = Some((crowd, place)));
            found.crowds.push(Crowd::new(base, members, rules.len() > FEW_QUERIES));
        }
        found
    }

    /// All the rules that may give a large name another value than this rule does, if those were set aside.
    pub(crate) fn dissenters(&self, base: &RuleBase, rule: ItemId, name: NameId) -> Option<&[ItemId]> {
        let (value, dissenters) = self.majorities.get(&name)?;
        gives_only(base.item(rule), name, value).then_some(dissenters)
    }

    /// Shortcuts that hold wherever the rule matches, even with the parts that `is_dropped` left out of it.
    pub(crate) fn focus(&self, base: &RuleBase, rule: ItemId, is_dropped: impl Fn(NodeId) -> bool) -> Option<Focus> {
        let (crowd, own) = self.places[rule]?;
        let crowd = &self.crowds[crowd as usize];
        let mut near = crowd.overlapping(&crowd.box_of(base, base.item(rule), is_dropped))?;
        near.push(own);
        Some(crowd.focus(base, near.into_iter().sorted_unstable().dedup()))
    }

    /// Whether no other rule for the names of this one can fire with it.
    pub(crate) fn fires_alone(&self, rule: ItemId) -> bool {
        self.places[rule].is_some_and(|(crowd, _)| self.crowds[crowd as usize].is_one_block)
    }

    /// All cases, in parts that each have the shortcuts past most rules for a large name.
    pub(crate) fn cells(&self, base: &RuleBase, name: NameId) -> Option<Vec<(Vec<Literal>, Focus)>> {
        let (crowd, _) = self.places[*base.concluders(name).first()?].filter(|_| is_large(base, name))?;
        let crowd = &self.crowds[crowd as usize];
        let focused = |cell: cells::Cell| {
            let mut focus = crowd.focus(base, cell.places);
            focus.concluders.entry(name).or_default();
            (cell.bounds, focus)
        };
        Some(cells::cut_up(base, &crowd.rules, &crowd.findings).into_iter().map(focused).collect())
    }
}

impl Crowd {
    fn new(base: &RuleBase, rules: Vec<ItemId>, wants_tree: bool) -> Self {
        let sampled = rules.iter().step_by(rules.len().div_ceil(256));
        let tested = sampled.flat_map(|&rule| bounds(base, base.item(rule), |_| false)).map(|(finding, _)| finding);
        let most_tested =
            tested.counts().into_iter().sorted_by_key(|&(name, count)| (usize::MAX - count, base.text(name)));
        let findings = most_tested.map(|(name, _)| name).take(MOST_DIMENSIONS).collect();
        let mut heads = IdMap::<ItemId, Option<ItemId>>::default();
        let head_of = |&rule: &ItemId| {
            heads[rule] = base.item(rule).follows().and_then(|previous| heads[previous]).or(Some(rule));
            heads[rule].unwrap_or(rule)
        };
        let blocks = rules.iter().map(head_of).collect_vec();
        let is_one_block = blocks.iter().filter(|&&head| base.item(head).as_rule().is_some()).all_equal();
        let tree = wants_tree.then(OnceLock::new);
        let mut crowd = Self { rules, blocks, is_one_block, findings, boxes: Vec::new(), tree };
        // Where most rules overlap, an index saves nothing.
        let sample = crowd
            .rules
            .iter()
            .step_by(crowd.rules.len().div_ceil(16))
            .map(|&rule| crowd.box_of(base, base.item(rule), |_| false));
        let pairs = sample.collect_vec().iter().tuple_combinations().map(|(a, b)| meet(a, b)).collect_vec();
        if pairs.iter().filter(|&&meets| meets).count() * 2 > pairs.len() {
            crowd.findings.clear();
            return crowd;
        }
        crowd.boxes = crowd.rules.iter().flat_map(|&rule| crowd.box_of(base, base.item(rule), |_| false)).collect();
        crowd
    }

    /// Past all rules but those at these ascending places.
    fn focus(&self, base: &RuleBase, places: impl IntoIterator<Item = u32>) -> Focus {
        let mut focus = Focus::default();
        let mut last_in_block = FxHashMap::default();
        for place in places {
            let id = self.rules[place as usize];
            for name in base.item(id).conclusions().iter().map(|given| given.name).filter(|&name| is_large(base, name))
            {
                let concluders = focus.concluders.entry(name).or_default();
                concluders.extend((concluders.last() != Some(&id)).then_some(id));
            }
            if base.item(id).follows().is_some() || base.follower(id).is_some() {
                let previous = last_in_block.insert(self.blocks[place as usize], id);
                focus.follows.insert(id, previous);
                focus.followers.insert(id, None);
                focus.followers.extend(previous.map(|previous| (previous, Some(id))));
            }
        }
        focus
    }

    fn box_of(&self, base: &RuleBase, item: &Item, is_dropped: impl Fn(NodeId) -> bool) -> SmallVec<[Interval; 8]> {
        let mut intervals: SmallVec<[Interval; 8]> = smallvec::smallvec![EVERYTHING; self.findings.len()];
        for (finding, (low, high)) in bounds(base, item, is_dropped) {
            if let Some(dimension) = self.findings.iter().position(|&indexed| indexed == finding) {
                intervals[dimension] = (intervals[dimension].0.max(low), intervals[dimension].1.min(high));
            }
        }
        intervals
    }

    fn at<'b>(&self, boxes: &'b [Interval], index: usize) -> &'b [Interval] {
        &boxes[index * self.findings.len()..][..self.findings.len()]
    }

    /// `None` if that is most of them.
    fn overlapping(&self, target: &[Interval]) -> Option<Vec<u32>> {
        let meets = |other: &[Interval]| meet(target, other);
        let is_near = |place: &u32| meets(self.at(&self.boxes, *place as usize));
        let most = Some(self.rules.len() / 2).filter(|_| !self.findings.is_empty())?;
        let Some(tree) = &self.tree else {
            let near = (0..self.rules.len() as u32).filter(is_near).take(most + 1).collect_vec();
            return (near.len() <= most).then_some(near);
        };
        let tree = tree.get_or_init(|| self.grow_tree());
        let (mut near, mut pending) = (Vec::new(), vec![(1, tree.order.as_slice())]);
        while let Some((node, places)) = pending.pop().filter(|_| near.len() <= most) {
            match places.split_at(places.len() / 2) {
                _ if !meets(self.at(&tree.boxes, node)) => {}
                _ if places.len() <= LEAF_SIZE => near.extend(places.iter().copied().filter(is_near)),
                (low, high) => pending.extend([(2 * node, low), (2 * node + 1, high)]),
            }
        }
        (near.len() <= most).then_some(near)
    }

    fn grow_tree(&self) -> Tree {
        let dimensions = self.findings.len();
        let mut order = (0..self.rules.len() as u32).collect_vec();
        let mut boxes = vec![EVERYTHING; self.rules.len().next_power_of_two() * 2 / LEAF_SIZE * dimensions];
        let mut pending = vec![(1, order.as_mut_slice())];
        while let Some((node, places)) = pending.pop() {
            let interval = |place: u32, dimension| self.at(&self.boxes, place as usize)[dimension];
            for dimension in 0..dimensions {
                let intervals = places.iter().map(|&place| interval(place, dimension));
                boxes[node * dimensions + dimension] =
                    intervals.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or(EVERYTHING);
            }
            if places.len() > LEAF_SIZE {
                // Split where most pairs of a sample lie apart.
                let sample = places.iter().step_by(places.len().div_ceil(12)).copied().collect_vec();
                let apart = |dimension: &usize| {
                    let pairs = sample.iter().map(|&place| interval(place, *dimension)).tuple_combinations();
                    pairs.filter(|(a, b): &(Interval, Interval)| a.1 < b.0 || b.1 < a.0).count()
                };
                let dimension = (0..dimensions).max_by_key(apart).unwrap_or(0);
                let middle = places.len() / 2;
                places.select_nth_unstable_by(middle, |&a, &b| {
                    let (a, b) = (interval(a, dimension), interval(b, dimension));
                    a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1))
                });
                let (low, high) = places.split_at_mut(middle);
                pending.extend([(2 * node, low), (2 * node + 1, high)]);
            }
        }
        Tree { order, boxes }
    }
}

fn meet(one: &[Interval], other: &[Interval]) -> bool {
    one.iter().zip(other).all(|(a, b)| a.0 <= b.1 && b.0 <= a.1)
}

fn majority(base: &RuleBase, name: NameId) -> Option<(Value, Vec<ItemId>)> {
    let rules = base.concluders(name);
    let sampled = rules.iter().step_by(rules.len().div_ceil(16)).map(|&rule| base.item(rule));
    let values = sampled.filter_map(|item| item.constant(item.conclusions().iter().find(|given| given.name == name)?));
    let (_, value) = values.sorted().dedup_with_count().max()?;
    Some((value.clone(), rules.iter().copied().filter(|&rule| !gives_only(base.item(rule), name, value)).collect()))
}

fn gives_only(item: &Item, name: NameId, value: &Value) -> bool {
    item.conclusions().iter().all(|given| given.name != name || item.constant(given) == Some(value))
}

pub(crate) fn is_large(base: &RuleBase, name: NameId) -> bool {
    base.concluders(name).len() > FEW
}

fn neighbours(base: &RuleBase, vertex: Vertex) -> SmallVec<[Vertex; 4]> {
    match vertex {
        Vertex::Name(name) => base.concluders(name).iter().map(|&rule| Vertex::Item(rule)).collect(),
        Vertex::Item(id) => {
            let item = base.item(id);
            let large = item.conclusions().iter().map(|given| given.name).filter(|&name| is_large(base, name));
            large
                .map(Vertex::Name)
                .chain(item.follows().into_iter().chain(base.follower(id)).map(Vertex::Item))
                .collect()
        }
    }
}
