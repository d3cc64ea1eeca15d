//! Exact counts of execution paths.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Combinations, Count, Part, Parts, Shape, Values};
use crate::{Changes, Expr, IdMap, ItemId, NameId, NodeId, Role, RuleBase, Value, Vertex};

/// A place in the graph.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    /// A finding, or all the values of a class or hypothesis.
    Name(NameId),
    Value(NameId, Value),
    /// A rule or default.
    Item(ItemId),
    /// One of a rule's [`Parts`].
    Part(ItemId, NodeId),
}

/// Counts are worked out when first asked for, and kept until an edit reaches them.
#[derive(Clone, Debug, Default)]
pub struct PathCounts(IdMap<NameId, Option<Box<Counted>>>);

#[derive(Clone, Debug)]
struct Counted {
    values: Values,
    counts: Counts,
}

/// One count for each of a name's [`Values`].
type Counts = SmallVec<[Count; 1]>;

impl PathCounts {
    /// Must be told of every commit. The walk stops at names that hold no count, since nothing after them holds one.
    pub fn update(&mut self, base: &RuleBase, changes: &Changes) {
        let mut pending: Vec<Vertex> = changes.sources.iter().chain(&changes.recycled).copied().collect();
        // A leaf rests on the role of the names in it, though no count is kept for them.
        let names = changes.sources.iter().filter_map(|source| source.as_name());
        pending.extend(names.flat_map(|name| base.readers(name)).map(|&id| Vertex::Item(id)));
        while let Some(vertex) = pending.pop() {
            match vertex {
                Vertex::Name(name) if self.0[name].take().is_some() => {
                    pending.extend(base.readers(name).iter().map(|&id| Vertex::Item(id)));
                }
                Vertex::Name(_) => {}
                Vertex::Item(id) => pending.extend(concluded(base, id).map(Vertex::Name)),
            }
        }
    }

    /// The paths of the whole rule base.
    pub fn total(&mut self, base: &RuleBase) -> Count {
        let classes = base.names().filter(|(_, declaration)| declaration.role == Role::Class);
        classes.map(|(class, _)| self.to(base, &Target::Name(class))).sum()
    }

    /// The paths to each value of a class or hypothesis.
    pub fn by_value(&mut self, base: &RuleBase, name: NameId) -> Vec<(Option<Value>, Count)> {
        self.count(base, [name]);
        let counted = self.counted(name);
        counted.values.iter().cloned().zip(counted.counts.iter().cloned()).collect()
    }

    /// The paths that lead to the target.
    pub fn to(&mut self, base: &RuleBase, target: &Target) -> Count {
        match *target {
            Target::Name(name) if base.is_finding(name) => Count::one(),
            Target::Name(name) if base.cycle(Vertex::Name(name)).is_some() => Count::Cyclic,
            Target::Name(name) => self.by_value(base, name).into_iter().map(|(_, count)| count).sum(),
            Target::Value(name, _) if base.is_finding(name) => Count::one(),
            Target::Value(name, ref value) => {
                self.count(base, [name]);
                let counted = self.counted(name);
                counted.values.place(value).map_or(Count::ZERO, |place| counted.counts[place].clone())
            }
            Target::Item(id) | Target::Part(id, _) => {
                self.count(base, sources(base, id));
                let part = if let Target::Part(_, node) = *target { Some(node) } else { None };
                Counter::new(base, self, None).item(id, part)
            }
        }
    }

    /// The paths to classes that use the target: all of them, less those that remain when it is barred. A path that
    /// uses it twice thus counts once.
    pub fn through(&mut self, base: &RuleBase, target: &Target) -> Count {
        let start = match *target {
            Target::Name(name) | Target::Value(name, _) => Vertex::Name(name),
            Target::Item(id) | Target::Part(id, _) => Vertex::Item(id),
        };
        let reached = RuleBase::reach([start], |vertex| successors(base, vertex));
        let names = reached.into_iter().filter_map(Vertex::as_name).filter(|&name| !base.is_finding(name));
        let names = names.sorted_by_key(|&name| base.rank(Vertex::Name(name))).collect_vec();
        let classes = || names.iter().copied().filter(|&name| base.role(name) == Some(Role::Class));
        self.count(base, classes());
        let mut counter = Counter::new(base, self, Some(target));
        for &name in &names {
            if let Some(counted) = &self.0[name] {
                counter.recounted.insert(name, counter.name(name, &counted.values));
            }
        }
        let pairs = classes().flat_map(|class| self.counted(class).counts.iter().zip(&counter.recounted[&class]));
        pairs.map(|(all, remaining)| all.less(remaining)).sum()
    }

    fn counted(&self, name: NameId) -> &Counted {
        self.0[name].as_deref().expect("a name is counted before what it leads to")
    }

    fn count(&mut self, base: &RuleBase, names: impl IntoIterator<Item = NameId>) {
        let mut pending = names.into_iter().map(|name| (name, false)).collect_vec();
        while let Some((name, are_sources_counted)) = pending.pop() {
            if self.0[name].is_some() {
                continue;
            }
            if are_sources_counted || base.cycle(Vertex::Name(name)).is_some() {
                let values = Values::of(base, name);
                let counts = Counter::new(base, self, None).name(name, &values);
                self.0[name] = Some(Box::new(Counted { values, counts }));
            } else {
                pending.push((name, true));
                pending
                    .extend(base.concluders(name).iter().flat_map(|&id| sources(base, id)).map(|name| (name, false)));
            }
        }
    }
}

fn concluded(base: &RuleBase, id: ItemId) -> impl Iterator<Item = NameId> {
    base.get(id).into_iter().flat_map(|item| item.conclusions()).map(|conclusion| conclusion.name)
}

fn sources(base: &RuleBase, id: ItemId) -> SmallVec<[NameId; 8]> {
    Parts::of(base, base.item(id)).sources(base, base.item(id)).collect()
}

/// Where paths go on from a vertex.
fn successors(base: &RuleBase, vertex: Vertex) -> Vec<Vertex> {
    match vertex {
        Vertex::Item(id) => concluded(base, id).map(Vertex::Name).collect(),
        Vertex::Name(name) => {
            let enters = |id: &ItemId| match base.is_finding(name) {
                true => base.inputs(Vertex::Item(*id)).contains(&vertex),
                false => sources(base, *id).contains(&name),
            };
            base.readers(name).iter().copied().filter(enters).map(Vertex::Item).collect()
        }
    }
}

/// Counts one name or rule from the counts of its sources.
struct Counter<'a> {
    base: &'a RuleBase,
    known: &'a PathCounts,
    /// What no path may use.
    barred: Option<&'a Target>,
    /// The counts that differ from the known ones because of that.
    recounted: FxHashMap<NameId, Counts>,
}

impl<'a> Counter<'a> {
    fn new(base: &'a RuleBase, known: &'a PathCounts, barred: Option<&'a Target>) -> Self {
        Self { base, known, barred, recounted: FxHashMap::default() }
    }

    fn name(&self, name: NameId, values: &Values) -> Counts {
        if self.base.cycle(Vertex::Name(name)).is_some() {
            return Counts::from_elem(Count::Cyclic, values.len());
        }
        let mut counts = Counts::from_elem(Count::ZERO, values.len());
        if self.barred == Some(&Target::Name(name)) {
            return counts;
        }
        for &id in self.base.concluders(name) {
            let (item, paths) = (self.base.item(id), self.item(id, None));
            let conclusions = item.conclusions().iter().filter(|conclusion| conclusion.name == name);
            for place in conclusions.map(|conclusion| values.concluded_by(item, conclusion)).sorted().dedup() {
                counts[place] = &counts[place] + &paths;
            }
        }
        if let Some(Target::Value(barred, value)) = self.barred
            && let Some(place) = values.place(value).filter(|_| *barred == name)
        {
            counts[place] = Count::ZERO;
        }
        counts
    }

    /// The paths to one part of a rule, or to the whole of a rule or default.
    fn item(&self, id: ItemId, wanted: Option<NodeId>) -> Count {
        if self.barred == Some(&Target::Item(id)) {
            return Count::ZERO;
        }
        let item = self.base.item(id);
        let mut stack = Vec::new();
        for part in Parts::of(self.base, item).iter().rev() {
            let taken = if part.shape.is_operator() { item.nodes[part.node].expr.operands().len() } else { 0 };
            let operands = stack.split_off(stack.len() - taken);
            let count = match part.shape {
                _ if self.bars(id, part) => Count::ZERO,
                Shape::And => operands.iter().fold(Count::one(), |product, count| &product * count),
                Shape::Or => operands.into_iter().sum(),
                Shape::AtLeast(needed) => Count::of_subsets(needed as usize, &operands),
                Shape::Comparison => self.comparison(id, part.node),
                Shape::Leaf => match item.nodes[part.node].expr {
                    Expr::Known(name) | Expr::Certainty(name, ..) if self.base.is_dangling(name) => Count::ZERO,
                    _ => Count::one(),
                },
            };
            if wanted == Some(part.node) {
                return count;
            }
            stack.push(count);
        }
        stack.pop().unwrap_or_else(Count::one)
    }

    fn bars(&self, id: ItemId, part: &Part) -> bool {
        match self.barred {
            Some(&Target::Part(barred, node)) => (barred, node) == (id, part.node),
            Some(&(Target::Name(finding) | Target::Value(finding, _))) if self.base.is_finding(finding) => {
                !part.shape.is_operator() && self.base.item(id).nodes.names(part.node).contains(&finding)
            }
            _ => false,
        }
    }

    fn comparison(&self, id: ItemId, node: NodeId) -> Count {
        let nodes = &self.base.item(id).nodes;
        let Ok(combinations) = Combinations::of(self.base, nodes, node, |name| &self.known.counted(name).values) else {
            return Count::TooMany;
        };
        let counts = |name: &NameId| self.recounted.get(name).unwrap_or(&self.known.counted(*name).counts);
        let product = |places: &[usize]| {
            let factors = combinations.names.iter().zip(places).map(|(name, &place)| &counts(name)[place]);
            factors.fold(Count::one(), |product, count| &product * count)
        };
        combinations.iter().map(product).sum()
    }
}
