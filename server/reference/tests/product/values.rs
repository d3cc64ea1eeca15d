//! Values in the product's terms and in the model's.

use rulelens_ide::model;
use rulelens_reference::{Number, Value};

pub fn to_product(value: Value) -> model::Value {
    let whole = |whole: &i128| model::Number::parse(&whole.to_string()).expect("a whole number parses");
    match value {
        Value::Bool(truth) => model::Value::Bool(truth),
        Value::Date(date) => model::Value::Date(date),
        Value::Text(text) => text.into(),
        Value::Number(number) => {
            model::Value::Number(whole(number.numer()).checked_div(&whole(number.denom())).expect("it is a fraction"))
        }
    }
}

pub fn from_product(value: &model::Value) -> Value {
    match value {
        model::Value::Bool(truth) => Value::Bool(*truth),
        model::Value::Date(date) => Value::Date(*date),
        model::Value::Text(text) => Value::Text(text.to_string().leak()),
        model::Value::Number(number) => Value::Number(number_from_product(number)),
        other => panic!("the rule language has no value like {other}"),
    }
}

pub fn number_from_product(number: &model::Number) -> Number {
    number.to_big().to_string().parse().expect("the numbers are small")
}
