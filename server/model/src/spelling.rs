//! Suggestions for misspelt words.

use std::fmt::Display;

/// The candidate that `word` is most likely a slip for. Ties go to the first in the alphabet.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let lower = word.to_lowercase();
    let length = lower.chars().count();
    // Any two very short names are one edit apart, which says nothing.
    let limit = (length / 3).min(3);
    let letters = letter_set(word);
    let distance = |candidate: &str| {
        // One edit adds one letter and removes one at most, which rules out most of a large rule base at once.
        let is_far = candidate.chars().count().abs_diff(length) > limit
            || (letter_set(candidate) ^ letters).count_ones() as usize > 2 * limit;
        (!is_far).then(|| strsim::osa_distance(&lower, &candidate.to_lowercase())).filter(|&edits| edits <= limit)
    };
    let near = candidates.into_iter().filter(|&candidate| candidate != word);
    near.filter_map(|candidate| Some((distance(candidate)?, candidate))).min().map(|(_, candidate)| candidate)
}

/// The ending of a message that suggests a word, if there is one.
pub fn did_you_mean(meant: Option<impl Display>) -> String {
    meant.map(|meant| format!("; did you mean `{meant}`?")).unwrap_or_default()
}

/// The ending of a message that suggests the nearest candidate, if one is near.
pub fn suggestion<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    did_you_mean(nearest(word, candidates))
}

fn letter_set(word: &str) -> u128 {
    word.bytes().filter(u8::is_ascii).fold(0, |set, byte| set | 1 << byte.to_ascii_lowercase())
}

#[cfg(test)]
mod tests {
    use super::nearest;

    #[test]
    fn slips_are_recognised_and_other_words_are_not() {
        let names = ["fever", "income", "a", "Rash"];
        assert_eq!(nearest("feevr", names), Some("fever"));
        assert_eq!(nearest("rash", names), Some("Rash"));
        assert_eq!(nearest("b", names), None);
        assert_eq!(nearest("outcome", names), None);
    }
}
