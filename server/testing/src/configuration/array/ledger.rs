//! An array that is being changed: what it leaves uncovered, and what changing each cell would lose.

use rustc_hash::FxHashMap;

use super::matrix::Matrix;
use super::scan::{Partners, Scanner};
use super::tuple::{Family, Tuple};
use super::{Fixed, Watch};
use crate::configuration::validity::{Choice, Formula, Row};

/// The weight of a tuple that has never been in the way.
const PLAIN: i64 = 10;
/// What it would lose to change a cell that a partial row gives, or to take out that row.
const PINNED: i64 = 1 << 44;

pub struct Gap {
    pub tuple: Tuple,
    pub weight: i64,
}

pub struct Ledger<'a> {
    pub formula: &'a Formula,
    pub rows: Vec<Row>,
    /// So many of the first rows never change.
    pub kept: usize,
    pub matrix: Matrix,
    pub scanner: Scanner,
    pub gaps: Vec<Gap>,
    /// For each row, the weight of the tuples that no other covers.
    pub worth: Vec<i64>,
    /// The same for each cell, factor by factor.
    losses: Vec<i64>,
    places: FxHashMap<u64, usize>,
    /// The covered tuples that gained weight while they were gaps.
    weights: FxHashMap<u64, i64>,
}

impl<'a> Ledger<'a> {
    /// The rows cover all that can be covered. `None` past the budget.
    pub fn new(
        formula: &'a Formula,
        families: &[Family],
        fixed: &Fixed,
        rows: &[Row],
        budget: u64,
        watch: &Watch,
    ) -> Option<Self> {
        let (rows, kept) = ([&fixed.whole, rows].concat(), fixed.whole.len());
        let height = rows.len();
        let mut matrix = Matrix::new(formula, families, height);
        let cells =
            |row: usize| rows[row][..formula.visible].iter().enumerate().map(|(f, &level)| formula.choice(f, level));
        (0..height).for_each(|row| cells(row).for_each(|choice| matrix.toggle(row, choice)));
        let (mut scanner, mut worth) = (Scanner::default(), vec![0; height]);
        let mut losses = vec![0; formula.visible * height];
        for (row, (choices, _)) in (kept..).zip(&fixed.partial) {
            worth[row] = PINNED;
            choices.iter().for_each(|&choice| losses[formula.factor(choice) * height + row] = PINNED);
        }
        // In this order a few choices show what all will cost.
        let mut choices: Vec<Choice> = (0..formula.choice_count() as Choice).collect();
        choices.sort_by_key(|choice| !choice.reverse_bits());
        for (done, &choice) in (1..).zip(&choices) {
            scanner.scan(&matrix, choice, Partners::Later, &mut |tuple, owner| {
                let Some(row) = owner else { return };
                worth[row] += PLAIN;
                tuple.iter().for_each(|&choice| losses[formula.factor(choice) * height + row] += PLAIN);
            });
            let foreseen = scanner.work / done.max(16) * choices.len() as u64;
            (foreseen <= budget && watch.is_wanted()).then_some(())?;
        }
        let (gaps, places, weights) = Default::default();
        Some(Self { formula, rows, kept, matrix, scanner, gaps, worth, losses, places, weights })
    }

    #[inline]
    pub fn loss(&self, row: usize, factor: usize) -> i64 {
        self.losses[factor * self.rows.len() + row]
    }

    #[inline]
    pub fn is_pinned(&self, row: usize, factor: usize) -> bool {
        self.loss(row, factor) >= PINNED
    }

    /// Gives a row other levels. All the cells are emptied first, so no invalid mixture ever counts as covered.
    pub fn change(&mut self, row: usize, levels: &[(usize, u16)]) {
        let visible = self.formula.visible;
        let shown = || levels.iter().map(|&(factor, _)| factor).filter(|&factor| factor < visible);
        shown().for_each(|factor| self.book::<false>(row, factor));
        levels.iter().for_each(|&(factor, level)| self.rows[row][factor] = level);
        shown().for_each(|factor| self.book::<true>(row, factor));
    }

    pub fn empty(&mut self, row: usize) {
        (0..self.formula.visible).for_each(|factor| self.book::<false>(row, factor));
    }

    /// Fills a cell, or empties it.
    fn book<const FILLS: bool>(&mut self, row: usize, factor: usize) {
        let Self { formula, rows, matrix, scanner, gaps, worth, losses, places, weights, .. } = self;
        let choice = formula.choice(factor, rows[row][factor]);
        if !FILLS {
            matrix.toggle(row, choice);
        }
        scanner.scan(matrix, choice, Partners::InRow(row), &mut |tuple, owner| {
            // Where families overlap a tuple comes more than once, and only the first time opens or closes its gap.
            if FILLS
                && owner.is_none()
                && let Some(place) = places.remove(&tuple.key)
            {
                let closed = gaps.swap_remove(place);
                places.extend(gaps.get(place).map(|moved| (moved.tuple.key, place)));
                weights.extend((closed.weight != PLAIN).then_some((tuple.key, closed.weight)));
            }
            let weight = weights.get(&tuple.key).copied().unwrap_or(PLAIN);
            if !FILLS && owner.is_none() {
                places.entry(tuple.key).or_insert_with(|| {
                    gaps.push(Gap { tuple, weight });
                    gaps.len() - 1
                });
            }
            let (row, weight) = (owner.unwrap_or(row), if FILLS == owner.is_none() { weight } else { -weight });
            worth[row] += weight;
            tuple.iter().for_each(|&choice| losses[formula.factor(choice) * rows.len() + row] += weight);
        });
        if FILLS {
            matrix.toggle(row, choice);
        }
    }
}
