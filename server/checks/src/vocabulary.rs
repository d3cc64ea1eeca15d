//! Finding the name that a misspelt one was meant to be.

use rulelens_model::{NameId, RuleBase, nearest};

/// Among more names than this, only those one slip away are looked up, so that the cost does not grow with them.
const MOST_COMPARED: usize = 2000;

pub(crate) fn nearest_name(base: &RuleBase, name: NameId, is_eligible: impl Fn(NameId) -> bool) -> Option<&str> {
    let word = base.text(name);
    let candidates: Vec<NameId> = match base.names().nth(MOST_COMPARED) {
        None => base.names().map(|(name, _)| name).collect(),
        Some(_) => one_slip_away(base, word),
    };
    nearest(word, candidates.into_iter().filter(|&candidate| is_eligible(candidate)).map(|name| &**base.text(name)))
}

fn one_slip_away(base: &RuleBase, word: &str) -> Vec<NameId> {
    const LETTERS: &str = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
    let mut found = Vec::from_iter(base.lookup(&word.to_lowercase()));
    let mut slip = String::new();
    let mut look_up = |pieces: [&str; 4]| {
        slip.clear();
        slip.extend(pieces);
        found.extend(base.lookup(&slip));
    };
    for (head, tail) in word.char_indices().map(|(at, _)| word.split_at(at)).chain([(word, "")]).take(64) {
        let (first, after_one) = tail.split_at(tail.ceil_char_boundary(1));
        let (second, after_two) = after_one.split_at(after_one.ceil_char_boundary(1));
        look_up([head, second, first, after_two]);
        look_up([head, after_one, "", ""]);
        for letter in LETTERS.split_inclusive(|_| true) {
            look_up([head, letter, tail, ""]);
            look_up([head, letter, after_one, ""]);
        }
    }
    found
}
