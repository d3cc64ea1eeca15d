//! Functions of numbers.

use std::cmp::Ordering;

use itertools::Itertools;
use rulelens_model::Number;

use super::{ANY, BOOLEAN, Builtin, LIST, NUMBER, Val, builtin};
use crate::dmn::feel::arithmetic::{amount, with_amount};
use crate::dmn::feel::decimal::{self, Rounding};

pub(super) const ALL: &[Builtin] = &[
    builtin("decimal", "n,scale", NUMBER, |_, a| round(a, Rounding::HalfEven)),
    builtin("floor", "n,scale", NUMBER, |_, a| round(a, Rounding::Floor)),
    builtin("ceiling", "n,scale", NUMBER, |_, a| round(a, Rounding::Ceiling)),
    builtin("round up", "n,scale", NUMBER, |_, a| round(a, Rounding::Up)),
    builtin("round down", "n,scale", NUMBER, |_, a| round(a, Rounding::Down)),
    builtin("round half up", "n,scale", NUMBER, |_, a| round(a, Rounding::HalfUp)),
    builtin("round half down", "n,scale", NUMBER, |_, a| round(a, Rounding::HalfDown)),
    builtin("abs", "n|number", ANY, |_, a| with_amount(&a[0], amount(&a[0])?.abs())),
    builtin("modulo", "dividend,divisor", NUMBER, |_, a| {
        let (dividend, divisor) = (a[0].number()?, a[1].number()?);
        fitted(dividend - &(divisor * &dividend.checked_div(divisor)?.floor()))
    }),
    builtin("sqrt", "number", NUMBER, |_, a| decimal::square_root(a[0].number()?).map(Val::Number)),
    builtin("log", "number", NUMBER, |_, a| fitted(decimal::from_float(a[0].number()?.to_f64().ln())?)),
    builtin("exp", "number", NUMBER, |_, a| fitted(decimal::from_float(a[0].number()?.to_f64().exp())?)),
    builtin("even", "number", BOOLEAN, |_, a| Some(decimal::is_even(a[0].number()?).into())),
    builtin("odd", "number", BOOLEAN, |_, a| Some(decimal::is_even(&(a[0].number()? + &Number::ONE)).into())),
    builtin("min", "list..", ANY, |_, a| extreme(a, Ordering::Less)),
    builtin("max", "list..", ANY, |_, a| extreme(a, Ordering::Greater)),
    builtin("sum", "list..", NUMBER, |_, a| sum(a)),
    builtin("product", "list..", NUMBER, |_, a| {
        sorted(a)?.into_iter().try_fold(Number::ONE, |product, next| decimal::fit(&product * next)).map(Val::Number)
    }),
    builtin("mean", "list..", NUMBER, |_, a| fitted(mean(&sorted(a)?)?)),
    builtin("median", "list..", NUMBER, |_, a| fitted(mean(&sorted(a)?[(a.len() - 1) / 2..=a.len() / 2])?)),
    builtin("stddev", "list..", NUMBER, |_, a| {
        let numbers = sorted(a)?;
        let mean = mean(&numbers)?;
        let squares = numbers.iter().map(|&it| it - &mean).fold(Number::ZERO, |sum, off| &sum + &(&off * &off));
        decimal::square_root(&squares.checked_div(&(a.len() as i64 - 1).into())?).map(Val::Number)
    }),
    builtin("mode", "list..", LIST, |_, a| {
        let numbers = if a.is_empty() { Vec::new() } else { sorted(a)? };
        let commonest = numbers.into_iter().dedup_with_count().max_set_by_key(|(count, _)| *count);
        Some(commonest.into_iter().map(|(_, number)| Val::Number(number.clone())).collect())
    }),
];

pub fn sum(values: &[Val]) -> Option<Val> {
    fitted(total(&sorted(values)?))
}

pub fn extreme(values: &[Val], side: Ordering) -> Option<Val> {
    let best =
        values.iter().try_fold(values.first()?, |best, next| Some(if next.order(best)? == side { next } else { best }));
    best.cloned()
}

fn fitted(number: Number) -> Option<Val> {
    decimal::fit(number).map(Val::Number)
}

fn round(arguments: &[Val], rounding: Rounding) -> Option<Val> {
    let places = if arguments[1].is_null() { 0 } else { arguments[1].whole()? };
    let places = i32::try_from(places).ok().filter(|places| places.unsigned_abs() as usize <= Number::MAX_DIGITS)?;
    fitted(decimal::round(arguments[0].number()?, places, rounding))
}

/// `None` unless there are some, and all are numbers.
fn sorted(values: &[Val]) -> Option<Vec<&Number>> {
    let numbers: Vec<&Number> = values.iter().map(Val::number).collect::<Option<_>>()?;
    (!numbers.is_empty()).then(|| numbers.into_iter().sorted().collect())
}

fn total(numbers: &[&Number]) -> Number {
    numbers.iter().fold(Number::ZERO, |sum, number| &sum + number)
}

fn mean(numbers: &[&Number]) -> Option<Number> {
    total(numbers).checked_div(&(numbers.len() as i64).into())
}
