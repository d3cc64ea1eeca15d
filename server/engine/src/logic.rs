//! The operations that the meaning of rules is built from.

use std::ops::Not;

use rulelens_model::{Function, ItemId, NameId, Value, ValueSet};
use smallvec::SmallVec;

use crate::{Column, Entry};

/// One term for each operand (`None` where it has no value), and when the operands hold those.
pub type Combination<'a, L> = (SmallVec<[Option<&'a <L as Logic>::Term>; 3]>, <L as Logic>::Bit);

pub trait Logic: Sized {
    /// A truth value that may differ from case to case.
    type Bit: Copy + Eq + Not<Output = Self::Bit>;
    /// A value, or something that stands for one. Values must sort first, in their own order.
    type Term: Clone + Ord + From<Value>;

    const TRUE: Self::Bit;
    const FALSE: Self::Bit;

    fn and(&mut self, a: Self::Bit, b: Self::Bit) -> Self::Bit;

    fn xor(&mut self, a: Self::Bit, b: Self::Bit) -> Self::Bit;

    fn as_value(term: &Self::Term) -> Option<&Value>;

    /// When one of the column's values is in the set.
    fn member(&mut self, column: &Column<Self>, set: &ValueSet) -> Self::Bit;

    /// As [`Logic::member`], for a test that names the column's owner.
    #[inline]
    fn test(&mut self, _name: NameId, column: &Column<Self>, set: &ValueSet) -> Self::Bit {
        self.member(column, set)
    }

    fn equal(&mut self, a: &Self::Term, b: &Self::Term) -> Self::Bit;

    /// Not simply the opposite of [`Logic::equal`] where a term stands for several values.
    fn differ(&mut self, a: &Self::Term, b: &Self::Term) -> Self::Bit {
        !self.equal(a, b)
    }

    /// The function's results over every combination of the operands' values.
    fn apply(&mut self, function: &Function, operands: &[&Column<Self>]) -> Column<Self>;

    /// Values that a concluded name may hold beyond what its rules give it.
    fn doubt(&mut self, _name: NameId) -> Option<Entry<Self>> {
        None
    }

    /// When the column's highest certainty is unknown, and a guess at how it then compares.
    fn doubtful_certainty(&mut self, _column: &Column<Self>) -> Option<(Self::Bit, Self::Bit)> {
        None
    }

    /// When an item's condition counts as true, given when it is.
    fn bind(&mut self, _item: ItemId, truth: Self::Bit) -> Self::Bit {
        truth
    }

    #[inline]
    fn or(&mut self, a: Self::Bit, b: Self::Bit) -> Self::Bit {
        !self.and(!a, !b)
    }

    fn choose(&mut self, condition: Self::Bit, then: Self::Bit, otherwise: Self::Bit) -> Self::Bit {
        let ways = [self.and(condition, then), self.and(!condition, otherwise)];
        self.any(ways)
    }

    #[inline]
    fn all(&mut self, bits: impl IntoIterator<Item = Self::Bit>) -> Self::Bit {
        bits.into_iter().fold(Self::TRUE, |all, bit| self.and(all, bit))
    }

    #[inline]
    fn any(&mut self, bits: impl IntoIterator<Item = Self::Bit>) -> Self::Bit {
        !self.all(bits.into_iter().map(Not::not))
    }

    /// The combinations of the operands' terms that can occur `within`; `None` if there are more than `limit`.
    fn combinations<'a>(
        &mut self,
        function: &Function,
        operands: &[&'a Column<Self>],
        within: Self::Bit,
        limit: usize,
    ) -> Option<Vec<Combination<'a, Self>>> {
        let mut combinations: Vec<Combination<'a, Self>> = vec![(SmallVec::new(), within)];
        for operand in operands {
            let absent = (!function.is_strict()).then(|| (None, !operand.known(self)));
            let choices = operand.entries().iter().map(|entry| (Some(&entry.term), entry.when)).chain(absent);
            let mut longer = Vec::new();
            for (terms, when) in &combinations {
                for (term, holds) in choices.clone() {
                    let both = self.and(*when, holds);
                    if both != Self::FALSE {
                        longer.push((terms.iter().copied().chain([term]).collect(), both));
                    }
                }
                if longer.len() > limit {
                    return None;
                }
            }
            combinations = longer;
        }
        Some(combinations)
    }
}
