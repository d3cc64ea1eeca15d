//! Text into statements. Every text parses: what does not fit the grammar becomes a broken statement.

mod complaint;
mod grammar;
mod guess;
mod primitives;
mod split;

use std::ops::Range;
use std::sync::Arc;

use chumsky::Parser;
use rayon::prelude::*;

use self::grammar::Labelled;
use self::primitives::{Arena, Failure, Rule};
use crate::fault::Fault;
use crate::limits::{MAX_NESTING, MAX_STATEMENTS};
use crate::token::sets::{JOINERS, OPERAND_ENDS};
use crate::token::{self, Extent, Kind, Kinds, Token};
use crate::tree::{Form, Head, List, Statement};

/// Statements that one thread parses at a time.
const BATCH: usize = 2048;

/// Statements whose texts join to give `text`; `None` if there are too many.
pub(crate) fn statements(text: &str) -> Option<Vec<Arc<Statement>>> {
    let tokens = token::code_tokens(text);
    let runs: Vec<Range<usize>> = split::runs(&tokens).take(MAX_STATEMENTS + 1).collect();
    if runs.len() > MAX_STATEMENTS {
        return None;
    }
    let read_batch = |runs: &[Range<usize>]| {
        let mut reader = Reader { text, tokens: &tokens, grammar: grammar::statement(), arena: Arena::default() };
        let mut statements = Vec::with_capacity(runs.len());
        runs.iter().for_each(|run| reader.read_run(run.clone(), &mut statements));
        statements
    };
    let mut statements = match runs.len() {
        ..=BATCH => read_batch(&runs),
        _ => runs.par_chunks(BATCH).flat_map_iter(read_batch).collect(),
    };
    let rest = &text[boundary(text, &tokens, tokens.len())..];
    if !rest.is_empty() {
        statements.push(Arc::new(without_code(rest, Form::Blank)));
    }
    Some(statements)
}

/// Stands for a whole file that is past a limit. Like a missing import, it might declare anything.
pub(crate) fn refusal(message: String) -> Statement {
    let fault = Box::new(Fault::syntax(Extent::default(), message));
    without_code("", Form::Broken { fault, guess: Head::Import, targets: List::default() })
}

/// Reads what would follow `given` as a test, or what would follow `expect` as an assertion.
pub(crate) fn fragment(keyword: Kind, text: &str) -> Statement {
    let tokens = token::code_tokens(text);
    if tokens.is_empty() {
        return without_code(text, Form::Blank);
    }
    let mut reader = Reader { text, tokens: &tokens, grammar: grammar::fragment(keyword), arena: Arena::default() };
    let parsed = reader.parse(0..tokens.len());
    reader.finish(0..tokens.len(), parsed)
}

/// What could come after some tokens.
pub(crate) struct Continuation<'a> {
    /// The tokens of the last statement.
    pub statement: &'a [Token],
    /// `None` if that statement has an error already.
    pub expected: Option<Kinds>,
    pub is_whole: bool,
}

pub(crate) fn continuation(tokens: &[Token]) -> Continuation<'_> {
    let statement = &tokens[split::runs(tokens).last().unwrap_or_default()];
    let Some(&last) = statement.last() else {
        return Continuation { statement, expected: Some(Kinds::default()), is_whole: true };
    };
    // The parser fails on a token that nothing accepts, and says what it wanted instead.
    let probed = [statement, &[Token { kind: Kind::Stray, ..last }]].concat();
    let mut reader = Reader { text: "", tokens: &probed, grammar: grammar::statement(), arena: Arena::default() };
    let expected = match reader.parse(0..probed.len()) {
        Err(Stop::Unexpected(Failure { at, expected })) if at == statement.len() => Some(expected),
        _ => None,
    };
    Continuation { statement, expected, is_whole: reader.parse(0..statement.len()).is_ok() }
}

fn without_code(text: &str, form: Form) -> Statement {
    let code = Extent { start: text.len() as u32, end: text.len() as u32 };
    Statement { text: text.into(), code, label: None, form, nodes: Box::default(), lists: Box::default() }
}

/// Where the text of a statement that starts with this token begins: after the line of the token before it.
fn boundary(text: &str, tokens: &[Token], index: usize) -> usize {
    let Some(previous) = index.checked_sub(1) else { return 0 };
    let start = tokens[previous].extent.end as usize;
    let end = tokens.get(index).map_or(text.len(), |token| token.extent.start as usize);
    token::after_line_break(&text[start..end]).map_or(end, |length| start + length)
}

enum Stop {
    Unexpected(Failure),
    TooDeep(usize),
}

struct Reader<'a> {
    text: &'a str,
    tokens: &'a [Token],
    grammar: Rule<'a, Labelled>,
    arena: Arena,
}

impl Reader<'_> {
    /// A run is one statement, or a whole one and then lines that start with no keyword, which must not spoil it.
    fn read_run(&mut self, mut run: Range<usize>, statements: &mut Vec<Arc<Statement>>) {
        let mut parsed = self.parse(run.clone());
        if let Err(Stop::Unexpected(failure)) = parsed {
            let reached = (run.start + failure.at).min(run.end - 1);
            let line_starts = (run.start + 1..=reached).rev().filter(|&at| self.tokens[at].starts_line);
            for at in line_starts.take(2).collect::<Vec<_>>() {
                if self.stands_apart(run.start, at..run.end)
                    && let whole @ Ok(_) = self.parse(run.start..at)
                {
                    statements.push(Arc::new(self.finish(run.start..at, whole)));
                    run.start = at;
                    parsed = self.parse(run.clone());
                    break;
                }
            }
        }
        statements.push(Arc::new(self.finish(run, parsed)));
    }

    fn stands_apart(&self, head: usize, tail: Range<usize>) -> bool {
        let column = |at: usize| token::column(self.text, self.tokens[at].extent.start as usize);
        let first = self.tokens[tail.start].kind;
        let is_rule = self.tokens[tail.clone()].iter().any(|token| token.kind == Kind::Then);
        let is_clause = self.tokens[head].kind == Kind::Test && matches!(first, Kind::Given | Kind::Expect);
        let continues = is_clause || JOINERS.with(&[Kind::Colon]).has(first);
        // Deleting a keyword leaves the space after it.
        is_rule || (!continues && column(tail.start) <= column(head) + 1)
    }

    fn parse(&mut self, run: Range<usize>) -> Result<Labelled, Stop> {
        let tokens = &self.tokens[run];
        if let Some(at) = too_deep(tokens) {
            return Err(Stop::TooDeep(at));
        }
        self.reset(tokens[0]);
        let result = self.grammar.parse_with_state(tokens, &mut self.arena).into_result();
        result.map_err(|failures| Stop::Unexpected(failures.first().copied().unwrap_or_default()))
    }

    fn reset(&mut self, first: Token) {
        self.arena.nodes.clear();
        self.arena.lists.clear();
        (self.arena.origin, self.arena.is_stuck) = (first.extent.start, false);
    }

    fn finish(&mut self, run: Range<usize>, parsed: Result<Labelled, Stop>) -> Statement {
        let tokens = &self.tokens[run.clone()];
        let (label, form) = parsed.unwrap_or_else(|stop| {
            let mut fault = match stop {
                Stop::Unexpected(failure) => complaint::explain(self.text, tokens, failure),
                Stop::TooDeep(at) => {
                    let message =
                        format!("this is nested more than {MAX_NESTING} levels deep. Name some parts with `let`");
                    Fault::syntax(tokens[at].extent, message)
                }
            };
            self.reset(tokens[0]);
            fault.extent = fault.extent.relative_to(self.arena.origin);
            guess::broken(self.text, tokens, fault, &mut self.arena)
        });
        let [start, end] = [run.start, run.end].map(|index| boundary(self.text, self.tokens, index));
        let code = tokens[0].extent.to(tokens[tokens.len() - 1].extent).relative_to(start as u32);
        let (nodes, lists) = (self.arena.nodes.as_slice().into(), self.arena.lists.as_slice().into());
        Statement { text: self.text[start..end].into(), code, label, form, nodes, lists }
    }
}

/// The token at which the parser would be recursing too deeply.
fn too_deep(tokens: &[Token]) -> Option<usize> {
    const PARENTHESIS: u16 = 0;
    if tokens.len() <= MAX_NESTING {
        return None;
    }
    let mut open: Vec<u16> = Vec::new();
    let close = |open: &mut Vec<u16>, power: u16| while open.pop_if(|top| *top >= power).is_some() {};
    let mut follows_operand = false;
    tokens.iter().position(|token| {
        match (token.kind, token.kind.power()) {
            (Kind::Open, _) => open.push(PARENTHESIS),
            (Kind::Close, _) => {
                close(&mut open, PARENTHESIS + 1);
                open.pop();
            }
            (Kind::Comma | Kind::Bar | Kind::Then, _) => close(&mut open, PARENTHESIS + 1),
            (Kind::Minus, _) if !follows_operand => open.push(grammar::SIGN_POWER),
            (Kind::Not | Kind::Dots, Some(power)) if !follows_operand => open.push(power),
            (kind, Some(power)) => {
                close(&mut open, power + u16::from(kind == Kind::Implies));
                open.push(power);
            }
            _ => {}
        }
        follows_operand = OPERAND_ENDS.has(token.kind);
        open.len() > MAX_NESTING
    })
}
