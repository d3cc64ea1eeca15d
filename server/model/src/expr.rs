//! Conditions and value expressions, stored flat so that nothing recurses over them.

use std::ops::Index;

use smallvec::SmallVec;

use crate::{Comparison, Function, Id, NameId, NodeId, Number, Span, Value, ValueSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Quantifier {
    AtLeast,
    AtMost,
    Exactly,
}

pub type Operands = SmallVec<[NodeId; 4]>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expr {
    // Conditions.
    Bool(bool),
    /// One of the name's values is in the set. Every comparison of a name with constants must lower to this,
    /// because only this form is indexed and described as a region. `x` is `Test(x, ValueSet::TRUE)`.
    Test(NameId, ValueSet),
    /// The name has a value.
    Known(NameId),
    /// The name is concluded (true, if it is yes/no), and its highest certainty compares so.
    Certainty(NameId, Comparison, Number),
    /// The function gives `true` for some values of the operands.
    Holds(Function, Operands),
    /// All (`18 <= age <= 65`) or any (`x in (a, b)`) of some tests that were written as one, and count as one leaf.
    Compound {
        all: bool,
        parts: Operands,
    },
    Not(NodeId),
    And(Operands),
    Or(Operands),
    Quantified(Quantifier, u32, Operands),
    Implies([NodeId; 2]),
    Iff([NodeId; 2]),

    // Values.
    Constant(Value),
    /// The values of a name.
    Name(NameId),
    Apply(Function, Operands),
    /// How many of the conditions are true.
    Count(Operands),
    /// A condition as a value: true when it holds, false when it does not.
    Truth(NodeId),
}

impl Expr {
    pub fn operands(&self) -> &[NodeId] {
        match self {
            Self::Bool(_) | Self::Test(..) | Self::Known(_) | Self::Certainty(..) => &[],
            Self::Constant(_) | Self::Name(_) => &[],
            Self::Not(operand) | Self::Truth(operand) => std::slice::from_ref(operand),
            Self::Implies(pair) | Self::Iff(pair) => pair,
            Self::Holds(_, operands)
            | Self::Compound { parts: operands, .. }
            | Self::And(operands)
            | Self::Or(operands)
            | Self::Quantified(_, _, operands)
            | Self::Apply(_, operands)
            | Self::Count(operands) => operands,
        }
    }

    pub fn operands_mut(&mut self) -> &mut [NodeId] {
        match self {
            Self::Bool(_)
            | Self::Test(..)
            | Self::Known(_)
            | Self::Certainty(..)
            | Self::Constant(_)
            | Self::Name(_) => &mut [],
            Self::Not(operand) | Self::Truth(operand) => std::slice::from_mut(operand),
            Self::Implies(pair) | Self::Iff(pair) => pair,
            Self::Holds(_, operands)
            | Self::Compound { parts: operands, .. }
            | Self::And(operands)
            | Self::Or(operands)
            | Self::Quantified(_, _, operands)
            | Self::Apply(_, operands)
            | Self::Count(operands) => operands,
        }
    }

    /// The name that this node itself reads.
    pub fn name(&self) -> Option<NameId> {
        match self {
            Self::Test(name, _) | Self::Known(name) | Self::Certainty(name, ..) | Self::Name(name) => Some(*name),
            _ => None,
        }
    }

    /// Whether it combines conditions that a reader sees as separate.
    pub fn is_connective(&self) -> bool {
        use Expr::*;
        matches!(self, Not(_) | And(_) | Or(_) | Quantified(..) | Implies(_) | Iff(_))
    }

    /// The operands that can turn this node false by becoming true.
    fn negated_operands(&self) -> &[NodeId] {
        match self {
            Self::Implies([premise, _]) => std::slice::from_ref(premise),
            Self::Not(_) | Self::Iff(_) | Self::Count(_) | Self::Truth(_) => self.operands(),
            Self::Quantified(Quantifier::AtMost | Quantifier::Exactly, ..) => self.operands(),
            Self::Holds(function, operands) | Self::Apply(function, operands) if !function.is_strict() => operands,
            _ => &[],
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Node {
    pub expr: Expr,
    pub span: Span,
    /// It has no text of its own to edit, as inside an expanded `let`; its span is that of what stands for it.
    pub inlined: bool,
}

/// The expression trees of one item, in post-order: each subtree is a run of nodes that ends with its root.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Nodes(Vec<Node>);

impl Nodes {
    pub fn push(&mut self, expr: Expr, span: Span) -> NodeId {
        self.push_node(Node { expr, span, inlined: false })
    }

    /// Adds a node that has no text of its own.
    pub fn push_inlined(&mut self, expr: Expr, span: Span) -> NodeId {
        self.push_node(Node { expr, span, inlined: true })
    }

    /// The operands must be the subtrees that were pushed last, in order.
    pub fn push_node(&mut self, node: Node) -> NodeId {
        debug_assert!(self.are_last_subtrees(node.expr.operands()), "{:?} breaks post-order", node.expr);
        self.0.push(node);
        NodeId::from_index(self.0.len() - 1)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (NodeId, &Node)> + Clone {
        self.0.iter().enumerate().map(|(index, node)| (NodeId::from_index(index), node))
    }

    /// The nodes at and under `root`, operands before what uses them.
    pub fn subtree(&self, root: NodeId) -> impl DoubleEndedIterator<Item = (NodeId, &Node)> + Clone {
        let first = self.first_under(root).index();
        let nodes = self.0[first..=root.index()].iter().enumerate();
        nodes.map(move |(offset, node)| (NodeId::from_index(first + offset), node))
    }

    /// The same for equal expressions, wherever they stand.
    pub fn outline(&self, root: NodeId) -> Vec<Expr> {
        let mut outline: Vec<Expr> = self.subtree(root).map(|(_, node)| node.expr.clone()).collect();
        outline.iter_mut().for_each(|expr| expr.operands_mut().fill(NodeId::from_index(0)));
        outline
    }

    /// The parts that a condition demands outright, as they are written.
    pub fn conjuncts(&self, root: NodeId) -> impl Iterator<Item = NodeId> {
        let mut pending = SmallVec::<[NodeId; 8]>::from_slice(&[root]);
        std::iter::from_fn(move || {
            loop {
                let node = pending.pop()?;
                let Expr::And(parts) = &self[node].expr else { return Some(node) };
                pending.extend(parts.iter().rev().copied());
            }
        })
    }

    /// The names read at and under `root`, with repeats.
    pub fn names(&self, root: NodeId) -> impl Iterator<Item = NameId> + Clone {
        self.subtree(root).filter_map(|(_, node)| node.expr.name())
    }

    /// The names under `root` that can turn it false by gaining a value or certainty.
    pub fn negated_names(&self, root: NodeId) -> impl Iterator<Item = NameId> {
        self.subtree(root).flat_map(|(_, node)| {
            let capped = match node.expr {
                Expr::Certainty(_, Comparison::Greater | Comparison::GreaterOrEqual, _) => None,
                Expr::Certainty(name, ..) => Some(name),
                _ => None,
            };
            node.expr.negated_operands().iter().flat_map(|&operand| self.names(operand)).chain(capped)
        })
    }

    pub fn parent(&self, child: NodeId) -> Option<NodeId> {
        // A later node is an ancestor as soon as one of its operands is not later than the child.
        let is_parent = |node: &Node| node.expr.operands().first().is_some_and(|&first| first <= child);
        let offset = self.0[child.index() + 1..].iter().position(is_parent)?;
        Some(NodeId::from_index(child.index() + 1 + offset))
    }

    pub(crate) fn shrink_to_fit(&mut self) {
        self.0.shrink_to_fit();
    }

    fn first_under(&self, mut node: NodeId) -> NodeId {
        while let Some(&first) = self[node].expr.operands().first() {
            node = first;
        }
        node
    }

    fn are_last_subtrees(&self, roots: &[NodeId]) -> bool {
        roots.last().is_none_or(|last| last.index() + 1 == self.len())
            && roots.windows(2).all(|pair| pair[0].index() + 1 == self.first_under(pair[1]).index())
    }
}

impl Index<NodeId> for Nodes {
    type Output = Node;

    fn index(&self, node: NodeId) -> &Node {
        &self.0[node.index()]
    }
}
