//! Words the one error that a broken statement gets.

use itertools::Itertools;

use super::guess::{intended, leading_keyword};
use super::primitives::Failure;
use crate::fault::{Fault, excerpt};
use crate::token::sets::*;
use crate::token::{Kind, Kinds, RESERVED, Token};

pub(super) fn explain(text: &str, tokens: &[Token], failure: Failure) -> Fault {
    let (before, rest) = tokens.split_at(failure.at.min(tokens.len()));
    let scene = Scene { text, tokens, before, rest, expected: failure.expected };
    let causes = [
        Scene::bad_character,
        Scene::bad_start,
        Scene::keyword_as_name,
        Scene::bad_heading,
        Scene::misspelt_keyword,
        Scene::habit,
        Scene::unclosed_parenthesis,
    ];
    causes.iter().find_map(|cause| cause(&scene)).unwrap_or_else(|| scene.unexpected())
}

struct Scene<'a> {
    text: &'a str,
    tokens: &'a [Token],
    /// The tokens that were understood, and the others.
    before: &'a [Token],
    rest: &'a [Token],
    expected: Kinds,
}

impl Scene<'_> {
    fn show(&self, token: Token) -> String {
        excerpt(token.text(self.text))
    }

    fn has_passed(&self, kind: Kind) -> bool {
        self.before.iter().any(|token| token.kind == kind)
    }

    fn bad_character(&self) -> Option<Fault> {
        let found = *self.rest.first().filter(|token| matches!(token.kind, Kind::Stray | Kind::Unclosed))?;
        let text = found.text(self.text);
        let instead = |right: &str| format!("write {right} instead of `{text}`");
        let message = match text {
            "`" => "this backtick is not closed on its line".into(),
            _ if found.kind == Kind::Unclosed => "this quotation mark is not closed on its line".into(),
            "``" => "there is no name between these backticks".into(),
            "==" => instead("`=`"),
            "<>" => instead("`!=`"),
            "=<" => instead("`<=`"),
            "=>" | "->" if self.expected.has(Kind::Then) => instead("`then`, `implies` or `>=`"),
            "=>" | "->" => instead("`implies` or `>=`"),
            "&&" | "&" | "∧" => instead("`and`"),
            "||" | "∨" => instead("`or`"),
            "!" | "¬" => instead("`not`"),
            "–" | "—" => format!("`{text}` is a dash. Write `-` to subtract, or `..` for a range"),
            "…" => instead("`..`"),
            "[" | "]" => instead("parentheses"),
            "//" => "a comment starts with `#`".into(),
            ";" | "." => format!("a statement ends without `{text}`"),
            "%" => "write a percentage as a plain number, such as 0.8".into(),
            "'" | "‘" | "’" => "text goes in double quotes, and a name with an apostrophe in backticks".into(),
            "\0" | "\u{FFFD}" => "this is not UTF-8 text. Save the file as UTF-8".into(),
            _ if text.starts_with(|letter: char| letter.is_ascii_digit()) => {
                format!("{} is no number. A name that starts with a digit needs backticks", self.show(found))
            }
            _ => {
                let letter = text.chars().next()?;
                format!("the character `{}` (U+{:04X}) has no meaning here", letter.escape_debug(), letter as u32)
            }
        };
        Some(Fault::syntax(found.extent, message))
    }

    fn bad_start(&self) -> Option<Fault> {
        let found = *self.rest.first().filter(|_| self.before.is_empty() && self.expected.has(Kind::If))?;
        let keyword = leading_keyword(self.text, self.tokens).and_then(Kind::keyword);
        let start = format!("a statement cannot start with {}", self.show(found));
        let message = match found.kind {
            _ if keyword.is_some() => start,
            Kind::OpenBrace => "a block starts with `first {`".into(),
            Kind::Given | Kind::Expect | Kind::Require => format!("{start}. Put `test name:` before it"),
            _ if self.tokens.iter().any(|token| token.kind == Kind::Then) => "this rule lacks its `if`".into(),
            _ => format!("{start}. Start with a keyword such as `if`, `finding`, `class` or `test`"),
        };
        Some(Fault::syntax(found.extent, message).suggesting(found.text(self.text), keyword))
    }

    fn keyword_as_name(&self) -> Option<Fault> {
        let separates = JOINERS.with(&[Kind::Given, Kind::Expect, Kind::Suits]);
        let after_name = COMPARISONS.with(&[Kind::Comma, Kind::Colon, Kind::Bar]);
        let keyword = match (self.before, self.rest) {
            ([.., equal, keyword], _) if equal.kind == Kind::Equal && keyword.kind == Kind::Known => *keyword,
            (_, [keyword, rest @ ..]) if RESERVED.has(keyword.kind) && self.expected.has(Kind::Word) => {
                let is_declaration = ROLES.with(&[Kind::Optional]).has(self.tokens[0].kind);
                let looks_named = rest.first().is_some_and(|next| after_name.has(next.kind));
                (is_declaration || looks_named || !separates.has(keyword.kind)).then_some(*keyword)?
            }
            _ => return None,
        };
        let word = keyword.text(self.text);
        let message =
            format!("`{word}` is a keyword. Put it in backticks to use it as a name, or in quotes as a value");
        Some(Fault::syntax(keyword.extent, message))
    }

    fn bad_heading(&self) -> Option<Fault> {
        let [keyword, label] = *self.before else { return None };
        let found = self.rest.first().filter(|_| LABELLED.has(keyword.kind) && self.expected.has(Kind::Colon))?;
        match self.rest.iter().position(|token| token.kind == Kind::Colon) {
            Some(colon) => Some(Fault::syntax(
                label.extent.to(self.rest[colon.checked_sub(1)?].extent),
                "this is not one word. Join its parts with `_`, or put it in backticks",
            )),
            None if JOINERS.has(found.kind) => {
                Some(Fault::syntax(keyword.extent, format!("expected `:` after {}", self.show(keyword))))
            }
            None => None,
        }
    }

    fn misspelt_keyword(&self) -> Option<Fault> {
        let found = *self.rest.first().filter(|token| token.kind == Kind::Word)?;
        let keyword = intended(self.text, found, self.expected)?.keyword();
        let fault = Fault::syntax(found.extent, format!("{} is not expected here", self.show(found)));
        Some(fault.suggesting(found.text(self.text), keyword))
    }

    /// Ways of writing that people bring from elsewhere.
    fn habit(&self) -> Option<Fault> {
        let (previous, found) = (*self.before.last()?, *self.rest.first()?);
        let next = self.rest.get(1).map(|token| token.kind);
        let is_listing =
            (self.has_passed(Kind::Then) || self.has_passed(Kind::Given)) && !self.has_passed(Kind::Expect);
        let is_decimal_comma = |three: &[Token]| {
            matches!(three, [whole, comma, fraction, ..] if comma.kind == Kind::Comma && whole.kind == Kind::Number
                && fraction.kind == Kind::Number && whole.extent.end + 1 == fraction.extent.start)
        };
        let message: String = match (previous.kind, found.kind) {
            _ if (1..=2).any(|back| is_decimal_comma(&self.tokens[self.before.len().saturating_sub(back)..])) => {
                "write a number with a decimal point and no separators, as in 1234.5".into()
            }
            (_, Kind::And) if is_listing => "separate these with a comma instead of `and`".into(),
            (_, Kind::Not) if next == Some(Kind::In) => "put `not` first, as in `not x in (a, b)`".into(),
            (_, Kind::Comma) if self.expected.has(Kind::Bar) => "separate these with `|`".into(),
            (_, Kind::Comma) if self.expected.has(Kind::And) && !self.expected.has(Kind::Close) => {
                "join conditions with `and` or `or` instead of a comma".into()
            }
            (_, Kind::Close) if !self.expected.has(Kind::Word) => "this `)` closes nothing".into(),
            (_, Kind::Text) if self.expected.has(Kind::Word) => {
                "a name with spaces goes in backticks, not quotes".into()
            }
            (_, Kind::Word) if found.text(self.text).eq_ignore_ascii_case("else") => {
                "there is no `else`. Use `default`, or a `first` block".into()
            }
            (_, Kind::Slash) if previous.text(self.text) == "yes" => "a name without a type is yes/no".into(),
            (Kind::Word, Kind::Open) if previous.extent.end == found.extent.start => {
                let function = intended(self.text, previous, FUNCTIONS).and_then(Kind::keyword);
                let fault = Fault::syntax(previous.extent, format!("{} is not a function", self.show(previous)));
                return Some(fault.suggesting(previous.text(self.text), function));
            }
            _ => return None,
        };
        Some(Fault::syntax(found.extent, message))
    }

    fn unclosed_parenthesis(&self) -> Option<Fault> {
        let is_at_end =
            self.rest.first().is_none_or(|found| matches!(found.kind, Kind::Then | Kind::Expect | Kind::Suits));
        let mut depth = 0;
        let open = self.before.iter().rev().find(|token| {
            depth += i32::from(token.kind == Kind::Close) - i32::from(token.kind == Kind::Open);
            depth < 0
        })?;
        (is_at_end && self.expected.has(Kind::Close)).then(|| Fault::syntax(open.extent, "this `(` is never closed"))
    }

    fn unexpected(&self) -> Fault {
        let wanted = self.wanted();
        match (self.before.last(), self.rest.first()) {
            (_, Some(&found)) => {
                Fault::syntax(found.extent, format!("expected {wanted}, but found {}", self.show(found)))
            }
            (Some(&last), None) => Fault::syntax(last.extent, format!("expected {wanted} after {}", self.show(last))),
            (None, None) => Fault::syntax(Default::default(), format!("expected {wanted}")),
        }
    }

    fn wanted(&self) -> String {
        let expects = |kind| self.expected.has(kind);
        let previous = self.before.last().map(|token| token.kind);
        let wants_value = previous.is_some_and(|kind| kind.power() > Kind::Not.power());
        let phrase = match previous {
            Some(Kind::Cf) if !expects(Kind::Open) => "a certainty between 0 and 1",
            _ if expects(Kind::Known) && wants_value => "a value",
            _ if expects(Kind::Known) => "a condition",
            Some(Kind::Colon) if expects(Kind::Text) => "a type (`int`) or values (`low | high`)",
            _ if expects(Kind::Word) && expects(Kind::Text) => "a value",
            _ if expects(Kind::Word) && expects(Kind::Not) && self.has_passed(Kind::Then) => "a conclusion",
            _ if expects(Kind::Word) => "a name",
            _ if expects(Kind::Text) => "a path in double quotes",
            Some(Kind::Minus | Kind::Most | Kind::Least) if expects(Kind::Number) => "a number",
            Some(Kind::Number) if expects(Kind::Dots) && !expects(Kind::And) => "`..`",
            _ if expects(Kind::Close) => "`and`, `or`, `,` or `)`",
            _ if expects(Kind::Then) && self.rest.is_empty() => "`then` and a conclusion",
            _ if expects(Kind::Then) => "`and`, `or` or `then`",
            _ if expects(Kind::Suits) => "`suits`",
            _ => return self.wanted_tokens(),
        };
        phrase.into()
    }

    fn wanted_tokens(&self) -> String {
        use Kind::*;
        let signs = [(Comma, ","), (Colon, ":"), (Bar, "|"), (Equal, "="), (Open, "("), (OpenBrace, "{")];
        let is_in_expression = self.expected.has(And);
        let signs =
            signs.into_iter().filter(|&(kind, _)| self.expected.has(kind) && !(is_in_expression && kind == Equal));
        let keywords = ROLES.with(&[If, Given, Expect, Require, And, Or]).keywords();
        let keywords = keywords.filter(|&keyword| self.expected.has(Kind::of_word(keyword)));
        let mut choices = signs.map(|(_, sign)| sign).chain(keywords).map(|choice| format!("`{choice}`")).collect_vec();
        match choices.pop() {
            None => "the next statement".into(),
            Some(only) if choices.is_empty() => only,
            Some(last) => format!("{} or {last}", choices.join(", ")),
        }
    }
}
