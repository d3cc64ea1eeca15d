//! The grammar of expressions.

use std::sync::Arc;

use rulelens_model::{Comparison, Text, calendar};

use super::scanner::Scanner;
use super::unary_tests::membership;
use super::{Entry, Expr, Lambda, Loop, Names, Operator, Val, normalize};

/// How deep an expression may nest. Each operator in a row of `+` or `*` is one level; `else if`, `and` and `or` are none.
pub const MAX_DEPTH: usize = 128;

pub(super) type Parsed<T = Expr> = Result<T, String>;

pub fn parse(text: &str, names: &Names) -> Parsed {
    let mut parser = Parser::new(text, names);
    let expr = parser.expression()?;
    parser.finish(expr)
}

pub(super) struct Parser<'a> {
    pub words: Scanner<'a>,
    depth: usize,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str, names: &'a Names) -> Self {
        Self { words: Scanner::new(text, names), depth: 0 }
    }

    pub fn finish<T>(&self, result: T) -> Parsed<T> {
        if self.words.rest.is_empty() { Ok(result) } else { Err(self.words.expected("an operator or the end")) }
    }

    pub fn separated<T>(&mut self, separator: &str, mut part: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut parts = vec![part(self)?];
        while self.words.eat(separator) {
            parts.push(part(self)?);
        }
        Ok(parts)
    }

    pub fn expression(&mut self) -> Parsed {
        let depth = self.deepen()?;
        let conjunction = |parser: &mut Self| Ok(joined(parser.separated("and", Self::comparison)?, Expr::And));
        let alternatives = self.separated("or", conjunction)?;
        self.depth = depth;
        Ok(joined(alternatives, Expr::Or))
    }

    /// Returns the depth before.
    fn deepen(&mut self) -> Parsed<usize> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            Err(format!("it nests more than {MAX_DEPTH} levels deep"))
        } else {
            Ok(self.depth - 1)
        }
    }

    fn until<T>(&mut self, end: &str, part: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        if self.words.eat(end) {
            return Ok(Vec::new());
        }
        let parts = self.separated(",", part)?;
        self.words.expect(end).map(|()| parts)
    }

    /// Flowable writes `==`.
    fn comparator(&mut self) -> Option<Comparison> {
        use Comparison::*;
        let all = [LessOrEqual, GreaterOrEqual, NotEqual, Less, Greater, Equal];
        self.words.eat("==").then_some(Equal).or_else(|| all.into_iter().find(|how| self.words.eat(how.symbol())))
    }

    fn comparison(&mut self) -> Parsed {
        let (depth, mut left) = (self.depth, self.arithmetic(0)?);
        loop {
            left = if let Some(comparison) = self.comparator() {
                Expr::compare(comparison, left, self.arithmetic(0)?)
            } else if self.words.eat("between") {
                let low = (Comparison::GreaterOrEqual, self.arithmetic(0)?);
                self.words.expect("and")?;
                membership(left, Expr::Range(vec![low, (Comparison::LessOrEqual, self.arithmetic(0)?)]))
            } else if self.words.eat("in") {
                membership(left, self.arithmetic(0)?)
            } else if self.words.eat("instance") {
                self.words.expect("of")?;
                Expr::InstanceOf(Box::new(left), self.type_name()?)
            } else {
                self.depth = depth;
                return Ok(left);
            };
            self.deepen()?;
        }
    }

    /// Operators that bind at least as tightly as `floor`.
    fn arithmetic(&mut self, floor: u8) -> Parsed {
        use Operator::*;
        const OPERATORS: [(&str, Operator, u8); 5] =
            [("**", Power, 2), ("*", Multiply, 1), ("/", Divide, 1), ("+", Add, 0), ("-", Subtract, 0)];
        let (depth, mut left) = (self.depth, self.signed()?);
        while let Some(&(symbol, operator, strength)) = OPERATORS.iter().find(|it| self.words.rest.starts_with(it.0))
            && strength >= floor
        {
            self.words.advance(symbol.len());
            self.deepen()?;
            left = Expr::Arithmetic(operator, Box::new([left, self.arithmetic(strength + 1)?]));
        }
        self.depth = depth;
        Ok(left)
    }

    fn signed(&mut self) -> Parsed {
        let depth = self.depth;
        let expr = if self.words.eat("-") {
            self.deepen()?;
            match self.signed()? {
                Expr::Literal(Val::Number(number)) => Expr::Literal(Val::Number(-&number)),
                operand => Expr::Negate(Box::new(operand)),
            }
        } else {
            let primary = self.primary()?;
            self.suffixes(primary)?
        };
        self.depth = depth;
        Ok(expr)
    }

    fn suffixes(&mut self, mut expr: Expr) -> Parsed {
        loop {
            let rest = self.words.rest;
            // `[1..5[` ends a range.
            let ends_range = rest.strip_prefix('[').is_some_and(|after| {
                after.trim_start().chars().next().is_none_or(|next| matches!(next, ',' | ')' | ']' | '}'))
            });
            expr = if !rest.starts_with("..") && self.words.eat(".") {
                self.name()?.split('.').fold(expr, |whole, member| Expr::Path(Box::new(whole), member.into()))
            } else if !ends_range && self.words.eat("[") {
                let selector = self.expression()?;
                self.words.expect("]")?;
                Expr::Filter(Box::new([expr, selector]))
            } else if self.words.eat("(") {
                Expr::Call(Box::new(expr), self.until(")", Self::argument)?)
            } else {
                return Ok(expr);
            };
            self.deepen()?;
        }
    }

    fn argument(&mut self) -> Parsed<(Option<Text>, Expr)> {
        let start = self.words.rest;
        let name = self.words.name().filter(|_| self.words.eat(":"));
        if name.is_none() {
            self.words.rest = start;
        }
        Ok((name, self.expression()?))
    }

    fn name(&mut self) -> Parsed<Text> {
        self.words.name().ok_or_else(|| self.words.expected("a name"))
    }

    fn type_name(&mut self) -> Parsed<Text> {
        let name = self.name()?;
        if self.words.eat("<") {
            self.deepen()?;
            self.until(">", Self::parameter)?;
        }
        Ok(name)
    }

    fn parameter(&mut self) -> Parsed<Text> {
        let name = self.type_name()?;
        if self.words.eat(":") {
            self.type_name()?;
        }
        Ok(name)
    }

    fn primary(&mut self) -> Parsed {
        if self.words.declared_name().is_some() {
            return self.name().map(Expr::Name);
        }
        if let Some(value) = self.literal()? {
            return Ok(Expr::Literal(value));
        }
        if let Some(comparison) = self.comparator() {
            self.deepen()?;
            return Ok(Expr::Range(vec![(comparison, self.arithmetic(0)?)]));
        }
        const OPENERS: [&str; 10] = ["(", "[", "]", "{", "if", "for", "some", "every", "function", "not"];
        let start = self.words.rest;
        match OPENERS.into_iter().find(|opener| self.words.eat(opener)) {
            Some("{") => Ok(Expr::Context(self.until("}", Self::entry)?, None)),
            Some("if") => self.conditional(),
            Some("for") => self.iteration(Loop::For, "return"),
            Some("some") => self.iteration(Loop::Some, "satisfies"),
            Some("every") => self.iteration(Loop::Every, "satisfies"),
            Some("function") if self.words.eat("(") => {
                let parameters = self.until(")", Self::parameter)?;
                Ok(Expr::Function(Arc::new(Lambda { name: None, parameters, body: self.expression()? })))
            }
            Some("not") if self.words.eat("(") => {
                let operand = self.argument()?.1;
                self.words.expect(")").map(|()| Expr::Not(Box::new(operand)))
            }
            Some(bracket @ ("(" | "[" | "]")) => self.bracketed(bracket),
            _ => {
                self.words.rest = start;
                self.words.name().map(Expr::Name).ok_or_else(|| self.words.expected("a value"))
            }
        }
    }

    fn literal(&mut self) -> Parsed<Option<Val>> {
        if self.words.eat("@") {
            let value = self.words.string()?.and_then(|text| calendar::parse(&text));
            return Ok(Some((&value.ok_or("expected a date, time or duration in quotes after `@`")?).into()));
        }
        let words = [("true", true.into()), ("false", false.into()), ("null", Val::Null)];
        Ok(match words.into_iter().find(|(word, _)| self.words.eat(word)) {
            Some((_, value)) => Some(value),
            None => match self.words.string()? {
                Some(text) => Some(Val::Text(text)),
                None => self.words.number()?.map(Val::Number),
            },
        })
    }

    fn bracketed(&mut self, opener: &str) -> Parsed {
        let is_empty_list =
            |rest: &str| rest.starts_with(']') && !rest[1..].starts_with(|it: char| it.is_ascii_digit());
        if opener == "[" && is_empty_list(self.words.rest) && self.words.eat("]") {
            return Ok(Expr::List(Vec::new()));
        }
        let mut members = self.separated(",", Self::expression)?;
        if members.len() == 1 && self.words.eat("..") {
            let from = if opener == "[" { Comparison::GreaterOrEqual } else { Comparison::Greater };
            let high = self.expression()?;
            let closer = ["]", ")", "["].into_iter().find(|closer| self.words.eat(closer));
            let closer = closer.ok_or_else(|| self.words.expected("`]` or `)`"))?;
            let to = if closer == "]" { Comparison::LessOrEqual } else { Comparison::Less };
            return Ok(Expr::Range(vec![(from, members.remove(0)), (to, high)]));
        }
        self.words.expect(match opener {
            "(" => ")",
            "[" => "]",
            _ => "..",
        })?;
        Ok(if opener == "(" { joined(members, Expr::List) } else { Expr::List(members) })
    }

    fn entry(&mut self) -> Parsed<Entry> {
        let name = match self.words.string()? {
            Some(text) => text,
            None => {
                let key = self.words.rest.split([':', ',', '}']).next().filter(|key| !key.is_empty());
                let key = key.ok_or_else(|| self.words.expected("a name"))?;
                self.words.advance(key.len());
                normalize(key)
            }
        };
        self.words.expect(":")?;
        Ok(Entry { name, span: None, value: self.expression()? })
    }

    fn conditional(&mut self) -> Parsed {
        let mut arms = Vec::new();
        loop {
            let condition = self.expression()?;
            self.words.expect("then")?;
            arms.push([condition, self.expression()?]);
            self.words.expect("else")?;
            if !self.words.eat("if") {
                return Ok(Expr::If(arms, Box::new(self.expression()?)));
            }
        }
    }

    fn iteration(&mut self, kind: Loop, keyword: &str) -> Parsed {
        let variables = self.separated(",", |parser| {
            parser.deepen()?;
            let name = parser.name()?;
            parser.words.expect("in")?;
            let source = parser.expression()?;
            let last = parser.words.eat("..").then(|| parser.expression()).transpose()?;
            Ok((name, last.into_iter().fold(source, |first, last| Expr::Steps(Box::new([first, last])))))
        })?;
        self.words.expect(keyword)?;
        Ok(Expr::Loop(kind, variables, Box::new(self.expression()?)))
    }
}

pub(super) fn joined(parts: Vec<Expr>, join: fn(Vec<Expr>) -> Expr) -> Expr {
    <[Expr; 1]>::try_from(parts).map_or_else(join, |[only]| only)
}
