//! Tells which new statements are old ones, so that they keep their anchors.

use rustc_hash::FxHashMap;

/// For each new text, the old one that it continues. The answers ascend.
pub(super) fn align(old: &[&str], new: &[&str]) -> Vec<Option<usize>> {
    let mut aligned = vec![None; new.len()];
    if old.is_empty() {
        return aligned;
    }
    let mut unmatched: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
    let prefix = old.iter().zip(new).take_while(|(old, new)| old == new).count();
    let suffix = old[prefix..].iter().rev().zip(new[prefix..].iter().rev()).take_while(|(old, new)| old == new).count();
    let (old_end, new_end) = (old.len() - suffix, new.len() - suffix);
    (prefix..old_end).rev().for_each(|index| unmatched.entry(old[index]).or_default().push(index));
    let equal: Vec<_> = (prefix..new_end).filter_map(|at| Some((unmatched.get_mut(new[at])?.pop()?, at))).collect();

    // What lies between two unchanged statements was edited, and is paired off in order.
    let ends = (0..=suffix).map(|offset| (old_end + offset, new_end + offset));
    let (mut old_at, mut new_at) = (0, 0);
    for (old_stop, new_stop) in longest_ascending(&equal).into_iter().chain(ends) {
        for (old_index, new_index) in (old_at..old_stop).zip(new_at..new_stop).chain([(old_stop, new_stop)]) {
            if let Some(slot) = aligned.get_mut(new_index) {
                *slot = Some(old_index);
            }
        }
        (old_at, new_at) = (old_stop + 1, new_stop + 1);
    }
    aligned
}

/// The longest subsequence that ascends in its first halves.
fn longest_ascending(pairs: &[(usize, usize)]) -> Vec<(usize, usize)> {
    let mut tails: Vec<usize> = Vec::new();
    let mut previous = Vec::with_capacity(pairs.len());
    for (index, pair) in pairs.iter().enumerate() {
        let length = tails.partition_point(|&tail| pairs[tail].0 < pair.0);
        previous.push(length.checked_sub(1).map(|shorter| tails[shorter]));
        match tails.get_mut(length) {
            Some(tail) => *tail = index,
            None => tails.push(index),
        }
    }
    let chain = std::iter::successors(tails.last().copied(), |&index| previous[index]);
    let mut longest: Vec<_> = chain.map(|index| pairs[index]).collect();
    longest.reverse();
    longest
}
