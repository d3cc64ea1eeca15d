//! Which points are on a path: a chain of true points leads from them to an end.

use rulelens_engine::Logic;
use rulelens_model::graph::{Graph, Link, Point, PointId};

/// Where a path has to end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum End {
    /// At a class, or at a hypothesis that a constraint or a leaf tests.
    Any,
    At(PointId),
}

/// The part of the graph between some sources and their ends.
#[derive(Clone, Debug, Default)]
pub(crate) struct Region {
    /// Each before those that lead to it, unless they form a cycle.
    pub points: Vec<PointId>,
    /// Here and in the steps, places among the points.
    ends: Vec<u32>,
    steps: Vec<Step>,
    /// A chain goes against the order of the points at most this often.
    turns: usize,
    /// For each source; `None` if it leads to no end.
    pub sources: Vec<Option<u32>>,
}

#[derive(Clone, Copy, Debug)]
struct Step {
    from: u32,
    to: u32,
    gate: PointId,
}

/// What must be true for a link to be followed, besides its ends: the rule that computes a value from an operand.
pub(crate) fn gate(graph: &Graph, link: &Link) -> PointId {
    match graph.point(link.to) {
        Point::Value(..) => graph.of_item(link.item).start,
        _ => link.from,
    }
}

impl Region {
    /// Every point whose truth it needs, with repeats.
    pub fn reads(&self) -> impl Iterator<Item = PointId> {
        self.points.iter().copied().chain(self.steps.iter().map(|step| step.gate))
    }

    /// When each of its points is on a path.
    pub fn trace<L: Logic>(&self, logic: &mut L, truth: impl Fn(PointId) -> L::Bit, on_path: &mut Vec<L::Bit>) {
        on_path.clear();
        on_path.resize(self.points.len(), L::FALSE);
        self.ends.iter().for_each(|&end| on_path[end as usize] = truth(self.points[end as usize]));
        for _ in 0..=self.turns {
            let mut has_grown = false;
            for step in &self.steps {
                let (from, onward) = (self.points[step.from as usize], on_path[step.to as usize]);
                if onward == L::FALSE {
                    continue;
                }
                let mut by_step = logic.and(onward, truth(from));
                if step.gate != from {
                    by_step = logic.and(by_step, truth(step.gate));
                }
                let before = on_path[step.from as usize];
                on_path[step.from as usize] = logic.or(before, by_step);
                has_grown = has_grown || on_path[step.from as usize] != before;
            }
            if !has_grown {
                break;
            }
        }
    }
}

/// Cuts regions out of one graph, each at a cost in proportion to what it walks.
pub(crate) struct Surveyor<'a> {
    graph: &'a Graph,
    is_end: &'a [bool],
    /// These three are clear between uses.
    seen: Vec<bool>,
    marked: Vec<bool>,
    places: Vec<Option<u32>>,
}

impl<'a> Surveyor<'a> {
    pub fn new(graph: &'a Graph, is_end: &'a [bool]) -> Self {
        let size = graph.points().len();
        Self { graph, is_end, seen: vec![false; size], marked: vec![false; size], places: vec![None; size] }
    }

    pub fn region(&mut self, sources: &[PointId], end: End) -> Region {
        let (graph, ends) = (self.graph, self.is_end);
        let is_end = |point: PointId| if let End::At(end) = end { point == end } else { ends[point as usize] };
        // Many sources lead to far more than the one end, so the walk keeps to what leads there.
        let cone = match end {
            End::At(end) if sources.len() > 1 => graph.upstream([end], &mut self.seen),
            _ => Vec::new(),
        };
        cone.iter().for_each(|&point| self.marked[point as usize] = true);
        let mut points = self.downstream(sources, is_end, !cone.is_empty());
        cone.iter().for_each(|&point| self.marked[point as usize] = false);
        self.keep_what_reaches_an_end(&mut points, is_end);

        points.iter().zip(0..).for_each(|(&point, place)| self.places[point as usize] = Some(place));
        let mut region = Region::default();
        for (&point, from) in points.iter().zip(0..) {
            if is_end(point) {
                region.ends.push(from);
                continue;
            }
            let step = |link: &Link| Some(Step { from, to: self.places[link.to as usize]?, gate: gate(graph, link) });
            region.steps.extend(graph.outputs(point).iter().filter_map(step));
        }
        region.turns = region.steps.iter().filter(|step| step.to >= step.from).count();
        region.sources = sources.iter().map(|&source| self.places[source as usize]).collect();
        points.iter().for_each(|&point| self.places[point as usize] = None);
        Region { points, ..region }
    }

    /// What the sources lead to, up to the ends, each before what leads to it.
    fn downstream(&mut self, sources: &[PointId], is_end: impl Fn(PointId) -> bool, only_marked: bool) -> Vec<PointId> {
        let mut finished = Vec::new();
        let mut pending: Vec<_> = sources.iter().map(|&source| (source, false)).collect();
        while let Some((point, are_outputs_finished)) = pending.pop() {
            if are_outputs_finished {
                finished.push(point);
            } else if !std::mem::replace(&mut self.seen[point as usize], true) {
                pending.push((point, true));
                let outputs = if is_end(point) { &[] } else { self.graph.outputs(point) };
                let allowed = outputs.iter().filter(|link| !only_marked || self.marked[link.to as usize]);
                pending.extend(allowed.map(|link| (link.to, false)));
            }
        }
        finished.iter().for_each(|&point| self.seen[point as usize] = false);
        finished
    }

    fn keep_what_reaches_an_end(&mut self, points: &mut Vec<PointId>, is_end: impl Fn(PointId) -> bool) {
        // Without a cycle the second pass only confirms the first.
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for &point in points.iter() {
                let leads_on = || self.graph.outputs(point).iter().any(|link| self.marked[link.to as usize]);
                if !self.marked[point as usize] && (is_end(point) || leads_on()) {
                    self.marked[point as usize] = true;
                    has_grown = true;
                }
            }
        }
        points.retain(|&point| std::mem::take(&mut self.marked[point as usize]));
    }
}
