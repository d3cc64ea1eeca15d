//! Cutting the cases of a large table into cells that few rules reach into. A solver's work on a whole table grows
//! with the square of its size, and on the cells only in step with it.

use itertools::Itertools;
use rulelens_model::{Cut, ItemId, Literal, NameId, RuleBase, Type, ValueSet};

use super::extent::demands;

/// Cutting stops at this many rules.
const FEWEST: usize = 48;

pub(crate) struct Cell {
    /// Every case is in exactly one cell.
    pub(crate) bounds: Vec<Literal>,
    /// Ascending. No other rule matches in the cell.
    pub(super) places: Vec<u32>,
}

/// The first and the last of some stretches between cuts.
type Reach = (usize, usize);

struct Axis {
    name: NameId,
    /// Ascending. Stretch `i` ends at cut `i`.
    cuts: Vec<Cut>,
    /// Its values are only told apart, so no bound may speak of their order.
    is_nominal: bool,
    /// For each rule.
    reaches: Vec<Reach>,
}

pub(super) fn cut_up(base: &RuleBase, rules: &[ItemId], names: &[NameId]) -> Vec<Cell> {
    let axes = names.iter().filter_map(|&name| Axis::new(base, rules, name)).collect_vec();
    let everywhere = axes.iter().map(|axis| (0, axis.cuts.len())).collect_vec();
    let (mut cells, mut pending) = (Vec::new(), vec![(everywhere, (0..rules.len() as u32).collect_vec())]);
    while let Some((reaches, places)) = pending.pop() {
        let splits = axes.iter().zip(&reaches).enumerate().filter(|_| places.len() > FEWEST);
        let splits = splits.filter_map(|(index, (axis, &reach))| Some((axis.best_split(&places, reach)?, index)));
        let Some(((_, last), index)) = splits.min() else {
            let bounds = axes.iter().zip(reaches).filter_map(|(axis, reach)| axis.bound(reach)).collect();
            cells.push(Cell { bounds, places });
            continue;
        };
        for half in [(last + 1, reaches[index].1), (reaches[index].0, last)] {
            let is_in = |place: &u32| {
                let (first, last) = axes[index].reaches[*place as usize];
                first <= half.1 && half.0 <= last
            };
            let mut reaches = reaches.clone();
            reaches[index] = half;
            pending.push((reaches, places.iter().copied().filter(is_in).collect()));
        }
    }
    cells
}

impl Axis {
    fn new(base: &RuleBase, rules: &[ItemId], name: NameId) -> Option<Self> {
        let is_nominal = match base.declaration(name)?.ty {
            Type::Int(..) | Type::Number(..) | Type::Date(..) => false,
            Type::Text | Type::Listed(_) | Type::YesNo => true,
            Type::Like(_) | Type::Any => return None,
        };
        let ends = |&rule: &ItemId| {
            let mut own = demands(base.item(rule), |_| false).into_iter().filter(|(tested, _)| *tested == name);
            let set = own.find_map(|(_, set)| set.filter(|set| !is_nominal || set.is_finite()));
            let intervals = set.map(ValueSet::intervals).unwrap_or_default();
            (intervals.first().and_then(|first| first.0.clone()), intervals.last().and_then(|last| last.1.clone()))
        };
        let ends = rules.iter().map(ends).collect_vec();
        let mut cuts = ends.iter().flat_map(|(low, high)| [low, high]).flatten().cloned().collect_vec();
        if is_nominal {
            // A bound lists values, so those in the middle of a rule's set need their cuts too.
            let sets = rules.iter().flat_map(|&rule| demands(base.item(rule), |_| false));
            let sets = sets.filter_map(|(tested, set)| set.filter(|set| tested == name && set.is_finite()));
            cuts.extend(sets.flat_map(ValueSet::intervals).filter_map(|(low, _)| low));
        }
        cuts.sort_unstable();
        cuts.dedup();
        let place = |cut: &Cut| cuts.partition_point(|other| other < cut);
        let reach = |(low, high): &(Option<Cut>, Option<Cut>)| {
            (low.as_ref().map_or(0, |cut| place(cut) + 1), high.as_ref().map_or(cuts.len(), place))
        };
        let reaches = ends.iter().map(reach).collect();
        Some(Self { name, cuts, is_nominal, reaches })
    }

    /// The cost of the best split, and the last stretch of its lower half. Few rules may reach into both halves.
    fn best_split(&self, places: &[u32], (first, last): Reach) -> Option<(usize, usize)> {
        let reaches = || places.iter().map(|&place| self.reaches[place as usize]);
        let (starts, ends) = (reaches().map(|it| it.0).sorted_unstable(), reaches().map(|it| it.1).sorted_unstable());
        let (starts, ends, all) = (starts.as_slice(), ends.as_slice(), places.len());
        let splits = ends.iter().copied().dedup().filter(|end| (first..last).contains(end)).filter_map(|end| {
            let lower = starts.partition_point(|&start| start <= end);
            let upper = all - ends.partition_point(|&other| other <= end);
            let is_worthwhile = lower + upper <= all + all / 6 && lower.max(upper) <= all - all / 10;
            is_worthwhile.then_some((lower * lower + upper * upper, end))
        });
        splits.min()
    }

    /// The highest cell takes all that the others leave: an unknown value, and any that no rule names.
    fn bound(&self, (first, last): Reach) -> Option<Literal> {
        let values = |(first, last): Reach| match self.is_nominal {
            true => {
                let starts = self.cuts[first.saturating_sub(1)..last].iter().filter(|cut| !cut.above);
                ValueSet::of(starts.map(|cut| cut.value.clone()))
            }
            false => ValueSet::between(self.cuts[..first].last().cloned(), Some(self.cuts[last].clone())),
        };
        match last < self.cuts.len() {
            true => Some(Literal { name: self.name, set: values((first, last)), holds: true }),
            false => Some(Literal { name: self.name, set: values((0, first.checked_sub(1)?)), holds: false }),
        }
    }
}
