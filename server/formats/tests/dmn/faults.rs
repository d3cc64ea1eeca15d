//! What is reported, what is not, and the fixes.

use crate::support::*;

fn camunda(policy: &str, lines: &str) -> Model {
    Model::new(CAMUNDA, &[decision("d", &[], &table(policy, lines))])
}

const NONE: [&str; 0] = [];

#[test]
fn the_examples_have_their_known_answers() {
    let faults = |text| Model::beside(text, &[]).faults();
    assert_eq!(faults(include_str!("../../../../examples/dmn/dead-across-tables.dmn")), ["dead-rule act#2"]);
    assert_eq!(faults(include_str!("../../../../examples/dmn/hidden-by-two-rows.dmn")), ["dead-rule f#3"]);
}

#[test]
fn a_gap_is_reported_once_with_its_regions() {
    let model = camunda("UNIQUE", "age => a | b\n< 18 => 1 | 2\n> 20 => 3 | ");
    assert_eq!(model.messages(), ["[d]: no row of `d` matches when age 18..20"]);
    assert_eq!(camunda("UNIQUE", "age => a else 0\n< 18 => 1").faults(), NONE);
    assert_eq!(camunda("COLLECT", "age => a\n< 18 => 1").faults(), NONE);
}

#[test]
fn any_other_text_is_a_value_unless_the_values_are_listed() {
    assert_eq!(camunda("UNIQUE", "kind => a\n\"x\" => 1\n\"y\" => 2").faults(), ["missing-rule d"]);
    assert_eq!(camunda("UNIQUE", "kind; \"x\", \"y\" => a\n\"x\" => 1\n\"y\" => 2").faults(), NONE);
}

#[test]
fn null_is_an_input_only_for_a_table_that_tests_for_it() {
    let tables = [
        decision("tests", &[], &table("UNIQUE", "x | b => a\nnull | true => 0\nnot(null) | - => 1")),
        decision("trusts", &[], &table("UNIQUE", "x => a\n< 0 => 0\n>= 0 => 1")),
    ];
    assert_eq!(
        Model::new(CAMUNDA, &tables).messages(),
        ["[tests]: no row of `tests` matches when x is unknown and not b"]
    );
}

#[test]
fn rows_clash_once_however_many_outputs_differ() {
    assert_eq!(
        camunda("UNIQUE", "x => a | b | c\n<= 1 => 1 | 1 | 1\n>= 1 => 1 | 2 | 2").faults(),
        ["contradiction d#2"]
    );
    assert_eq!(camunda("UNIQUE", "x => a | b\n<= 1 => 1 | 1\n>= 1 => 1 | 1").faults(), ["overlap d#2"]);
    assert_eq!(camunda("ANY", "x => a | b\n<= 1 => 1 | 1\n>= 1 => 1 | 1").faults(), NONE);
}

#[test]
fn an_empty_output_differs_from_a_filled_one() {
    for policy in ["UNIQUE", "ANY"] {
        let model = camunda(policy, "x => a | b\n<= 1 => 1 | 1\n>= 1 => 1 | ");
        assert_eq!(model.messages(), ["[<rule>]: `d#2` and `d#1` disagree on which outputs are empty when x = 1"]);
        let rows = "x => a | b\n< 1 => 1 | 1\n> 1 => 2 | \n- => 2 | 2";
        assert_eq!(camunda(policy, rows).faults(), ["contradiction d#3"]);
    }
    let rows = "x => a | b\n< 1 => 1 | \n> 1 => 1 | 1\n- => 1 | ";
    assert_eq!(camunda("UNIQUE", rows).faults(), ["contradiction d#3", "overlap d#3"]);
}

#[test]
fn a_name_that_stands_for_nothing_is_marked_and_mended_where_it_is_written() {
    let model = |text| Model::new(STANDARD, &[input("total", "number"), decision("d", &[], &literal(text))]);
    let misspelt = model("if \"totl\" = \"\" or 1 < totl then 1 else flor(2)");
    assert_eq!(
        misspelt.messages(),
        [
            "[totl]: `totl` in `d` names nothing; did you mean `total`?",
            "[flor]: `flor` in `d` is no function; did you mean `floor`?"
        ]
    );
    assert_eq!(misspelt.fixed().0, model("if \"totl\" = \"\" or 1 < total then 1 else flor(2)").text);
}

#[test]
fn equal_expressions_are_the_same_input() {
    assert_eq!(camunda("FIRST", "a+b | a + b => r\n< 5 | > 7 => 1\n- | - => 2").faults(), ["dead-rule d#1"]);
    assert_eq!(camunda("UNIQUE", "a + b => r\n<= 5 => 1\n>= 3 => 2").faults(), ["contradiction d#2"]);
    assert_eq!(camunda("UNIQUE", "data['n'] => r\n<= 5 => 1\n>= 5 => 2").faults(), ["contradiction d#2"]);
}

#[test]
fn an_opaque_cell_hides_no_other_fault_and_invents_none() {
    let rows = "name | x => r\nstarts with(?, \"A\") | - => 1\n${isLong(name)} | - => 2\n- | < 5 => 3\n- | < 3 => 4\n- | - => 5";
    assert_eq!(camunda("FIRST", rows).faults(), ["dead-rule d#4"]);
    assert_eq!(camunda("UNIQUE", "name => r\n${isLong(name)} => 1\n${isShort(name)} => 2").faults(), NONE);
    assert_eq!(camunda("UNIQUE", "x => r\n> limit => 1\n<= limit => 2").faults(), NONE);
}

#[test]
fn a_structure_may_be_there_without_its_members() {
    let model = camunda("COLLECT", "x => r\na != null and a.b = null => 1\na = null and a.b = 1 => 2");
    assert_eq!(model.faults(), ["dead-rule d#2"]);
    assert_eq!(model.run("{\"a\": {}}\n{\"a\": {\"b\": 1}}\n{\"a\": null}", "d"), ["[1]", "[]", "[]"]);
}

#[test]
fn an_unquoted_word_is_quoted_by_its_fix() {
    let model = camunda("FIRST", "tier => r\n\"Silver\", Gold => 1\n- => 2");
    assert_eq!(model.messages(), ["[Gold]: `Gold` in column `tier` of `d#1` names nothing; did you mean `\"Gold\"`?"]);
    assert_eq!(model.fixed(), (model.text.replace("Gold", "\"Gold\""), false));
    assert_eq!(camunda("FIRST", "a | b => r\nb | - => a\n- | - => total").faults(), NONE);
}

#[test]
fn values_that_are_not_allowed_are_named_with_their_column() {
    let model = camunda("FIRST", "risk; \"low\", \"high\" => r\n\"hihg\" => 1\n- => 2");
    assert_eq!(
        model.messages(),
        ["[\"hihg\"]: `d#1` can never match: no value of column `risk` passes `\"hihg\"`; did you mean `\"high\"`?"]
    );
    assert_eq!(model.fixed().0, model.text.replace("hihg", "high"));
    assert_eq!(camunda("FIRST", "x => r; \"yes\"\n- => \"no\"").faults(), ["type-error d#1"]);
}

#[test]
fn a_duplicate_row_is_safe_to_remove_only_where_one_row_counts() {
    for (policy, is_safe) in [("ANY", true), ("COLLECT", false), ("COLLECT+SUM", false)] {
        let model = camunda(policy, "x => r\n< 1 => 1\n>= 1 => 2\n<1 => 1");
        assert_eq!(model.faults(), ["redundant-rule d#3"]);
        assert_eq!(model.fixed(), (camunda(policy, "x => r\n< 1 => 1\n>= 1 => 2").text, is_safe));
    }
    // Without the last row, a null would have no result.
    assert!(!camunda("ANY", "x => r\n< 1 => 1\n>= 1 => 1\n- => 1").fixed().1);
}

#[test]
fn a_score_is_followed_into_the_table_that_reads_it() {
    let rows: String = (0..30).map(|limit| format!("\n> {limit} => 2")).collect();
    let score = decision("score", &[], &table("COLLECT+SUM", &format!("x => points{rows}")));
    let band = decision("band", &["score"], &table("FIRST", "points => r\n> 60 => 1\n60 => 2\n- => 3"));
    assert_eq!(Model::new(CAMUNDA, &[score, band]).faults(), ["dead-rule band#1"]);
}

#[test]
fn durations_and_dates_are_exact() {
    let rows = "stay => r\n< duration(\"P1Y\") => 1\n> duration(\"P12M\") => 2";
    assert_eq!(camunda("UNIQUE", rows).messages(), ["[d]: no row of `d` matches when stay = P1Y"]);
    assert_eq!(
        camunda("UNIQUE", "day => r\n<= date(\"2024-02-29\") => 1\n>= date(\"2024-03-01\") => 2").faults(),
        NONE
    );
}

#[test]
fn decisions_must_be_required_and_not_in_a_circle() {
    let model = Model::new(
        STANDARD,
        &[input("x", "number"), decision("a", &[], &literal("x")), decision("b", &[], &literal("a"))],
    );
    assert_eq!(model.messages(), ["[a]: `a` in `b` is a decision that this one does not require"]);
    let model = Model::new(STANDARD, &[decision("a", &["b"], &literal("b")), decision("b", &["a"], &literal("a"))]);
    assert_eq!(model.faults(), ["cycle a"]);
}
