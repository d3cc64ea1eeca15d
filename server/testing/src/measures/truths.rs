//! When the points of the graph are true.
//!
//! The whole condition of a rule counts as true when the rule fires, since only then does a path go on from it.

use rulelens_engine::{Batch, Evaluator, Facts, Lanes, Logic, Words};
use rulelens_model::graph::{Graph, Point, PointId};
use rulelens_model::{Id, ItemId, RuleBase};

use crate::suite::has_value;

/// The truth of every point in every lane of a batch.
#[derive(Default)]
pub(crate) struct Truths {
    evaluator: Evaluator<Words>,
    pub lanes: Vec<Lanes>,
}

impl Truths {
    pub fn update(&mut self, base: &RuleBase, graph: &Graph, batch: &Batch) {
        self.lanes.clear();
        while self.lanes.len() < graph.points().len() {
            let next = self.lanes.len() as PointId;
            work_out(&mut self.evaluator, base, graph, batch, next, |_, truth| self.lanes.push(truth));
        }
    }
}

/// Tells when a point is true, or each part of the rule that it belongs to, in the order of the points.
pub(super) fn work_out<L: Logic>(
    evaluator: &mut Evaluator<L>,
    base: &RuleBase,
    graph: &Graph,
    facts: &(impl Facts<L> + ?Sized),
    point: PointId,
    mut tell: impl FnMut(PointId, L::Bit),
) {
    match *graph.point(point) {
        Point::Finding(_) => tell(point, L::TRUE),
        Point::Value(name, None) => tell(point, facts.column(name).known(&mut evaluator.logic)),
        Point::Value(name, Some(ref value)) => tell(point, has_value(&mut evaluator.logic, facts.column(name), value)),
        Point::Default(id) => tell(point, default_applies(evaluator, base, facts, id)),
        Point::Part(id, ..) => {
            let (item, parts) = (base.item(id), graph.of_item(id));
            tell(parts.start, facts.outcome(id).holds);
            let Some(condition) = item.condition().filter(|_| parts.len() > 1) else { return };
            let truths = evaluator.truths(facts, &item.nodes, condition);
            for part in parts.skip(1) {
                if let Point::Part(_, node, _) = graph.point(part) {
                    tell(part, truths[node.index()]);
                }
            }
        }
    }
}

fn default_applies<L: Logic>(
    evaluator: &mut Evaluator<L>,
    base: &RuleBase,
    facts: &(impl Facts<L> + ?Sized),
    default: ItemId,
) -> L::Bit {
    let Some(name) = base.item(default).conclusions().first().map(|conclusion| conclusion.name) else {
        return L::FALSE;
    };
    let mut is_given = L::FALSE;
    for &id in base.concluders(name).iter().filter(|&&id| id != default) {
        let rule = base.item(id);
        let gives = match rule.conclusions().iter().all(|conclusion| rule.constant(conclusion).is_some()) {
            true => facts.outcome(id).holds,
            false => evaluator.given_by(base, facts, id, name).known(&mut evaluator.logic),
        };
        is_given = evaluator.logic.or(is_given, gives);
    }
    !is_given
}
