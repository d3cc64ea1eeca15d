//! Telling a slip of the pen from another word.

use itertools::Itertools;

/// Whether two words differ as a misspelling does, and not as `valve-1` and `valve-2` or `able` and `unable` do.
pub fn is_slip(written: &str, meant: &str) -> bool {
    let plain = |word: &str| word.trim_matches('"').to_lowercase().replace(['-', '_'], "");
    let (one, other) = (plain(written), plain(meant));
    if one == other {
        return written != meant && one.chars().any(char::is_alphabetic);
    }
    let digits = |word: &str| word.chars().filter(char::is_ascii_digit).collect::<String>();
    let parts = |word: &'_ str| word.split(['-', '_']).map(str::to_lowercase).collect_vec();
    let (written_parts, meant_parts) = (parts(written), parts(meant));
    let mut changed = written_parts.iter().zip_longest(&meant_parts).map(|pair| pair.left_and_right());
    let differs_in_a_label = changed.any(|(one, other)| {
        let length = |part: Option<&String>| part.map_or(0, |part| part.chars().count());
        one != other && length(one).max(length(other)) < 3
    });
    digits(&one) == digits(&other) && !differs_in_a_label && is_one_keystroke_off(&one, &other)
}

/// One letter is changed, added or dropped, or two change places; a first letter that differs makes another word.
fn is_one_keystroke_off(one: &str, other: &str) -> bool {
    let (one, other) = (one.chars().collect_vec(), other.chars().collect_vec());
    let start = one.iter().zip(&other).take_while(|(a, b)| a == b).count();
    let end = one[start..].iter().rev().zip(other[start..].iter().rev()).take_while(|(a, b)| a == b).count();
    let length = one.len().max(other.len());
    match (&one[start..one.len() - end], &other[start..other.len() - end]) {
        ([a, b], [c, d]) => (a, b) == (d, c) && length >= 3,
        ([_], [_]) => length >= 5 && start > 0,
        ([], [_]) | ([_], []) => length >= 4 && (start > 0 || length >= 7),
        _ => false,
    }
}

/// The words that one is a keystroke or a letter case away from, found without comparing it with all of them.
pub struct Lexicon<'a>(rustc_hash::FxHashMap<String, Vec<&'a str>>);

impl<'a> Lexicon<'a> {
    pub fn new(words: impl IntoIterator<Item = &'a str>) -> Self {
        let entries = words.into_iter().unique().flat_map(|word| skeletons(word).map(move |key| (key, word)));
        Self(entries.into_group_map().into_iter().collect())
    }

    /// A word that is as near to several is one of a family of names, and no slip.
    pub fn meant_by(&self, written: &str) -> Option<&'a str> {
        let alike = skeletons(written).filter_map(|key| self.0.get(&key)).flatten().copied();
        alike.filter(|meant| is_slip(written, meant)).all_equal_value().ok()
    }
}

/// A word, and the word without each of its letters. Two words that are a keystroke apart share one of these.
fn skeletons(word: &str) -> impl Iterator<Item = String> + use<> {
    const LONGEST: usize = 64;
    let plain = word.to_lowercase().chars().filter(|letter| !matches!(letter, '-' | '_')).take(LONGEST).collect_vec();
    let gaps = (0..=plain.len()).filter(|&gap| !plain.get(gap).is_some_and(char::is_ascii_digit)).collect_vec();
    gaps.into_iter().map(move |gap| plain[..gap].iter().chain(plain.iter().skip(gap + 1)).collect())
}

#[cfg(test)]
mod tests {
    use super::Lexicon;

    fn is_found(written: &str, meant: &str) -> bool {
        Lexicon::new([meant]).meant_by(written).is_some()
    }

    #[test]
    fn slips() {
        let pairs = [("blsink", "bksink"), ("ligth-on", "light-on"), ("Fever", "fever"), ("has_fur", "has-fur")];
        for (written, meant) in pairs.into_iter().chain([("yse", "yes"), ("symptom", "symptoms")]) {
            assert!(is_found(written, meant), "{written}");
        }
    }

    #[test]
    fn families() {
        assert_eq!(Lexicon::new(["nodeab", "nodeac"]).meant_by("nodead"), None);
    }

    #[test]
    fn other_words() {
        let pairs = [("stage1", "stage2"), ("valve-a", "valve-b"), ("male", "female"), ("light", "night")];
        for (written, meant) in pairs.into_iter().chain([("cold", "cord"), ("f12", "h12"), ("normal", "abnormal")]) {
            assert!(!is_found(written, meant), "{written}");
        }
    }
}
