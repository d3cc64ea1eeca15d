//! How far classes rest on the same hypotheses.

use itertools::Itertools;

use super::{Graph, Point};
use crate::{IdMap, NameId, Role, RuleBase};

/// More classes than this get their overlap only while they share little, as the work grows with the square.
pub const MAX_OVERLAP_CLASSES: usize = 1000;
const MAX_STEPS: usize = 30_000_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Overlap {
    pub class: NameId,
    /// How many hypotheses lead to the class.
    pub hypotheses: usize,
    /// The other classes that some of those lead to as well, by their place among the classes, and how many do.
    pub shared: Vec<(usize, usize)>,
}

impl Overlap {
    /// The percentage of this class's hypotheses that also lead to the class at this place, to two decimals.
    pub fn percent(&self, other: usize) -> f64 {
        match self.shared.binary_search_by_key(&other, |&(place, _)| place) {
            Ok(found) => (self.shared[found].1 as f64 * 10_000.0 / self.hypotheses as f64).round() / 100.0,
            Err(_) => 0.0,
        }
    }
}

/// One for each class, as they stand in the source. `None` past [`MAX_OVERLAP_CLASSES`].
pub fn overlaps(base: &RuleBase, graph: &Graph) -> Option<Vec<Overlap>> {
    let classes = base.names_with_role(Role::Class);
    let (mut seen, mut steps) = (Vec::new(), 0);
    let is_affordable = |steps| classes.len() <= MAX_OVERLAP_CLASSES || steps <= MAX_STEPS;
    let mut hypotheses_of = |class| {
        let cone = graph.upstream(graph.of_name(class), &mut seen);
        steps += cone.len();
        let names = cone.into_iter().filter_map(|at| match graph.point(at) {
            Point::Value(name, _) if base.role(*name) == Some(Role::Hypothesis) => Some(*name),
            _ => None,
        });
        is_affordable(steps).then(|| names.sorted_unstable().dedup().collect_vec())
    };
    let hypotheses = classes.iter().map(|&class| hypotheses_of(class)).collect::<Option<Vec<_>>>()?;
    let mut leads_to = IdMap::<NameId, Vec<u32>>::default();
    for (own, place) in hypotheses.iter().zip(0..) {
        own.iter().for_each(|&hypothesis| leads_to[hypothesis].push(place));
    }
    if !is_affordable(leads_to.iter().map(|(_, classes)| classes.len().pow(2)).sum()) {
        return None;
    }
    let mut tally = vec![0; classes.len()];
    let overlap = |(place, own): (usize, &Vec<NameId>)| {
        let mut met = Vec::new();
        let others = own.iter().flat_map(|&hypothesis| &leads_to[hypothesis]).map(|&other| other as usize);
        for other in others.filter(|&other| other != place) {
            met.extend((tally[other] == 0).then_some(other));
            tally[other] += 1;
        }
        let shared = met.into_iter().sorted_unstable().map(|other| (other, std::mem::take(&mut tally[other])));
        Overlap { class: classes[place], hypotheses: own.len(), shared: shared.collect() }
    };
    Some(hypotheses.iter().enumerate().map(overlap).collect())
}
