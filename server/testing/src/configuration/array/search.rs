//! Local search for a smaller array. It takes out the row that is worth least, then changes the others until they
//! cover all again. When no change helps, an uncovered tuple gains weight, which leads out of dead ends.

use fastrand::Rng;
use rustc_hash::FxHashMap;

use super::Watch;
use super::ledger::Ledger;
use super::tuple::Tuple;
use crate::configuration::bits;
use crate::configuration::validity::{Domains, Row};

pub struct Search<'a> {
    ledger: Ledger<'a>,
    root: Domains<'a>,
    rng: Rng,
    /// The rows that may change.
    live: Vec<u64>,
    /// Each row that has changed or gone since all was last covered, as it was then.
    saved: FxHashMap<usize, Row>,
    /// For each cell, factor by factor, the first step at which it may change again.
    rests: Vec<u32>,
    step: u32,
    work: u64,
    /// The rows that could take a tuple, each with what that would lose at least.
    candidates: Vec<(i64, usize)>,
    estimates: Vec<i64>,
    considered: Vec<u64>,
    changes: Vec<(usize, u16)>,
    best: Vec<(usize, u16)>,
}

/// How many rows are tried for a tuple.
const TRIED: usize = 6;
/// One step in so many considers rows that differ from the tuple in several cells, though nearer ones exist.
const FAR: u32 = 16;
/// Past so many cells that a tuple may change, only some rows are considered for it: those with a choice of it that at
/// most `RARE` rows in 64 make, and `OTHERS` times 64 more.
const MOST_CELLS: usize = 50_000;
const RARE: u64 = 8;
const OTHERS: usize = 4;
/// For how many steps a cell stays as it is after a change.
const REST: std::ops::Range<u32> = 2..5;
/// Added to the estimate of a row with a resting cell.
const RESTING: i64 = 1 << 34;

impl<'a> Search<'a> {
    pub fn new(ledger: Ledger<'a>, mut root: Domains<'a>, rng: Rng) -> Self {
        let height = ledger.rows.len();
        let (rests, estimates) = (vec![0; ledger.formula.visible * height], vec![0; height]);
        let (saved, considered, candidates, changes, best) = Default::default();
        let live = bits::set_of(height, ledger.kept..height);
        root.work = 0;
        Self {
            ledger,
            root,
            rng,
            live,
            saved,
            rests,
            step: 0,
            work: 0,
            candidates,
            estimates,
            considered,
            changes,
            best,
        }
    }

    /// The smallest complete array that it finds within the budget, without the kept rows.
    pub fn shrink(mut self, floor: usize, budget: u64, watch: &Watch) -> Option<Vec<Row>> {
        let mut count = bits::count(&self.live) as usize;
        loop {
            if self.ledger.gaps.is_empty() {
                self.saved.clear();
            }
            let spent = self.work + self.ledger.scanner.work + 4 * self.root.work;
            if self.step.is_multiple_of(256) {
                watch.proceed(spent.min(budget) as usize, budget as usize)?;
            }
            if spent > budget || self.ledger.gaps.is_empty() && count <= floor.max(1) {
                break;
            } else if self.ledger.gaps.is_empty() {
                self.remove_row();
                count -= 1;
            } else {
                self.cover_a_gap();
            }
        }
        let rows = self.ledger.rows.into_iter().enumerate();
        let is_live = |index| bits::contains(&self.live, index);
        Some(rows.filter_map(|(index, row)| self.saved.remove(&index).or(is_live(index).then_some(row))).collect())
    }

    fn remove_row(&mut self) {
        let Some(row) = bits::members(&self.live).min_by_key(|&row| self.ledger.worth[row]) else { return };
        self.work += self.estimates.len() as u64;
        self.saved.insert(row, self.ledger.rows[row].clone());
        bits::remove(&mut self.live, row);
        self.ledger.empty(row);
    }

    fn cover_a_gap(&mut self) {
        let formula = self.ledger.formula;
        self.step += 1;
        let tuple = self.ledger.gaps[self.rng.usize(..self.ledger.gaps.len())].tuple;
        self.root.require(tuple.iter().map(|&choice| formula.term(choice)));
        self.candidates.clear();
        if self.root.trail.len() <= tuple.len() && self.rng.u32(..FAR) != 0 {
            self.list_near_rows(tuple);
        }
        if self.candidates.iter().all(|&(estimate, _)| estimate >= RESTING) {
            self.list_far_rows(tuple);
        }
        let chosen = self.choose();
        self.root.undo(0);
        if let Some((_, row)) = chosen {
            self.saved.entry(row).or_insert_with(|| self.ledger.rows[row].clone());
            self.ledger.change(row, &self.best);
            let until = self.step + self.rng.u32(REST);
            for &(factor, _) in self.best.iter().filter(|(factor, _)| *factor < formula.visible) {
                self.rests[factor * self.estimates.len() + row] = until;
            }
        }
        if chosen.is_none_or(|(score, _)| score <= 0) && !self.ledger.gaps.is_empty() {
            let place = self.rng.usize(..self.ledger.gaps.len());
            self.ledger.gaps[place].weight += 1;
        }
        self.work += 200;
    }

    #[inline]
    fn cost(&self, row: usize, factor: usize) -> i64 {
        let is_resting = self.rests[factor * self.estimates.len() + row] > self.step;
        self.ledger.loss(row, factor) + if is_resting { RESTING } else { 0 }
    }

    /// The rows that lack just one of the tuple's choices.
    fn list_near_rows(&mut self, tuple: Tuple) {
        for &lacked in tuple.iter() {
            let factor = self.ledger.formula.factor(lacked);
            for (word, &live) in self.live.iter().enumerate() {
                let others = tuple.iter().filter(|&&choice| choice != lacked);
                let near = others.fold(live, |near, &choice| near & self.ledger.matrix.column(choice)[word]);
                for row in bits::ones(near).map(|bit| word * 64 + bit) {
                    self.candidates.push((self.cost(row, factor), row));
                }
            }
        }
        self.work += (tuple.len() * tuple.len() * self.live.len() + 8 * self.candidates.len()) as u64;
    }

    /// Rows with the cost of the cells that the tuple rules out.
    fn list_far_rows(&mut self, tuple: Tuple) {
        let formula = self.ledger.formula;
        self.considered.clone_from(&self.live);
        if self.root.trail.len() * self.estimates.len() > MOST_CELLS {
            self.consider_fewer(tuple);
        }
        self.estimates.fill(0);
        for step in self.root.trail.iter().filter(|step| step.factor < formula.visible) {
            for level in self.root.lost(step) {
                let column = self.ledger.matrix.column(formula.choice(step.factor, level));
                for (word, (made, considered)) in column.iter().zip(&self.considered).enumerate() {
                    for row in bits::ones(made & considered).map(|bit| word * 64 + bit) {
                        self.estimates[row] += self.cost(row, step.factor);
                        self.work += 3;
                    }
                }
                self.work += self.live.len() as u64;
            }
        }
        self.candidates.clear();
        self.candidates.extend(bits::members(&self.considered).map(|row| (self.estimates[row], row)));
        self.work += 8 * self.candidates.len() as u64;
    }

    /// A row with one of the tuple's rare choices already has all that this implies.
    fn consider_fewer(&mut self, tuple: Tuple) {
        let columns = tuple.iter().map(|&choice| self.ledger.matrix.column(choice));
        let rare: Vec<_> = columns.filter(|column| bits::count(column) <= RARE * column.len() as u64).collect();
        let (period, some) = (self.live.len().div_ceil(OTHERS), self.rng.usize(..self.live.len()));
        for (word, considered) in
            self.considered.iter_mut().enumerate().filter(|(word, _)| word % period != some % period)
        {
            *considered &= rare.iter().fold(0, |any, column| any | column[word]);
        }
    }

    /// Mends the most promising rows, and leaves the best change in `best`. Returns its score and its row.
    fn choose(&mut self) -> Option<(i64, usize)> {
        let formula = self.ledger.formula;
        let mut candidates = std::mem::take(&mut self.candidates);
        // Ties must not always go to the same rows.
        let salt = self.rng.usize(..) | 1;
        if candidates.len() > TRIED {
            candidates.select_nth_unstable_by_key(TRIED, |&(estimate, row)| (estimate, row.wrapping_mul(salt)));
        }
        let mut chosen: Option<((i64, usize), usize)> = None;
        for &(_, row) in candidates.iter().take(TRIED) {
            if !self.root.mend(&mut self.ledger.rows[row], &mut self.changes, &mut self.rng) {
                continue;
            }
            let shown = || self.changes.iter().map(|&(factor, _)| factor).filter(|&factor| factor < formula.visible);
            let loss: i64 = shown().map(|factor| self.cost(row, factor)).sum();
            let is_allowed = !shown().any(|factor| self.ledger.is_pinned(row, factor));
            let levels = &mut self.ledger.rows[row];
            let closed =
                self.ledger.gaps.iter().filter(|gap| gap.tuple.iter().all(|&choice| formula.has(levels, choice)));
            let rank = (closed.map(|gap| gap.weight).sum::<i64>() - loss, (row + 1).wrapping_mul(salt));
            self.changes.iter_mut().for_each(|(factor, level)| std::mem::swap(level, &mut levels[*factor]));
            self.work += 60 + 6 * self.ledger.gaps.len() as u64;
            if is_allowed && chosen.is_none_or(|(best, _)| rank > best) {
                chosen = Some((rank, row));
                std::mem::swap(&mut self.best, &mut self.changes);
            }
        }
        self.candidates = candidates;
        chosen.map(|((score, _), row)| (score, row))
    }
}
