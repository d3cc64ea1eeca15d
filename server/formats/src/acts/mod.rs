//! Models in the text format of NIST's ACTS: sections in square brackets, and one statement on each line.

mod lexer;

use std::path::Path;

use itertools::Itertools;
use rulelens_model::{Code, Number, ValueNotes};

use crate::parameters::{Builder, Entry, Kind, ParameterModel, Piece};

const SECTIONS: [&str; 5] = ["system", "parameter", "relation", "constraint", "test set"];

/// Whether it starts as an ACTS model does, with a comment or a section.
pub fn is_model(text: &str) -> bool {
    Piece::lines(text).next().is_none_or(|line| line.text.starts_with("--") || line.text.starts_with('['))
}

pub fn read(path: &Path, text: &str) -> ParameterModel {
    let mut model = Builder::new(false);
    let mut sections: [Vec<Piece>; SECTIONS.len()] = Default::default();
    let mut current = None;
    for line in Piece::lines(text).filter(|line| !line.text.starts_with("--")) {
        let heading = line.bracketed('[', ']').filter(|(before, _)| before.text.is_empty());
        if let Some((_, heading)) = heading {
            current = SECTIONS
                .iter()
                .position(|section| heading.text.trim_end_matches(['s', 'S']).eq_ignore_ascii_case(section));
        }
        match current {
            Some(_) if heading.is_some() => {}
            Some(section) => sections[section].push(line),
            None => {
                let expected =
                    "a section of an ACTS model: [System], [Parameter], [Relation], [Constraint] or [Test Set]";
                complain(&mut model, line, expected);
                return model.finish(path);
            }
        }
    }
    let [_, parameters, relations, constraints, tests] = sections;
    parameters.into_iter().for_each(|line| read_parameter(&mut model, line));
    relations.into_iter().for_each(|line| read_relation(&mut model, line));
    for line in constraints {
        let labelled = line.split_once(':').filter(|(label, rest)| !label.text.contains('"') && !rest.text.is_empty());
        model.constrain(&lexer::tokens(labelled.map_or(line, |(_, rest)| rest)), line.bytes());
    }
    if let Some((header, rows)) = tests.split_first() {
        rows.iter().for_each(|&row| read_test(&mut model, *header, row));
    }
    model.finish(path)
}

/// `name (type): valid, valid; invalid, invalid`
fn read_parameter(model: &mut Builder, line: Piece) {
    let Some((head, values)) = line.split_once(':').filter(|(_, values)| !values.text.is_empty()) else {
        return complain(model, line, "a parameter, as in `name (enum): value, value`");
    };
    let (valid, invalid) = values.split_once(';').map_or((values, None), |(valid, invalid)| (valid, Some(invalid)));
    let listed = |values: Piece<'_>, is_negative| {
        let values = values.split(&[',']).filter(|value| !value.text.is_empty());
        values.map(|value| (value.bytes(), entry(value.text.trim_matches('"'), is_negative))).collect_vec()
    };
    let entries = [listed(valid, false), invalid.map(|invalid| listed(invalid, true)).unwrap_or_default()].concat();
    let fits = |kind, text: &str| match kind {
        Kind::Number => Number::parse(text).is_some(),
        Kind::Boolean => text.eq_ignore_ascii_case("true") || text.eq_ignore_ascii_case("false"),
        Kind::Text => true,
    };
    let (name, ty) = head.bracketed('(', ')').map_or((head, None), |(name, ty)| (name, Some(ty)));
    let kind = match ty.map(|ty| (ty, ty.text.to_ascii_lowercase())).as_ref().map(|(ty, word)| (*ty, word.as_str())) {
        Some((_, "enum")) => Kind::Text,
        Some((_, "int" | "integer" | "number" | "range")) => Kind::Number,
        Some((_, "boolean" | "bool")) => Kind::Boolean,
        Some((ty, _)) => return complain(model, ty, "a type: `enum`, `int` or `boolean`"),
        None => {
            let fits_all = |&kind: &Kind| entries.iter().all(|(_, entry)| fits(kind, &entry.name));
            [Kind::Boolean, Kind::Number].into_iter().find(fits_all).unwrap_or(Kind::Text)
        }
    };
    if let Some((bytes, entry)) = entries.iter().find(|(_, entry)| !fits(kind, &entry.name)) {
        let message = format!("`{}` is not of the type that `{}` is declared with", entry.name, name.text);
        return model.report(Code::TypeError, (bytes.clone(), message));
    }
    match entries.is_empty() {
        true => complain(model, values, "at least one value"),
        false => model.declare(name, kind, entries.into_iter().map(|(_, entry)| entry).collect()),
    }
}

fn entry(text: &str, is_negative: bool) -> Entry {
    Entry { name: text.into(), notes: ValueNotes { spellings: vec![text.into()], weight: 1, is_negative } }
}

/// `R1: (a, b, c, 3)`
fn read_relation(model: &mut Builder, line: Piece) {
    let mut members =
        line.bracketed('(', ')').map(|(_, inside)| inside.split(&[',']).collect_vec()).unwrap_or_default();
    match members.pop().and_then(|strength| strength.text.parse().ok()).filter(|&strength| strength > 0) {
        Some(strength) => model.group(&members, strength),
        None => complain(model, line, "a relation, as in `R1: (a, b, c, 3)`"),
    }
}

fn read_test(model: &mut Builder, header: Piece, row: Piece) {
    let cells = header.split(&[',']).zip(row.split(&[','])).collect_vec();
    if header.split(&[',']).count() != row.split(&[',']).count() {
        complain(model, row, "one value for each parameter in the first line of the test set");
    } else if let Some((_, open)) = cells.iter().find(|(_, cell)| cell.text == "*") {
        model
            .warn(Code::TypeError, (open.bytes(), "this row is left out: a test gives every parameter a value".into()));
    } else {
        model.test(row.bytes(), &cells);
    }
}

fn complain(model: &mut Builder, place: Piece, expected: &str) {
    model.report(Code::SyntaxError, (place.bytes(), format!("expected {expected}")));
}
