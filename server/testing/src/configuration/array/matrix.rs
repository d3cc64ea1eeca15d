//! The choices of an array as bits, by row and by column. It finds the tuples that one row alone covers by comparing
//! rows, 256 choices at a time, so there is no counter for each tuple.

use super::tuple::{Family, Tuple};
use crate::configuration::bits;
use crate::configuration::validity::{Choice, Formula};

const WORDS: usize = 4;
const BLOCK: usize = WORDS * 64;
type Block = [u64; WORDS];

pub struct Matrix {
    height: usize,
    /// The words of a column.
    depth: usize,
    columns: Vec<u64>,
    /// The first block of every row, then the second.
    blocks: Vec<Block>,
    /// The choices and the strength of each family.
    families: Vec<(Vec<u64>, usize)>,
}

/// Buffers for comparing rows, and a count of the steps taken.
#[derive(Default)]
pub struct Scanner {
    pub work: u64,
    own: Vec<u64>,
    own_list: Vec<Choice>,
    rows: Vec<u64>,
}

impl Matrix {
    pub fn new(formula: &Formula, families: &[Family], height: usize) -> Self {
        let (choices, depth) = (formula.choice_count(), height.div_ceil(64));
        Self {
            height,
            depth,
            columns: vec![0; choices * depth],
            blocks: vec![Block::default(); choices.div_ceil(BLOCK) * height],
            families: families.iter().map(|family| (family.choices(formula), family.strength)).collect(),
        }
    }

    /// The rows that make a choice.
    #[inline]
    pub fn column(&self, choice: Choice) -> &[u64] {
        &self.columns[choice as usize * self.depth..][..self.depth]
    }

    pub fn toggle(&mut self, row: usize, choice: Choice) {
        let choice = choice as usize;
        self.columns[choice * self.depth + row / 64] ^= 1 << (row % 64);
        self.blocks[choice / BLOCK * self.height + row][choice % BLOCK / 64] ^= 1 << (choice % 64);
    }
}

impl Scanner {
    /// Visits each tuple of `choice` and the row's own choices from `from` on that no row covers and, if `OWNERS`,
    /// each that just one covers, with that row. The row's cell for the choice must be empty.
    pub fn scan<const OWNERS: bool>(
        &mut self,
        matrix: &Matrix,
        row: usize,
        choice: Choice,
        from: usize,
        visit: &mut impl FnMut(Tuple, Option<usize>),
    ) {
        let tuple = Tuple::default().with(choice);
        for (choices, strength) in matrix.families.iter().filter(|family| bits::contains(&family.0, choice as usize)) {
            if *strength == 1 {
                let mut others = bits::members(matrix.column(choice));
                match (others.next(), others.next()) {
                    (None, _) => visit(tuple, None),
                    (owner, None) if OWNERS => visit(tuple, owner),
                    _ => {}
                }
                continue;
            }
            self.own.clear();
            self.own.extend(matrix.blocks[row..].iter().step_by(matrix.height).flatten());
            self.own.iter_mut().zip(choices).for_each(|(own, wanted)| *own &= wanted);
            self.own_list.clear();
            if *strength > 2 {
                let later = bits::members(&self.own).filter(|&own| own >= from);
                self.own_list.extend(later.map(|own| own as Choice));
            }
            self.rows.resize(matrix.depth * (strength - 1), 0);
            self.rows[..matrix.depth].copy_from_slice(matrix.column(choice));
            let mut walk = Walk::<_, OWNERS> { matrix, own: &self.own, work: 20 + self.own.len() as u64, visit };
            walk.extend(tuple, strength - 2, &mut self.rows, &self.own_list, from);
            self.work += walk.work;
        }
    }
}

struct Walk<'a, Visit, const OWNERS: bool> {
    matrix: &'a Matrix,
    own: &'a [u64],
    work: u64,
    visit: &'a mut Visit,
}

impl<Visit: FnMut(Tuple, Option<usize>), const OWNERS: bool> Walk<'_, Visit, OWNERS> {
    /// `rows` starts with those that hold the prefix, and has room for as much again for each `missing` choice.
    fn extend(&mut self, prefix: Tuple, missing: usize, rows: &mut [u64], later: &[Choice], from: usize) {
        let (rows, spare) = rows.split_at_mut(self.matrix.depth);
        if missing == 0 {
            return self.finish(prefix, rows, from);
        }
        for (place, &next) in later.iter().enumerate().take(later.len().saturating_sub(missing)) {
            let columns = rows.iter().zip(self.matrix.column(next));
            spare.iter_mut().zip(columns).for_each(|(both, (a, b))| *both = a & b);
            self.work += 8 + rows.len() as u64 / 2;
            self.extend(prefix.with(next), missing - 1, spare, &later[place + 1..], next as usize + 1);
        }
    }

    #[inline]
    fn finish(&mut self, prefix: Tuple, rows: &[u64], from: usize) {
        for index in from / BLOCK..self.own.len() / WORDS {
            let own: Block = std::array::from_fn(|word| {
                let skipped = from.saturating_sub(index * BLOCK + word * 64);
                self.own[index * WORDS + word] & u64::MAX.checked_shl(skipped as u32).unwrap_or(0)
            });
            let blocks = &self.matrix.blocks[index * self.matrix.height..][..self.matrix.height];
            let (mut once, mut twice, mut rare) = (Block::default(), Block::default(), own);
            for (word, &some) in rows.iter().enumerate() {
                if rare == Block::default() {
                    break;
                }
                for row in bits::ones(some) {
                    let block = &blocks[word * 64 + row];
                    twice = std::array::from_fn(|at| twice[at] | once[at] & block[at]);
                    once = std::array::from_fn(|at| once[at] | block[at]);
                    self.work += 1;
                }
                rare = std::array::from_fn(|at| own[at] & !if OWNERS { twice[at] } else { once[at] });
                self.work += 6;
            }
            if rare == Block::default() {
                continue;
            }
            self.report(prefix, index, std::array::from_fn(|at| rare[at] & !once[at]), None);
            let mut owned: Block = std::array::from_fn(|at| rare[at] & once[at]);
            let mut others = bits::members(rows);
            while owned != Block::default()
                && let Some(row) = others.next()
            {
                let its: Block = std::array::from_fn(|at| owned[at] & blocks[row][at]);
                self.work += 2;
                if its != Block::default() {
                    owned = std::array::from_fn(|at| owned[at] ^ its[at]);
                    self.report(prefix, index, its, Some(row));
                }
            }
        }
    }

    #[inline]
    fn report(&mut self, prefix: Tuple, index: usize, lasts: Block, owner: Option<usize>) {
        for last in bits::members(&lasts) {
            self.work += 40;
            (self.visit)(prefix.with((index * BLOCK + last) as Choice), owner);
        }
    }
}
