//! An array that is being changed: what it leaves uncovered, and what changing each cell would lose.

use rustc_hash::FxHashMap;

use super::Watch;
use super::matrix::{Matrix, Scanner};
use super::tuple::{Family, Tuple};
use crate::configuration::validity::{Formula, Row};

/// The weight of a tuple that has never been in the way.
const PLAIN: i64 = 10;

pub struct Gap {
    pub tuple: Tuple,
    pub weight: i64,
}

pub struct Ledger<'a> {
    pub formula: &'a Formula,
    pub rows: Vec<Row>,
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
    /// The rows cover all that can be covered. Those before `kept` never change. `None` past the budget.
    pub fn new(
        formula: &'a Formula,
        families: &[Family],
        rows: Vec<Row>,
        kept: usize,
        budget: u64,
        watch: &Watch,
    ) -> Option<Self> {
        let height = rows.len();
        let mut matrix = Matrix::new(formula, families, height);
        let cells =
            |row: usize| rows[row][..formula.visible].iter().enumerate().map(|(f, &level)| formula.choice(f, level));
        (0..height).for_each(|row| cells(row).for_each(|choice| matrix.toggle(row, choice)));
        let (mut scanner, mut worth) = (Scanner::default(), vec![0; height]);
        let mut losses = vec![0; formula.visible * height];
        for (done, row) in (1..).zip((kept..height).rev()) {
            for choice in cells(row) {
                matrix.toggle(row, choice);
                scanner.scan::<false>(&matrix, row, choice, choice as usize, &mut |tuple, _| {
                    worth[row] += PLAIN;
                    tuple.iter().for_each(|&choice| losses[formula.factor(choice) * height + row] += PLAIN);
                });
                matrix.toggle(row, choice);
            }
            // A few rows show what all will cost.
            let foreseen = scanner.work / done.max(4) * (height - kept) as u64;
            (foreseen <= budget && watch.is_wanted()).then_some(())?;
        }
        let (gaps, places, weights) = Default::default();
        Some(Self { formula, rows, matrix, scanner, gaps, worth, losses, places, weights })
    }

    #[inline]
    pub fn loss(&self, row: usize, factor: usize) -> i64 {
        self.losses[factor * self.rows.len() + row]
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
        let Self { formula, rows, matrix, scanner, gaps, worth, losses, places, weights } = self;
        let choice = formula.choice(factor, rows[row][factor]);
        if !FILLS {
            matrix.toggle(row, choice);
        }
        scanner.scan::<true>(matrix, row, choice, 0, &mut |tuple, owner| {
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
