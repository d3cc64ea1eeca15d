//! How well a word answers to the letters that were typed.

pub struct Query(Vec<char>);

/// The best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    Whole,
    Start,
    Part,
    Scattered,
}

impl Query {
    pub fn new(typed: &str) -> Self {
        Self(typed.chars().map(fold).collect())
    }

    pub fn fit(&self, word: &str) -> Option<Fit> {
        let mut letters = word.chars().map(fold);
        if !self.0.iter().all(|&wanted| letters.any(|letter| letter == wanted)) {
            return None;
        }
        Some(match self.starts(word) {
            true if word.chars().nth(self.0.len()).is_none() => Fit::Whole,
            true => Fit::Start,
            false if self.is_part_of(word) => Fit::Part,
            false => Fit::Scattered,
        })
    }

    pub fn is_part_of(&self, text: &str) -> bool {
        text.char_indices().any(|(start, _)| self.starts(&text[start..]))
    }

    fn starts(&self, text: &str) -> bool {
        let mut letters = text.chars().map(fold);
        self.0.iter().all(|&wanted| letters.next() == Some(wanted))
    }
}

fn fold(letter: char) -> char {
    if letter.is_ascii() { letter.to_ascii_lowercase() } else { letter.to_lowercase().next().unwrap_or(letter) }
}
