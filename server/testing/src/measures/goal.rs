//! What one case can do for coverage.

use rulelens_engine::{Facts, Logic, connective};
use rulelens_model::graph::{Edge, Graph, Point, PointId};
use rulelens_model::{Expr, Item, ItemId, NodeId, RuleBase, Span};

use super::region::{End, gate};
use crate::Rules;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// A value is concluded, a rule fires, or a part of a rule holds.
    IsTrue(PointId),
    /// A hypothesis is on a path.
    OnPath(PointId),
    /// A finding or hypothesis is on a path to a class.
    Leads { from: PointId, class: PointId },
    /// Both its ends are true and on a path.
    Edge(Edge),
    /// A leaf has this truth, and its rule would go the other way if it had the other.
    Decides(PointId, bool),
}

impl Goal {
    /// The point that must be on a path, and where that must end.
    pub(crate) fn path(self, graph: &Graph) -> Option<(PointId, End)> {
        match self {
            Self::IsTrue(_) | Self::Decides(..) => None,
            Self::OnPath(point) => Some((point, End::Any)),
            Self::Leads { from, class } => Some((from, End::At(class))),
            Self::Edge(edge) => Some((graph.links()[edge.link as usize].to, End::Any)),
        }
    }

    /// Besides those of its path, it needs the truth of these points and of the other parts of their rules.
    pub(crate) fn reads(self, graph: &Graph) -> Vec<PointId> {
        match self {
            Self::IsTrue(point) | Self::Decides(point, _) => vec![point],
            Self::OnPath(_) | Self::Leads { .. } => Vec::new(),
            Self::Edge(edge) => vec![edge.from, graph.of_item(graph.links()[edge.link as usize].item).start],
        }
    }

    /// When it is met, apart from its path.
    #[inline]
    pub(crate) fn holds<L: Logic>(
        self,
        logic: &mut L,
        (base, graph): (&RuleBase, &Graph),
        facts: &(impl Facts<L> + ?Sized),
        truth: impl Fn(PointId) -> L::Bit,
    ) -> L::Bit {
        match self {
            Self::IsTrue(point) => truth(point),
            Self::OnPath(_) | Self::Leads { .. } => L::TRUE,
            Self::Edge(edge) => {
                let link = &graph.links()[edge.link as usize];
                logic.all([edge.from, link.from, gate(graph, link)].map(truth))
            }
            Self::Decides(leaf, way) => {
                let Point::Part(id, ..) = *graph.point(leaf) else { return L::FALSE };
                let rule = base.item(id);
                let is_reached = rule.follows().map_or(L::TRUE, |previous| !facts.outcome(previous).taken);
                let mut decides = logic.and(is_reached, if way { truth(leaf) } else { !truth(leaf) });
                let mut part = leaf;
                while part != graph.of_item(id).start && decides != L::FALSE {
                    let operator = graph.outputs(part)[0].to;
                    let (expr, inputs) = (&rule.nodes[node_of(graph, operator)].expr, graph.inputs(operator));
                    let assuming = |assumed, input| if input == part { assumed } else { truth(input) };
                    let each = |assumed| inputs.iter().map(move |link| assuming(assumed, link.from));
                    let [with, without] = match expr {
                        Expr::And(_) => [logic.all(each(L::TRUE)), L::FALSE],
                        Expr::Or(_) => [L::TRUE, logic.any(each(L::FALSE))],
                        _ => [L::TRUE, L::FALSE].map(|assumed| {
                            let input =
                                |operand| inputs[expr.operands().partition_point(|&other| other < operand)].from;
                            connective(logic, expr, |operand| assuming(assumed, input(operand)))
                        }),
                    };
                    decides = logic.all([decides, with, !without]);
                    part = operator;
                }
                decides
            }
        }
    }

    /// The rule that it lies in.
    pub fn rule(self, graph: &Graph) -> Option<ItemId> {
        match self {
            Self::Edge(edge) => Some(graph.links()[edge.link as usize].item),
            Self::IsTrue(point) | Self::Decides(point, _) => match graph.point(point) {
                Point::Part(id, ..) | Point::Default(id) => Some(*id),
                Point::Finding(_) | Point::Value(..) => None,
            },
            Self::OnPath(_) | Self::Leads { .. } => None,
        }
    }

    /// Where a reader would look for it.
    pub fn span(self, base: &RuleBase, graph: &Graph) -> Option<Span> {
        let point = match self {
            Self::IsTrue(point) | Self::OnPath(point) | Self::Decides(point, _) | Self::Leads { from: point, .. } => {
                point
            }
            Self::Edge(edge) => gate(graph, &graph.links()[edge.link as usize]),
        };
        match *graph.point(point) {
            Point::Part(id, node, _) if point != graph.of_item(id).start => Some(base.item(id).nodes[node].span),
            Point::Part(id, ..) | Point::Default(id) => Some(base.item(id).span),
            Point::Finding(name) | Point::Value(name, _) => {
                base.declaration(name)?.span.or_else(|| Some(base.item(*base.concluders(name).first()?).span))
            }
        }
    }

    /// What a case that meets it shows: "`rash` leads to `measles`".
    pub fn describe(self, rules: &dyn Rules, graph: &Graph) -> String {
        let name = |point| name(rules, graph, point);
        let rule = || self.rule(graph).map(|id| rules.mention(id)).unwrap_or_default();
        match self {
            Self::IsTrue(point) => match self.rule(graph) {
                Some(id) if graph.of_item(id).start == point => format!("{} fires", rule()),
                Some(_) => format!("{} is true in {}", name(point), rule()),
                None => format!("{} is concluded", name(point)),
            },
            Self::OnPath(point) => format!("{} is concluded and used", name(point)),
            Self::Leads { from, class } => format!("{} leads to {}", name(from), name(class)),
            Self::Edge(edge) => {
                let to = graph.links()[edge.link as usize].to;
                match unconditional(rules.source().base(), graph, edge.from).map(Item::follows) {
                    Some(Some(_)) => format!("the last `else` gives {} in {}", name(to), rule()),
                    Some(None) => format!("{} is worked out in {}", name(to), rule()),
                    None => format!("a path goes from {} to {} in {}", name(edge.from), name(to), rule()),
                }
            }
            Self::Decides(leaf, way) => format!("{} decides {} by being {way}", name(leaf), rule()),
        }
    }
}

fn node_of(graph: &Graph, part: PointId) -> NodeId {
    match graph.point(part) {
        Point::Part(_, node, _) => *node,
        _ => unreachable!("only a part takes the output of a part that is no whole condition"),
    }
}

/// The rule, if the point is the condition that a format gives to a formula because it has none.
fn unconditional<'b>(base: &'b RuleBase, graph: &Graph, point: PointId) -> Option<&'b Item> {
    let Point::Part(id, node, _) = *graph.point(point) else { return None };
    Some(base.item(id))
        .filter(|item| base.dialect.structural.contains(&id) && item.nodes[node].expr == Expr::Bool(true))
}

fn name(rules: &dyn Rules, graph: &Graph, point: PointId) -> String {
    const LONGEST: usize = 60;
    let base = rules.source().base();
    let text = match *graph.point(point) {
        Point::Finding(name) | Point::Value(name, None) => base.text(name).to_string(),
        Point::Value(name, _) if base.dialect.internal.contains(&name) => base.text(name).to_string(),
        Point::Value(name, Some(ref value)) => base.describe_value(name, value),
        // Nobody wrote these, so there is no text to quote.
        Point::Part(id, node, _) if base.dialect.structural.contains(&id) => base.describe(&base.item(id).nodes, node),
        Point::Part(id, node, _) => rules.quote(base.item(id).nodes[node].span),
        Point::Default(_) => "default".into(),
    };
    match text.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("`{}…`", &text[..end]),
        None => format!("`{text}`"),
    }
}
