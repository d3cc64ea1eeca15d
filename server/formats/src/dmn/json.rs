//! Lists and records as JSON.

use std::collections::BTreeMap;

use itertools::Itertools;
use rulelens_model::{Number, Rich, Text, Value, calendar};
use serde_json::Value as Json;
use serde_json::value::RawValue;

/// serde_json limits the nesting of what it builds, but not of what it only skips.
const MAX_DEPTH: usize = 64;

/// Reads what [`Rich`] writes. Numbers keep all their digits.
pub fn from_json(text: &str) -> Result<Option<Value>, String> {
    read(text.trim(), 0)
}

fn read(text: &str, depth: usize) -> Result<Option<Value>, String> {
    let malformed = |error| format!("it is not JSON: {error}");
    let member = |raw: &RawValue| read(raw.get(), depth + 1);
    Ok(Some(match text.bytes().next() {
        _ if depth > MAX_DEPTH => return Err(format!("it nests more than {MAX_DEPTH} levels deep")),
        Some(b'[') => {
            let members: Vec<&RawValue> = serde_json::from_str(text).map_err(malformed)?;
            Rich::List(members.into_iter().map(member).collect::<Result<_, _>>()?).into()
        }
        Some(b'{') => {
            let members: BTreeMap<String, &RawValue> = serde_json::from_str(text).map_err(malformed)?;
            let members = members.into_iter().map(|(key, raw)| Ok((key.into(), member(raw)?)));
            let members: Vec<(Text, _)> = members.collect::<Result<_, String>>()?;
            match members.as_slice() {
                [(key, Some(Value::Text(text)))] if **key == *Rich::CALENDAR_KEY => {
                    calendar::parse(text).ok_or_else(|| format!("`{text}` is no date, time or duration"))?
                }
                _ => Rich::record(members).into(),
            }
        }
        Some(b'-' | b'0'..=b'9') => Value::Number(Number::parse(text).ok_or_else(|| format!("`{text}` is no number"))?),
        _ => match serde_json::from_str(text).map_err(malformed)? {
            Json::Bool(truth) => Value::Bool(truth),
            Json::String(text) => text.as_str().into(),
            _ => return Ok(None),
        },
    }))
}

/// For results: dates, times and durations are plain strings, and numbers keep all their digits.
pub fn to_json(value: &Value) -> String {
    let member = |member: &Option<Value>| member.as_ref().map_or("null".into(), to_json);
    match (value, value.as_rich()) {
        (Value::Bool(_) | Value::Number(_), _) => value.to_string(),
        (_, Some(Rich::List(members))) => format!("[{}]", members.iter().map(member).join(", ")),
        (_, Some(Rich::Record(members))) => {
            format!(
                "{{{}}}",
                members.iter().map(|(key, it)| format!("{}: {}", Json::from(&**key), member(it))).join(", ")
            )
        }
        _ => Json::from(value.to_string()).to_string(),
    }
}
