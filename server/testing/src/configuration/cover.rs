//! Covering arrays for a rule base, and how much of one a suite already is.

use std::cmp::Reverse;

use itertools::Itertools;
use rulelens_engine::{Lanes, Statuses};
use rulelens_logic::Limits;
use rulelens_model::{Given, Group, Item, RuleBase, ValueNotes};
use rustc_hash::FxHashMap;

use super::array::{Census, Family, Fixed, Greedy, Ledger, Search, Start, Watch, prefer};
use super::factor::{Operands, factors};
use super::parts::{Part, admit, divide};
use super::space::Space;
use super::validity::{Answer, Choice, Finder, Row};
use super::{Effort, Existing, Refusal, Remark};

pub const MAX_STRENGTH: usize = 6;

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
    /// The cases of the tables that are extended, in their order, with values for what they left open.
    pub kept: Vec<Vec<Given>>,
    pub remarks: Vec<Remark>,
    /// What the suite lacks. Each case gives every finding, as they stand in the source.
    pub cases: Vec<Vec<Given>>,
    /// Of the suite, before those are added.
    pub before: TupleCoverage,
}

pub struct Plan<'a> {
    pub(super) base: &'a RuleBase,
    /// The factors with most levels come first.
    pub(super) space: Space,
    parts: Vec<Part>,
    pub(super) request: Request,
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

    /// The cases of a batch whose tuples count as covered.
    pub(super) fn counted(&self, statuses: &Statuses) -> Lanes {
        let invalid = if self.request.includes_invalid { statuses.invalid } else { Lanes::NONE };
        statuses.ok | statuses.conflict | invalid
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
        let mut solver = self.space.solver(self.limits);
        let (mut cases, mut completed, mut before) = (Vec::new(), FxHashMap::default(), None);
        for part in &self.parts {
            let mut finder = match Finder::new(formula, &mut solver, part.wishes.clone(), seed) {
                Answer::Found(finder) => finder,
                Answer::Impossible => continue,
                Answer::Undecided if self.limits.is_cancelled() => return Err(Refusal::Cancelled),
                Answer::Undecided => return Err(Refusal::Undecided),
            };
            let whole = suite.rows.iter().filter(|row| part.admits(|choice| formula.has(row, choice)));
            let (mut places, mut partial) = (Vec::new(), Vec::new());
            for (place, seed) in suite.seeds.iter().enumerate() {
                if let Some(choices) = seed.choices().filter(|choices| part.admits(|it| choices.contains(&it)))
                    && let Answer::Found(row) = finder.find(choices)
                {
                    places.push(place);
                    partial.push((choices.to_vec(), row.clone()));
                }
            }
            let fixed = Fixed { whole: whole.cloned().collect(), partial };
            let start = Greedy::new(&mut finder).build(&part.families, &fixed, &watch).ok_or(Refusal::Cancelled)?;
            self.enter(&start.census, before.get_or_insert_default());
            let Some(effort) = effort else { continue };
            let mut rows = self.improve(part, &fixed, start, finder, effort, &watch).ok_or(Refusal::Cancelled)?;
            completed.extend(places.into_iter().zip(rows.drain(..fixed.partial.len())));
            cases.extend(self.cases(rows));
        }
        let mut before = before.ok_or_else(|| self.space.emptiness())?;
        before.strength = self.request.strength;
        before.infeasible = self.tuples().saturating_sub(before.covered + before.uncovered + before.undecided);
        let (kept, remarks) = self.keep(&suite.seeds, &completed);
        Ok(Covering { kept, remarks, cases, before })
    }

    fn tuples(&self) -> u64 {
        self.parts.iter().map(|part| part.tuples).sum()
    }

    /// Takes rows out of a part's first array, and gives the cells that are to spare to the weights. `None` if cancelled.
    fn improve(
        &self,
        part: &Part,
        fixed: &Fixed,
        start: Start,
        mut finder: Finder,
        effort: Effort,
        watch: &Watch,
    ) -> Option<Vec<Row>> {
        let (formula, tuples, mut rows) = (&self.space.formula, self.tuples(), start.rows);
        let share = |steps: u64| (u128::from(steps) * u128::from(part.tuples) / u128::from(tuples.max(1))) as u64;
        let (limit, worth) =
            (share(effort.limit()), share(effort.worth(tuples, rows.len() as u64, formula.visible as u64)));
        let open = |rows: &[Row]| Ledger::new(formula, &part.families, fixed, rows, limit, watch);
        if let Some(ledger) = (rows.len() > start.floor).then(|| open(&rows)).flatten() {
            let budget = limit.min(ledger.scanner.work + worth);
            rows = Search::new(ledger, finder.root.clone(), finder.rng.fork()).shrink(start.floor, budget, watch)?;
        }
        if let Some(weights) = self.weights()
            && let Some(ledger) = open(&rows)
        {
            rows = prefer(ledger, finder.root, &weights, &mut finder.rng);
        }
        Some(rows)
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
