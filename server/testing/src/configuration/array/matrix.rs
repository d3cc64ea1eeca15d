//! The choices of an array as bits, by row and by column.

use super::tuple::Family;
use crate::configuration::validity::{Choice, Formula};

/// A row is cut into blocks of so many words.
pub const WORDS: usize = 4;
pub const BLOCK: usize = WORDS * 64;
pub type Block = [u64; WORDS];

pub struct Matrix {
    height: usize,
    /// The words of a column.
    pub depth: usize,
    columns: Vec<u64>,
    /// The first block of every row, then the second.
    blocks: Vec<Block>,
    /// The choices and the strength of each family.
    pub families: Vec<(Vec<u64>, usize)>,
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

    /// One block of every row.
    #[inline]
    pub fn blocks(&self, index: usize) -> &[Block] {
        &self.blocks[index * self.height..][..self.height]
    }

    /// The choices that a row makes.
    #[inline]
    pub fn row(&self, row: usize) -> impl Iterator<Item = &Block> {
        self.blocks[row..].iter().step_by(self.height)
    }

    #[inline]
    pub fn toggle(&mut self, row: usize, choice: Choice) {
        let choice = choice as usize;
        self.columns[choice * self.depth + row / 64] ^= 1 << (row % 64);
        self.blocks[choice / BLOCK * self.height + row][choice % BLOCK / 64] ^= 1 << (choice % 64);
    }
}
