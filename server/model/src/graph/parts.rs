//! The nodes that a rule's condition adds to the graph.

use smallvec::SmallVec;

use crate::{Expr, Item, NameId, NodeId, Nodes, Quantifier, RuleBase};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    And,
    Or,
    AtLeast(u32),
    /// A test that paths do not enter: of findings alone, or a whole `not` or the like.
    Leaf,
    /// A test of concluded names, which paths enter from the values that satisfy it.
    Comparison,
}

impl Shape {
    pub fn is_operator(self) -> bool {
        !matches!(self, Self::Leaf | Self::Comparison)
    }

    fn of(base: &RuleBase, nodes: &Nodes, node: NodeId) -> Self {
        match &nodes[node].expr {
            Expr::And(_) => Self::And,
            Expr::Or(_) => Self::Or,
            Expr::Quantified(Quantifier::AtLeast, needed, _) => Self::AtLeast(*needed),
            _ => {
                let needs_values = nodes.subtree(node).all(|(_, under)| match &under.expr {
                    Expr::Test(..) | Expr::Compound { .. } | Expr::Constant(_) | Expr::Name(_) => true,
                    Expr::Holds(function, _) | Expr::Apply(function, _) => function.is_strict(),
                    _ => false,
                });
                let reads_conclusions = nodes.names(node).any(|name| !base.is_finding(name));
                if needs_values && reads_conclusions { Self::Comparison } else { Self::Leaf }
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Part {
    pub node: NodeId,
    pub shape: Shape,
    /// Where the operator that it is an operand of stands among the parts; `None` for the whole condition.
    pub parent: Option<usize>,
}

/// The parts of one rule in reading order, each operator before its operands. Any other item has none.
#[derive(Clone, Debug, Default)]
pub struct Parts(SmallVec<[Part; 8]>);

impl Parts {
    pub fn of(base: &RuleBase, item: &Item) -> Self {
        let mut parts = SmallVec::new();
        let mut pending: SmallVec<[_; 8]> = item.as_rule().map(|rule| (rule.condition, None)).into_iter().collect();
        while let Some((node, parent)) = pending.pop() {
            let shape = Shape::of(base, &item.nodes, node);
            if shape.is_operator() {
                let operands = item.nodes[node].expr.operands();
                pending.extend(operands.iter().rev().map(|&operand| (operand, Some(parts.len()))));
            }
            parts.push(Part { node, shape, parent });
        }
        Self(parts)
    }

    /// Where the innermost part that holds the node stands.
    pub fn enclosing(&self, item: &Item, node: NodeId) -> Option<usize> {
        std::iter::successors(Some(node), |&node| item.nodes.parent(node))
            .find_map(|node| self.iter().position(|part| part.node == node))
    }

    /// The names from whose values paths enter the rule, with repeats.
    pub fn sources(&self, base: &RuleBase, item: &Item) -> impl Iterator<Item = NameId> {
        let comparisons = self.iter().filter(|part| part.shape == Shape::Comparison);
        comparisons.flat_map(|part| item.nodes.names(part.node)).filter(|&name| !base.is_finding(name))
    }
}

impl std::ops::Deref for Parts {
    type Target = [Part];

    fn deref(&self) -> &[Part] {
        &self.0
    }
}
