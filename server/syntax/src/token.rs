//! The lexer. No token crosses a line break, so lexing can restart at any line.

use std::borrow::Cow;
use std::ops::Range;

use logos::Logos;
use rulelens_model::Span;
use unicode_normalization::UnicodeNormalization;

macro_rules! kinds {
    (reserved { $($reserved:ident $hard:literal)* } contextual { $($contextual:ident $soft:literal)* } $($rest:tt)*) => {
        #[derive(Logos, Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[logos(skip r"[\s\u{FEFF}\u{200B}\u{2060}&&[^\r\n]]+")]
        pub(crate) enum Kind {
            $($reserved,)*
            $($contextual,)*
            $($rest)*
        }

        pub(crate) const RESERVED: Kinds = Kinds::of(&[$(Kind::$reserved,)*]);
        /// Keywords in one place only, and names elsewhere.
        pub(crate) const CONTEXTUAL: Kinds = Kinds::of(&[$(Kind::$contextual,)*]);
        pub(crate) const KEYWORDS: &[(Kind, &str)] = &[$((Kind::$reserved, $hard),)* $((Kind::$contextual, $soft),)*];

        fn keyword(lower_case: &str) -> Kind {
            match lower_case {
                $($hard => Kind::$reserved,)*
                $($soft => Kind::$contextual,)*
                _ => Kind::Word,
            }
        }
    };
}

kinds! {
    reserved {
        Import "import" Finding "finding" Optional "optional" Class "class" Hypothesis "hypothesis" Let "let"
        If "if" Then "then" Rule "rule" Default "default" Constraint "constraint" Assert "assert" Test "test"
        Given "given" Expect "expect" Cases "cases" Requirement "requirement" Require "require" Suits "suits"
        And "and" Or "or" Not "not" Implies "implies" Iff "iff" In "in" Of "of" Known "known" True "true" False "false"
    }
    contextual {
        IntType "int" NumberType "number" TextType "text" DateType "date" Set "set" Cf "cf" First "first"
        Invalid "invalid" Nothing "nothing" At "at" Most "most" Least "least" Exactly "exactly"
        Min "min" Max "max" Abs "abs" Round "round" Count "count" Days "days" Years "years"
    }
    #[regex(r"[\p{XID_Start}_]\p{XID_Continue}*")]
    Word,
    #[regex(r"`[^`\r\n]+`")]
    Backticked,
    #[regex(r"([0-9]+(\.[0-9]+)?|\.[0-9]+)([eE][+-]?[0-9]+)?", priority = 9)]
    Number,
    #[regex(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")]
    Date,
    #[regex(r#""([^"\\\r\n]|\\[^\r\n])*""#)]
    #[regex(r#"[“”„][^“”„"\r\n]*[“”"]"#)]
    Text,
    #[token("(")]
    Open,
    #[token(")")]
    Close,
    #[token("{")]
    OpenBrace,
    #[token("}")]
    CloseBrace,
    #[token(",")]
    Comma,
    #[token(":")]
    Colon,
    #[token("|")]
    Bar,
    #[token("..")]
    Dots,
    #[token("=")]
    Equal,
    #[regex("!=|≠")]
    NotEqual,
    #[token("<")]
    Less,
    #[regex("<=|≤")]
    LessOrEqual,
    #[token(">")]
    Greater,
    #[regex(">=|≥")]
    GreaterOrEqual,
    #[token("+")]
    Plus,
    #[regex("-|−")]
    Minus,
    #[regex(r"\*|×")]
    Times,
    #[regex("/|÷")]
    Slash,
    #[regex(r"#[^\r\n]*", allow_greedy = true)]
    Comment,
    #[regex(r"\r\n|\r|\n")]
    LineBreak,
    /// The quote alone, so that what follows it can still be guessed at.
    #[regex(r#"["“”„`]"#)]
    Unclosed,
    /// What the language has no use for. Habits from other languages stay whole, to be named in the message.
    #[regex(r#"==|<>|=>|=<|->|&&|\|\||//|``|\\"|[0-9]+[A-Za-z_][0-9A-Za-z_]*"#)]
    Stray,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Kinds(u128);

impl Kinds {
    pub const fn of(kinds: &[Kind]) -> Self {
        match kinds {
            [] => Self(0),
            [first, rest @ ..] => Self(1 << *first as u8 | Self::of(rest).0),
        }
    }

    pub const fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub const fn with(self, kinds: &[Kind]) -> Self {
        self.and(Self::of(kinds))
    }

    pub const fn has(self, kind: Kind) -> bool {
        self.0 >> kind as u8 & 1 == 1
    }

    pub fn keywords(self) -> impl Iterator<Item = &'static str> + Clone {
        KEYWORDS.iter().filter(move |(kind, _)| self.has(*kind)).map(|(_, text)| *text)
    }
}

pub(crate) mod sets {
    use super::Kind::*;
    use super::{CONTEXTUAL, Kinds};

    pub const NAMES: Kinds = CONTEXTUAL.with(&[Word, Backticked]);
    pub const LITERALS: Kinds = Kinds::of(&[Number, Date, Text, True, False]);
    pub const OPERAND_STARTS: Kinds = NAMES.and(LITERALS).with(&[Open, Minus, Not, Known]);
    pub const OPERAND_ENDS: Kinds = NAMES.and(LITERALS).with(&[Close]);
    pub const FUNCTIONS: Kinds = Kinds::of(&[Min, Max, Abs, Round, Count, Days, Years, Cf]);
    pub const TYPES: Kinds = Kinds::of(&[IntType, NumberType, DateType, TextType]);
    pub const ROLES: Kinds = Kinds::of(&[Finding, Class, Hypothesis]);
    pub const COMPARISONS: Kinds = Kinds::of(&[Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual]);
    /// After one of these, a bare word may be a value of the name before it.
    pub const RELATIONS: Kinds = COMPARISONS.with(&[In]);
    const CONNECTIVES: Kinds = Kinds::of(&[And, Or, Implies, Iff]);
    /// What can only stand between two things.
    pub const JOINERS: Kinds = RELATIONS.and(CONNECTIVES).with(&[Of, Then, Comma, Bar, Plus, Times, Slash, Close]);
    pub const LABELLED: Kinds = Kinds::of(&[Rule, Constraint, Assert, Requirement, Test]);
    pub const HEADS: Kinds =
        ROLES.with(&[Import, Optional, Let, If, Rule, Default, Constraint, Assert, Test, Cases, Requirement]);
}

impl Kind {
    /// How tightly an operator binds.
    pub const fn power(self) -> Option<u16> {
        Some(match self {
            Self::Iff => 1,
            Self::Implies => 2,
            Self::Or => 3,
            Self::And => 4,
            Self::Not => 5,
            _ if sets::RELATIONS.has(self) => 6,
            Self::Dots => 7,
            Self::Plus | Self::Minus => 8,
            Self::Times | Self::Slash => 9,
            _ => return None,
        })
    }

    /// Its spelling, if it is a keyword.
    pub fn keyword(self) -> Option<&'static str> {
        Kinds::of(&[self]).keywords().next()
    }

    /// The keyword that a word spells in any letter case, else [`Kind::Word`].
    pub fn of_word(word: &str) -> Self {
        const LONGEST: usize = "requirement".len();
        match word.len() {
            2..=LONGEST if word.bytes().all(|byte| byte.is_ascii_lowercase()) => keyword(word),
            2..=LONGEST if word.bytes().all(|byte| byte.is_ascii_alphabetic()) => keyword(&word.to_ascii_lowercase()),
            _ => Self::Word,
        }
    }
}

/// Bytes of some text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Extent {
    pub start: u32,
    pub end: u32,
}

impl Extent {
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn to(self, last: Self) -> Self {
        Self { start: self.start, end: last.end }
    }

    pub fn span(self, anchor: u32) -> Span {
        Span { anchor, start: self.start, end: self.end }
    }

    pub fn relative_to(self, origin: u32) -> Self {
        Self { start: self.start - origin, end: self.end - origin }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Token {
    pub kind: Kind,
    pub extent: Extent,
    pub starts_line: bool,
}

impl Token {
    pub fn text(self, text: &str) -> &str {
        &text[self.extent.range()]
    }
}

/// The tokens and comments of a text.
pub(crate) fn lex(text: &str) -> impl Iterator<Item = Token> {
    let mut starts_line = true;
    Kind::lexer(text).spanned().filter_map(move |(kind, range)| {
        let extent = Extent { start: range.start as u32, end: range.end as u32 };
        let kind = match kind.unwrap_or(Kind::Stray) {
            Kind::Word => Kind::of_word(&text[range]),
            kind => kind,
        };
        let starts_line = std::mem::replace(&mut starts_line, kind == Kind::LineBreak);
        (kind != Kind::LineBreak).then_some(Token { kind, extent, starts_line })
    })
}

pub(crate) fn code_tokens(text: &str) -> Vec<Token> {
    lex(text).filter(|token| token.kind != Kind::Comment).collect()
}

/// The name or text that a word, a backticked name or a string stands for.
pub(crate) fn spelling(token: &str) -> Cow<'_, str> {
    let text = match token.as_bytes().first() {
        Some(b'"') if token.contains('\\') => Cow::Owned(unescape(unquote(token))),
        _ if token.starts_with(['`', '"', '“', '”', '„']) => Cow::Borrowed(unquote(token)),
        _ => Cow::Borrowed(token),
    };
    if text.is_ascii() {
        return text;
    }
    let is_name = token.starts_with('`');
    text.nfc().map(|letter| if is_name && letter == '\u{A0}' { ' ' } else { letter }).collect()
}

/// A backslash in a path separates folders, and escapes nothing.
pub(crate) fn path(token: &str) -> String {
    unquote(token).replace("\\\\", "/").replace('\\', "/")
}

pub(crate) fn unquote(token: &str) -> &str {
    let mut letters = token.chars();
    letters.next();
    letters.next_back();
    letters.as_str()
}

fn unescape(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut letters = text.chars();
    while let Some(letter) = letters.next() {
        match (letter == '\\').then(|| letters.next()).flatten() {
            None => plain.push(letter),
            Some('n') => plain.push('\n'),
            Some('r') => plain.push('\r'),
            Some('t') => plain.push('\t'),
            Some(escaped @ ('"' | '\\')) => plain.push(escaped),
            Some(other) => plain.extend(['\\', other]),
        }
    }
    plain
}

pub(crate) fn line_start(text: &str, offset: usize) -> usize {
    text[..offset].rfind(['\r', '\n']).map_or(0, |at| at + 1)
}

/// The offset just after the first line break.
pub(crate) fn after_line_break(text: &str) -> Option<usize> {
    let at = text.find(['\r', '\n'])?;
    Some(at + if text[at..].starts_with("\r\n") { 2 } else { 1 })
}

/// How far an offset is from the start of its line, with a tab as four columns.
pub(crate) fn column(text: &str, offset: usize) -> u16 {
    let before = text[..offset].chars().rev().take_while(|letter| !matches!(letter, '\r' | '\n' | '\u{FEFF}'));
    before.take(1000).map(|letter| if letter == '\t' { 4 } else { 1 }).sum()
}
