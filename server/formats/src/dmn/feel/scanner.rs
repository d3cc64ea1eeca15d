//! The words of FEEL. A name may hold spaces, keywords and operators, so where it ends depends on the names in scope.

use std::collections::BTreeMap;
use std::ops::Bound::{Included, Unbounded};

use itertools::Itertools;
use rulelens_model::{Number, Text};

/// These end a name that nothing declares.
const KEYWORDS: [&str; 9] = ["and", "or", "in", "then", "else", "return", "satisfies", "between", "instance"];
/// The built-in names that hold one of the keywords.
const BUILT_IN: [&str; 3] = ["date and time", "years and months duration", "days and time duration"];

/// The declared names that are more than one word, each with how often it is in scope.
pub struct Names(BTreeMap<Text, usize>);

impl Default for Names {
    fn default() -> Self {
        Self(BUILT_IN.into_iter().map(|name| (name.into(), 1)).collect())
    }
}

impl Names {
    pub fn add(&mut self, name: &Text) {
        if first_word(name) != &**name {
            *self.0.entry(name.clone()).or_default() += 1;
        }
    }

    /// Undoes one [`Names::add`].
    pub fn remove(&mut self, name: &Text) {
        self.0.entry(name.clone()).and_modify(|count| *count -= 1);
    }

    /// How much of the text the longest name takes up that it starts with.
    pub fn length_at(&self, text: &str) -> Option<usize> {
        let (mut read, mut rest, mut longest) = (String::new(), text, None);
        while let Some(letter) = rest.chars().next() {
            let (piece, after) = rest.split_at(first_word(rest).len().max(letter.len_utf8()));
            read.push_str(piece);
            match self.0.range::<str, _>((Included(&*read), Unbounded)).next() {
                Some((name, 1..)) if **name == *read => longest = Some(text.len() - after.len()),
                Some((name, _)) if name.starts_with(&read) => {}
                _ => break,
            }
            rest = after.trim_start();
            read.extend((rest.len() < after.len()).then_some(' '));
        }
        longest
    }
}

/// Runs of white space in a name count as one space.
pub fn normalize(name: &str) -> Text {
    name.split_whitespace().join(" ").into()
}

fn is_word_letter(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '_' | '?' | '\u{300}'..='\u{36f}' | '\u{900}'..='\u{eff}')
}

pub fn first_word(text: &str) -> &str {
    &text[..text.find(|letter| !is_word_letter(letter)).unwrap_or(text.len())]
}

pub(super) struct Scanner<'a> {
    /// Never starts with white space or a comment.
    pub rest: &'a str,
    names: &'a Names,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str, names: &'a Names) -> Self {
        let mut scanner = Self { rest: text, names };
        scanner.advance(0);
        scanner
    }

    pub fn advance(&mut self, bytes: usize) {
        self.rest = self.rest[bytes..].trim_start();
        loop {
            let after = match (self.rest.strip_prefix("//"), self.rest.strip_prefix("/*")) {
                (Some(comment), _) => Some(comment.split_once('\n').map_or("", |(_, after)| after)),
                (_, Some(comment)) => comment.split_once("*/").map(|(_, after)| after),
                _ => None,
            };
            let Some(after) = after else { return };
            self.rest = after.trim_start();
        }
    }

    pub fn eat(&mut self, symbol: &str) -> bool {
        let is_word = symbol.starts_with(char::is_alphabetic);
        let is_there = if is_word { first_word(self.rest) == symbol } else { self.rest.starts_with(symbol) };
        if is_there {
            self.advance(symbol.len());
        }
        is_there
    }

    pub fn expect(&mut self, symbol: &str) -> Result<(), String> {
        if self.eat(symbol) { Ok(()) } else { Err(self.expected(&format!("`{symbol}`"))) }
    }

    pub fn expected(&self, what: &str) -> String {
        const SHOWN: usize = 20;
        match self.rest.lines().next().map(|line| line.chars().take(SHOWN).collect::<String>()) {
            Some(found) => format!("expected {what} before `{}`", found.trim_end()),
            None => format!("expected {what} at the end"),
        }
    }

    /// The length of the longest declared name of several words that stands here.
    pub fn declared_name(&self) -> Option<usize> {
        self.names.length_at(self.rest)
    }

    pub fn name(&mut self) -> Option<Text> {
        if let Some((name, _)) = self.rest.strip_prefix('`').and_then(|rest| rest.split_once('`')) {
            self.advance(name.len() + 2);
            return Some(normalize(name));
        }
        let mut end = 0;
        loop {
            let next = self.rest[end..].trim_start();
            let next = next.strip_prefix(['\'', '’']).filter(|_| end > 0).unwrap_or(next);
            let word = first_word(next);
            if word.is_empty()
                || KEYWORDS.contains(&word)
                || end == 0 && word.starts_with(|it: char| it.is_ascii_digit())
            {
                break;
            }
            end = self.rest.len() - next.len() + word.len();
        }
        let name = &self.rest[..end.max(self.declared_name().unwrap_or(0))];
        self.advance(name.len());
        (!name.is_empty()).then(|| normalize(name))
    }

    pub fn number(&mut self) -> Result<Option<Number>, String> {
        let digits = |from: usize| from + self.rest[from..].bytes().take_while(u8::is_ascii_digit).count();
        let mut end = digits(0);
        for marks in [&["."][..], &["e", "E", "e-", "E-", "e+", "E+"]] {
            let marks = marks.iter().filter(|mark| self.rest[end..].starts_with(**mark) && (end > 0 || **mark == "."));
            end = marks.map(|mark| end + mark.len()).find(|&from| digits(from) > from).map_or(end, digits);
        }
        if end == 0 {
            return Ok(None);
        }
        let number = Number::parse(&self.rest[..end]).ok_or("a number has more than 1,000 digits")?;
        self.advance(end);
        Ok(Some(number))
    }

    pub fn string(&mut self) -> Result<Option<Text>, String> {
        let Some(mut letters) = self.rest.strip_prefix('"').map(str::chars) else { return Ok(None) };
        // Escapes spell UTF-16, in which one letter may take two.
        let mut units = Vec::new();
        loop {
            let mut letter = letters.next().ok_or("a text lacks its closing `\"`")?;
            if letter == '"' {
                break;
            }
            let code = |length| u32::from_str_radix(letters.as_str().get(1..=length)?, 16).ok();
            let (escaped, length) = match letters.clone().next().filter(|_| letter == '\\') {
                Some('n') => (Some('\n' as u32), 1),
                Some('r') => (Some('\r' as u32), 1),
                Some('t') => (Some('\t' as u32), 1),
                Some(own @ ('"' | '\'' | '\\')) => (Some(own as u32), 1),
                Some('u') => (code(4), 5),
                Some('U') => (code(6), 7),
                _ => (None, 0),
            };
            if let Some(code) = escaped {
                letters.nth(length - 1);
                if let Ok(unit) = u16::try_from(code) {
                    units.push(unit);
                    continue;
                }
                letter = char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER);
            }
            units.extend_from_slice(letter.encode_utf16(&mut [0; 2]));
        }
        self.advance(self.rest.len() - letters.as_str().len());
        Ok(Some(String::from_utf16_lossy(&units).into()))
    }
}
