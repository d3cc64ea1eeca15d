//! How marks and texts look, the same in every format. An editor overrides the colours with its theme's.

use super::drawing::{Coverage, Marks};

pub(super) struct Colours {
    pub line: &'static str,
    pub fill: &'static str,
    pub text: &'static str,
}

impl Marks {
    /// A shown case takes the place of coverage.
    pub(super) fn look(self) -> (&'static str, Colours) {
        let colours = |line, fill| Colours { line, fill, text: "#1f2328" };
        match (self.is_lit, self.coverage) {
            (Some(true), _) => ("lit", colours("#0969da", "#ddf4ff")),
            (Some(false), _) => ("unlit", Colours { text: "#6e7781", ..colours("#d0d7de", "#ffffff") }),
            (None, Coverage::Covered) => ("covered", colours("#1a7f37", "#dafbe1")),
            (None, Coverage::Uncovered) => ("uncovered", colours("#bc4c00", "#fff1e5")),
            (None, Coverage::Stale) => ("stale", colours("#8c959f", "#eaeef2")),
            (None, Coverage::Unmeasured) => ("plain", colours("#57606a", "#ffffff")),
        }
    }
}

/// On one line, and without the characters that XML forbids or that a terminal would act on.
pub(super) fn printable(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() || "\u{fffe}\u{ffff}".contains(letter), " ")
}
