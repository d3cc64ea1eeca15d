//! What comparing and dividing mean in a constraint.

use itertools::Itertools;
use rulelens_model::{Comparison, Excess, ForeignFunction, Number, Value};
use unicode_normalization::UnicodeNormalization;

use super::{Kind, Operator};

/// What looks the same is the same: any space is a plain one, and an accent is one with its letter.
pub fn fold(text: &str, ignores_case: bool) -> String {
    let plain = || text.nfc().map(|letter| if letter.is_whitespace() { ' ' } else { letter }).collect();
    let text = if text.is_ascii() { text.replace('\t', " ") } else { plain() };
    if ignores_case { text.to_lowercase() } else { text }
}

pub fn order(a: &Value, b: &Value, ignores_case: bool) -> std::cmp::Ordering {
    match (a, b) {
        (Value::Text(a), Value::Text(b)) => fold(a, ignores_case).cmp(&fold(b, ignores_case)),
        _ => a.cmp(b),
    }
}

/// In the pattern `*` stands for any run of characters, and `?` for one.
pub fn is_like(text: &str, pattern: &str) -> bool {
    let text = text.chars().collect_vec();
    // For each length, whether that much of the text matches the pattern so far.
    let mut matches = (0..=text.len()).map(|length| length == 0).collect_vec();
    for wanted in pattern.chars() {
        if wanted == '*' {
            (1..=text.len()).for_each(|length| matches[length] |= matches[length - 1]);
        } else {
            let longer = text.iter().zip(&matches).map(|(&next, &so_far)| so_far && (wanted == '?' || wanted == next));
            matches = [false].into_iter().chain(longer).collect();
        }
    }
    matches[text.len()]
}

/// One parameter against another.
pub struct Compare {
    pub comparison: Comparison,
    pub kind: Kind,
    pub ignores_case: bool,
    pub identity: String,
}

impl ForeignFunction for Compare {
    fn identity(&self) -> &str {
        &self.identity
    }

    fn call(&self, operands: &[Option<&Value>]) -> Result<Option<Value>, Excess> {
        // A number that had to stay text, to keep it from an equal one, still compares as a number.
        let meaning = |value: &Value| match value {
            Value::Text(text) if self.kind == Kind::Number => {
                Number::parse(text.trim_start_matches('~')).map(Value::Number)
            }
            _ => Some(value.clone()),
        };
        let [Some(a), Some(b)] = operands else { return Ok(None) };
        let ordering = meaning(a).zip(meaning(b)).map(|(a, b)| order(&a, &b, self.ignores_case));
        Ok(ordering.map(|ordering| Value::Bool(self.comparison.holds(ordering))))
    }
}

impl ForeignFunction for Operator {
    fn identity(&self) -> &str {
        if *self == Self::Divide { "a whole quotient" } else { "a remainder" }
    }

    fn call(&self, operands: &[Option<&Value>]) -> Result<Option<Value>, Excess> {
        let [Some(Value::Number(a)), Some(Value::Number(b))] = operands else { return Ok(None) };
        let Some(exact) = a.checked_div(b) else { return Ok(None) };
        let quotient = if exact < Number::ZERO { exact.ceil() } else { exact.floor() };
        Ok(Some(Value::Number(if *self == Self::Divide { quotient } else { a - &(&quotient * b) })))
    }
}
