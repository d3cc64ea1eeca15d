//! Reading the tokens of one line.

use std::borrow::Cow;

use rulelens_model::{Code, Diagnostic, Number, Span, Subject};
use unicode_normalization::UnicodeNormalization;

use super::token::{Lexeme, Token};
use crate::uvl::document::{Bounds, Reference};

/// Brackets and `!` may nest this deep.
const MAX_NESTING: usize = 200;

const QUOTATION_MARKS: [char; 8] = ['"', '“', '”', '„', '\'', '‘', '’', '‚'];

pub type Parsed<T> = Result<T, Box<Diagnostic>>;

pub fn syntax_error(span: Span, message: impl Into<String>) -> Box<Diagnostic> {
    Box::new(Diagnostic::new(Code::SyntaxError, Subject::None, span, message.into()))
}

fn unquote(token: &str) -> &str {
    token.strip_prefix(QUOTATION_MARKS).and_then(|rest| rest.strip_suffix(QUOTATION_MARKS)).unwrap_or(token)
}

/// Texts that look the same are the same, however their accents and spaces are stored.
fn spelling(text: &str) -> Cow<'_, str> {
    let plain = |letter| if matches!(letter, '\u{A0}' | '\u{202F}') { ' ' } else { letter };
    if text.is_ascii() { text.into() } else { text.nfc().map(plain).collect() }
}

pub struct Cursor<'a> {
    text: &'a str,
    anchor: u32,
    /// Never empty.
    tokens: &'a [Lexeme],
    next: usize,
    nesting: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str, anchor: u32, tokens: &'a [Lexeme]) -> Self {
        Self { text, anchor, tokens, next: 0, nesting: 0 }
    }

    pub fn peek(&self) -> Option<Token> {
        self.ahead(0)
    }

    pub fn ahead(&self, distance: usize) -> Option<Token> {
        self.tokens.get(self.next + distance).map(|(token, _)| *token)
    }

    /// The text of the next token; empty at the end of the line.
    pub fn word(&self) -> &'a str {
        self.tokens.get(self.next).map_or("", |(_, bytes)| &self.text[bytes.clone()])
    }

    pub fn take(&mut self) -> &'a str {
        let word = self.word();
        self.next += 1;
        word
    }

    pub fn take_unquoted(&mut self) -> Cow<'a, str> {
        spelling(unquote(self.take()))
    }

    pub fn eat(&mut self, token: Token) -> bool {
        let is_there = self.peek() == Some(token);
        self.next += usize::from(is_there);
        is_there
    }

    pub fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.word().eq_ignore_ascii_case(keyword) && self.eat(Token::Word)
    }

    pub fn expect(&mut self, token: Token, what: &str) -> Parsed<()> {
        if self.eat(token) { Ok(()) } else { Err(self.unexpected(what)) }
    }

    pub fn expect_end(&self, what: &str) -> Parsed<()> {
        self.peek().map_or(Ok(()), |_| Err(self.unexpected(what)))
    }

    pub fn unexpected(&self, expected: &str) -> Box<Diagnostic> {
        let message = match self.word() {
            "" => format!("expected {expected}, but the line ends here"),
            word if word.starts_with(QUOTATION_MARKS) && self.peek() == Some(Token::Unknown) => {
                "this quotation mark is not closed on its line".into()
            }
            word if word.starts_with("/*") => "this comment is never closed with `*/`".into(),
            "–" | "—" => format!("expected {expected}, but found a dash; write `-`"),
            "=" => format!("expected {expected}, but found `=`; UVL writes `==` for equality and `=>` for implies"),
            word => format!("expected {expected}, but found `{word:.40}`"),
        };
        syntax_error(self.here(), message)
    }

    /// The next token, or the last one at the end of the line.
    pub fn here(&self) -> Span {
        Span::new(self.anchor, self.tokens[self.next.min(self.tokens.len() - 1)].1.clone())
    }

    /// From the start of a span to the end of the last token taken.
    pub fn since(&self, start: Span) -> Span {
        Span { end: self.tokens[self.next - 1].1.end as u32, ..start }
    }

    pub fn line(&self) -> Span {
        Span::new(self.anchor, self.tokens[0].1.start..self.tokens[self.tokens.len() - 1].1.end)
    }

    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.nesting == MAX_NESTING {
            return Err(syntax_error(self.here(), format!("this is nested more than {MAX_NESTING} levels deep")));
        }
        self.nesting += 1;
        let parsed = parse(self);
        self.nesting -= 1;
        parsed
    }

    /// Items separated by commas, up to and including the closing bracket.
    pub fn list(&mut self, (close, shown): (Token, char), mut item: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        while !self.eat(close) {
            self.nested(&mut item)?;
            if self.peek() != Some(close) {
                self.expect(Token::Comma, &format!("`,` or `{shown}`"))?;
            }
        }
        Ok(())
    }

    pub fn name(&mut self, what: &str) -> Parsed<Cow<'a, str>> {
        match self.peek() {
            Some(Token::Word) => Ok(spelling(self.take())),
            Some(Token::Quoted) if !unquote(self.word()).is_empty() => Ok(self.take_unquoted()),
            Some(Token::Number) => {
                Err(self.unexpected(&format!("{what} (in double quotes if it starts with a digit)")))
            }
            _ => Err(self.unexpected(what)),
        }
    }

    pub fn reference(&mut self, what: &str) -> Parsed<Reference> {
        let start = self.here();
        let (mut text, mut last_dot) = (self.name(what)?.to_string(), None);
        while self.eat(Token::Dot) {
            last_dot = Some(text.len());
            text.extend([".", &self.name("a name after the dot")?]);
        }
        Ok(Reference { text, last_dot, span: self.since(start) })
    }

    pub fn number(&mut self) -> Parsed<Number> {
        let is_negative = self.eat(Token::Minus);
        let digits = self.word();
        self.expect(Token::Number, "a number")?;
        let too_long = || syntax_error(self.line(), format!("a number may have {} digits at most", Number::MAX_DIGITS));
        let number = Number::parse(digits).ok_or_else(too_long)?;
        Ok(if is_negative { -&number } else { number })
    }

    /// `[2]`, `[1..3]` or `[1..*]`.
    pub fn bounds(&mut self) -> Parsed<Bounds> {
        let start = self.here();
        self.expect(Token::OpenBracket, "a cardinality such as `[1..3]`")?;
        let min = self.count()?;
        let max = match self.eat(Token::Range) {
            true if self.eat(Token::Star) => None,
            true => Some(self.count()?),
            false => Some(min),
        };
        self.expect(Token::CloseBracket, "`]`")?;
        if max.is_some_and(|max| max < min) {
            return Err(syntax_error(self.since(start), "the lower bound of this cardinality is above its upper one"));
        }
        Ok(Bounds { min, max })
    }

    fn count(&mut self) -> Parsed<u32> {
        let count = self.word().parse().map_err(|_| self.unexpected("a whole number"))?;
        self.take();
        Ok(count)
    }
}
