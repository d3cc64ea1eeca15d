//! Counting how many of some conditions are true.

use std::collections::VecDeque;

use crate::Logic;

pub enum Tally<B> {
    /// When at least 1, 2, … are true. A solver propagates well through this, but it takes a step per bit and bound.
    Unary(Vec<B>),
    /// The digits of the count, lowest first.
    Binary(Vec<B>),
}

impl<B: Copy + std::ops::Not<Output = B>> Tally<B> {
    /// Good for bounds up to `highest`.
    pub fn new<L: Logic<Bit = B>>(logic: &mut L, bits: &[B], highest: usize) -> Self {
        const HIGHEST_UNARY: usize = 32;
        let highest = highest.min(bits.len());
        if highest > HIGHEST_UNARY {
            return Self::Binary(add(logic, bits));
        }
        let mut at_least = vec![L::FALSE; highest];
        for (seen, &bit) in bits.iter().enumerate() {
            for bound in (0..highest.min(seen + 1)).rev() {
                let reached = if bound == 0 { bit } else { logic.and(at_least[bound - 1], bit) };
                at_least[bound] = logic.or(at_least[bound], reached);
            }
        }
        Self::Unary(at_least)
    }

    pub fn at_least<L: Logic<Bit = B>>(&self, logic: &mut L, bound: usize) -> B {
        match self {
            _ if bound == 0 => L::TRUE,
            Self::Unary(at_least) => at_least.get(bound - 1).copied().unwrap_or(L::FALSE),
            Self::Binary(digits) if bound >> digits.len() != 0 => L::FALSE,
            Self::Binary(digits) => digits.iter().enumerate().fold(L::TRUE, |lower_digits_suffice, (place, &digit)| {
                match bound >> place & 1 {
                    1 => logic.and(digit, lower_digits_suffice),
                    _ => logic.or(digit, lower_digits_suffice),
                }
            }),
        }
    }

    pub fn exactly<L: Logic<Bit = B>>(&self, logic: &mut L, count: usize) -> B {
        let (enough, too_many) = (self.at_least(logic, count), self.at_least(logic, count + 1));
        logic.and(enough, !too_many)
    }
}

fn add<L: Logic>(logic: &mut L, bits: &[L::Bit]) -> Vec<L::Bit> {
    let mut digits = Vec::new();
    let mut place: VecDeque<L::Bit> = bits.iter().copied().collect();
    let mut carries = VecDeque::new();
    while let Some(a) = place.pop_front() {
        let Some(b) = place.pop_front() else {
            digits.push(a);
            std::mem::swap(&mut place, &mut carries);
            continue;
        };
        let c = place.pop_front().unwrap_or(L::FALSE);
        let one_of_two = logic.xor(a, b);
        place.push_back(logic.xor(one_of_two, c));
        let (both, one_and_third) = (logic.and(a, b), logic.and(one_of_two, c));
        carries.push_back(logic.or(both, one_and_third));
    }
    digits
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Lanes, Words};

    #[test]
    fn both_forms_count_right() {
        for size in [1, 5, 32, 33, 64, 400] {
            // Lane `i` has `i` true bits, as far as there are that many.
            let bits: Vec<Lanes> = (1..=size).map(|index| !Lanes::first(index)).collect();
            let logic = &mut Words::default();
            for bound in [0, 1, size / 2, size, size + 1] {
                let expected = if bound > size { Lanes::NONE } else { !Lanes::first(bound) };
                assert_eq!(Tally::new(logic, &bits, bound).at_least(logic, bound), expected, "{bound} of {size}");
            }
        }
    }
}
