//! Finds the tuples that at most one row covers, without a counter for each tuple.
//!
//! The tuples that differ only in their last choice are taken together. A few of the rows that hold their other choices
//! are compared, 256 choices at a time, which shows most of them to be covered twice. The columns decide the rest.
//!
//! Nearly all the time of a search is spent here, so the loops are plain ones: a closure that the compiler happens not to
//! inline makes it three times slower.

use super::matrix::{BLOCK, Block, Matrix, WORDS};
use super::tuple::Tuple;
use crate::configuration::bits;
use crate::configuration::validity::Choice;

/// So many rows are compared at once, and no more follow once that settles, or leaves, fewer than `FEW` choices.
const BATCH: usize = 12;
const FEW: u32 = 5;

/// Buffers, and a count of the steps taken.
#[derive(Default)]
pub struct Scanner {
    pub work: u64,
    others: Vec<Block>,
    listed: Vec<Choice>,
    rows: Vec<Rows>,
}

/// Some of the 64 rows in one word of a column.
#[derive(Clone, Copy, Default)]
struct Rows {
    word: usize,
    bits: u64,
}

/// What a tuple's other choices are.
#[derive(Clone, Copy)]
pub enum Partners {
    /// Those of a row whose cell for the choice is empty.
    InRow(usize),
    /// All that come after it. Tuples that no row covers may then be passed over.
    Later,
}

impl Scanner {
    /// Visits each tuple of the choice and its partners that no row covers, and each that just one covers, with that row.
    pub fn scan(
        &mut self,
        matrix: &Matrix,
        choice: Choice,
        partners: Partners,
        visit: &mut impl FnMut(Tuple, Option<usize>),
    ) {
        let tuple = Tuple::default().with(choice);
        for (choices, strength) in matrix.families.iter().filter(|family| bits::contains(&family.0, choice as usize)) {
            if *strength == 1 {
                let mut rows = bits::members(matrix.column(choice));
                if let (owner, None) = (rows.next(), rows.next()) {
                    visit(tuple, owner);
                }
                continue;
            }
            self.others.clear();
            let from = match partners {
                Partners::InRow(row) => {
                    self.others.extend(matrix.row(row));
                    0
                }
                Partners::Later => {
                    self.others.resize(choices.len().div_ceil(WORDS), [u64::MAX; WORDS]);
                    choice as usize + 1
                }
            };
            let (others, padding) = self.others.as_flattened_mut().split_at_mut(choices.len());
            others.iter_mut().zip(choices).for_each(|(other, wanted)| *other &= wanted);
            padding.fill(0);
            self.listed.clear();
            if *strength > 2 {
                self.listed.extend(bits::members(others).filter(|&other| other >= from).map(|other| other as Choice));
            }
            self.rows.resize(matrix.depth * (strength - 1), Rows::default());
            let (rows, spare) = self.rows.split_at_mut(matrix.depth);
            let mut count = 0;
            for (word, &bits) in matrix.column(choice).iter().enumerate() {
                rows[count] = Rows { word, bits };
                count += usize::from(bits != 0);
            }
            let work = 30 + (choices.len() + matrix.depth + 2 * self.listed.len()) as u64;
            let wants_gaps = matches!(partners, Partners::InRow(_));
            let mut walk = Walk { matrix, others: &self.others, wants_gaps, work, visit };
            walk.extend(&tuple, strength - 2, &rows[..count], spare, &self.listed, from);
            self.work += walk.work;
        }
    }
}

struct Walk<'a, Visit> {
    matrix: &'a Matrix,
    others: &'a [Block],
    wants_gaps: bool,
    work: u64,
    visit: &'a mut Visit,
}

impl<Visit: FnMut(Tuple, Option<usize>)> Walk<'_, Visit> {
    /// `rows` hold the prefix, which lacks `missing` choices and the last. `spare` has room for a column for each.
    fn extend(
        &mut self,
        prefix: &Tuple,
        missing: usize,
        rows: &[Rows],
        spare: &mut [Rows],
        later: &[Choice],
        from: usize,
    ) {
        if rows.is_empty() && !self.wants_gaps {
            return;
        } else if missing == 0 {
            return self.finish(prefix, rows, from);
        }
        let (fewer, spare) = spare.split_at_mut(rows.len());
        for place in 0..later.len().saturating_sub(missing) {
            let (next, mut count) = (later[place], 0);
            let column = self.matrix.column(next);
            for some in rows {
                let bits = some.bits & column[some.word];
                fewer[count] = Rows { word: some.word, bits };
                count += usize::from(bits != 0);
            }
            self.work += 12 + rows.len() as u64;
            self.extend(
                &prefix.with(next),
                missing - 1,
                &fewer[..count],
                spare,
                &later[place + 1..],
                next as usize + 1,
            );
        }
    }

    #[inline(always)]
    fn finish(&mut self, prefix: &Tuple, rows: &[Rows], from: usize) {
        for index in from / BLOCK..self.others.len() {
            let mut rare = self.others[index];
            if index == from / BLOCK {
                let first = from % BLOCK / 64;
                for (word, rare) in rare.iter_mut().enumerate() {
                    *rare &= if word < first { 0 } else { u64::MAX << if word == first { from % 64 } else { 0 } };
                }
            }
            self.sift(&mut rare, rows, self.matrix.blocks(index));
            for (word, mut lasts) in rare.into_iter().enumerate() {
                while lasts != 0 {
                    self.decide(prefix, (index * BLOCK + word * 64) as Choice + lasts.trailing_zeros(), rows);
                    lasts &= lasts - 1;
                }
            }
        }
    }

    /// Takes out some of the choices that two of the rows make.
    #[inline(always)]
    fn sift(&mut self, rare: &mut Block, rows: &[Rows], blocks: &[Block]) {
        let (mut once, mut twice) = (Block::default(), Block::default());
        let (mut left, mut taken) = (count(rare), 0);
        self.work += 6;
        if left < FEW {
            return;
        }
        for &Rows { word, mut bits } in rows {
            while bits != 0 {
                let block = &blocks[word * 64 + bits.trailing_zeros() as usize];
                bits &= bits - 1;
                for at in 0..WORDS {
                    twice[at] |= once[at] & block[at];
                    once[at] |= block[at];
                }
                taken += 1;
                if taken == BATCH {
                    remove(rare, &twice);
                    self.work += 6 + 2 * BATCH as u64;
                    let before = std::mem::replace(&mut left, count(rare));
                    if left < FEW || before - left < FEW {
                        return;
                    }
                    taken = 0;
                }
            }
        }
        self.work += 2 * taken as u64;
        remove(rare, &twice);
    }

    #[inline(always)]
    fn decide(&mut self, prefix: &Tuple, last: Choice, rows: &[Rows]) {
        let column = self.matrix.column(last);
        let (mut count, mut owner, mut work) = (0, 0, 8);
        for some in rows {
            let bits = some.bits & column[some.word];
            count += u32::from(bits != 0) + u32::from(bits & bits.wrapping_sub(1) != 0);
            owner = if bits == 0 { owner } else { some.word * 64 + bits.trailing_zeros() as usize };
            work += 2;
            if count > 1 {
                break;
            }
        }
        self.work += work;
        if count == 1 || count == 0 && self.wants_gaps {
            self.work += 30;
            (self.visit)(prefix.with(last), (count == 1).then_some(owner));
        }
    }
}

#[inline(always)]
fn count([a, b, c, d]: &Block) -> u32 {
    a.count_ones() + b.count_ones() + c.count_ones() + d.count_ones()
}

#[inline(always)]
fn remove(block: &mut Block, removed: &Block) {
    for at in 0..WORDS {
        block[at] &= !removed[at];
    }
}
