//! Matching words whatever their letter case and typography, where that is unambiguous.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;

pub(super) struct Vocabulary<Meaning> {
    exact: FxHashMap<String, Meaning>,
    /// `None` where words with different meanings fold to the same.
    folded: FxHashMap<String, Option<Meaning>>,
    fold: fn(&str) -> String,
}

pub(super) struct Ambiguous;

pub(super) fn fold(word: &str) -> String {
    if word.is_ascii() { word.trim().to_ascii_lowercase() } else { plain(word).trim().to_lowercase().nfkc().collect() }
}

/// Without what word processors and web pages make of quotes, dashes, spaces and accents.
pub(super) fn plain(word: &str) -> String {
    let straighten = |letter: char| match letter {
        '‘' | '’' | '‚' => Some('\''),
        '“' | '”' | '„' => Some('"'),
        '‐' | '‑' | '–' | '—' | '−' => Some('-'),
        '\u{A0}' | '\u{202F}' => Some(' '),
        '\u{AD}' | '\u{200B}' | '\u{2060}' | '\u{FEFF}' => None,
        _ => Some(letter),
    };
    if word.is_ascii() { word.into() } else { word.nfc().filter_map(straighten).collect() }
}

impl<Meaning: Clone + PartialEq> Vocabulary<Meaning> {
    pub(super) fn new(words: impl IntoIterator<Item = (String, Meaning)>) -> Self {
        Self::with_folding(words, fold)
    }

    pub(super) fn with_folding(words: impl IntoIterator<Item = (String, Meaning)>, fold: fn(&str) -> String) -> Self {
        let exact: FxHashMap<String, Meaning> = words.into_iter().collect();
        let mut folded = FxHashMap::default();
        for (word, meaning) in &exact {
            match folded.entry(fold(word)) {
                Entry::Vacant(entry) => drop(entry.insert(Some(meaning.clone()))),
                Entry::Occupied(mut entry) => drop(entry.get_mut().take_if(|other| other != meaning)),
            }
        }
        Self { exact, folded, fold }
    }

    pub(super) fn get(&self, word: &str) -> Result<Option<&Meaning>, Ambiguous> {
        match self.exact.get(word) {
            Some(meaning) => Ok(Some(meaning)),
            None => self.folded.get(&(self.fold)(word)).map(|meaning| meaning.as_ref().ok_or(Ambiguous)).transpose(),
        }
    }

    pub(super) fn words(&self) -> impl Iterator<Item = &str> {
        self.exact.keys().map(String::as_str)
    }
}
