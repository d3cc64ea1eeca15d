//! The nodes and edges of a scope.

use std::ops::Range;

use itertools::Itertools;
use rulelens_model::graph::{Part, Parts, Shape, Values};
use rulelens_model::{Expr, Item, ItemId, NameId, NodeId, Role, RuleBase, Severity, Span, Value, ValueSet};
use rustc_hash::{FxHashMap, FxHashSet};

use super::scope::{has_node, is_drawn};
use super::{Focus, Scope};
use crate::{Model, counted};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Finding,
    Hypothesis,
    Class,
    /// A whole condition, or a default.
    Rule,
    Operator,
    Test,
}

/// A rule, and a place among its [`Parts`]. The first stands for the rule itself, as it does for a default.
pub(super) type PartOf = (ItemId, usize);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Meaning {
    /// Without a value: a finding, or all the values of a name that is computed.
    Name(NameId, Option<Value>),
    Part(PartOf),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Coverage {
    #[default]
    Unmeasured,
    Covered,
    Uncovered,
    Stale,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Marks {
    pub coverage: Coverage,
    /// `None` unless a case is shown.
    pub is_lit: Option<bool>,
    pub fault: Option<Severity>,
    pub is_focus: bool,
}

pub struct Node {
    pub span: Option<Span>,
    /// The name to draw the neighbourhood of, when this node is asked for.
    pub name: NameId,
    pub(super) meaning: Meaning,
    pub(super) kind: Kind,
    pub(super) label: String,
    /// A smaller line above the label.
    pub(super) caption: Option<String>,
    /// For a tooltip.
    pub(super) notes: Vec<String>,
    pub(super) marks: Marks,
}

pub(super) struct Edge {
    pub from: usize,
    pub to: usize,
    /// The part whose truth it carries.
    pub part: PartOf,
    /// No execution path takes it, as into a `not`.
    pub is_dashed: bool,
    pub marks: Marks,
}

#[derive(Default)]
pub struct Drawing {
    pub nodes: Vec<Node>,
    pub(super) edges: Vec<Edge>,
    /// The nodes of each rule's parts.
    pub(super) of_rule: FxHashMap<ItemId, Range<usize>>,
}

impl Drawing {
    pub fn new(model: &Model, scope: &Scope, focus: &Focus) -> Self {
        let (drawing, of_value, values) = Default::default();
        let mut builder = Builder { model, base: model.base(), drawing, of_value, values };
        for &name in &scope.names {
            builder.values_within(name, &ValueSet::all());
        }
        scope.rules.iter().for_each(|&rule| builder.add_rule(rule));
        let mut drawing = builder.drawing;
        drawing.count_hidden_rules(model.base());
        let names: FxHashSet<_> = focus.names.iter().collect();
        for node in &mut drawing.nodes {
            node.marks.is_focus = match node.meaning {
                Meaning::Name(name, _) => names.contains(&name) && focus.rule.is_none(),
                Meaning::Part((rule, place)) => focus.rule == Some(rule) && place == 0,
            };
        }
        drawing
    }

    pub fn rule_count(&self) -> usize {
        self.of_rule.len()
    }

    /// Says where the graph goes on beyond the drawing.
    fn count_hidden_rules(&mut self, base: &RuleBase) {
        let mut counts = FxHashMap::default();
        for node in self.nodes.iter_mut().filter(|node| matches!(node.meaning, Meaning::Name(..))) {
            let rules = base.concluders(node.name).iter().chain(base.readers(node.name));
            let hidden = rules.filter(|&&id| is_drawn(base, base.item(id)) && !self.of_rule.contains_key(&id));
            let count = *counts.entry(node.name).or_insert_with(|| hidden.unique().count());
            if count > 0 {
                node.caption = Some(format!("+{}", counted(count, "rule")));
                node.notes.push(format!("Rules that test or conclude {} are not drawn.", base.text(node.name)));
            }
        }
    }
}

struct Builder<'a> {
    model: &'a Model,
    base: &'a RuleBase,
    drawing: Drawing,
    /// By name, and by place among its [`Values`].
    of_value: FxHashMap<(NameId, usize), usize>,
    values: FxHashMap<NameId, Values>,
}

impl Builder<'_> {
    fn add_rule(&mut self, id: ItemId) {
        let item = self.base.item(id);
        let (parts, first) = (Parts::of(self.base, item), self.drawing.nodes.len());
        let caption = item.label.as_deref().map(String::from);
        let caption = caption.or_else(|| Some(format!("line {}", self.model.line(item.span)?)));
        let label = parts.first().map_or("default".into(), |root| self.label(item, root));
        self.add_part((id, 0), Kind::Rule, label, item.span).caption = caption;

        // A test that only asks for one node needs none of its own.
        let mut nodes = vec![first];
        for (part, place) in parts.iter().zip(0..).skip(1) {
            if self.is_plain(item, part) {
                nodes.push(nodes[part.parent.unwrap_or_default()]);
                continue;
            }
            nodes.push(self.drawing.nodes.len());
            let kind = if part.shape.is_operator() { Kind::Operator } else { Kind::Test };
            self.add_part((id, place), kind, self.label(item, part), item.nodes[part.node].span);
            self.link(nodes[place], nodes[part.parent.unwrap_or_default()], (id, place), false);
        }
        self.drawing.of_rule.insert(id, first..self.drawing.nodes.len());

        for (part, place) in parts.iter().zip(0..).filter(|(part, _)| !part.shape.is_operator()) {
            for source in self.sources(item, part.node) {
                let is_dashed = part.shape == Shape::Leaf && self.drawing.nodes[source].kind != Kind::Finding;
                self.link(source, nodes[place], (id, place), is_dashed);
            }
        }
        for conclusion in item.conclusions().iter().filter(|conclusion| has_node(self.base, conclusion.name)) {
            let place = self.values(conclusion.name).concluded_by(item, conclusion);
            let value = self.value_node(conclusion.name, place);
            self.link(first, value, (id, 0), false);
            for operand in self.sources(item, conclusion.value) {
                self.link(operand, first, (id, 0), false);
            }
        }
    }

    fn is_plain(&mut self, item: &Item, part: &Part) -> bool {
        let Expr::Test(name, set) = &item.nodes[part.node].expr else { return false };
        if self.base.is_finding(*name) {
            return *set == ValueSet::TRUE;
        }
        let values = self.values(*name);
        set.as_one().and_then(|value| values.place(value)).is_some_and(|place| values[place].is_some())
    }

    fn label(&self, item: &Item, part: &Part) -> String {
        match part.shape {
            Shape::And => "and".into(),
            Shape::Or => "or".into(),
            Shape::AtLeast(needed) => format!("{needed} of"),
            Shape::Leaf | Shape::Comparison => self.base.describe(&item.nodes, part.node),
        }
    }

    /// The findings and values that an expression reads.
    fn sources(&mut self, item: &Item, root: NodeId) -> Vec<usize> {
        let sources = item.nodes.subtree(root).flat_map(|(_, node)| match &node.expr {
            Expr::Test(name, set) => self.values_within(*name, set),
            expr => expr.name().map(|name| self.values_within(name, &ValueSet::all())).unwrap_or_default(),
        });
        sources.unique().collect()
    }

    fn values(&mut self, name: NameId) -> &Values {
        self.values.entry(name).or_insert_with(|| Values::of(self.base, name))
    }

    fn values_within(&mut self, name: NameId, set: &ValueSet) -> Vec<usize> {
        let places = if self.base.is_finding(name) { vec![0] } else { self.values(name).within(set).to_vec() };
        places.into_iter().map(|place| self.value_node(name, place)).collect()
    }

    fn value_node(&mut self, name: NameId, place: usize) -> usize {
        if let Some(&node) = self.of_value.get(&(name, place)) {
            return node;
        }
        let base = self.base;
        let (kind, value) = match base.role(name) {
            Some(Role::Finding) => (Kind::Finding, None),
            Some(Role::Class) => (Kind::Class, self.values(name).get(place).cloned().flatten()),
            _ => (Kind::Hypothesis, self.values(name).get(place).cloned().flatten()),
        };
        let label = value.as_ref().map_or_else(|| base.text(name).to_string(), |it| base.describe_value(name, it));
        let concluded = base.concluders(name).iter().flat_map(|&id| base.item(id).conclusions());
        let mut spans = concluded.filter(|conclusion| conclusion.name == name).map(|conclusion| conclusion.span);
        let span = base.declaration(name).and_then(|declared| declared.span).or_else(|| spans.next());
        let node = self.drawing.nodes.len();
        self.of_value.insert((name, place), node);
        self.add(Meaning::Name(name, value), name, kind, label, span);
        node
    }

    fn add_part(&mut self, part: PartOf, kind: Kind, label: String, span: Span) -> &mut Node {
        let name = self.base.item(part.0).conclusions()[0].name;
        self.add(Meaning::Part(part), name, kind, label, Some(span))
    }

    fn add(&mut self, meaning: Meaning, name: NameId, kind: Kind, label: String, span: Option<Span>) -> &mut Node {
        let (notes, marks) = Default::default();
        self.drawing.nodes.push_mut(Node { span, name, meaning, kind, label, caption: None, notes, marks })
    }

    fn link(&mut self, from: usize, to: usize, part: PartOf, is_dashed: bool) {
        self.drawing.edges.push(Edge { from, to, part, is_dashed, marks: Marks::default() });
    }
}
