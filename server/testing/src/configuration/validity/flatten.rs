//! From gates to clauses. They speak of the factors themselves wherever that stays short, because a row is mended far
//! better through such clauses than through one hidden factor for each gate.

use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::formula::{Formula, Term, all_levels};
use super::netlist::{Gate, Netlist, Wire};

/// A part that takes more clauses, or more terms in all, gets a hidden factor.
const MOST_CLAUSES: usize = 128;
const MOST_TERMS: usize = 768;

type Clause = Vec<Term>;
type Clauses = Rc<[Clause]>;

struct Flattener<'a> {
    netlist: &'a Netlist,
    sizes: Vec<usize>,
    /// What it takes for each wire to be true.
    forms: FxHashMap<Wire, Clauses>,
    clauses: Vec<Clause>,
}

impl Netlist {
    /// The formula that holds where the wire is true.
    pub fn flatten(&self, goal: Wire) -> Formula {
        let mut flattener =
            Flattener { netlist: self, sizes: self.sizes.clone(), forms: FxHashMap::default(), clauses: Vec::new() };
        let (mut pending, mut seen) = (vec![goal], FxHashSet::default());
        while let Some(wire) = pending.pop() {
            match &self.gates[wire.gate()] {
                _ if !seen.insert(wire) => {}
                Gate::All(inputs) if !wire.is_inverted() => pending.extend(inputs.iter().rev()),
                _ => {
                    flattener.work_out(wire);
                    flattener.clauses.extend_from_slice(&flattener.forms[&wire]);
                }
            }
        }
        Formula::new(flattener.sizes, self.sizes.len(), flattener.clauses.into_iter().unique().collect())
    }
}

impl Flattener<'_> {
    /// Gives the wire its form, after those that it is made of.
    fn work_out(&mut self, wire: Wire) {
        // With each wire, whether its parts are ready.
        let mut pending = vec![(wire, false)];
        while let Some((wire, has_parts)) = pending.pop() {
            if self.forms.contains_key(&wire) {
                continue;
            }
            let parts = self.parts(wire);
            if !has_parts {
                pending.push((wire, true));
                pending.extend(parts.into_iter().map(|part| (part, false)));
                continue;
            }
            match self.combine(wire, &parts) {
                Ok(form) => drop(self.forms.insert(wire, form.into())),
                Err(largest) if self.forms.contains_key(&!largest) => {
                    self.hide(largest);
                    pending.push((wire, true));
                }
                Err(largest) => pending.extend([(wire, true), (!largest, false)]),
            }
        }
    }

    /// All of them make a plain wire true, and any of them an inverted one.
    fn parts(&self, wire: Wire) -> Vec<Wire> {
        match &self.netlist.gates[wire.gate()] {
            Gate::All(inputs) => inputs.iter().map(|&input| if wire.is_inverted() { !input } else { input }).collect(),
            Gate::Within(..) => Vec::new(),
        }
    }

    /// The wire's form, or the part that must be hidden first.
    fn combine(&self, wire: Wire, parts: &[Wire]) -> Result<Vec<Clause>, Wire> {
        if let Some((factor, levels)) = self.netlist.as_levels(wire) {
            let terms = (0..).zip(levels).map(|(block, levels)| Term { factor: factor as u32, block, levels });
            return Ok(vec![terms.filter(|term| term.levels != 0).collect()]);
        }
        let forms = || parts.iter().map(|part| &self.forms[part]);
        if !wire.is_inverted() {
            let large = parts.iter().find(|part| is_large(&self.forms[part]) && self.is_compound(**part));
            return large
                .map_or_else(|| Ok(forms().flat_map(|form| form.iter().cloned()).collect()), |&part| Err(part));
        }
        let compound = parts.iter().copied().filter(|&part| self.is_compound(part));
        let largest = compound.max_by_key(|part| (self.forms[part].len(), term_count(&self.forms[part])));
        let shared = forms().filter(|form| form.len() == 1).flat_map(|form| form[0].iter().copied());
        let mut product = Vec::from_iter(self.either(shared));
        for form in forms().filter(|form| form.len() != 1) {
            if let Some(largest) = largest.filter(|_| product.len() * form.len() > 4 * MOST_CLAUSES) {
                return Err(largest);
            }
            let pairs = itertools::iproduct!(&product, form.iter());
            product = strongest(pairs.filter_map(|(a, b)| self.either(a.iter().chain(b).copied())).collect());
        }
        largest.filter(|_| is_large(&product)).map_or(Ok(product), Err)
    }

    /// Whether hiding it would shorten its form.
    fn is_compound(&self, wire: Wire) -> bool {
        matches!(self.netlist.gates[wire.gate()], Gate::All(_)) && term_count(&self.forms[&wire]) > 1
    }

    /// Puts a new factor in the place of a wire, both of whose forms are known.
    fn hide(&mut self, wire: Wire) {
        let factor = self.sizes.len();
        self.sizes.push(2);
        for (wire, level) in [(wire, 1), (!wire, 0)] {
            let form = self.forms.insert(wire, [vec![Term::at(factor, level)]].into());
            let unless = Term::at(factor, 1 - level);
            self.clauses
                .extend(form.iter().flat_map(|form| form.iter()).map(|clause| [&clause[..], &[unless]].concat()));
        }
    }

    /// One clause of all the terms; `None` if it always holds.
    fn either(&self, terms: impl Iterator<Item = Term>) -> Option<Clause> {
        let merged = terms.sorted_unstable().coalesce(|a, b| match (a.factor, a.block) == (b.factor, b.block) {
            true => Ok(Term { levels: a.levels | b.levels, ..a }),
            false => Err((a, b)),
        });
        let clause = merged.collect_vec();
        let is_certain = |term: &Term| {
            let size = self.sizes[term.factor as usize];
            size <= 64 && term.levels == all_levels(size, 0)
        };
        (!clause.iter().any(is_certain)).then_some(clause)
    }
}

fn term_count(form: &[Clause]) -> usize {
    form.iter().map(Vec::len).sum()
}

fn is_large(form: &[Clause]) -> bool {
    form.len() > MOST_CLAUSES || term_count(form) > MOST_TERMS
}

/// Without the clauses that a shorter one implies.
fn strongest(mut clauses: Vec<Clause>) -> Vec<Clause> {
    let implies = |a: &Clause, b: &Clause| {
        let mut terms = b.iter();
        a.iter().all(|x| terms.any(|y| (x.factor, x.block) == (y.factor, y.block) && x.levels & !y.levels == 0))
    };
    clauses.sort_by_key(Vec::len);
    let mut kept: Vec<Clause> = Vec::new();
    for clause in clauses {
        if !kept.iter().any(|shorter| implies(shorter, &clause)) {
            kept.push(clause);
        }
    }
    kept
}
