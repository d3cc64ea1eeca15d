//! An error in one statement, placed relative to it.

use rulelens_model::{Code, Span, Text};

use crate::token::Extent;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Fault {
    pub code: Code,
    pub extent: Extent,
    pub message: String,
    pub advice: Advice,
    /// The name at issue, where the statement itself has none.
    pub subject: Option<Text>,
    /// It rests on a name having no declaration, which an import that cannot be read may hold.
    pub needs_all_imports: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Advice {
    None,
    Respell {
        from: Text,
        to: Text,
    },
    /// Suggest the finding nearest to this word. That depends on every declaration, so it is looked up late.
    NearestFinding(Text),
    /// The earlier of two statements that clash.
    Earlier(Span),
}

impl Fault {
    pub fn new(code: Code, extent: Extent, message: impl Into<String>) -> Self {
        Self { code, extent, message: message.into(), advice: Advice::None, subject: None, needs_all_imports: false }
    }

    pub fn syntax(extent: Extent, message: impl Into<String>) -> Self {
        Self::new(Code::SyntaxError, extent, message)
    }

    pub fn mistyped(extent: Extent, message: impl Into<String>) -> Self {
        Self::new(Code::TypeError, extent, message)
    }

    pub fn duplicate(extent: Extent, name: &str, message: String, earlier: Span) -> Self {
        let fault = Self::new(Code::DuplicateName, extent, message);
        Self { advice: Advice::Earlier(earlier), subject: Some(name.into()), ..fault }
    }

    /// Adds "Did you mean …?" and its fix.
    pub fn suggesting(mut self, from: &str, to: Option<&str>) -> Self {
        if let Some(to) = to {
            self.message += &format!(". Did you mean `{to}`?");
            self.advice = Advice::Respell { from: from.into(), to: to.into() };
        }
        self
    }

    pub fn unless_imported(self, needs_all_imports: bool) -> Self {
        Self { needs_all_imports, ..self }
    }
}

/// Source text for a message: on one line, and cut short if it is long.
pub(crate) fn excerpt(source: &str) -> String {
    const LONGEST: usize = 40;
    let words = itertools::Itertools::intersperse(source.split_whitespace(), " ");
    let mut letters = words.flat_map(str::chars).filter(|&letter| letter != '`');
    let shown: String = letters.by_ref().take(LONGEST).collect();
    if letters.next().is_some() { format!("`{shown}…`") } else { format!("`{shown}`") }
}
