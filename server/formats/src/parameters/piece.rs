//! Cutting a model's text into parts that know where they stand.

use std::ops::Range;

#[derive(Clone, Copy)]
pub struct Piece<'a> {
    pub text: &'a str,
    pub start: usize,
}

impl<'a> Piece<'a> {
    /// The lines that are not blank, trimmed.
    pub fn lines(text: &'a str) -> impl Iterator<Item = Self> {
        let whole = Self { text, start: 0 };
        let whole = whole.after("\u{feff}").unwrap_or(whole);
        whole.split(&['\n', '\r']).filter(|line| !line.text.is_empty())
    }

    pub fn bytes(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    /// The trimmed parts between the separators.
    pub fn split(self, separators: &'static [char]) -> impl Iterator<Item = Self> {
        self.text.split(separators).map(move |part| self.part(part))
    }

    pub fn split_once(self, separator: char) -> Option<(Self, Self)> {
        self.text.split_once(separator).map(|(before, after)| (self.part(before), self.part(after)))
    }

    pub fn after(self, prefix: &str) -> Option<Self> {
        self.text.strip_prefix(prefix).map(|rest| self.part(rest))
    }

    /// What stands before the brackets that end it, and what stands in them.
    pub fn bracketed(self, open: char, close: char) -> Option<(Self, Self)> {
        let (before, inside) = self.text.strip_suffix(close)?.rsplit_once(open)?;
        Some((self.part(before), self.part(inside)))
    }

    fn part(self, part: &'a str) -> Self {
        let text = part.trim();
        Self { text, start: self.start + (text.as_ptr().addr() - self.text.as_ptr().addr()) }
    }
}
