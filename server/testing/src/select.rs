//! Choosing, from a pool of cases, a few with all of the pool's coverage.
//!
//! The pool streams past once, and only promising cases are kept: those that add coverage when they come, the first
//! to conclude each class alone, and the busiest. Barr's five heuristics choose among those, then set cover reduces.

use std::collections::BTreeMap;
use std::ops::{ControlFlow, Range};
use std::path::Path;

use itertools::Itertools;
use rulelens_engine::Lanes;
use rulelens_formats::cases::Fault;
use rulelens_model::graph::Point;
use rulelens_model::{Role, RuleBase};

use crate::measures::{Goal, GoalId, Measure, Obligations, Standing, Truths, Watch, rules_that_invalidate};
use crate::set_cover::{Met, by_lane, greedy, reduce};
use crate::suite::{Cases, Origin, Suite, TableNotes, Verdicts, Visitor, stream};
use crate::{Cancelled, Context};

/// What the cases that are kept for being busy may take, in bits.
const BUSY_BITS: usize = 1 << 29;
const MOST_BUSY: usize = 16_384;
const MOST_FAULTS: usize = 1000;

pub struct Selection {
    /// The rows to keep, ascending.
    pub rows: Vec<u64>,
    /// How many cases each of the five heuristics chose, and then how many the other measures needed.
    pub chosen: [usize; 6],
    pub pool: u64,
    /// For each measure, how many obligations the pool covers, and so the selection, and how many there are.
    pub coverage: Vec<(Measure, usize, usize)>,
    pub too_large: Vec<Measure>,
    pub notes: TableNotes,
    /// How many rows are bad, and the first of them.
    pub refused: (u64, Vec<Fault>),
}

pub fn select(context: &Context, pool: &Path) -> Result<Selection, Cancelled> {
    let base = context.base();
    let obligations = Obligations::new(base, &Measure::ALL);
    let total = obligations.ids().len();
    let mut sieve = Sieve {
        base,
        obligations: &obligations,
        whole: Watch::new(base, &obligations, obligations.ids()),
        watch: Watch::new(base, &obligations, obligations.ids()),
        open: (0..total).collect(),
        room: (BUSY_BITS / total.max(1)).min(MOST_BUSY),
        needed: BTreeMap::new(),
        busy: BTreeMap::new(),
        alone: BTreeMap::new(),
        pool: 0,
        refused: (0, Vec::new()),
    };
    let (_, notes) = stream(context, &Suite { tests: Vec::new(), tables: vec![pool.into()] }, &mut sieve)?;
    let Sieve { mut needed, busy, alone, pool, refused, open: mut wanted, .. } = sieve;
    needed.extend(busy.into_iter().map(|((_, row), met)| (row.0, met)));
    let (rows, met): (Vec<u64>, Vec<Met>) = needed.into_iter().unzip();
    wanted.toggle_range(..);

    let mut chosen = alone.values().filter_map(|row| rows.binary_search(row).ok()).collect_vec();
    let (mut counts, mut open) = ([chosen.len(), 0, 0, 0, 0, 0], wanted.clone());
    chosen.iter().for_each(|&case| open.difference_with(&met[case]));
    for (stage, mut goals) in stages(base, &obligations).into_iter().enumerate() {
        goals.intersect_with(&open);
        let added = greedy(&met, 0..met.len(), &mut goals, 1);
        added.iter().for_each(|&case| open.difference_with(&met[case]));
        counts[stage + 1] = added.len();
        chosen.extend(added);
    }
    // The heuristics start from cases that do little, so a cover made from scratch is often the smaller.
    let afresh = greedy(&met, 0..met.len(), &mut wanted.clone(), 1);
    let both = chosen.iter().chain(&afresh).copied().unique().collect();
    let kept =
        [chosen, both].map(|cases| reduce(&met, cases, &wanted)).into_iter().min_by_key(Vec::len).unwrap_or_default();

    let standings =
        (0..total).map(|goal| if wanted[goal] { Standing::Covered } else { Standing::Undecided }).collect_vec();
    let scores = obligations.measures().map(|(measure, _)| (measure, obligations.score(measure, &standings)));
    Ok(Selection {
        rows: kept.into_iter().map(|case| rows[case]).sorted().collect(),
        chosen: counts,
        pool,
        coverage: scores.map(|(measure, score)| (measure, score.covered, score.covered + score.uncovered)).collect(),
        too_large: obligations.too_large.clone(),
        notes: notes.into_iter().next().unwrap_or_default(),
        refused,
    })
}

/// The goals of Barr's second to fifth heuristic, and then all.
fn stages(base: &RuleBase, obligations: &Obligations) -> [Met; 5] {
    let graph = &obligations.graph;
    let set = |ids: &mut dyn Iterator<Item = GoalId>| {
        let mut set = Met::with_capacity(obligations.ids().len());
        set.extend(ids.map(|id| id as usize));
        set
    };
    let hypotheses = graph.upstream(graph.values(base, Role::Hypothesis), &mut Vec::new());
    let feeds_hypothesis: Met = hypotheses.into_iter().map(|point| point as usize).collect();
    let direct = goals_of(obligations, Measure::EachClassEveryFinding).filter(
        |&id| matches!(obligations.goal(id), Goal::Leads { from, .. } if !feeds_hypothesis.contains(from as usize)),
    );
    [
        set(&mut goals_of(obligations, Measure::EachClass)),
        set(&mut goals_of(obligations, Measure::EachHypoth)),
        set(&mut goals_of(obligations, Measure::EachClassEverySub).chain(direct)),
        set(&mut goals_of(obligations, Measure::EachClassEveryFinding)),
        set(&mut obligations.ids()),
    ]
}

fn goals_of(obligations: &Obligations, measure: Measure) -> Range<GoalId> {
    obligations.measures().find(|(own, _)| *own == measure).map_or(0..0, |(_, ids)| ids)
}

/// How many hypotheses and classes a case concludes, and its row; the earlier of two ranks higher.
type Rank = (usize, std::cmp::Reverse<u64>);

struct Sieve<'a> {
    base: &'a RuleBase,
    obligations: &'a Obligations,
    whole: Watch<'a>,
    /// For the goals that no case has met yet.
    watch: Watch<'a>,
    open: Met,
    room: usize,
    /// By row.
    needed: BTreeMap<u64, Met>,
    busy: BTreeMap<Rank, Met>,
    /// For each class, the first row that concludes it and no other.
    alone: BTreeMap<GoalId, u64>,
    pool: u64,
    refused: (u64, Vec<Fault>),
}

#[derive(Default)]
struct Sifted {
    cases: Vec<(Rank, Met)>,
    alone: Vec<(GoalId, u64)>,
    count: usize,
    refused: Vec<Fault>,
}

impl Visitor for Sieve<'_> {
    type Worker = Truths;
    type Output = Sifted;

    fn visit(&self, truths: &mut Truths, cases: &Cases) -> Sifted {
        let (graph, ok) = (&self.obligations.graph, cases.statuses.ok);
        let Origin::Rows(_, rows) = cases.origin else { return Sifted::default() };
        truths.update(self.base, graph, cases.batch);
        let passed = Verdicts::of(self.base, cases.batch, cases.origin, &cases.statuses).passed;
        let invalidating = rules_that_invalidate(self.base, cases.batch, passed & cases.statuses.invalid).into_iter();
        let mut hits =
            invalidating.filter_map(|(rule, lanes)| Some((self.obligations.firing_of(rule)?, lanes))).collect_vec();

        let mut promising = Lanes::NONE;
        let mut note = |id: GoalId, lanes: Lanes| promising |= if self.open[id as usize] { lanes } else { Lanes::NONE };
        hits.iter().for_each(|&(id, lanes)| note(id, lanes));
        self.watch.observe(cases.batch, truths, ok, note);
        let alone = self.concluded_alone(truths, ok);
        promising |= alone.iter().map(|(_, lane)| *lane).collect();
        let mut activity = [0; Lanes::COUNT];
        for (point, lanes) in graph.points().iter().zip(&truths.lanes) {
            if let Point::Value(..) = point {
                lanes.iter().for_each(|lane| activity[lane] += 1);
            }
        }
        let rank = |lane: usize| (activity[lane], std::cmp::Reverse(rows.numbers[lane]));
        let lowest = self.busy.first_key_value().filter(|_| self.busy.len() >= self.room).map(|(rank, _)| *rank);
        promising |= ok.iter().filter(|&lane| lowest.is_none_or(|lowest| rank(lane) > lowest)).collect();

        if !promising.is_empty() {
            self.whole.observe(cases.batch, truths, ok & promising, |id, lanes| hits.push((id, lanes)));
        }
        let met = by_lane(self.open.len(), promising.iter().last().map_or(0, |lane| lane + 1), &hits);
        Sifted {
            cases: met
                .into_iter()
                .enumerate()
                .filter(|(lane, _)| promising.contains(*lane))
                .map(|(lane, met)| (rank(lane), met))
                .collect(),
            alone: alone.into_iter().map(|(class, lane)| (class, rows.numbers[lane])).collect(),
            count: rows.numbers.len(),
            refused: cases.refusals.iter().map(|(lane, cause)| Fault::new(cause).in_row(rows.numbers[*lane])).collect(),
        }
    }

    fn merge(&mut self, sifted: Sifted) -> ControlFlow<()> {
        self.pool += sifted.count as u64;
        self.refused.0 += sifted.refused.len() as u64;
        self.refused.1.extend(sifted.refused.into_iter().take(MOST_FAULTS - self.refused.1.len()));
        let (ranks, met): (Vec<Rank>, Vec<Met>) = sifted.cases.into_iter().unzip();
        let mut rows =
            greedy(&met, 0..met.len(), &mut self.open, 1).into_iter().map(|case| ranks[case].1.0).collect_vec();
        rows.extend(sifted.alone.into_iter().map(|(class, row)| *self.alone.entry(class).or_insert(row)));
        for (rank, met) in ranks.into_iter().zip(met) {
            if rows.contains(&rank.1.0) {
                self.needed.insert(rank.1.0, met);
            } else if self.busy.insert(rank, met).is_none() && self.busy.len() > self.room {
                self.busy.pop_first();
            }
        }
        self.watch.narrow(self.open.count_ones(..), |id| self.open[id as usize]);
        ControlFlow::Continue(())
    }
}

impl Sieve<'_> {
    /// For each class that lacks one, the first lane that concludes it and no other.
    fn concluded_alone(&self, truths: &Truths, ok: Lanes) -> Vec<(GoalId, usize)> {
        let classes = goals_of(self.obligations, Measure::EachClass).filter_map(|id| match self.obligations.goal(id) {
            Goal::IsTrue(point) => Some((id, truths.lanes[point as usize] & ok)),
            _ => None,
        });
        let several = Lanes::in_several(classes.clone().map(|(_, lanes)| lanes));
        let lacking = classes.filter(|(id, _)| !self.alone.contains_key(id));
        lacking.filter_map(|(id, lanes)| Some((id, (lanes & !several).iter().next()?))).collect()
    }
}
