//! Numbers of execution paths.

use std::fmt;
use std::iter::Sum;
use std::ops::{Add, Mul};

use num_bigint::BigUint;
use num_traits::Zero;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Count {
    Exact(BigUint),
    /// Past [`Count::MAX_DIGITS`], or resting on a comparison with too many combinations of values.
    TooMany,
    /// On or after a cycle.
    Cyclic,
}

impl Count {
    pub const ZERO: Self = Self::Exact(BigUint::ZERO);
    /// Each `and` can double the digits, so a chain of forty rules could otherwise fill the memory.
    pub const MAX_DIGITS: u64 = 10_000;

    pub fn one() -> Self {
        Self::Exact(1_u32.into())
    }

    pub fn exact(&self) -> Option<&BigUint> {
        match self {
            Self::Exact(count) => Some(count),
            Self::TooMany | Self::Cyclic => None,
        }
    }

    pub fn is_zero(&self) -> bool {
        self.exact().is_some_and(BigUint::is_zero)
    }

    /// The sum, over the subsets with `size` elements, of their products.
    pub(super) fn of_subsets(size: usize, counts: &[Self]) -> Self {
        if size > counts.len() {
            return if counts.contains(&Self::Cyclic) { Self::Cyclic } else { Self::ZERO };
        }
        let mut sums = vec![Self::ZERO; size + 1];
        sums[0] = Self::one();
        for (seen, count) in counts.iter().enumerate() {
            // Smaller subsets could not be filled up from the counts that remain.
            let smallest = size.saturating_sub(counts.len() - seen - 1).max(1);
            for taken in (smallest..=size.min(seen + 1)).rev() {
                sums[taken] = &sums[taken] + &(&sums[taken - 1] * count);
            }
        }
        sums.swap_remove(size)
    }

    /// What remains of this count without some of its paths.
    pub(super) fn less(&self, some: &Self) -> Self {
        self.combine(some, |all, some| all - some)
    }

    fn combine(&self, other: &Self, operation: impl Fn(&BigUint, &BigUint) -> BigUint) -> Self {
        match (self, other) {
            (Self::Cyclic, _) | (_, Self::Cyclic) => Self::Cyclic,
            (Self::Exact(left), Self::Exact(right)) => match operation(left, right) {
                // A decimal digit takes just under 10/3 bits.
                result if result.bits() <= Self::MAX_DIGITS * 10 / 3 => Self::Exact(result),
                _ => Self::TooMany,
            },
            _ => Self::TooMany,
        }
    }
}

impl Add for &Count {
    type Output = Count;

    fn add(self, other: Self) -> Count {
        self.combine(other, |left, right| left + right)
    }
}

impl Mul for &Count {
    type Output = Count;

    fn mul(self, other: Self) -> Count {
        match self.combine(other, |left, right| left * right) {
            Count::TooMany if self.is_zero() || other.is_zero() => Count::ZERO,
            product => product,
        }
    }
}

impl Sum for Count {
    fn sum<Counts: Iterator<Item = Self>>(counts: Counts) -> Self {
        counts.fold(Self::ZERO, |sum, count| &sum + &count)
    }
}

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exact(count) => count.fmt(f),
            Self::TooMany => f.write_str("too many to count"),
            Self::Cyclic => f.write_str("no count (on or after a cycle)"),
        }
    }
}
