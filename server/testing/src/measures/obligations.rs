//! What each measure asks of a suite.

use std::ops::Range;

use rulelens_model::graph::{Edge, Graph, Point, PointId, Shape};
use rulelens_model::{ItemId, Role, RuleBase};

use super::region::Surveyor;
use super::{Goal, Measure, Score};

pub type GoalId = u32;

/// What is known of a goal or an obligation. An obligation stands as the last of these that one of its goals does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Covered,
    /// Some ok case would cover it.
    Feasible,
    /// Uncovered, with neither a case for it nor a proof that there is none.
    Undecided,
    /// Proved: no ok case covers it.
    Infeasible,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Obligation {
    /// One goal; for `mcdc` two, one for each way.
    pub goals: Range<GoalId>,
    pub standing: Standing,
    /// The first of its goals that stands so.
    pub telling: Goal,
}

pub struct Obligations {
    pub graph: Graph,
    goals: Vec<Goal>,
    measures: Vec<(Measure, Range<GoalId>)>,
    /// The measures that are left out, because the cones of the classes have more than [`Self::MAX_CONE_POINTS`].
    pub too_large: Vec<Measure>,
    is_end: Vec<bool>,
}

impl Obligations {
    /// The pairs of a densely connected rule base grow with the square of its size.
    pub const MAX_CONE_POINTS: usize = 10_000_000;
    /// For those who insist on a pair measure, and can spare a gigabyte.
    const MAX_IF_INSISTED: usize = 40_000_000;

    pub fn new(base: &RuleBase, measures: &[Measure]) -> Self {
        Self::insisting(base, measures, |_| false)
    }

    pub(crate) fn insisting(base: &RuleBase, measures: &[Measure], is_insisted: impl Fn(Measure) -> bool) -> Self {
        let mut obligations = Self::of_goals(base, Graph::new(base), Vec::new());
        for measure in Measure::ALL.into_iter().filter(|measure| measures.contains(measure)) {
            let limit = if is_insisted(measure) { Self::MAX_IF_INSISTED } else { Self::MAX_CONE_POINTS };
            match goals(base, &obligations.graph, measure, limit) {
                Some(goals) => {
                    let first = obligations.goals.len() as GoalId;
                    obligations.goals.extend(goals);
                    obligations.measures.push((measure, first..obligations.goals.len() as GoalId));
                }
                None => obligations.too_large.push(measure),
            }
        }
        obligations
    }

    /// Goals that belong to no measure.
    pub fn of_goals(base: &RuleBase, graph: Graph, goals: Vec<Goal>) -> Self {
        Self { is_end: ends(base, &graph), graph, goals, measures: Vec::new(), too_large: Vec::new() }
    }

    pub fn goal(&self, id: GoalId) -> Goal {
        self.goals[id as usize]
    }

    pub fn ids(&self) -> Range<GoalId> {
        0..self.goals.len() as GoalId
    }

    /// The measures that were asked for and are not too large, each with its goals.
    pub fn measures(&self) -> impl Iterator<Item = (Measure, Range<GoalId>)> {
        self.measures.iter().cloned()
    }

    /// The obligations of one measure, given how each goal stands.
    pub fn list(&self, measure: Measure, standings: &[Standing]) -> impl Iterator<Item = Obligation> {
        let size = if measure == Measure::Mcdc { 2 } else { 1 };
        let ids = self.measures().filter(move |(own, _)| *own == measure).flat_map(|(_, ids)| ids);
        ids.step_by(size as usize).map(move |first| {
            let worst = (first..first + size).rev().max_by_key(|&id| standings[id as usize]).unwrap_or(first);
            Obligation { goals: first..first + size, standing: standings[worst as usize], telling: self.goal(worst) }
        })
    }

    pub fn score(&self, measure: Measure, standings: &[Standing]) -> Score {
        let mut counts = [0; 4];
        self.list(measure, standings).for_each(|obligation| counts[obligation.standing as usize] += 1);
        let [covered, feasible, undecided, infeasible] = counts;
        Score { covered, uncovered: feasible + undecided, infeasible, undecided }
    }

    /// The goal that `each-rule` has for a rule, if that is measured.
    pub(crate) fn firing_of(&self, rule: ItemId) -> Option<GoalId> {
        let (_, ids) = self.measures().find(|(measure, _)| *measure == Measure::EachRule)?;
        let goals = &self.goals[ids.start as usize..ids.end as usize];
        let start = self.graph.of_item(rule).start;
        let place = goals.partition_point(|goal| matches!(goal, Goal::IsTrue(point) if *point < start));
        (goals.get(place) == Some(&Goal::IsTrue(start))).then_some(ids.start + place as GoalId)
    }

    pub(crate) fn surveyor(&self) -> Surveyor<'_> {
        Surveyor::new(&self.graph, &self.is_end)
    }
}

fn goals(base: &RuleBase, graph: &Graph, measure: Measure, limit: usize) -> Option<Vec<Goal>> {
    let classes = graph.values(base, Role::Class).map(Goal::IsTrue);
    let is_written = |id: &&ItemId| base.item(**id).as_rule().is_some() && !base.dialect.structural.contains(id);
    let rules = graph.rules().iter().filter(is_written).map(|&id| graph.of_item(id));
    Some(match measure {
        Measure::EachClass => classes.collect(),
        Measure::EachHypoth => {
            let hypotheses = graph.values(base, Role::Hypothesis).filter(|&at| !is_internal(base, graph, at));
            classes.chain(hypotheses.map(Goal::OnPath)).collect()
        }
        Measure::EachClassEverySub => pairs(base, graph, Role::Hypothesis, limit)?,
        Measure::EachClassEveryFinding => pairs(base, graph, Role::Finding, limit)?,
        Measure::AllEdges => {
            graph.edges().into_iter().filter(|edge| is_drawn(base, graph, edge)).map(Goal::Edge).collect()
        }
        Measure::EachRule => rules.map(|parts| Goal::IsTrue(parts.start)).collect(),
        Measure::Mcdc => {
            let is_leaf = |part: &PointId| matches!(graph.point(*part), Point::Part(.., shape) if !shape.is_operator());
            rules.flatten().filter(is_leaf).flat_map(|leaf| [true, false].map(|way| Goal::Decides(leaf, way))).collect()
        }
    })
}

fn is_internal(base: &RuleBase, graph: &Graph, point: PointId) -> bool {
    matches!(graph.point(point), Point::Finding(name) | Point::Value(name, _) if base.dialect.internal.contains(name))
}

/// False for an edge that leads only to a format's own records, such as whether a row of a table has matched.
fn is_drawn(base: &RuleBase, graph: &Graph, edge: &Edge) -> bool {
    let is_record = |point| is_internal(base, graph, point) && graph.outputs(point).is_empty();
    let link = &graph.links()[edge.link as usize];
    let results = || graph.outputs(graph.of_item(link.item).start);
    base.dialect.internal.is_empty() || !(is_record(link.to) || results().iter().all(|result| is_record(result.to)))
}

/// One goal for each class and each point with the role that leads to it.
fn pairs(base: &RuleBase, graph: &Graph, role: Role, limit: usize) -> Option<Vec<Goal>> {
    let (mut goals, mut seen, mut walked) = (Vec::new(), Vec::new(), 0);
    for class in graph.values(base, Role::Class) {
        let mut cone = graph.upstream([class], &mut seen);
        walked += cone.len();
        if walked > limit {
            return None;
        }
        cone.retain(|&at| matches!(graph.point(at), Point::Finding(name) | Point::Value(name, _) if base.role(*name) == Some(role)));
        cone.retain(|&at| !is_internal(base, graph, at));
        cone.sort_unstable();
        goals.extend(cone.into_iter().map(|from| Goal::Leads { from, class }));
    }
    Some(goals)
}

/// Paths end at classes, and at the hypotheses that matter without leading anywhere: those that a constraint tests,
/// or a leaf such as a `not`.
fn ends(base: &RuleBase, graph: &Graph) -> Vec<bool> {
    let mut is_end = vec![false; graph.points().len()];
    let in_leaves = graph.points().iter().flat_map(|point| match *point {
        Point::Part(id, node, Shape::Leaf) => Some(base.item(id).nodes.names(node)),
        _ => None,
    });
    let constrained = base.items().filter(|(_, item)| item.constrains()).flat_map(|(_, item)| item.reads());
    for name in in_leaves.flatten().chain(constrained).filter(|&name| !base.is_finding(name)) {
        graph.of_name(name).for_each(|point| is_end[point as usize] = true);
    }
    graph.values(base, Role::Class).for_each(|point| is_end[point as usize] = true);
    is_end
}
