//! What the grammar is built from: its state, its error and its single-token parsers.

use chumsky::input::{Checkpoint, Cursor, InputRef, MapExtra};
use chumsky::inspector::Inspector;
use chumsky::label::LabelError;
use chumsky::prelude::*;
use chumsky::util::MaybeRef;

use crate::token::{Extent, Kind, Kinds, Token};
use crate::tree::{List, Node, Ref, Shape};

pub(super) type Tokens<'a> = &'a [Token];
pub(super) type Extra = extra::Full<Failure, Arena, ()>;
pub(super) type Parsed<'a, 'b> = MapExtra<'a, 'b, Tokens<'a>, Extra>;
pub(super) type Rule<'a, Output> = Boxed<'a, 'a, Tokens<'a>, Output, Extra>;

/// The furthest token that the parser reached, and what would have let it go on.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Failure {
    pub at: usize,
    pub expected: Kinds,
}

impl<'a> chumsky::error::Error<'a, Tokens<'a>> for Failure {
    fn merge(self, other: Self) -> Self {
        Self { at: self.at, expected: self.expected.and(other.expected) }
    }
}

impl<'a, Label> LabelError<'a, Tokens<'a>, Label> for Failure {
    fn expected_found<E: IntoIterator<Item = Label>>(_: E, _: Option<MaybeRef<'a, Token>>, span: SimpleSpan) -> Self {
        Self { at: span.start, expected: Kinds::default() }
    }
}

#[derive(Default)]
pub(super) struct Arena {
    pub nodes: Vec<Node>,
    pub lists: Vec<Ref>,
    /// Where the statement's first token starts.
    pub origin: u32,
    /// A parenthesis failed to close. Each operator around it would try it again, which takes exponential time.
    pub is_stuck: bool,
}

impl Arena {
    pub fn push(&mut self, shape: Shape, extent: Extent) -> Ref {
        self.nodes.push(Node { shape, extent: extent.relative_to(self.origin) });
        self.nodes.len() as Ref - 1
    }

    pub fn list(&mut self, members: impl IntoIterator<Item = Ref>) -> List {
        let start = self.lists.len() as u32;
        self.lists.extend(members);
        List { start, end: self.lists.len() as u32 }
    }
}

impl<'a> Inspector<'a, Tokens<'a>> for Arena {
    type Checkpoint = usize;

    fn on_token(&mut self, _: &Token) {}

    fn on_save<'parse>(&self, _: &Cursor<'a, 'parse, Tokens<'a>>) -> usize {
        self.nodes.len()
    }

    fn on_rewind<'parse>(&mut self, marker: &Checkpoint<'a, 'parse, Tokens<'a>, usize>) {
        self.nodes.truncate(*marker.inspector());
    }
}

/// Adds a node that covers what was just parsed.
pub(super) fn node(shape: Shape, parsed: &mut Parsed<'_, '_>) -> Ref {
    let tokens = parsed.slice();
    let extent = tokens[0].extent.to(tokens[tokens.len() - 1].extent);
    parsed.state().push(shape, extent)
}

fn failure<'a>(input: &mut InputRef<'a, '_, Tokens<'a>, Extra>, expected: Kinds) -> Failure {
    let here = input.cursor();
    Failure { at: input.span_since(&here).start, expected }
}

pub(super) fn one_of<'a>(kinds: Kinds) -> impl Parser<'a, Tokens<'a>, Kind, Extra> + Copy {
    custom(move |input: &mut InputRef<'a, '_, Tokens<'a>, Extra>| match input.peek_ref() {
        Some(token) if kinds.has(token.kind) && !input.state().is_stuck => {
            input.skip();
            Ok(token.kind)
        }
        _ => Err(failure(input, kinds)),
    })
}

pub(super) fn token<'a>(kind: Kind) -> impl Parser<'a, Tokens<'a>, Kind, Extra> + Copy {
    one_of(Kinds::of(&[kind]))
}

pub(super) fn not_before<'a>(kinds: Kinds) -> impl Parser<'a, Tokens<'a>, (), Extra> + Copy {
    custom(move |input: &mut InputRef<'a, '_, Tokens<'a>, Extra>| match input.peek_ref() {
        Some(token) if kinds.has(token.kind) => Err(failure(input, Kinds::default())),
        _ => Ok(()),
    })
}

/// Fails, and makes every later attempt fail at once.
pub(super) fn give_up<'a>() -> impl Parser<'a, Tokens<'a>, Kind, Extra> + Copy {
    custom(|input: &mut InputRef<'a, '_, Tokens<'a>, Extra>| {
        input.state().is_stuck = true;
        Err(failure(input, Kinds::default()))
    })
}

/// A word or a literal.
pub(super) fn leaf<'a>(kinds: Kinds) -> impl Parser<'a, Tokens<'a>, Ref, Extra> + Copy {
    one_of(kinds).map_with(|kind, parsed| {
        let shape = match kind {
            Kind::Number => Shape::Number,
            Kind::Date => Shape::Date,
            Kind::Text => Shape::Text,
            Kind::True | Kind::False => Shape::Bool(kind == Kind::True),
            _ => Shape::Word,
        };
        node(shape, parsed)
    })
}

pub(super) fn separated<'a>(member: Rule<'a, Ref>, separator: Kind, at_least: usize) -> Rule<'a, List> {
    let members = member.separated_by(token(separator)).at_least(at_least).collect::<Vec<Ref>>();
    members.map_with(|members, parsed: &mut Parsed<'a, '_>| parsed.state().list(members)).boxed()
}
