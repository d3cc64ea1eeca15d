//! The statements of a rule base, other than declarations.

use smallvec::SmallVec;

use crate::{Expr, Given, ItemId, NameId, NodeId, Nodes, Number, Span, Text, Value};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Item {
    pub kind: ItemKind,
    pub nodes: Nodes,
    /// Its own name, if it has one.
    pub label: Option<Text>,
    /// All of it, without its documentation.
    pub span: Span,
    pub doc: Option<Text>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ItemKind {
    Rule(Rule),
    /// Concluded when no rule gives the name a value.
    Default(Conclusion),
    Constraint(NodeId),
    Assertion(NodeId),
    /// A category of requirements: its alternatives, each with the text that names it.
    Requirement(Vec<(Text, NodeId)>),
    Test(Test),
    /// `suits` picks out exactly the ok configurations that meet `require`; `None` says that there are none.
    Suitability {
        require: NodeId,
        suits: Option<NodeId>,
    },
    /// The path of a case table, relative to the file that names it.
    Cases(Text),
    Broken(Broken),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rule {
    pub condition: NodeId,
    pub conclusions: SmallVec<[Conclusion; 1]>,
    pub block: Block,
}

/// A rule's place in a block where only the first rule that matches fires.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Block {
    Outside,
    Opens,
    /// It fires only if neither that rule nor any before it in the block matches.
    Follows(ItemId),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Conclusion {
    pub name: NameId,
    /// A value expression; constant ones must be folded to [`Expr::Constant`].
    pub value: NodeId,
    pub certainty: Number,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Test {
    pub given: Vec<Given>,
    pub expectation: Expectation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expectation {
    Unstated,
    Invalid,
    Holds(NodeId),
}

/// What can be told of a statement with an error in it, so that no verdict rests on its absence.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Broken {
    /// Names that it may give any value: its own conclusions, and those of the rules after it in its block.
    pub concludes: Vec<NameId>,
    /// Names that it may test.
    pub reads: Vec<NameId>,
    /// It may be a constraint on what it reads.
    pub constrains: bool,
}

impl Item {
    pub fn new(kind: ItemKind, nodes: Nodes, span: Span) -> Self {
        Self { kind, nodes, label: None, span, doc: None }
    }

    pub fn as_rule(&self) -> Option<&Rule> {
        match &self.kind {
            ItemKind::Rule(rule) => Some(rule),
            _ => None,
        }
    }

    /// The condition of a rule, constraint or assertion.
    pub fn condition(&self) -> Option<NodeId> {
        match &self.kind {
            ItemKind::Rule(rule) => Some(rule.condition),
            ItemKind::Constraint(condition) | ItemKind::Assertion(condition) => Some(*condition),
            _ => None,
        }
    }

    /// The parts that its condition demands outright.
    pub fn conjuncts(&self) -> impl Iterator<Item = NodeId> {
        self.condition().into_iter().flat_map(|root| self.nodes.conjuncts(root))
    }

    /// The conclusions of a rule or default.
    pub fn conclusions(&self) -> &[Conclusion] {
        match &self.kind {
            ItemKind::Rule(rule) => &rule.conclusions,
            ItemKind::Default(conclusion) => std::slice::from_ref(conclusion),
            _ => &[],
        }
    }

    /// The value of a conclusion, unless it is computed.
    pub fn constant(&self, conclusion: &Conclusion) -> Option<&Value> {
        match &self.nodes[conclusion.value].expr {
            Expr::Constant(value) => Some(value),
            _ => None,
        }
    }

    /// The rule before this one in its block.
    pub fn follows(&self) -> Option<ItemId> {
        match self.as_rule()?.block {
            Block::Follows(previous) => Some(previous),
            Block::Outside | Block::Opens => None,
        }
    }

    /// Whether it is, or may be, a constraint.
    pub fn constrains(&self) -> bool {
        matches!(self.kind, ItemKind::Constraint(_) | ItemKind::Broken(Broken { constrains: true, .. }))
    }

    /// Every name whose value it reads, with repeats.
    pub fn reads(&self) -> impl Iterator<Item = NameId> {
        let guessed = match &self.kind {
            ItemKind::Broken(broken) => broken.reads.as_slice(),
            _ => &[],
        };
        self.nodes.iter().filter_map(|(_, node)| node.expr.name()).chain(guessed.iter().copied())
    }

    /// The word that stands for an item of this kind in messages and subjects.
    pub fn noun(&self) -> &'static str {
        match self.kind {
            ItemKind::Rule(_) => "rule",
            ItemKind::Default(_) => "default",
            ItemKind::Constraint(_) => "constraint",
            ItemKind::Assertion(_) => "assertion",
            ItemKind::Requirement(_) => "requirement",
            ItemKind::Test(_) | ItemKind::Suitability { .. } => "test",
            ItemKind::Cases(_) => "cases",
            ItemKind::Broken(_) => "statement",
        }
    }
}
