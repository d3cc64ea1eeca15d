//! Going through the execution paths to a point one by one, however many there are.
//!
//! A path is the list of choices made on a walk back from the point. The next path makes the last choice that can be
//! made otherwise, and the first of each after it.

use itertools::Itertools;
use rulelens_model::graph::{Combinations, Graph, Point, PointId, Shape, Values};
use rulelens_model::{Expr, IdMap, NameId, RuleBase};
use rustc_hash::FxHashMap;

/// A hypothesis is walked once for each use, so a path can be far longer than the rule base.
const MAX_STEPS: usize = 5_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct TooLong;

/// The ways on from a point: any `size` of the options, each of which is some points.
struct Fork {
    options: Vec<Vec<PointId>>,
    size: usize,
}

pub(super) struct Odometer {
    end: PointId,
    /// Only options that some path can take are listed.
    forks: FxHashMap<PointId, Fork>,
    /// For each fork met, the options taken, ascending, and how many there are.
    choices: Vec<(Vec<usize>, usize)>,
    is_finished: bool,
}

impl Odometer {
    /// No cycle may lead to the end.
    pub fn new(base: &RuleBase, graph: &Graph, end: PointId) -> Self {
        let (mut forks, mut values) = (FxHashMap::default(), IdMap::<NameId, Values>::default());
        for point in graph.upstream([end], &mut Vec::new()).into_iter().rev() {
            if let Point::Value(name, _) = *graph.point(point)
                && values[name].is_empty()
            {
                values[name] = Values::of(base, name);
            }
            let mut fork = fork_at(base, graph, &values, point);
            fork.options.retain(|option| option.iter().all(|point| forks.contains_key(point)));
            if fork.size <= fork.options.len() {
                forks.insert(point, fork);
            }
        }
        Self { end, is_finished: !forks.contains_key(&end), forks, choices: Vec::new() }
    }

    /// The points of the path that the choices give, as a reader meets them going back from the end.
    fn walk(&mut self) -> Result<Vec<PointId>, TooLong> {
        let (mut points, mut pending) = (Vec::new(), vec![self.end]);
        while let Some(point) = pending.pop() {
            let fork = &self.forks[&point];
            if points.len() == self.choices.len() {
                self.choices.push(((0..fork.size).collect(), fork.options.len()));
            }
            pending.extend(self.choices[points.len()].0.iter().flat_map(|&option| &fork.options[option]).rev());
            points.push(point);
            if points.len() > MAX_STEPS {
                return Err(TooLong);
            }
        }
        Ok(points.into_iter().unique().collect())
    }

    fn advance(&mut self) {
        while let Some((taken, options)) = self.choices.last_mut() {
            let size = taken.len();
            if let Some(movable) = (0..size).rfind(|&place| taken[place] < *options - (size - place)) {
                let first = taken[movable] + 1;
                taken[movable..].iter_mut().zip(first..).for_each(|(option, next)| *option = next);
                return;
            }
            self.choices.pop();
        }
        self.is_finished = true;
    }
}

impl Iterator for Odometer {
    type Item = Result<Vec<PointId>, TooLong>;

    fn next(&mut self) -> Option<Self::Item> {
        let path = (!self.is_finished).then(|| self.walk())?;
        self.advance();
        Some(path)
    }
}

fn fork_at(base: &RuleBase, graph: &Graph, values: &IdMap<NameId, Values>, point: PointId) -> Fork {
    let inputs = graph.inputs(point).iter();
    let each = |size| Fork { options: inputs.clone().map(|link| vec![link.from]).collect(), size };
    let nothing = |size| Fork { options: Vec::new(), size };
    match *graph.point(point) {
        Point::Value(..) => {
            let rules = inputs.clone().filter(|link| link.from == graph.of_item(link.item).start);
            Fork { options: rules.map(|link| vec![link.from]).collect(), size: 1 }
        }
        Point::Finding(_) | Point::Default(_) => nothing(0),
        Point::Part(.., Shape::And) => each(inputs.len()),
        Point::Part(.., Shape::Or) => each(1),
        Point::Part(.., Shape::AtLeast(needed)) => each(needed as usize),
        Point::Part(id, node, Shape::Leaf) => match base.item(id).nodes[node].expr {
            Expr::Known(name) | Expr::Certainty(name, ..) if base.is_dangling(name) => nothing(1),
            _ => nothing(0),
        },
        Point::Part(id, node, Shape::Comparison) => {
            let Ok(found) = Combinations::of(base, &base.item(id).nodes, node, |name| &values[name]) else {
                return nothing(1);
            };
            let points = |places: &[usize]| {
                found
                    .names
                    .iter()
                    .zip(places)
                    .map(|(&name, &place)| graph.of_name(name).start + place as PointId)
                    .collect()
            };
            Fork { options: found.iter().map(points).collect(), size: 1 }
        }
    }
}
