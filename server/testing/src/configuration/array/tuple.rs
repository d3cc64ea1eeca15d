//! The combinations that an array must cover.

use std::ops::Deref;

use num_bigint::BigUint;

use crate::configuration::MAX_STRENGTH;
use crate::configuration::bits;
use crate::configuration::validity::{Choice, Formula};

/// Choices for a few different factors, in any order.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tuple {
    choices: [Choice; MAX_STRENGTH],
    len: usize,
    /// The same for the same choices in any order.
    pub key: u64,
}

impl Tuple {
    #[inline]
    pub fn with(mut self, choice: Choice) -> Self {
        self.choices[self.len] = choice;
        self.len += 1;
        let spread = u64::from(choice + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let spread = (spread ^ spread >> 31).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        self.key = self.key.wrapping_add(spread ^ spread >> 29);
        self
    }
}

impl Deref for Tuple {
    type Target = [Choice];

    #[inline]
    fn deref(&self) -> &[Choice] {
        &self.choices[..self.len]
    }
}

/// Every combination of `strength` of these factors.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Family {
    /// Ascending, and no fewer than the strength.
    pub factors: Vec<usize>,
    pub strength: usize,
}

impl Family {
    /// The choices of its factors, as a set.
    pub fn choices(&self, formula: &Formula) -> Vec<u64> {
        let choices = self.factors.iter().flat_map(|&factor| formula.choices(factor));
        bits::set_of(formula.choice_count(), choices.map(|choice| choice as usize))
    }

    /// Feasible or not.
    pub fn tuple_count(&self, sizes: &[usize]) -> BigUint {
        let mut counts = vec![BigUint::ZERO; self.strength + 1];
        counts[0] = 1u8.into();
        for &factor in &self.factors {
            for length in (1..=self.strength).rev() {
                let more = &counts[length - 1] * sizes[factor];
                counts[length] += more;
            }
        }
        counts.swap_remove(self.strength)
    }
}
