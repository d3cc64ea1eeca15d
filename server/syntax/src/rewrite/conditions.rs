//! Changes inside a condition.

use rulelens_model::{Expr, ItemId, Literal, NodeId, Nodes, Source, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Rewriter;
use crate::format::on_one_line;
use crate::print::{self, Printed, power};
use crate::token::{self, Extent, Kind};
use crate::tree::{Form, Ref, Shape, Statement};

impl Rewriter<'_> {
    pub(super) fn remove_parts(&mut self, item: ItemId, parts: &[NodeId]) -> Option<()> {
        let nodes = &self.program.base().get(item)?.nodes;
        let (document, slot) = self.program.slot(self.anchor(item)?)?;
        let groups = Groups::of(&slot.statement);
        let parts: FxHashSet<NodeId> = parts.iter().copied().collect();
        // Parents come before their operands here, so what lies inside a removed part is known to be gone.
        let (mut gone, mut under_junctions) = (FxHashSet::default(), FxHashSet::default());
        under_junctions.extend(self.program.base().item(item).condition());
        for (id, node) in nodes.iter().rev() {
            let operands = node.expr.operands();
            let is_junction = matches!(node.expr, Expr::And(_) | Expr::Or(_));
            under_junctions.extend(operands.iter().copied().filter(|_| is_junction));
            if gone.contains(&id) {
                gone.extend(operands);
            } else if operands.iter().any(|operand| parts.contains(operand)) {
                if !(is_junction || matches!(node.expr, Expr::Quantified(..))) || nodes[operands[0]].inlined {
                    return None;
                }
                let member = |id: &NodeId| (slot.place(groups.around(nodes[*id].span)), parts.contains(id));
                self.edits.remove_members(document, &operands.iter().map(member).collect::<Vec<_>>())?;
                gone.extend(operands.iter().filter(|operand| parts.contains(operand)));
                let mut kept = operands.iter().filter(|operand| !parts.contains(operand));
                let is_one_test =
                    kept.next().is_some_and(|&only| !is_junction_or_looser(nodes, only)) && kept.next().is_none();
                if is_junction && is_one_test && under_junctions.contains(&id) {
                    let (outer, inner) = (slot.place(groups.around(node.span)), slot.place(extent(node.span)));
                    for parentheses in
                        [outer.start..inner.start, inner.end..outer.end].into_iter().filter(|it| !it.is_empty())
                    {
                        self.edits.replace_code(document, parentheses, "");
                    }
                }
            }
        }
        parts.is_subset(&gone).then_some(())
    }

    pub(super) fn replace_part(&mut self, item: ItemId, part: NodeId, literal: &Literal) -> Option<()> {
        let base = self.program.base();
        let nodes = &base.get(item)?.nodes;
        let span = Some(&nodes[part]).filter(|node| !node.inlined)?.span;
        let (document, slot) = self.program.slot(span.anchor)?;
        let needed = match nodes.parent(part).map(|parent| &nodes[parent].expr) {
            Some(Expr::And(_)) => power(Kind::And),
            Some(Expr::Or(_) | Expr::Implies(_) | Expr::Iff(_)) => power(Kind::Or),
            Some(Expr::Not(_)) => power(Kind::Not),
            Some(Expr::Truth(_)) => power(Kind::Dots),
            _ => 0,
        };
        let is_grouped = Groups::of(&slot.statement).around(span) != extent(span);
        let text = print::printed_literal(base, literal).at(if is_grouped { 0 } else { needed });
        self.edits.replace_code(document, slot.place(extent(span)), &text);
        Some(())
    }

    pub(super) fn exclude(&mut self, rule: ItemId, other: ItemId) -> Option<()> {
        let ((document, slot), (_, other)) =
            (self.program.slot(self.anchor(rule)?)?, self.program.slot(self.anchor(other)?)?);
        let (own, excluded) = (condition(&slot.statement)?, other.statement.bare(condition(&other.statement)?));
        let exclusion = match other.statement[excluded].shape {
            Shape::Prefix(Kind::Not, negated) => as_written(&other.statement, negated),
            _ => as_written(&other.statement, excluded).negated(),
        };
        let bytes = slot.place(slot.statement[own].extent);
        let needs_parentheses = binding(&slot.statement, own) < power(Kind::And);
        if needs_parentheses {
            self.edits.insert(document, bytes.start, "(");
        }
        let closing = if needs_parentheses { ")" } else { "" };
        self.edits.insert(document, bytes.end, format!("{closing} and {}", exclusion.at(power(Kind::And))));
        Some(())
    }
}

/// The condition of a rule or assertion.
pub(super) fn condition(statement: &Statement) -> Option<Ref> {
    match statement.form {
        Form::Rule { condition, .. } | Form::Assertion(condition) => Some(condition),
        _ => None,
    }
}

/// On one line, and without comments.
pub(super) fn as_written(statement: &Statement, node: Ref) -> Printed {
    let source = statement.source(node);
    let text = match statement[node].shape {
        Shape::Word => print::name(&statement.spelling(node)).into(),
        _ => on_one_line(source, &token::code_tokens(source)),
    };
    Printed { text, power: binding(statement, node) }
}

fn binding(statement: &Statement, node: Ref) -> u16 {
    match statement[node].shape {
        Shape::Infix(operator, ..) | Shape::Prefix(operator, _) => power(operator),
        _ => u16::MAX,
    }
}

fn is_junction_or_looser(nodes: &Nodes, node: NodeId) -> bool {
    matches!(nodes[node].expr, Expr::And(_) | Expr::Or(_) | Expr::Implies(_) | Expr::Iff(_))
}

fn extent(span: Span) -> Extent {
    Extent { start: span.start, end: span.end }
}

/// For each expression that stands alone in parentheses, the outermost of them.
struct Groups(FxHashMap<(u32, u32), Extent>);

impl Groups {
    fn of(statement: &Statement) -> Self {
        let groups = (0..statement.nodes.len() as Ref).filter(|&node| statement.bare(node) != node);
        let inner = |node| statement[statement.bare(node)].extent;
        Self(groups.map(|node| ((inner(node).start, inner(node).end), statement[node].extent)).collect())
    }

    fn around(&self, span: Span) -> Extent {
        self.0.get(&(span.start, span.end)).copied().unwrap_or(extent(span))
    }
}
