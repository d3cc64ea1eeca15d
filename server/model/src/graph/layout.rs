//! The whole graph, laid out in arrays. Points are numbered as they stand in the source.

use std::ops::Range;

use itertools::Itertools;

use super::{Combinations, Parts, Shape, Values};
use crate::{IdMap, Item, ItemId, NameId, NodeId, Role, RuleBase, Value};

pub type PointId = u32;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Point {
    Finding(NameId),
    /// One value of a class or hypothesis; `None` stands for all that are computed.
    Value(NameId, Option<Value>),
    Part(ItemId, NodeId, Shape),
    Default(ItemId),
}

/// A direct input of a point. One that enters a value is live only when its rule fires.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Link {
    pub to: PointId,
    pub from: PointId,
    pub item: ItemId,
}

/// An edge as Barr draws it. A comparison is no node of hers: each value that satisfies it has an edge to what follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge {
    pub from: PointId,
    /// The last link of the edge, as an index of [`Graph::links`].
    pub link: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Size {
    pub rules: usize,
    pub findings: usize,
    /// Counted by value, as are the classes.
    pub hypotheses: usize,
    pub classes: usize,
    pub operators: usize,
    pub edges: usize,
}

impl Size {
    pub fn nodes(&self) -> usize {
        self.findings + self.hypotheses + self.classes + self.operators
    }
}

#[derive(Clone, Debug, Default)]
pub struct Graph {
    points: Vec<Point>,
    /// Sorted by the point that they enter.
    links: Vec<Link>,
    first_links: Vec<u32>,
    /// The same links, sorted by the point that they leave.
    onward: Vec<Link>,
    first_onward: Vec<u32>,
    of_name: IdMap<NameId, Range<PointId>>,
    of_item: IdMap<ItemId, Range<PointId>>,
    rules: Vec<ItemId>,
}

impl Graph {
    pub fn new(base: &RuleBase) -> Self {
        let mut graph = Self::default();
        let mut values = IdMap::<NameId, Values>::default();
        for role in [Role::Finding, Role::Class, Role::Hypothesis] {
            for name in base.names_with_role(role) {
                let first = graph.next_point();
                if role == Role::Finding {
                    graph.points.push(Point::Finding(name));
                } else {
                    values[name] = Values::of(base, name);
                    graph.points.extend(values[name].iter().map(|value| Point::Value(name, value.clone())));
                }
                graph.of_name[name] = first..graph.next_point();
            }
        }
        graph.rules = base.items_in_order(|item| !item.conclusions().is_empty());
        for id in graph.rules.clone() {
            graph.add_condition(base, id, &values);
            graph.add_conclusions(base.item(id), id, &values);
        }
        graph.links.sort_unstable_by_key(|link| (link.to, graph.of_item[link.item].start, link.from));
        graph.links.dedup();
        graph.first_links = starts(graph.points.len(), graph.links.iter().map(|link| link.to));
        graph.onward = graph.links.iter().copied().sorted_by_key(|link| link.from).collect();
        graph.first_onward = starts(graph.points.len(), graph.links.iter().map(|link| link.from));
        graph
    }

    fn next_point(&self) -> PointId {
        self.points.len() as PointId
    }

    fn add_condition(&mut self, base: &RuleBase, id: ItemId, values: &IdMap<NameId, Values>) {
        let (item, first) = (base.item(id), self.next_point());
        for part in Parts::of(base, item).iter() {
            let point = self.next_point();
            self.points.push(Point::Part(id, part.node, part.shape));
            self.links.extend(part.parent.map(|parent| Link { to: first + parent as PointId, from: point, item: id }));
            if part.shape.is_operator() {
                continue;
            }
            let of_name = &self.of_name;
            let mut enter = |from| self.links.push(Link { to: point, from, item: id });
            let names = || item.nodes.names(part.node);
            names().filter(|&name| base.is_finding(name)).for_each(|finding| enter(of_name[finding].start));
            if part.shape == Shape::Comparison {
                match Combinations::of(base, &item.nodes, part.node, |name| &values[name]) {
                    Ok(satisfying) => {
                        let used = satisfying.iter().flat_map(|places| satisfying.names.iter().zip(places));
                        used.for_each(|(&name, &place)| enter(of_name[name].start + place as PointId));
                    }
                    Err(_) => names().flat_map(|name| of_name[name].clone()).for_each(enter),
                }
            }
        }
        if item.as_rule().is_none() {
            self.points.push(Point::Default(id));
        }
        self.of_item[id] = first..self.next_point();
    }

    fn add_conclusions(&mut self, item: &Item, id: ItemId, values: &IdMap<NameId, Values>) {
        for conclusion in item.conclusions().iter().filter(|conclusion| !values[conclusion.name].is_empty()) {
            let to =
                self.of_name[conclusion.name].start + values[conclusion.name].concluded_by(item, conclusion) as u32;
            let operands = item.nodes.names(conclusion.value).flat_map(|name| self.of_name[name].clone());
            self.links.extend(operands.chain([self.of_item[id].start]).map(|from| Link { to, from, item: id }));
        }
    }

    pub fn points(&self) -> &[Point] {
        &self.points
    }

    pub fn point(&self, point: PointId) -> &Point {
        &self.points[point as usize]
    }

    pub fn links(&self) -> &[Link] {
        &self.links
    }

    pub fn inputs(&self, point: PointId) -> &[Link] {
        &self.links[self.first_links[point as usize] as usize..self.first_links[point as usize + 1] as usize]
    }

    pub fn outputs(&self, point: PointId) -> &[Link] {
        &self.onward[self.first_onward[point as usize] as usize..self.first_onward[point as usize + 1] as usize]
    }

    /// The point of a finding, or those of the values of a class or hypothesis.
    pub fn of_name(&self, name: NameId) -> Range<PointId> {
        self.of_name[name].clone()
    }

    /// The point of a default, or those of the [`Parts`] of a rule.
    pub fn of_item(&self, id: ItemId) -> Range<PointId> {
        self.of_item[id].clone()
    }

    /// The rules and defaults, as they stand in the source.
    pub fn rules(&self) -> &[ItemId] {
        &self.rules
    }

    /// The values of all names with a role.
    pub fn values<'a>(&'a self, base: &'a RuleBase, role: Role) -> impl Iterator<Item = PointId> + Clone + 'a {
        let has_role = move |point: &Point| matches!(point, Point::Value(name, _) if base.role(*name) == Some(role));
        self.points.iter().positions(has_role).map(|point| point as PointId)
    }

    /// Every edge, those of one rule together.
    pub fn edges(&self) -> Vec<Edge> {
        let mut edges = Vec::with_capacity(self.links.len());
        for (link, index) in self.links.iter().zip(0..) {
            match (self.point(link.from), self.point(link.to)) {
                (Point::Finding(_), _) | (_, Point::Part(.., Shape::Comparison)) => {}
                (Point::Part(.., Shape::Comparison), _) => {
                    let sources = self.inputs(link.from).iter().map(|input| input.from);
                    let values = sources.filter(|&source| matches!(self.point(source), Point::Value(..)));
                    edges.extend(values.map(|from| Edge { from, link: index }));
                }
                _ => edges.push(Edge { from: link.from, link: index }),
            }
        }
        edges.sort_by_key(|edge| self.of_item[self.links[edge.link as usize].item].start);
        edges
    }

    pub fn size(&self, base: &RuleBase) -> Size {
        let count = |is_counted: fn(&Point) -> bool| self.points.iter().filter(|point| is_counted(point)).count();
        Size {
            rules: self.rules.len(),
            findings: count(|point| matches!(point, Point::Finding(_))),
            hypotheses: self.values(base, Role::Hypothesis).count(),
            classes: self.values(base, Role::Class).count(),
            operators: count(|point| matches!(point, Point::Part(.., shape) if shape.is_operator())),
            edges: self.edges().len(),
        }
    }

    /// The ends and all that leads to them, each before its inputs unless they form a cycle.
    /// `seen` is scratch space that many walks can share, and is left all false.
    pub fn upstream(&self, ends: impl IntoIterator<Item = PointId>, seen: &mut Vec<bool>) -> Vec<PointId> {
        seen.resize(self.points.len(), false);
        let mut finished = Vec::new();
        let mut pending = ends.into_iter().map(|end| (end, false)).collect_vec();
        while let Some((point, are_inputs_finished)) = pending.pop() {
            if are_inputs_finished {
                finished.push(point);
            } else if !std::mem::replace(&mut seen[point as usize], true) {
                pending.push((point, true));
                pending.extend(self.inputs(point).iter().map(|link| (link.from, false)));
            }
        }
        finished.iter().for_each(|&point| seen[point as usize] = false);
        finished.reverse();
        finished
    }
}

/// Where the links of each point start once they are sorted by it, and where the last end.
fn starts(points: usize, keys: impl Iterator<Item = PointId>) -> Vec<u32> {
    let mut starts = vec![0; points + 1];
    keys.for_each(|point| starts[point as usize + 1] += 1);
    (1..starts.len()).for_each(|point| starts[point] += starts[point - 1]);
    starts
}
