//! One bit for each case of a batch.

use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign, Not};

const WORDS: usize = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Lanes(pub [u64; WORDS]);

impl Lanes {
    pub const COUNT: usize = WORDS * 64;
    pub const NONE: Self = Self([0; WORDS]);
    pub const ALL: Self = Self([u64::MAX; WORDS]);

    /// The lanes below `count`.
    pub fn first(count: usize) -> Self {
        Self(std::array::from_fn(|word| match count.saturating_sub(word * 64) {
            bits @ ..64 => (1 << bits) - 1,
            _ => u64::MAX,
        }))
    }

    #[inline]
    pub fn insert(&mut self, lane: usize) {
        self.0[lane / 64] |= 1 << (lane % 64);
    }

    #[inline]
    pub fn contains(&self, lane: usize) -> bool {
        self.0[lane / 64] >> (lane % 64) & 1 == 1
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    #[inline]
    pub fn count(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// The lanes that are in two or more of the sets.
    pub fn in_several(sets: impl IntoIterator<Item = Self>) -> Self {
        sets.into_iter().fold((Self::NONE, Self::NONE), |(once, twice), lanes| (once | lanes, twice | once & lanes)).1
    }

    /// The set lanes, ascending.
    pub fn iter(self) -> impl Iterator<Item = usize> {
        self.0.into_iter().enumerate().flat_map(|(index, word)| {
            let remaining = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
            remaining.take_while(|&rest| rest != 0).map(move |rest| index * 64 + rest.trailing_zeros() as usize)
        })
    }
}

impl FromIterator<usize> for Lanes {
    fn from_iter<I: IntoIterator<Item = usize>>(lanes: I) -> Self {
        let mut set = Self::NONE;
        lanes.into_iter().for_each(|lane| set.insert(lane));
        set
    }
}

impl Not for Lanes {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        self ^ Self::ALL
    }
}

// Spelled out word by word, because unoptimised builds spend most of their time here.
macro_rules! bitwise {
    ($($operator:tt $trait:ident $method:ident $assign_trait:ident $assign_method:ident,)*) => {$(
        impl $trait for Lanes {
            type Output = Self;

            #[inline]
            fn $method(self, other: Self) -> Self {
                let (a, b) = (self.0, other.0);
                Self([
                    a[0] $operator b[0], a[1] $operator b[1], a[2] $operator b[2], a[3] $operator b[3],
                    a[4] $operator b[4], a[5] $operator b[5], a[6] $operator b[6], a[7] $operator b[7],
                ])
            }
        }

        impl $assign_trait for Lanes {
            #[inline]
            fn $assign_method(&mut self, other: Self) {
                *self = *self $operator other;
            }
        }
    )*};
}

bitwise! {
    & BitAnd bitand BitAndAssign bitand_assign,
    | BitOr bitor BitOrAssign bitor_assign,
    ^ BitXor bitxor BitXorAssign bitxor_assign,
}

#[cfg(test)]
mod tests {
    use super::Lanes;

    #[test]
    fn lanes_cross_word_boundaries() {
        for count in [0, 1, 63, 64, 65, 511, 512] {
            assert!(Lanes::first(count).iter().eq(0..count));
            assert_eq!((!Lanes::first(count)).count(), Lanes::COUNT - count);
        }
    }
}
