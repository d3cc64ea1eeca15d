//! Covering arrays for a rule base, and how much of one a suite already is.

use std::cmp::Reverse;

use itertools::Itertools;
use rulelens_engine::{Facts, Lanes, Statuses, Words};
use rulelens_logic::Limits;
use rulelens_model::{Given, Group, Item, RuleBase, ValueNotes};
use rustc_hash::FxHashMap;

use super::array::{Census, Family, Greedy, Ledger, Search, Watch, prefer};
use super::factor::{Operands, factors};
use super::parts::{Part, admit, divide};
use super::space::Space;
use super::validity::{Answer, Choice, Finder, Row};
use super::{Existing, Refusal};

pub const MAX_STRENGTH: usize = 6;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Effort {
    #[default]
    Normal,
    High,
}

impl Effort {
    /// The most steps, those that set up the search included. One is about two nanoseconds' work.
    fn limit(self) -> u64 {
        match self {
            Self::Normal => 300_000_000,
            Self::High => 4_000_000_000,
        }
    }

    /// The steps of search that an array of this size is worth.
    fn worth(self, tuples: u64, cells: u64) -> u64 {
        match self {
            Self::Normal => (tuples * 500).max(cells * 1_000).max(12_000_000),
            Self::High => tuples * 1_000_000,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Request {
    /// Past the number of factors it means every combination.
    pub strength: usize,
    /// Beside those that the model itself declares.
    pub groups: Vec<Group>,
    /// The constraints are ignored.
    pub includes_invalid: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TupleCoverage {
    pub strength: usize,
    pub covered: u64,
    pub uncovered: u64,
    pub infeasible: u64,
    /// The solver's budget ran out on these.
    pub undecided: u64,
    /// A few of the uncovered, in words.
    pub examples: Vec<String>,
}

pub struct Covering {
    /// What the suite lacks. Each case gives every finding, as they stand in the source.
    pub cases: Vec<Vec<Given>>,
    /// Of the suite, before those are added.
    pub before: TupleCoverage,
}

pub struct Plan<'a> {
    pub(super) base: &'a RuleBase,
    /// The factors with most levels come first.
    space: Space,
    parts: Vec<Part>,
    request: Request,
    limits: Limits<'a>,
}

impl<'a> Plan<'a> {
    pub fn new(base: &'a RuleBase, request: &Request, limits: Limits<'a>) -> Result<Self, Refusal> {
        let mut rules = base.clone();
        if request.includes_invalid {
            base.items_in_order(Item::constrains).into_iter().for_each(|constraint| rules.remove(constraint));
            rules.commit();
        }
        let mut factors = factors(base, Operands::Sampled, limits)?;
        factors.sort_by_key(|factor| Reverse(factor.levels.len()));
        let sizes = factors.iter().map(|factor| factor.levels.len()).collect_vec();
        let declared = base.dialect.combining.iter().flat_map(|combining| &combining.groups);
        let groups = declared.chain(&request.groups).map(|group| {
            let members = factors.iter().positions(|factor| group.findings.contains(&factor.name)).collect_vec();
            (members, group.strength)
        });
        let mut families: Vec<Family> = Vec::new();
        for (factors, strength) in [((0..sizes.len()).collect(), request.strength)].into_iter().chain(groups) {
            let family = Family { strength: strength.min(factors.len()), factors };
            if strength == 0 || family.strength > MAX_STRENGTH {
                return Err(Refusal::Strength(strength));
            }
            if families.first().is_none_or(|all| family.strength > all.strength) && !families.contains(&family) {
                families.push(family);
            }
        }
        admit(&families, &sizes)?;
        let space = Space::new(rules, factors, &[])?;
        let mut plan = Self { base, space, parts: Vec::new(), request: request.clone(), limits };
        let notes = (0..plan.width()).flat_map(|factor| plan.space.formula.choices(factor).zip(plan.notes(factor)));
        let negatives = notes.filter(|(_, notes)| notes.is_negative).map(|(choice, _)| choice).collect_vec();
        plan.parts = divide(&plan.space.formula, &families, &negatives);
        Ok(plan)
    }

    /// How many things are combined. No strength above it asks for more.
    pub fn width(&self) -> usize {
        self.space.factors.len()
    }

    /// The levels of those cases of a batch that count.
    pub(super) fn rows(&self, facts: &impl Facts<Words>, statuses: &Statuses, lanes: Lanes) -> Vec<Row> {
        let invalid = if self.request.includes_invalid { statuses.invalid } else { Lanes::NONE };
        self.space.rows(facts, (statuses.ok | statuses.conflict | invalid) & lanes)
    }

    pub fn measure(&self, suite: &Existing) -> Result<TupleCoverage, Refusal> {
        Ok(self.run(suite, None, 0, &|_, _| ())?.before)
    }

    /// `progress` gets how much of the present stage is done, and of how much.
    pub fn cover(
        &self,
        suite: &Existing,
        effort: Effort,
        seed: u64,
        progress: &dyn Fn(usize, usize),
    ) -> Result<Covering, Refusal> {
        self.run(suite, Some(effort), seed, progress)
    }

    fn run(
        &self,
        suite: &Existing,
        effort: Option<Effort>,
        seed: u64,
        progress: &dyn Fn(usize, usize),
    ) -> Result<Covering, Refusal> {
        let (formula, watch) = (&self.space.formula, Watch { cancel: self.limits.cancel, progress });
        let tuples: u64 = self.parts.iter().map(|part| part.tuples).sum();
        let mut solver = self.space.solver(self.limits);
        let (mut rows, mut before, mut has_rows) = (Vec::new(), TupleCoverage::default(), false);
        for part in &self.parts {
            let mut finder = match Finder::new(formula, &mut solver, part.wishes.clone(), seed) {
                Answer::Found(finder) => finder,
                Answer::Impossible => continue,
                Answer::Undecided if self.limits.is_cancelled() => return Err(Refusal::Cancelled),
                Answer::Undecided => return Err(Refusal::Undecided),
            };
            has_rows = true;
            let belongs = |row: &&Row| part.wishes.iter().all(|&(choice, is_made)| formula.has(row, choice) == is_made);
            let kept = suite.rows.iter().filter(belongs).cloned().collect_vec();
            let start = Greedy::new(&mut finder).build(&part.families, &kept, &watch).ok_or(Refusal::Cancelled)?;
            self.enter(&start.census, &mut before);
            let Some(effort) = effort else { continue };
            let share = |steps: u64| (u128::from(steps) * u128::from(part.tuples) / u128::from(tuples.max(1))) as u64;
            let limit = share(effort.limit());
            let worth = share(effort.worth(tuples, (start.rows.len() * formula.visible) as u64));
            let open =
                |rows: &[Row]| Ledger::new(formula, &part.families, [&kept, rows].concat(), kept.len(), limit, &watch);
            let mut added = start.rows;
            if let Some(ledger) = (added.len() > start.floor).then(|| open(&added)).flatten() {
                let budget = limit.min(ledger.scanner.work + worth);
                let search = Search::new(ledger, kept.len(), finder.root.clone(), finder.rng.fork());
                added = search.shrink(start.floor, budget, &watch).ok_or(Refusal::Cancelled)?;
            }
            if let Some(weights) = self.weights()
                && let Some(ledger) = open(&added)
            {
                added = prefer(ledger, kept.len(), finder.root, &weights, &mut finder.rng);
            }
            rows.push(added);
        }
        if !has_rows {
            return Err(self.space.emptiness());
        }
        before.strength = self.request.strength;
        before.infeasible = tuples.saturating_sub(before.covered + before.uncovered + before.undecided);
        Ok(Covering { cases: rows.into_iter().flat_map(|rows| self.cases(rows)).collect(), before })
    }

    /// In the order of the findings and of their values, which is the easiest to read.
    fn cases(&self, mut rows: Vec<Row>) -> Vec<Vec<Given>> {
        let factors = &self.space.factors;
        let order =
            (0..factors.len()).sorted_by_key(|&factor| self.base.name_position(factors[factor].name)).collect_vec();
        rows.sort_by(|a, b| order.iter().map(|&factor| a[factor]).cmp(order.iter().map(|&factor| b[factor])));
        let places: FxHashMap<_, _> =
            order.iter().enumerate().map(|(place, &factor)| (factors[factor].name, place)).collect();
        let mut cases = rows.iter().map(|row| self.space.case(row)).collect_vec();
        cases.iter_mut().for_each(|case| case.sort_by_cached_key(|given| places[&given.name]));
        cases
    }

    fn enter(&self, census: &Census, coverage: &mut TupleCoverage) {
        let Space { formula, factors, .. } = &self.space;
        coverage.covered += census.covered;
        coverage.uncovered += census.uncovered;
        coverage.undecided += census.undecided;
        let range =
            |&choice: &Choice| &factors[formula.factor(choice)].levels[usize::from(formula.level(choice))].range;
        let describe = |tuple: &Vec<Choice>| {
            let ranges = tuple.iter().map(range).sorted_by_key(|range| self.base.name_position(range.name));
            ranges.map(|range| range.describe(self.base)).join(", ")
        };
        if coverage.examples.is_empty() {
            coverage.examples = census.examples.iter().map(describe).collect();
        }
    }

    fn notes(&self, factor: usize) -> &[ValueNotes] {
        let combining = self.base.dialect.combining.as_ref();
        combining
            .and_then(|combining| combining.values.get(&self.space.factors[factor].name))
            .map_or(&[], Vec::as_slice)
    }

    fn weights(&self) -> Option<Vec<Vec<u64>>> {
        let of = |factor| self.notes(factor).iter().map(|notes| u64::from(notes.weight)).collect_vec();
        let uneven = |weights: Vec<u64>| if weights.iter().all_equal() { Vec::new() } else { weights };
        Some((0..self.width()).map(of).map(uneven).collect_vec()).filter(|all| all.iter().any(|it| !it.is_empty()))
    }
}
