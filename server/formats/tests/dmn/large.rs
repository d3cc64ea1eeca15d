//! Tables so large that they are worked on in parts.

use fastrand::Rng;
use itertools::{Itertools, iproduct};

use crate::support::*;

const CODES: usize = 40;
const STEPS: usize = 30;

/// A row for each code and step but the missing ones, and one for any other code.
fn tariff(policy: &str, column: &str, missing: &[(usize, usize)], has_other: bool) -> Model {
    let kept = iproduct!(0..CODES, 0..STEPS).filter(|place| !missing.contains(place));
    let mut rows = kept.map(|(code, step)| format!("\"c{code}\" | [{step}..{}) => {step}", step + 1)).collect_vec();
    let codes = (0..CODES).map(|code| format!("\"c{code}\"")).join(", ");
    rows.extend(has_other.then(|| format!("not({codes}) | - => 0")));
    Rng::with_seed(missing.len() as u64).shuffle(&mut rows);
    let lines = format!("code | {column}; [0..{STEPS}) => r\n{}", rows.join("\n"));
    Model::new(CAMUNDA, &[decision("d", &[], &table(policy, &lines))])
}

#[test]
fn each_missing_row_is_a_region_and_nothing_else_is() {
    let mut rng = Rng::with_seed(1);
    for (policy, count) in iproduct!(["UNIQUE", "FIRST"], 0..3) {
        let missing = rng.choose_multiple(0..CODES, count).into_iter().map(|code| (code, rng.usize(1..STEPS - 1)));
        let missing = missing.collect_vec();
        let messages = tariff(policy, "x", &missing, true).messages();
        let regions = messages.iter().flat_map(|it| it.split("when ").skip(1)).map(|it| it.trim_end_matches("; or "));
        let expected = missing.iter().map(|(code, step)| format!("code = \"c{code}\" and {step} <= x < {}", step + 1));
        assert_eq!(regions.sorted().collect_vec(), expected.sorted().collect_vec(), "{messages:?}");
        assert_eq!(messages.len(), count.min(1));
    }
}

#[test]
fn any_other_text_is_in_some_cell() {
    assert_eq!(tariff("UNIQUE", "x", &[], false).faults(), ["missing-rule d"]);
}

#[test]
fn a_column_may_be_a_formula() {
    assert_eq!(tariff("UNIQUE", "x + 1", &[], true).faults(), [""; 0]);
    assert_eq!(tariff("UNIQUE", "x + 1", &[(7, 7)], true).faults(), ["missing-rule d"]);
}

#[test]
fn hits_far_apart_are_collected_in_their_order() {
    let rows = (0..600).map(|row| format!("{} => {row}", row % 280)).join("\n");
    for (policy, expected) in [("COLLECT", ["[7, 287, 567]", "[]"]), ("COLLECT+SUM", ["861", "null"])] {
        let model = Model::new(CAMUNDA, &[decision("d", &[], &table(policy, &format!("x => r\n{rows}")))]);
        assert_eq!(model.run("{\"x\": 7}\n{\"x\": -1}", "d"), expected);
    }
}
