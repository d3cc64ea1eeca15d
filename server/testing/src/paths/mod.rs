//! Listing execution paths, with whether a case can take each and whether one of the suite does.

mod odometer;

use std::ops::ControlFlow;

use itertools::Itertools;
use rayon::prelude::*;
use rulelens_model::graph::{Count, Graph, PathCounts, Point, PointId, Shape, Target};
use rulelens_model::{ItemId, NameId, NodeId, RuleBase, Value};

use crate::measures::{Goal, Obligations, Standing, Truths};
use crate::search::{Aim, Solving, Space};
use crate::suite::{Cases, Suite, Visitor, stream};
use crate::{Cancelled, Context};
use odometer::{Odometer, TooLong};

/// How many paths one run of the suite is checked against.
const PAGE: usize = 2000;
/// How many paths share a solver.
const NEIGHBOURS: usize = 100;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Path {
    /// The value that it concludes; `None` for a computed one.
    pub value: Option<Value>,
    /// Its rules, each after those that it rests on.
    pub rules: Vec<ItemId>,
    /// The leaves that must be true. Nothing else is needed to take it, so these are its minimal findings.
    pub leaves: Vec<(ItemId, NodeId)>,
    /// The findings that those name, as they stand in the source.
    pub findings: Vec<NameId>,
    /// Covered when an ok case of the suite takes it.
    pub standing: Standing,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PathsError {
    #[error("it is on or after a cycle, so its paths have no end")]
    Cyclic,
    #[error("one of its paths has millions of steps, as it uses the same hypotheses over and over")]
    TooLong,
    #[error("a case table cannot be read: {0}")]
    Table(String),
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

/// Tells the first `most` paths to a name, or to one value of it, until `tell` breaks off.
pub fn list(
    context: &Context,
    suite: &Suite,
    (name, value): (NameId, Option<&Value>),
    most: usize,
    mut tell: impl FnMut(Path) -> ControlFlow<()>,
) -> Result<(), PathsError> {
    let base = context.base();
    if PathCounts::default().to(base, &value.map_or(Target::Name(name), |it| Target::Value(name, it.clone())))
        == Count::Cyclic
    {
        return Err(PathsError::Cyclic);
    }
    let graph = Graph::new(base);
    // One goal for each point, with the same number.
    let goals = (0..graph.points().len() as PointId).map(Goal::IsTrue).collect();
    let obligations = Obligations::of_goals(base, graph, goals);
    let (graph, space) = (&obligations.graph, Space::new(context));
    let is_wanted =
        |&end: &PointId| !matches!(graph.point(end), Point::Value(_, Some(own)) if value.is_some_and(|it| it != own));
    let all = graph.of_name(name).filter(is_wanted).flat_map(|end| Odometer::new(base, graph, end));
    for page in &all.take(most).chunks(PAGE) {
        let paths: Vec<Vec<PointId>> = page.try_collect().map_err(|TooLong| PathsError::TooLong)?;
        let mut trail = Trail { base, graph, is_taken: vec![false; paths.len()], paths: &paths };
        let (_, tables) = stream(context, suite, &mut trail)?;
        if let Some((path, fault)) =
            suite.tables.iter().zip(tables).find_map(|(path, notes)| Some((path, notes.fault?)))
        {
            return Err(PathsError::Table(format!("{}: {fault}", path.display())));
        }
        // A constant follows from its rule, and asking for it would bring in all the other rules for the name.
        let ends_in_constant = |points: &[PointId]| matches!(graph.point(points[0]), Point::Value(_, Some(_)));
        let untaken = paths.iter().zip(&trail.is_taken).filter(|(_, is_taken)| !**is_taken);
        let untaken = untaken.map(|(points, _)| &points[usize::from(ends_in_constant(points))..]).collect_vec();
        let prove =
            |some: &[&[PointId]]| Solving::new(&space, &obligations, Aim::Verdicts, &mut []).solve_together(some);
        let mut proved = untaken.par_chunks(NEIGHBOURS).flat_map_iter(prove).collect::<Vec<_>>().into_iter();
        for (points, &is_taken) in paths.iter().zip(&trail.is_taken) {
            let standing = if is_taken { Standing::Covered } else { proved.next().unwrap_or(Standing::Undecided) };
            if tell(describe(base, graph, points, standing)).is_break() {
                return Ok(());
            }
        }
    }
    Ok(())
}

fn describe(base: &RuleBase, graph: &Graph, points: &[PointId], standing: Standing) -> Path {
    let mut path = Path { value: None, rules: Vec::new(), leaves: Vec::new(), findings: Vec::new(), standing };
    if let Point::Value(_, value) = graph.point(points[0]) {
        path.value = value.clone();
    }
    for &point in points {
        match *graph.point(point) {
            Point::Default(id) => path.rules.push(id),
            Point::Part(id, node, shape) => {
                path.rules.extend((graph.of_item(id).start == point).then_some(id));
                let before = path.findings.len();
                if !shape.is_operator() {
                    path.findings.extend(base.item(id).nodes.names(node).filter(|&name| base.is_finding(name)));
                }
                path.leaves.extend((shape == Shape::Leaf || path.findings.len() > before).then_some((id, node)));
            }
            Point::Finding(_) | Point::Value(..) => {}
        }
    }
    path.rules.sort_by_key(|&id| (base.rank(rulelens_model::Vertex::Item(id)), base.position(id)));
    path.findings = path.findings.into_iter().unique().sorted_by_key(|&name| base.name_position(name)).collect();
    path
}

struct Trail<'a> {
    base: &'a RuleBase,
    graph: &'a Graph,
    paths: &'a [Vec<PointId>],
    is_taken: Vec<bool>,
}

impl Visitor for Trail<'_> {
    type Worker = Truths;
    /// The places of the paths that are newly taken.
    type Output = Vec<usize>;

    fn visit(&self, truths: &mut Truths, cases: &Cases) -> Vec<usize> {
        truths.update(self.base, self.graph, cases.batch);
        let taking =
            |path: &[PointId]| path.iter().fold(cases.statuses.ok, |lanes, &at| lanes & truths.lanes[at as usize]);
        (0..self.paths.len()).filter(|&place| !self.is_taken[place] && !taking(&self.paths[place]).is_empty()).collect()
    }

    fn merge(&mut self, taken: Vec<usize>) -> ControlFlow<()> {
        taken.into_iter().for_each(|place| self.is_taken[place] = true);
        ControlFlow::Continue(())
    }
}
