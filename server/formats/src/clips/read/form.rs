//! Text as nested lists, mended so that a missing parenthesis spoils one construct only.

use logos::Logos;
use rulelens_model::{Code, Diagnostic, Span, Subject};

/// Everything that walks a form may recurse this deep.
const MAX_NESTING: usize = 200;

#[rustfmt::skip]
const CONSTRUCTS: [&str; 11] = [
    "defrule", "deffacts", "deftemplate", "deffunction", "defglobal", "defmodule", "defclass", "definstances",
    "defmessage-handler", "defgeneric", "defmethod",
];

#[derive(Logos, Clone, Copy, PartialEq, Eq)]
#[logos(skip r"[\x00-\x20\x7f\u{feff}]+")]
#[logos(skip(r";[^\r\n]*", allow_greedy = true))]
enum Token {
    #[token("(")]
    Open,
    #[token(")")]
    Close,
    #[regex(r"[&|~]")]
    #[regex(r#""([^"\\]|\\(.|\n))*""#)]
    #[regex(r#"[^\x00-\x20\x7f\u{feff}"()&|~;][^\x00-\x20\x7f"()&|~;<]*"#)]
    Atom,
}

#[derive(Clone, Debug)]
pub struct Form {
    /// Empty for a list. Numbers are respelt so that equal ones have equal text; strings keep their quotes.
    pub text: String,
    pub items: Vec<Form>,
    pub span: Span,
}

impl Form {
    pub fn is_list(&self) -> bool {
        self.text.is_empty()
    }

    pub fn is_variable(&self) -> bool {
        self.text.starts_with('?') || self.text.starts_with("$?")
    }

    /// `x` for both `?x` and `$?x`, which are one variable.
    pub fn variable(&self) -> Option<&str> {
        self.is_variable().then(|| self.text.trim_start_matches('$')[1..].as_ref())
    }

    pub fn string(&self) -> Option<&str> {
        self.text.strip_prefix('"')?.strip_suffix('"')
    }

    /// The first atom of a list, or nothing.
    pub fn head(&self) -> &str {
        self.items.first().map_or("", |head| &head.text)
    }

    pub fn rest(&self) -> &[Form] {
        self.items.get(1..).unwrap_or_default()
    }

    pub fn is_construct(&self) -> bool {
        CONSTRUCTS.contains(&self.head())
    }

    /// Itself and every form inside it, in source order.
    pub fn descendants(&self) -> impl Iterator<Item = &Form> {
        let mut open = vec![self];
        std::iter::from_fn(move || open.pop().inspect(|form| open.extend(form.items.iter().rev())))
    }

    /// On one line, with each atom as `spell` gives it.
    pub fn written<'a>(&'a self, spell: &mut impl FnMut(&'a Form) -> String) -> String {
        if !self.is_list() {
            return spell(self);
        }
        let mut text = String::from("(");
        for (index, item) in self.items.iter().enumerate() {
            let previous = index.checked_sub(1).map_or("~", |previous| self.items[previous].text.as_str());
            let is_joined = matches!(previous, "&" | "|" | "~" | ":") || matches!(item.text.as_str(), "&" | "|");
            text.extend([if is_joined { "" } else { " " }, &item.written(spell)]);
        }
        text + ")"
    }
}

#[derive(Default)]
pub struct Parsed {
    /// Each with whether all its parentheses are closed.
    pub forms: Vec<(Form, bool)>,
    pub errors: Vec<Diagnostic>,
    /// Part of the text could not be read at all.
    pub is_cut_short: bool,
    open: Vec<Form>,
}

pub fn syntax_error(span: Span, message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Code::SyntaxError, Subject::None, span, message.into())
}

pub fn parse(text: &str, anchor: u32) -> Parsed {
    let mut parsed = Parsed::default();
    let mut tokens = Token::lexer(text).spanned().peekable();
    let mut is_astray = false;
    while let Some((token, bytes)) = tokens.next() {
        let span = Span::new(anchor, bytes.clone());
        match token {
            Ok(Token::Open) if parsed.open.len() < MAX_NESTING => {
                if tokens.peek().is_some_and(|(_, next)| CONSTRUCTS.contains(&&text[next.clone()])) {
                    parsed.close_all();
                }
                is_astray = false;
                parsed.open.push(Form { text: String::new(), items: Vec::new(), span });
            }
            Ok(Token::Open) => {
                return parsed.give_up(span, format!("this is nested more than {MAX_NESTING} levels deep"));
            }
            Err(()) => {
                return parsed.give_up(Span { end: span.start + 1, ..span }, "this string is never closed".into());
            }
            Ok(stray) if parsed.open.is_empty() => {
                let message = match stray {
                    Token::Close => "this `)` closes nothing",
                    _ => "this text stands outside every construct; a comment starts with `;`",
                };
                parsed.errors.extend((!std::mem::replace(&mut is_astray, true)).then(|| syntax_error(span, message)));
            }
            Ok(Token::Close) => parsed.close(span.end, true),
            Ok(Token::Atom) => parsed.add(Form { text: canonical(&text[bytes]), items: Vec::new(), span }, true),
        }
    }
    parsed.close_all();
    parsed
}

impl Parsed {
    fn add(&mut self, form: Form, is_whole: bool) {
        match self.open.last_mut() {
            Some(list) => {
                list.span.end = form.span.end;
                list.items.push(form);
            }
            None => self.forms.push((form, is_whole)),
        }
    }

    fn close(&mut self, end: u32, is_whole: bool) {
        if let Some(list) = self.open.pop() {
            self.add(Form { span: Span { end, ..list.span }, ..list }, is_whole);
        }
    }

    fn close_all(&mut self) {
        if let Some(outermost) = self.open.first().filter(|_| !self.is_cut_short) {
            let end = outermost.items.iter().take(2).take_while(|item| !item.is_list()).last();
            let span = Span { end: end.map_or(outermost.span.start + 1, |item| item.span.end), ..outermost.span };
            self.errors.push(syntax_error(span, format!("this is never closed: it lacks {} `)`", self.open.len())));
        }
        while let Some(end) = self.open.last().map(|list| list.span.end) {
            self.close(end, false);
        }
    }

    fn give_up(mut self, span: Span, message: String) -> Self {
        self.errors.push(syntax_error(span, message));
        self.is_cut_short = true;
        self.close_all();
        self
    }
}

fn canonical(atom: &str) -> String {
    let is_numeric = atom.bytes().all(|byte| byte.is_ascii_digit() || b"+-.eE".contains(&byte));
    match (atom.parse::<i64>(), atom.parse::<f64>()) {
        (Ok(integer), _) => integer.to_string(),
        (_, Ok(float)) if is_numeric => format!("{float:?}"),
        _ => atom.into(),
    }
}
