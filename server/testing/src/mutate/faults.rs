//! The faults that are seeded into a statement.

use rulelens_engine::Omission;
use rulelens_model::{
    Comparison, Conclusion, Expr, Function, Id, Item, ItemId, ItemKind, Node, NodeId, Nodes, Number, Quantifier,
    RuleBase, Span, Type, Value, ValueSet,
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mutant {
    pub item: ItemId,
    pub kind: Kind,
    edit: Edit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    DropStatement,
    DropCondition,
    NegateCondition,
    MoveBoundary,
    SwapAndOr,
    ChangeCount,
    ChangeConclusion,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Edit {
    Omit(Omission),
    Negate(NodeId),
    Replace(NodeId, Expr),
}

impl Kind {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::DropStatement => "drop-statement",
            Self::DropCondition => "drop-condition",
            Self::NegateCondition => "negate-condition",
            Self::MoveBoundary => "move-boundary",
            Self::SwapAndOr => "swap-and-or",
            Self::ChangeCount => "change-count",
            Self::ChangeConclusion => "change-conclusion",
        }
    }
}

impl Mutant {
    /// Every mutant of a rule, default or constraint.
    pub(super) fn all_of(base: &RuleBase, id: ItemId) -> Vec<Self> {
        let item = base.item(id);
        let mut edits = vec![(Kind::DropStatement, Edit::Omit(Omission::Item(id)))];
        let mut pending = Vec::from_iter(item.condition());
        while let Some(node) = pending.pop() {
            let expr = &item.nodes[node].expr;
            if expr.is_connective() {
                pending.extend(expr.operands().iter().rev());
                edits.extend(of_connective(id, node, expr));
                continue;
            }
            // A `not` in a cycle has no meaning.
            let vertex = rulelens_model::Vertex::Item(id);
            let is_cyclic =
                item.nodes.names(node).any(|it| base.leader(rulelens_model::Vertex::Name(it)) == base.leader(vertex));
            edits.extend((!is_cyclic).then_some((Kind::NegateCondition, Edit::Negate(node))));
            for (under, Node { expr, .. }) in item.nodes.subtree(node) {
                edits.extend(
                    moved_boundaries(base, expr).into_iter().map(|it| (Kind::MoveBoundary, Edit::Replace(under, it))),
                );
            }
        }
        let changed = item.conclusions().iter().filter_map(|it| Some((it.value, other_value(base, item, it)?)));
        edits.extend(changed.map(|(node, value)| (Kind::ChangeConclusion, Edit::Replace(node, Expr::Constant(value)))));
        edits.into_iter().map(|(kind, edit)| Self { item: id, kind, edit }).collect()
    }

    pub fn omission(&self) -> Option<Omission> {
        if let Edit::Omit(omission) = self.edit { Some(omission) } else { None }
    }

    /// The item with the fault in it, unless the fault is an omission.
    pub fn rewritten(&self, original: &Item) -> Option<Item> {
        let mut item = Item { nodes: Nodes::default(), ..original.clone() };
        // All from a negated node on moves up by one, so that what pointed to it points to its `not`.
        let shift = |node: &mut NodeId| {
            if matches!(self.edit, Edit::Negate(negated) if *node >= negated) {
                *node = NodeId::from_index(node.index() + 1);
            }
        };
        for (id, node) in original.nodes.iter() {
            let mut expr = match &self.edit {
                Edit::Omit(_) => return None,
                Edit::Replace(replaced, expr) if *replaced == id => expr.clone(),
                _ => node.expr.clone(),
            };
            expr.operands_mut().iter_mut().for_each(shift);
            let pushed = item.nodes.push_node(Node { expr, ..*node });
            if self.edit == Edit::Negate(id) {
                item.nodes.push(Expr::Not(pushed), node.span);
            }
        }
        match &mut item.kind {
            ItemKind::Rule(rule) => {
                shift(&mut rule.condition);
                rule.conclusions.iter_mut().for_each(|conclusion| shift(&mut conclusion.value));
            }
            ItemKind::Constraint(condition) => shift(condition),
            _ => {}
        }
        Some(item)
    }

    pub fn span(&self, base: &RuleBase) -> Span {
        let item = base.item(self.item);
        match self.edit {
            Edit::Omit(Omission::Item(_)) => item.span,
            Edit::Omit(Omission::Part(_, node)) | Edit::Negate(node) | Edit::Replace(node, _) => item.nodes[node].span,
        }
    }

    /// "`age < 18` becomes `age <= 18`".
    pub fn describe(&self, base: &RuleBase) -> String {
        let item = base.item(self.item);
        let before = |node| base.describe(&item.nodes, node);
        match &self.edit {
            Edit::Omit(Omission::Item(_)) => format!("the {} is dropped", item.noun()),
            Edit::Omit(Omission::Part(_, node)) => format!("`{}` is dropped", before(*node)),
            Edit::Negate(node) => format!("`{}` is negated", before(*node)),
            Edit::Replace(node, Expr::Constant(value)) => {
                let concluded = item.conclusions().iter().find(|conclusion| conclusion.value == *node);
                format!(
                    "it concludes `{}`",
                    concluded.map(|it| base.describe_value(it.name, value)).unwrap_or_default()
                )
            }
            Edit::Replace(node, _) => {
                let after =
                    self.rewritten(item).map(|changed| base.describe(&changed.nodes, *node)).unwrap_or_default();
                format!("`{}` becomes `{after}`", before(*node))
            }
        }
    }
}

fn of_connective(item: ItemId, node: NodeId, expr: &Expr) -> Vec<(Kind, Edit)> {
    let operands = expr.operands();
    let (kind, replacements) = match expr {
        Expr::And(parts) => (Kind::SwapAndOr, vec![Expr::Or(parts.clone())]),
        Expr::Or(parts) => (Kind::SwapAndOr, vec![Expr::And(parts.clone())]),
        Expr::Quantified(quantifier, count, parts) => {
            let counts = [count.checked_sub(1), count.checked_add(1)].into_iter().flatten();
            (Kind::ChangeCount, counts.map(|count| Expr::Quantified(*quantifier, count, parts.clone())).collect())
        }
        _ => return Vec::new(),
    };
    let is_droppable =
        operands.len() > 1 && !matches!(expr, Expr::Quantified(Quantifier::AtMost | Quantifier::Exactly, ..));
    let dropped = operands
        .iter()
        .filter(|_| is_droppable)
        .map(|&part| (Kind::DropCondition, Edit::Omit(Omission::Part(item, part))));
    replacements.into_iter().map(|expr| (kind, Edit::Replace(node, expr))).chain(dropped).collect()
}

/// Each bound in turn, moved to the other side of the value that it names.
fn moved_boundaries(base: &RuleBase, expr: &Expr) -> Vec<Expr> {
    let moved = |comparison| match comparison {
        Comparison::Less => Some(Comparison::LessOrEqual),
        Comparison::LessOrEqual => Some(Comparison::Less),
        Comparison::Greater => Some(Comparison::GreaterOrEqual),
        Comparison::GreaterOrEqual => Some(Comparison::Greater),
        Comparison::Equal | Comparison::NotEqual => None,
    };
    match expr {
        Expr::Certainty(name, comparison, bound) => {
            Vec::from_iter(moved(*comparison).map(|comparison| Expr::Certainty(*name, comparison, bound.clone())))
        }
        Expr::Holds(Function::Compare(comparison), operands) => {
            Vec::from_iter(moved(*comparison).map(|it| Expr::Holds(Function::Compare(it), operands.clone())))
        }
        Expr::Test(name, set) if !set.is_finite() && !set.complement().is_finite() => {
            let is_listed = base.declaration(*name).is_some_and(|declaration| declaration.ty.listed().is_some());
            let intervals = set.intervals();
            let bounds = (0..intervals.len()).flat_map(|place| [(place, false), (place, true)]).filter(|_| !is_listed);
            let with_moved = |(place, is_high): (usize, bool)| {
                let mut intervals = intervals.clone();
                let (low, high) = &mut intervals[place];
                if is_high { high } else { low }.as_mut()?.above ^= true;
                Some(Expr::Test(
                    *name,
                    ValueSet::union(intervals.into_iter().map(|(low, high)| ValueSet::between(low, high))),
                ))
            };
            bounds.filter_map(with_moved).collect()
        }
        _ => Vec::new(),
    }
}

/// The next value of the type, or of those that rules conclude.
fn other_value(base: &RuleBase, item: &Item, conclusion: &Conclusion) -> Option<Value> {
    let (own, ty) = (item.constant(conclusion)?, &base.declaration(conclusion.name)?.ty);
    let after =
        |values: &[Value]| values.iter().skip_while(|&it| it != own).chain(values).find(|&it| it != own).cloned();
    match (own, ty) {
        (_, Type::YesNo | Type::Listed(_)) => after(ty.listed()?),
        (Value::Number(number), _) => {
            [number + &Number::ONE, number - &Number::ONE].into_iter().map(Value::Number).find(|value| ty.admits(value))
        }
        _ => {
            let concluded = rulelens_model::graph::Values::of(base, conclusion.name);
            after(&concluded.iter().flatten().cloned().collect::<Vec<_>>())
        }
    }
}
