//! Models for Microsoft's PICT: one parameter or sub-model on each line, then constraints that end in `;`.

mod lexer;

use std::path::Path;

use itertools::Itertools;
use rulelens_model::{Code, Number, ValueNotes};

use crate::parameters::{Builder, Entry, Kind, ParameterModel, Piece};

pub fn read(path: &Path, text: &str) -> ParameterModel {
    let mut model = Builder::new(true);
    let mut lines = Piece::lines(text).filter(|line| !line.text.starts_with('#')).peekable();
    let mut ordered = Vec::new();
    while let Some(line) = lines.next_if(|line| !starts_constraint(line.text)) {
        match line.after("{") {
            Some(rest) => read_sub_model(&mut model, line, rest),
            None => ordered.extend(read_parameter(&mut model, line)),
        }
    }
    for (order, members) in ordered.into_iter().into_group_map().into_iter().sorted_by_key(|(order, _)| *order) {
        model.group(&members, order);
    }
    let mut tokens = Vec::new();
    for (token, bytes) in lines.flat_map(lexer::tokens) {
        if let Some(token) = token {
            tokens.push((token, bytes));
        } else if let Some((_, first)) = tokens.first() {
            model.constrain(&tokens, first.start..bytes.end);
            tokens.clear();
        }
    }
    if let (Some((_, first)), Some((_, last))) = (tokens.first(), tokens.last()) {
        model.constrain(&tokens, first.start..last.end);
    }
    model.finish(path)
}

/// A parameter's name may start like a constraint, but is followed by a colon before any bracket.
fn starts_constraint(line: &str) -> bool {
    let head = line.split(['[', '(', ':']).next().unwrap_or_default();
    let is_keyword = |word: &str| ["if", "not", "isnegative", "ispositive"].contains(&word.to_lowercase().as_str());
    head.split_whitespace().all(is_keyword) && !line[head.len()..].starts_with(':')
}

/// Returns the order and the name of a parameter that has an order of its own.
fn read_parameter<'a>(model: &mut Builder, line: Piece<'a>) -> Option<(usize, Piece<'a>)> {
    let Some((name, values)) = line.split_once(':').or_else(|| line.split_once(',')) else {
        model.report(Code::SyntaxError, (line.bytes(), "expected a parameter, as in `Name: value, value`".into()));
        return None;
    };
    let ordered =
        name.split_once('@').and_then(|(name, order)| Some((order.text.parse().ok().filter(|&n| n > 0)?, name)));
    let mut entries = Vec::new();
    for value in values.split(&[',']) {
        let reused = value.bracketed('<', '>').filter(|(before, _)| before.text.is_empty());
        match reused.and_then(|(_, other)| model.parameter(other.text)) {
            Some(other) => entries.extend_from_slice(&other.entries),
            None => entries.push(read_value(value)),
        }
    }
    let are_numbers = entries.iter().all(|entry| Number::parse(&entry.name).is_some());
    model.declare(ordered.map_or(name, |(_, name)| name), if are_numbers { Kind::Number } else { Kind::Text }, entries);
    ordered
}

/// `~name | alias (weight)`
fn read_value(value: Piece) -> Entry {
    let weighted = value.bracketed('(', ')').and_then(|(names, weight)| Some((names, weight.text.parse().ok()?)));
    let (names, weight) = weighted.filter(|&(_, weight)| weight > 0).unwrap_or((value, 1));
    let is_negative = names.text.starts_with('~');
    let names = names.after("~").unwrap_or(names).split(&['|']).collect_vec();
    let spellings = names.iter().map(|name| format!("{}{}", if is_negative { "~" } else { "" }, name.text).into());
    Entry { name: names[0].text.into(), notes: ValueNotes { spellings: spellings.collect(), weight, is_negative } }
}

/// `{ A, B, C } @ 3`. Without an order it is combined as all else is.
fn read_sub_model(model: &mut Builder, line: Piece, rest: Piece) {
    let parts = rest.split_once('}').and_then(|(members, order)| match order.text {
        "" => Some((members, 1)),
        _ => Some((members, order.after("@")?.text.parse().ok().filter(|&order| order > 0)?)),
    });
    match parts {
        Some((members, order)) => model.group(&members.split(&[',']).collect_vec(), order),
        None => model.report(Code::SyntaxError, (line.bytes(), "expected a sub-model, as in `{ A, B, C } @ 3`".into())),
    }
}
