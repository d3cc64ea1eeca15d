//! Literals, and the types that declarations write with them.

use rulelens_model::{Date, Number, Type, Value, nearest};
use rustc_hash::FxHashSet;

use crate::fault::{Fault, excerpt};
use crate::token::Kind;
use crate::token::sets::TYPES;
use crate::tree::{Ref, Shape, Statement, TypeForm};

/// A literal, a negative number or a bare word.
pub(super) fn constant(statement: &Statement, node: Ref) -> Result<Value, Fault> {
    let (source, extent) = (statement.source(node), statement[node].extent);
    Ok(match statement[node].shape {
        Shape::Bool(value) => Value::Bool(value),
        Shape::Number => Value::Number(Number::parse(source).ok_or_else(|| {
            Fault::syntax(extent, format!("this number has more than {} digits", Number::MAX_DIGITS))
        })?),
        Shape::Date => Value::Date(source.parse::<Date>().map_err(|_| {
            Fault::syntax(extent, format!("there is no such date as `{source}`. Write year, month and day"))
        })?),
        Shape::Prefix(_, number) => match constant(statement, number)? {
            Value::Number(number) => Value::Number(-&number),
            other => other,
        },
        _ => Value::Text(statement.spelling(node).into()),
    })
}

pub(crate) fn declared_type(statement: &Statement, form: TypeForm) -> Result<Type, Fault> {
    match form {
        TypeForm::YesNo => Ok(Type::YesNo),
        TypeForm::Named(keyword, range) => named_type(statement, keyword, range),
        TypeForm::Listed(list) => {
            if let &[only] = statement.list(list) {
                mistaken_type(statement, only).map_or(Ok(()), Err)?;
            }
            let mut seen = FxHashSet::default();
            let values = statement.list(list).iter().map(|&node| match constant(statement, node)? {
                value if seen.insert(value.clone()) => Ok(value),
                _ => {
                    let message = format!("{} is listed twice", excerpt(statement.source(node)));
                    Err(Fault::new(rulelens_model::Code::DuplicateName, statement[node].extent, message))
                }
            });
            Ok(Type::Listed(values.collect::<Result<_, _>>()?))
        }
    }
}

fn named_type(statement: &Statement, keyword: Kind, range: Option<Ref>) -> Result<Type, Fault> {
    let with_bounds = |min, max| match keyword {
        Kind::IntType => Type::Int(min, max),
        Kind::NumberType => Type::Number(min, max),
        Kind::DateType => Type::Date(min, max),
        _ => Type::Text,
    };
    let unbounded = with_bounds(None, None);
    let Some((Shape::Infix(_, low, high), extent)) = range.map(|it| (statement[it].shape, statement[it].extent)) else {
        return Ok(unbounded);
    };
    let bound = |node: Ref| match statement[node].shape {
        Shape::Unbounded => Ok(None),
        _ => Some(constant(statement, node)?).filter(|value| unbounded.admits(value)).map(Some).ok_or_else(|| {
            let message = format!("{} cannot be a bound of the type {unbounded}", excerpt(statement.source(node)));
            Fault::mistyped(statement[node].extent, message)
        }),
    };
    match (bound(low)?, bound(high)?) {
        (Some(min), Some(max)) if min > max => {
            Err(Fault::mistyped(extent, "this range is empty: put the lower bound first"))
        }
        (min, max) => Ok(with_bounds(min, max)),
    }
}

/// A list of one word that was surely meant as the name of a type.
fn mistaken_type(statement: &Statement, only: Ref) -> Option<Fault> {
    let (word, extent) = (statement.source(only), statement[only].extent);
    let lower_case = (statement[only].shape == Shape::Word).then(|| word.to_lowercase())?;
    let meant = match lower_case.as_str() {
        "bool" | "boolean" | "yesno" => {
            return Some(Fault::mistyped(extent, format!("`{word}` is not a type. A name without a type is yes/no")));
        }
        "set" => return Some(Fault::mistyped(extent, "write `set of`, and then the values")),
        "integer" => "int",
        "float" | "double" | "real" | "decimal" | "numeric" => "number",
        "string" | "str" => "text",
        start => {
            let completed = TYPES.keywords().find(|keyword| start.len() > 1 && keyword.starts_with(start));
            completed.or_else(|| nearest(word, TYPES.keywords()).filter(|meant| start.starts_with(&meant[..1])))?
        }
    };
    Some(Fault::mistyped(extent, format!("`{word}` is not a type")).suggesting(word, Some(meant)))
}
