//! The formatter. It sets spacing, indentation and the case of keywords, and leaves line breaks to the author.

mod spacing;

use std::path::Path;

pub(crate) use self::spacing::on_one_line;
use self::spacing::{is_spaced, spell};
use crate::document::{Document, Seat};
use crate::token::{self, Kind, Token};
use crate::tree::{Form, Head, Shape, Statement};

pub(crate) const INDENT: &str = "  ";

/// Keeps comments and meaning. A broken statement stays as it is, and so does what would change how it is read.
pub fn format(text: &str) -> String {
    let mut document = Document::new(Path::new("").into(), text, &mut 0);
    document.take_news(&mut 0);
    let slots = &document.slots;
    if slots.first().is_none_or(|slot| slot.statement.text.is_empty()) {
        return text.into();
    }
    let is_damaged =
        |index: usize| slots.get(index).is_some_and(|it| it.statement.is_broken() || it.seat == Seat::Unpaired);
    // Where a brace is missing, indentation decides what a block holds.
    let has_unpaired_brace = slots.iter().any(|slot| slot.seat == Seat::Unpaired);
    let mut writer = Writer { out: String::with_capacity(text.len()), line_break: document.line_break() };
    writer.out.extend(text.starts_with('\u{FEFF}').then_some('\u{FEFF}'));
    let mut start = 0;
    while start < slots.len() {
        let end = (start + 1..slots.len()).find(|&index| document.starts_line(index)).unwrap_or(slots.len());
        // A line without a keyword is told from the statement above by how far each is indented.
        let is_kept = (start..end).any(is_damaged)
            || (is_damaged(end) && !document.is_fresh_start(end))
            || (has_unpaired_brace
                && slots[start..end].iter().any(|slot| !matches!(slot.head, Head::Blank | Head::Declaration(_))));
        for index in start..end {
            let slot = &slots[index];
            if is_kept {
                let text = &*slot.statement.text;
                writer.keep(text.strip_prefix('\u{FEFF}').filter(|_| index == 0).unwrap_or(text));
            } else {
                let may_start_blank = index > 0 && slots[index - 1].head != Head::OpenBlock;
                writer.statement(&slot.statement, usize::from(slot.seat == Seat::Inside), may_start_blank);
            }
        }
        start = end;
    }
    writer.out
}

struct Writer {
    out: String,
    line_break: &'static str,
}

impl Writer {
    fn keep(&mut self, text: &str) {
        // Where line endings are mixed, two line breaks must not join into one.
        self.out.extend((self.out.ends_with('\r') && text.starts_with('\n')).then_some('\n'));
        self.out += text;
    }

    fn statement(&mut self, statement: &Statement, level: usize, may_start_blank: bool) {
        let text = &*statement.text;
        let all: Vec<Token> = token::lex(text).collect();
        let code: Vec<Token> = all.iter().copied().filter(|token| token.kind != Kind::Comment).collect();
        let levels = levels(statement, &code);
        let keywords = contextual_keywords(statement, &code);
        let (mut at, mut written_to) = (0, None);
        for token in all {
            let gap = &text[written_to.unwrap_or(0)..token.extent.start as usize];
            let is_comment = token.kind == Kind::Comment;
            let opens_clause = !is_comment && at > 0 && starts_clause(&code, at);
            if token.starts_line || opens_clause {
                let breaks = gap.matches('\n').count().max(gap.matches('\r').count());
                let closes_block = token.kind == Kind::CloseBrace;
                let is_blank_above =
                    written_to.map_or(may_start_blank && breaks > 0, |_| breaks > 1 && (at == 0 || at == code.len()));
                self.out.extend(written_to.map(|_| self.line_break));
                self.out.extend((is_blank_above && !closes_block).then_some(self.line_break));
                let inner = usize::from(is_comment && statement.form == Form::CloseBlock);
                self.out.extend(std::iter::repeat_n(INDENT, level + inner + levels.get(at).unwrap_or(&0)));
            } else if is_comment {
                // Authors line such comments up.
                let is_plain = gap.bytes().all(|byte| byte == b' ');
                self.out += if is_plain && !gap.is_empty() { gap } else { " " };
            } else if is_spaced(text, &code, at) {
                self.out.push(' ');
            }
            match is_comment || !keywords[at] {
                true => self.out += &spell(text, token),
                false => self.out += &token.text(text).to_ascii_lowercase(),
            }
            at += usize::from(!is_comment);
            written_to = Some(token.extent.end as usize);
        }
        self.out.extend(written_to.map(|_| self.line_break));
    }
}

/// In a test that takes several lines, each clause has a line of its own.
fn starts_clause(code: &[Token], at: usize) -> bool {
    matches!(code[at].kind, Kind::Given | Kind::Expect | Kind::Require | Kind::Suits)
        && code[1..].iter().any(|token| token.starts_line)
}

/// How far each token is indented if it starts a line.
fn levels(statement: &Statement, code: &[Token]) -> Vec<usize> {
    // The level of the line on which the clause, and each parenthesis that is still open, began.
    let (mut clause, mut line, mut open) = (0, 0, Vec::new());
    let is_bare_rule = code.first().is_some_and(|first| first.kind == Kind::If);
    let level = |(at, token): (usize, &Token)| {
        let is_clause =
            matches!(token.kind, Kind::If | Kind::Then | Kind::Given | Kind::Expect | Kind::Require | Kind::Suits);
        let level = match token.kind {
            _ if at == 0 || statement.form == Form::OpenBlock => 0,
            Kind::Then if is_bare_rule => 0,
            _ if is_clause => 1,
            Kind::Close => open.last().copied().unwrap_or(0),
            _ => open.last().unwrap_or(&clause) + 1,
        };
        if token.starts_line || (at > 0 && starts_clause(code, at)) {
            line = level;
        }
        match token.kind {
            Kind::Open => open.push(line),
            Kind::Close => _ = open.pop(),
            _ if is_clause => clause = line,
            _ => {}
        }
        level
    };
    code.iter().enumerate().map(level).collect()
}

/// Which tokens are contextual keywords, rather than names that are spelt like them.
pub(crate) fn contextual_keywords(statement: &Statement, code: &[Token]) -> Vec<bool> {
    let mut is_keyword: Vec<bool> = code.iter().map(|token| token::CONTEXTUAL.has(token.kind)).collect();
    for (node, index) in statement.nodes.iter().zip(0..) {
        if matches!(node.shape, Shape::Word | Shape::Label) && !statement.is_verdict(index) {
            let start = statement.code.start + node.extent.start;
            if let Ok(at) = code.binary_search_by_key(&start, |token| token.extent.start) {
                is_keyword[at] = false;
            }
        }
    }
    is_keyword
}
