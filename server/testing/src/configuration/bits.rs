//! Sets of small numbers in machine words.

#[inline]
pub fn ones(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (word != 0).then(|| word.trailing_zeros() as usize)?;
        word &= word - 1;
        Some(lowest)
    })
}

#[inline]
pub fn members(words: &[u64]) -> impl Iterator<Item = usize> {
    words.iter().enumerate().flat_map(|(index, &word)| ones(word).map(move |bit| index * 64 + bit))
}

#[inline]
pub fn contains(words: &[u64], member: usize) -> bool {
    words.get(member / 64).is_some_and(|word| word >> (member % 64) & 1 == 1)
}

#[inline]
pub fn insert(words: &mut [u64], member: usize) {
    words[member / 64] |= 1 << (member % 64);
}

#[inline]
pub fn remove(words: &mut [u64], member: usize) {
    words[member / 64] &= !(1 << (member % 64));
}

pub fn count(words: &[u64]) -> u64 {
    words.iter().map(|word| u64::from(word.count_ones())).sum()
}

/// A set with room for the numbers below `limit`.
pub fn set_of(limit: usize, members: impl IntoIterator<Item = usize>) -> Vec<u64> {
    let mut words = vec![0; limit.div_ceil(64)];
    members.into_iter().for_each(|member| insert(&mut words, member));
    words
}
