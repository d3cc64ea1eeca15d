//! What can be folded, and what a selection grows to.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::ops::Range;
use std::path::Path;

use itertools::Itertools;
use ropey::Rope;
use rulelens_syntax::{Head, Program};

use super::mentions::symbol_at;
use crate::Model;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FoldKind {
    Code,
    Comment,
    Imports,
}

/// Lines count from 0. The first stays in view, and the last is hidden.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fold {
    pub first: usize,
    pub last: usize,
    pub kind: FoldKind,
}

pub fn folds(model: &Model, path: &Path) -> Vec<Fold> {
    let Some(text) = model.text(path) else { return Vec::new() };
    let all = model.program().map_or_else(|| by_indentation(text), |program| by_statement(program, path, text));
    let folds = all.into_iter().filter(|fold| fold.first < fold.last);
    folds
        .sorted_by_key(|fold| (fold.first, Reverse(fold.last)))
        .dedup_by(|one, other| one.first == other.first)
        .collect()
}

fn by_statement(program: &Program, path: &Path, text: &Rope) -> Vec<Fold> {
    let statements = program.statements(path, 0..text.len_bytes()).into_iter().map(|statement| {
        let (first, last) = (text.byte_to_line(statement.bytes.start), text.byte_to_line(statement.bytes.end));
        match statement.head {
            Head::Import => Fold { first, last, kind: FoldKind::Imports },
            // A closing brace stays in view.
            Head::OpenBlock if text.line(last).chars().find(|letter| !letter.is_whitespace()) == Some('}') => {
                Fold { first, last: last.saturating_sub(1), kind: FoldKind::Code }
            }
            _ => Fold { first, last, kind: FoldKind::Code },
        }
    });
    let comments = text.lines().positions(|line| line.chars().find(|letter| !letter.is_whitespace()) == Some('#'));
    let comments = comments.map(|line| Fold { first: line, last: line, kind: FoldKind::Comment });
    let join = |one: Fold, next: Fold| {
        let continues = one.kind != FoldKind::Code && one.kind == next.kind && next.first <= one.last + 1;
        if continues { Ok(Fold { last: next.last, ..one }) } else { Err((one, next)) }
    };
    statements.chain(comments).coalesce(join).collect()
}

fn by_indentation(text: &Rope) -> Vec<Fold> {
    let depths = text.lines().enumerate().filter_map(|(number, line)| {
        let line = Cow::<str>::from(line);
        (!line.trim().is_empty()).then(|| (number, line.len() - line.trim_start().len()))
    });
    let (mut folds, mut open, mut last) = (Vec::new(), Vec::<(usize, usize)>::new(), 0);
    for (number, depth) in depths.chain([(text.len_lines(), 0)]) {
        while let Some((first, _)) = open.pop_if(|(_, outer)| *outer >= depth) {
            folds.push(Fold { first, last, kind: FoldKind::Code });
        }
        open.push((number, depth));
        last = number;
    }
    folds
}

/// From the innermost piece at an offset to the whole file, each inside the next.
pub fn enclosing(model: &Model, path: &Path, offset: usize) -> Vec<Range<usize>> {
    let mut pieces = model.program().map_or_else(|| spans_around(model, path, offset), |it| it.enclosing(path, offset));
    pieces.extend(model.text(path).map(|text| 0..text.len_bytes()));
    let mut nested: Vec<Range<usize>> = Vec::new();
    for piece in pieces.into_iter().filter(|piece| (piece.start..=piece.end).contains(&offset)) {
        if nested.last().is_none_or(|inner| piece.start <= inner.start && inner.end <= piece.end && piece != *inner) {
            nested.push(piece);
        }
    }
    nested
}

fn spans_around(model: &Model, path: &Path, offset: usize) -> Vec<Range<usize>> {
    let spans = model.items_in(path, offset..offset).into_iter().flat_map(|id| {
        let item = model.base().item(id);
        let parts = item.nodes.iter().map(|(_, node)| node.span);
        parts.chain(item.conclusions().iter().map(|conclusion| conclusion.span)).chain([item.span])
    });
    let word = symbol_at(model, path, offset).map(|(_, place)| place);
    let places = spans.filter_map(|span| model.locate(span)).chain(word).filter(|place| *place.file == *path);
    places.map(|place| place.bytes).filter(|bytes| !bytes.is_empty()).sorted_by_key(Range::len).collect()
}
