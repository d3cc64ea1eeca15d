//! Finding the name that a misspelt one was meant to be.

use rulelens_model::{NameId, RuleBase, nearest};

/// Among more names than this, only those one slip away are looked up, so that the cost does not grow with them.
const MOST_COMPARED: usize = 2000;

pub(crate) fn nearest_name(base: &RuleBase, name: NameId, is_eligible: impl Fn(NameId) -> bool) -> Option<&str> {
    let word = base.text(name);
    let candidates: Vec<NameId> = match base.names().nth(MOST_COMPARED) {
        None => base.names().map(|(name, _)| name).collect(),
        Some(_) => slips(word).filter_map(|slip| base.lookup(&slip)).collect(),
    };
    nearest(word, candidates.into_iter().filter(|&candidate| is_eligible(candidate)).map(|name| &**base.text(name)))
}

fn slips(word: &str) -> impl Iterator<Item = String> {
    let letters = || ('a'..='z').chain('A'..='Z').chain('0'..='9').chain(['_']);
    let splits = word.char_indices().map(|(at, _)| word.split_at(at)).chain([(word, "")]).take(64);
    let edits = splits.flat_map(move |(head, tail)| {
        let mut rest = tail.chars();
        let (first, after_one) = (rest.next(), rest.as_str());
        let swapped = rest.next().zip(first).map(|(second, first)| format!("{head}{second}{first}{}", rest.as_str()));
        let with_letter =
            letters().flat_map(move |letter| [tail, after_one].map(|tail| format!("{head}{letter}{tail}")));
        with_letter.chain(swapped).chain([format!("{head}{after_one}")])
    });
    edits.chain([word.to_lowercase()])
}
