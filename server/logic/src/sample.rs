//! Choosing concrete values: the one a person would write, or random ones that are likely to matter.

use fastrand::Rng;
use jiff::SignedDuration;
use rulelens_model::{Cut, Date, Number, Type, Value, ValueSet};

const DAY_ZERO: Date = Date::constant(2000, 1, 1);

/// A number as itself, and a date as a count of days.
pub fn ordinal(value: &Value) -> Option<Number> {
    match value {
        Value::Number(number) => Some(number.clone()),
        Value::Date(date) => Some((date.duration_since(DAY_ZERO).as_hours() / 24).into()),
        Value::Rich(rich) => rich.ordinal(),
        _ => None,
    }
}

/// The value of the same kind as `like` that has this ordinal.
pub fn from_ordinal(like: &Value, ordinal: &Number) -> Option<Value> {
    match like {
        Value::Date(_) => {
            let seconds = ordinal.to_i64()?.checked_mul(24 * 60 * 60)?;
            DAY_ZERO.checked_add(SignedDuration::from_secs(seconds)).ok().map(Value::Date)
        }
        Value::Rich(rich) => rich.with_ordinal(ordinal).map(Value::from),
        _ => Some(Value::Number(ordinal.clone())),
    }
}

/// The least remarkable value of a type.
pub(crate) fn plain_value(ty: &Type) -> Option<Value> {
    let zero = match ty {
        Type::YesNo | Type::Listed(_) => return ty.listed()?.first().cloned(),
        Type::Text | Type::Any => return Some("other".into()),
        Type::Like(example) => return Some(Value::Rich(example.clone())),
        Type::Date(..) => Value::Date(DAY_ZERO),
        Type::Int(..) | Type::Number(..) => Value::from(0),
    };
    let (min, max) = ty.bounds();
    Some(min.filter(|min| **min > zero).or(max.filter(|max| **max < zero)).cloned().unwrap_or(zero))
}

/// A value of the type in the set: at its edge, where faults show best, and short to write.
pub fn representative(ty: &Type, set: &ValueSet) -> Option<Value> {
    let plain = plain_value(ty);
    let edges =
        set.intervals().into_iter().flat_map(|(low, high)| [low.map(|cut| (cut, 1)), high.map(|cut| (cut, -1))]);
    let edges: Vec<(Cut, i64)> = edges.flatten().collect();
    let is_whole = matches!(ty, Type::Int(..) | Type::Date(..));
    let plain_text = plain.clone().filter(|_| *ty == Type::Text);
    let on_edge = edges.iter().map(|(cut, _)| cut.value.clone());
    let inside = edges
        .iter()
        .flat_map(|(cut, direction)| beside(&cut.value, *direction).take(if is_whole { 1 } else { usize::MAX }));
    let preferred = plain_text.into_iter().chain(on_edge.clone().filter(is_writable)).chain(inside).chain(plain);
    preferred.chain(on_edge).find(|value| set.contains(value) && ty.admits(value))
}

/// A third has no decimal, so no case table could hold it.
fn is_writable(value: &Value) -> bool {
    value.as_number().is_none_or(|number| number.is_integer() || number.decimal_places().is_some())
}

/// Values ever closer to one side of this one.
fn beside(value: &Value, direction: i64) -> Box<dyn Iterator<Item = Value> + '_> {
    let Some(place) = ordinal(value) else {
        let text = value.to_string();
        let shorter = text.char_indices().next_back().map(|(last, _)| text[..last].to_string());
        let near = [format!("{text}a"), format!("{text} "), "A".into(), "0".into()].into_iter().chain(shorter);
        return Box::new(near.map(|text| text.as_str().into()));
    };
    let coarsest = if place.is_integer() { 0 } else { place.decimal_places().unwrap_or(0) as i32 };
    let power = |places| if places == 0 { Number::ONE } else { Number::power_of_ten(places) };
    Box::new((coarsest..coarsest + 40).filter_map(move |places| {
        let steps = &place * &power(places);
        let next = &if direction > 0 { steps.floor() } else { steps.ceil() } + &Number::from(direction);
        from_ordinal(value, &(&next * &power(-places)))
    }))
}

/// Values of the type on and beside the landmarks, and `strays` more from all over it. Ascending, without repeats.
pub(crate) fn candidates(ty: &Type, landmarks: &[Value], strays: usize, rng: &mut Rng) -> Vec<Value> {
    if let Some(listed) = ty.listed() {
        return listed.to_vec();
    }
    let (min, max) = ty.bounds();
    let mut values: Vec<Value> = plain_value(ty).into_iter().chain(min.cloned()).chain(max.cloned()).collect();
    let strays: Vec<Value> = (0..strays).filter_map(|_| stray(ty, values.first()?, rng)).collect();
    for landmark in landmarks {
        values.extend(
            [landmark.clone()].into_iter().chain([1, -1].into_iter().flat_map(|side| beside(landmark, side).take(1))),
        );
    }
    values.extend(strays);
    values.retain(|value| ty.admits(value) && is_writable(value));
    values.sort();
    values.dedup();
    values
}

/// Even between two bounds; otherwise of any magnitude, so that ratios and differences vary as well.
fn stray(ty: &Type, plain: &Value, rng: &mut Rng) -> Option<Value> {
    let offset = match ty.bounds() {
        (Some(min), Some(max)) if rng.u8(..4) > 0 => {
            let share = Number::from(rng.i64(0..=1000)).checked_div(&1000.into())?;
            &(&ordinal(min)? - &ordinal(plain)?) + &(&(&ordinal(max)? - &ordinal(min)?) * &share)
        }
        (min, max) => {
            let is_negative = min.is_none() && (max.is_some() || rng.u8(..4) == 0);
            &Number::from(rng.i64(1..100) * if is_negative { -1 } else { 1 }) * &Number::power_of_ten(rng.i32(-1..5))
        }
    };
    let is_whole = !matches!(ty, Type::Number(..)) || offset.abs() > 100.into();
    from_ordinal(plain, &(&ordinal(plain)? + &if is_whole { offset.round() } else { offset }))
}

#[cfg(test)]
mod tests {
    use rulelens_model::Comparison;

    use super::*;

    fn number(text: &str) -> Value {
        Value::Number(Number::parse(text).unwrap())
    }

    #[test]
    fn a_representative_lies_at_the_edge() {
        let dense = Type::Number(None, None);
        let above = |text| ValueSet::comparing(Comparison::Greater, number(text));
        assert_eq!(representative(&dense, &above("38.5")), Some(number("38.6")));
        assert_eq!(representative(&dense, &above("1").intersection(&above("1.01").complement())), Some(number("1.01")));
        let under_18 = ValueSet::comparing(Comparison::Less, 18.into());
        assert_eq!(representative(&Type::Int(None, None), &under_18), Some(17.into()));
        assert_eq!(representative(&Type::Text, &ValueSet::one("other".into()).complement()), Some("othera".into()));
    }
}
