//! Counting valid rows without listing them: one binary decision diagram for each set of factors that clauses tie
//! together.

use biodivine_lib_bdd::{Bdd, BddVariable, BddVariableSet, op_function};
use itertools::Itertools;
use num_bigint::BigUint;
use rulelens_logic::Limits;

use super::Refusal;
use super::validity::{Domains, Formula, Term};

/// The most nodes in one diagram, and in all that are built.
const MAX_NODES: usize = 2_000_000;
const MAX_WORK: usize = 60_000_000;

/// `weight` says how many configurations a level of a visible factor stands for.
pub fn count(formula: &Formula, weight: impl Fn(usize, u16) -> u64, limits: Limits) -> Result<BigUint, Refusal> {
    let Some(root) = Domains::new(formula) else { return Ok(BigUint::ZERO) };
    let is_settled = |term: &Term| root.levels(term.factor as usize).all(|level| term.covers(level));
    let open = formula.clauses.iter().filter(|clause| !clause.iter().any(is_settled));
    let clauses =
        open.map(|clause| clause.iter().copied().filter(|term| root.allows(term)).collect_vec()).collect_vec();
    let weights = |factor| {
        root.levels(factor)
            .map(|level| (level, if factor < formula.visible { weight(factor, level) } else { 1 }))
            .collect()
    };
    let mut counter = Counter {
        levels: (0..formula.sizes.len()).map(weights).collect(),
        variables: vec![Vec::new(); formula.sizes.len()],
        work: 0,
        limits,
    };
    let mut product = BigUint::from(1u8);
    for (factors, clauses) in components(formula, &clauses) {
        product *=
            if clauses.is_empty() { counter.total(factors[0]).into() } else { counter.count(&factors, clauses)? };
    }
    Ok(product)
}

type Component<'a> = (Vec<usize>, Vec<&'a [Term]>);

/// Factors keep their order, except that a hidden one follows the last of those that it is made of.
fn components<'a>(formula: &Formula, clauses: &'a [Vec<Term>]) -> Vec<Component<'a>> {
    let size = formula.sizes.len();
    let mut sets = petgraph::unionfind::UnionFind::new(size);
    let mut places = (0..size).map(|factor| if factor < formula.visible { factor } else { 0 }).collect_vec();
    let last = |clause: &[Term]| clause.iter().map(|term| term.factor as usize).max().unwrap_or(0);
    for clause in clauses.iter().sorted_by_key(|clause| last(clause)) {
        let last = last(clause);
        for factor in clause.iter().map(|term| term.factor as usize) {
            sets.union(factor, last);
            if last >= formula.visible {
                places[last] = places[last].max(places[factor]);
            }
        }
    }
    let mut components = vec![Component::default(); size];
    (0..size).sorted_by_key(|&factor| places[factor]).for_each(|factor| components[sets.find(factor)].0.push(factor));
    clauses.iter().for_each(|clause| components[sets.find(last(clause))].1.push(clause));
    components.retain(|(factors, _)| !factors.is_empty());
    components
}

/// A factor is a binary number, and each of its levels is as long a run of numbers as its weight.
struct Counter<'a> {
    levels: Vec<Vec<(u16, u64)>>,
    /// Highest digit first.
    variables: Vec<Vec<BddVariable>>,
    work: usize,
    limits: Limits<'a>,
}

impl Counter<'_> {
    fn total(&self, factor: usize) -> u128 {
        self.levels[factor].iter().map(|&(_, weight)| u128::from(weight)).sum()
    }

    fn count(&mut self, factors: &[usize], clauses: Vec<&[Term]>) -> Result<BigUint, Refusal> {
        let digits =
            factors.iter().map(|&factor| self.total(factor).next_power_of_two().ilog2() as usize).collect_vec();
        let width = u16::try_from(digits.iter().sum::<usize>()).ok().filter(|&width| width < u16::MAX - 1);
        let set = BddVariableSet::new_anonymous(width.ok_or(Refusal::CountBudget)?);
        let mut variables = set.variables().into_iter();
        for (&factor, digits) in factors.iter().zip(digits) {
            self.variables[factor] = variables.by_ref().take(digits).collect();
        }
        let mut parts = factors.iter().map(|&factor| self.below(&set, factor, self.total(factor))).collect_vec();
        for clause in clauses {
            parts.push(clause.iter().fold(set.mk_false(), |any, term| any.or(&self.term(&set, term))));
        }
        // Those that start at the same variable are joined first, and then from the bottom of the diagram up.
        let top = |part: &Bdd| part.var_of(part.root_pointer());
        parts.sort_by_key(|part| std::cmp::Reverse(top(part)));
        let mut all = set.mk_true();
        for same in parts.chunk_by(|a, b| top(a) == top(b)) {
            let joined = same.iter().try_fold(set.mk_true(), |joined, part| self.both(&joined, part))?;
            all = self.both(&all, &joined)?;
        }
        Ok(all.exact_cardinality())
    }

    fn both(&mut self, a: &Bdd, b: &Bdd) -> Result<Bdd, Refusal> {
        if self.limits.is_cancelled() {
            return Err(Refusal::Cancelled);
        }
        self.work += a.size() + b.size();
        let both = (self.work <= MAX_WORK).then(|| Bdd::binary_op_with_limit(MAX_NODES, a, b, op_function::and));
        both.flatten().ok_or(Refusal::CountBudget)
    }

    fn term(&self, set: &BddVariableSet, term: &Term) -> Bdd {
        let (factor, mut start, mut any) = (term.factor as usize, 0, set.mk_false());
        for run in self.levels[factor].chunk_by(|a, b| term.covers(a.0) == term.covers(b.0)) {
            let end = start + run.iter().map(|&(_, weight)| u128::from(weight)).sum::<u128>();
            if term.covers(run[0].0) {
                any = any.or(&self.below(set, factor, end).and_not(&self.below(set, factor, start)));
            }
            start = end;
        }
        any
    }

    fn below(&self, set: &BddVariableSet, factor: usize, bound: u128) -> Bdd {
        let variables = &self.variables[factor];
        if bound >> variables.len() != 0 {
            return set.mk_true();
        }
        variables.iter().rev().enumerate().fold(set.mk_false(), |lower_digits_suffice, (place, &variable)| {
            let is_zero = set.mk_literal(variable, false);
            if bound >> place & 1 == 1 { is_zero.or(&lower_digits_suffice) } else { is_zero.and(&lower_digits_suffice) }
        })
    }
}
