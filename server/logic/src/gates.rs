//! Boolean gates in a SAT solver. Equal gates are built once.

use std::ops::Not;
use std::sync::atomic::{AtomicBool, Ordering};

use batsat::{Callbacks, ClauseKind, Lit, Solver, SolverInterface, SolverOpts, Var, lbool};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// How many dead ends the solver may meet on one question. Steps, not seconds, so that results repeat.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget(pub u64);

impl Default for Budget {
    fn default() -> Self {
        Self(20_000)
    }
}

/// What stops a search. A cancelled one ends as [`Verdict::Undecided`].
#[derive(Clone, Copy)]
pub struct Limits<'a> {
    pub budget: Budget,
    pub cancel: &'a AtomicBool,
}

impl Limits<'_> {
    pub fn is_cancelled(&self) -> bool {
        self.cancel.load(Ordering::Relaxed)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Some case does it, or an opaque condition keeps that from being ruled out.
    Possible,
    Impossible,
    Undecided,
}

/// A literal of one session's solver.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Bit(u32);

impl Bit {
    pub const TRUE: Self = Self(0);
    pub const FALSE: Self = Self(1);

    pub fn is(self, value: bool) -> Self {
        if value { self } else { !self }
    }

    pub(crate) fn of(variable: usize) -> Self {
        Self(variable as u32 * 2)
    }

    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }

    pub(crate) fn variable(self) -> usize {
        self.0 as usize / 2
    }

    pub(crate) fn is_positive(self) -> bool {
        self.0.is_multiple_of(2)
    }

    fn literal(self) -> Lit {
        Lit::new(Var::unsafe_from_idx(self.0 / 2), self.is_positive())
    }
}

impl Not for Bit {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// At least one of the bits is true.
pub(crate) type Clause = SmallVec<[Bit; 4]>;

/// A set to blame that is larger is left short of minimal.
const MOST_MINIMISED: usize = 100;

struct Watchdog<'a> {
    limits: Limits<'a>,
    dead_ends: u64,
}

impl Callbacks for Watchdog<'_> {
    fn on_start(&mut self) {
        self.dead_ends = 0;
    }

    fn on_new_clause(&mut self, _: &[Lit], _: ClauseKind) {
        self.dead_ends += 1;
    }

    fn stop(&self) -> bool {
        self.dead_ends > self.limits.budget.0 || self.limits.is_cancelled()
    }
}

pub(crate) struct Gates<'a> {
    solver: Solver<Watchdog<'a>>,
    taste: Taste,
    ands: FxHashMap<SmallVec<[Bit; 4]>, Bit>,
    xors: FxHashMap<(Bit, Bit), Bit>,
    literals: Vec<Lit>,
    /// As they were given, if they are kept.
    clauses: Option<Vec<Clause>>,
}

/// Which of its models a solver comes to first.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Taste {
    /// As little as possible is true.
    #[default]
    Plain,
    /// Another kind each time.
    Scattered,
    /// Inputs keep the values that they prefer wherever they can.
    Guided,
}

impl<'a> Gates<'a> {
    pub(crate) fn new(limits: Limits<'a>, taste: Taste, keeps_clauses: bool) -> Self {
        let scatters = taste == Taste::Scattered;
        // Deep minimisation of learnt clauses walks the long chains of thresholds, and costs more than it saves.
        let options = SolverOpts { rnd_pol: scatters, rnd_init_act: scatters, ccmin_mode: 1, ..SolverOpts::default() };
        let solver = Solver::new(options, Watchdog { limits, dead_ends: 0 });
        let (ands, xors, literals) = Default::default();
        let mut gates = Self { solver, taste, ands, xors, literals, clauses: keeps_clauses.then(Vec::new) };
        let truth = gates.fresh();
        gates.require([truth]);
        gates
    }

    pub(crate) fn fresh(&mut self) -> Bit {
        self.preferring(false)
    }

    /// An input that a guided solver tries with this value first.
    pub(crate) fn preferring(&mut self, value: bool) -> Bit {
        let polarity = if self.taste == Taste::Guided { lbool::new(value) } else { lbool::UNDEF };
        Bit(self.solver.new_var(polarity, true).idx() * 2)
    }

    /// Inputs settle every gate, and choosing a gate's value first would override their tastes.
    fn output(&mut self) -> Bit {
        Bit(self.solver.new_var(lbool::UNDEF, self.taste == Taste::Plain).idx() * 2)
    }

    /// At least one of the bits must be true, from now on.
    pub(crate) fn require(&mut self, clause: impl IntoIterator<Item = Bit>) {
        self.literals.clear();
        match &mut self.clauses {
            Some(kept) => {
                self.literals.extend(kept.push_mut(clause.into_iter().collect()).iter().map(|bit| bit.literal()))
            }
            None => self.literals.extend(clause.into_iter().map(Bit::literal)),
        }
        self.solver.add_clause_reuse(&mut self.literals);
    }

    pub(crate) fn equate(&mut self, a: Bit, b: Bit) {
        self.require([!a, b]);
        self.require([a, !b]);
    }

    pub(crate) fn all(&mut self, bits: impl IntoIterator<Item = Bit>) -> Bit {
        // A wide gate is a tree, so that the same gate with one input changed shares nearly all of it.
        const WIDEST: usize = 16;
        let mut inputs: SmallVec<[Bit; 4]> = bits.into_iter().collect();
        while inputs.len() > WIDEST {
            inputs =
                inputs.chunks(WIDEST).map(|chunk| self.all(SmallVec::<[Bit; WIDEST]>::from_slice(chunk))).collect();
        }
        inputs.retain(|input| *input != Bit::TRUE);
        inputs.sort_unstable();
        inputs.dedup();
        match inputs.as_slice() {
            [] => return Bit::TRUE,
            [only] => return *only,
            [Bit::FALSE, ..] => return Bit::FALSE,
            several if several.windows(2).any(|pair| pair[0] == !pair[1]) => return Bit::FALSE,
            _ => {}
        }
        if let Some(&gate) = self.ands.get(&inputs) {
            return gate;
        }
        let gate = self.output();
        inputs.iter().for_each(|&input| self.require([!gate, input]));
        self.require(inputs.iter().map(|&input| !input).chain([gate]));
        self.ands.insert(inputs, gate);
        gate
    }

    pub(crate) fn xor(&mut self, a: Bit, b: Bit) -> Bit {
        let is_same_sign = a.is_positive() == b.is_positive();
        let (a, b) = (a.is(a.is_positive()), b.is(b.is_positive()));
        let (a, b) = (a.min(b), a.max(b));
        let gate = match self.xors.get(&(a, b)) {
            _ if a == b => Bit::FALSE,
            _ if a == Bit::TRUE => !b,
            Some(&gate) => gate,
            None => {
                let gate = self.output();
                for clause in [[!gate, a, b], [!gate, !a, !b], [gate, !a, b], [gate, a, !b]] {
                    self.require(clause);
                }
                self.xors.insert((a, b), gate);
                gate
            }
        };
        gate.is(is_same_sign)
    }

    pub(crate) fn solve(&mut self, assumptions: impl IntoIterator<Item = Bit>) -> Verdict {
        self.literals.clear();
        self.literals.extend(assumptions.into_iter().map(Bit::literal));
        let answer = self.solver.solve_limited(&self.literals);
        if self.solver.cb().limits.is_cancelled() {
            Verdict::Undecided
        } else if answer == lbool::TRUE {
            Verdict::Possible
        } else if answer == lbool::FALSE {
            Verdict::Impossible
        } else {
            Verdict::Undecided
        }
    }

    /// Whether the last solve made the bit true. A bit built since then is not.
    pub(crate) fn holds(&self, bit: Bit) -> bool {
        self.solver.get_model().get(bit.variable()) == Some(&lbool::new(bit.is_positive()))
    }

    /// The kept clauses, and each variable's value in a model of them in which the bits are true.
    pub(crate) fn clauses_and_model(&mut self, bits: &[Bit]) -> Option<(Vec<Clause>, Vec<bool>)> {
        let clauses = self.clauses.take()?;
        bits.iter().for_each(|&bit| self.require([bit]));
        let is_solved = self.solve([]) == Verdict::Possible;
        is_solved.then(|| (clauses, self.solver.get_model().iter().map(|&value| value == lbool::TRUE).collect()))
    }

    /// A minimal subset of the candidates that is impossible together with the fixed bits; `None` if even all of them
    /// are not. Earlier candidates are the first to go.
    pub(crate) fn shrink<T>(&mut self, fixed: &[Bit], mut candidates: Vec<(T, Bit)>) -> Option<Vec<(T, Bit)>> {
        if self.solve(fixed.iter().copied().chain(candidates.iter().rev().map(|(_, bit)| *bit))) != Verdict::Impossible
        {
            return None;
        }
        candidates.retain(|(_, bit)| self.solver.unsat_core_contains_lit(!bit.literal()));
        let mut needed = if candidates.len() > MOST_MINIMISED { candidates.len() } else { 0 };
        while needed < candidates.len() {
            let others = candidates.iter().enumerate().filter(|(index, _)| *index != needed).map(|(_, (_, bit))| *bit);
            match self.solve(fixed.iter().copied().chain(others)) {
                Verdict::Impossible => drop(candidates.remove(needed)),
                Verdict::Possible => needed += 1,
                Verdict::Undecided => break,
            }
        }
        Some(candidates)
    }
}
