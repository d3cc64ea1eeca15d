//! Seeding faults into the rules, to see which of them the tests miss.

mod faults;

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};

use fastrand::Rng;
use itertools::Itertools;
use rayon::prelude::*;
use rulelens_engine::View;
use rulelens_logic::Search;
use rulelens_model::{ItemKind, RuleBase};

pub use faults::{Kind, Mutant};

use crate::difference::{Contrast, Difference};
use crate::search::Space;
use crate::suite::{Cases, Suite, TableNotes, Verdicts, Visitor, stream};
use crate::variant::{Knots, Variant};
use crate::{Cancelled, Context, Progress};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fate {
    /// A case that does not fail on the rules as they are fails on it.
    Killed,
    /// Proved to change the result of no case that a test could pass on.
    Equivalent,
    /// With a case that would kill it.
    Survived(Difference),
    /// It survived, and neither such a case nor a proof was found.
    Undecided,
}

pub struct Mutation {
    /// As they stand in the source.
    pub mutants: Vec<(Mutant, Fate)>,
    /// How many cases fail or are refused as it is, and so can kill nothing. Cases after the last kill are not run.
    pub failing: u64,
    pub tables: Vec<TableNotes>,
}

/// Every mutant of the rule base, or a seeded sample of at most `most`.
pub fn mutants(base: &RuleBase, most: Option<usize>, seed: u64) -> Vec<Mutant> {
    let mut items =
        base.items_in_order(|it| matches!(it.kind, ItemKind::Rule(_) | ItemKind::Default(_) | ItemKind::Constraint(_)));
    items.retain(|id| !base.dialect.structural.contains(id));
    let all = items.into_iter().flat_map(|id| Mutant::all_of(base, id));
    let Some(most) = most else { return all.collect() };
    let sample = Rng::with_seed(seed).choose_multiple(all.enumerate(), most);
    sample.into_iter().sorted_by_key(|(place, _)| *place).map(|(_, mutant)| mutant).collect()
}

/// How many of the mutants the suite kills. Nothing is proved, so this is quick.
pub fn kills(context: &Context, suite: &Suite, mutants: &[Mutant]) -> Result<usize, Cancelled> {
    Ok(mutants.len() - Hunt::run(context, suite, mutants)?.0.alive.len())
}

pub fn mutate(context: &Context, suite: &Suite, mutants: Vec<Mutant>) -> Result<Mutation, Cancelled> {
    let base = context.base();
    let (Hunt { alive, failing, .. }, tables) = Hunt::run(context, suite, &mutants)?;
    let (space, done) = (Space::new(context), AtomicUsize::new(0));
    let contrast = Contrast::new(&space);
    let judged = each_variant(base, &mutants, &alive, |variant| {
        context.report(Progress::Proofs(done.fetch_add(1, Ordering::Relaxed), alive.len()))?;
        Ok(match contrast.difference(variant) {
            Search::Found(difference) => Fate::Survived(difference),
            Search::Impossible => Fate::Equivalent,
            Search::Unconfirmed | Search::Undecided => Fate::Undecided,
        })
    });
    let mut fates = vec![Fate::Killed; mutants.len()];
    for (&place, fate) in alive.iter().zip(judged) {
        fates[place] = fate?;
    }
    Ok(Mutation { mutants: mutants.into_iter().zip(fates).collect(), failing, tables })
}

/// Each thread seeds one fault after another into its own copy of the rule base, and takes it out again.
fn each_variant<T: Send>(
    base: &RuleBase,
    mutants: &[Mutant],
    places: &[usize],
    work: impl Fn(Variant) -> T + Sync,
) -> Vec<T> {
    let shares = places.par_chunks(places.len().div_ceil(rayon::current_num_threads()).max(1));
    let work_share = |share: &[usize]| {
        let mut copy = base.clone();
        let mut work_one = |mutant: &Mutant| {
            let (item, original) = (mutant.item, base.item(mutant.item));
            if let Some(omission) = mutant.omission() {
                return work(Variant { view: View::from(base).trying(omission), item });
            }
            copy.replace(item, mutant.rewritten(original).unwrap_or_else(|| original.clone()));
            copy.commit();
            let result = work(Variant { view: View::from(&copy), item });
            copy.replace(item, original.clone());
            result
        };
        share.iter().map(|&place| work_one(&mutants[place])).collect_vec()
    };
    shares.flat_map_iter(work_share).collect()
}

struct Hunt<'a> {
    base: &'a RuleBase,
    knots: Knots,
    mutants: &'a [Mutant],
    /// Ascending.
    alive: Vec<usize>,
    failing: u64,
}

impl<'a> Hunt<'a> {
    fn run(context: &Context<'a>, suite: &Suite, mutants: &'a [Mutant]) -> Result<(Self, Vec<TableNotes>), Cancelled> {
        let base = context.base();
        let mut hunt = Self { base, knots: Knots::of(base), mutants, alive: (0..mutants.len()).collect(), failing: 0 };
        let (_, tables) = stream(context, suite, &mut hunt)?;
        Ok((hunt, tables))
    }
}

impl Visitor for Hunt<'_> {
    type Worker = ();
    /// The mutants that a batch kills, ascending, and how many of its cases fail anyway.
    type Output = (Vec<usize>, usize);

    fn visit(&self, _: &mut (), cases: &Cases) -> Self::Output {
        let failed = Verdicts::of(self.base, cases.batch, cases.origin, &cases.statuses).failed;
        let is_killed = |variant: Variant| !(variant.verdicts(cases, &self.knots).failed & !failed).is_empty();
        let killed = self.alive.iter().zip(each_variant(self.base, self.mutants, &self.alive, is_killed));
        (
            killed.filter_map(|(&place, is_killed)| is_killed.then_some(place)).collect(),
            failed.count() + cases.refusals.len(),
        )
    }

    fn merge(&mut self, (killed, failing): Self::Output) -> ControlFlow<()> {
        self.failing += failing as u64;
        self.alive.retain(|place| killed.binary_search(place).is_err());
        if self.alive.is_empty() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}
