//! Whole models, evaluated.

use std::path::Path;

use rulelens_formats::dmn::Dmn;
use rulelens_model::{ItemKind, Source};

use crate::support::*;

#[test]
fn each_hit_policy_gives_its_result_in_a_decision_and_in_a_function() {
    let rows = "x => r; 3, 2, 1\n> 0 => 1\n> 1 => 3\n> 2 => 1";
    let expected = [
        ("FIRST", "null", "1"),
        ("PRIORITY", "null", "3"),
        ("RULE ORDER", "[]", "[1, 3, 1]"),
        ("OUTPUT ORDER", "[]", "[3, 1, 1]"),
        ("COLLECT", "[]", "[1, 3, 1]"),
        ("COLLECT+SUM", "null", "5"),
        ("COLLECT+MIN", "null", "1"),
        ("COLLECT+MAX", "null", "3"),
        ("COLLECT+COUNT", "0", "2"),
    ];
    for (policy, none, all) in expected {
        let logic = table(policy, rows);
        let called = decision("called", &[], &literal("[f(x)][1]"));
        let model = Model::new(
            STANDARD,
            &[input("x", "number"), decision("d", &[], &logic), function("f", &["x"], &logic), called],
        );
        for name in ["d", "called"] {
            assert_eq!(model.run("{\"x\": 0}\n{\"x\": 9}", name), [none, all], "{policy} in {name}");
        }
    }
    assert_eq!(Model::new(CAMUNDA, &[decision("d", &[], &table("COLLECT+COUNT", rows))]).run("{\"x\": 9}", "d"), ["3"]);
}

#[test]
fn a_default_applies_only_when_no_row_matches() {
    let model = Model::new(CAMUNDA, &[decision("d", &[], &table("UNIQUE", "x => r else 7\n1 => 5\n2 => "))]);
    assert_eq!(model.run("{\"x\": 1}\n{\"x\": 2}\n{\"x\": 3}\n{\"x\": null}", "d"), ["5", "null", "7", "7"]);
}

#[test]
fn camunda_hands_outputs_on_by_their_names_and_by_the_decision() {
    let first = decision("first", &[], &table("FIRST", "x => a | b\n- => x + 1 | 10"));
    let second = decision("second", &["first"], &literal("a * first.b"));
    let model = Model::new(CAMUNDA, &[decision("third", &["second"], &literal("second + b")), second, first]);
    assert_eq!(model.run("{\"x\": 2}", "third"), ["40"]);
}

#[test]
fn a_function_that_is_called_once_is_judged_with_its_caller_and_others_apart() {
    let function = function("f", &["p"], &table("UNIQUE", "p => r\n< 0 => 1\n>= 0 => 2"));
    let call = |name, expression| decision(name, &[], &literal(expression));
    assert_eq!(Model::new(CAMUNDA, &[function.clone(), call("a", "f(5)")]).faults(), ["dead-rule f#1"]);
    let twice = Model::new(CAMUNDA, &[function, call("a", "f(5)"), call("b", "f(x)")]);
    assert_eq!((twice.faults(), twice.run("{\"x\": -1}", "b")), (vec![], vec!["1".to_string()]));
}

#[test]
fn functions_recurse_until_a_limit_refuses_the_case() {
    let sum = function("total", &["n"], &literal("if n = 0 then 0 else n + total(n - 1)"));
    let results =
        Model::new(CAMUNDA, &[sum, decision("d", &[], &literal("total(x)"))]).run("{\"x\": 100}\n{\"x\": -1}", "d");
    assert_eq!(results[0], "5050");
    assert!(results[1].starts_with("calls nest too deeply"), "{results:?}");
}

#[test]
fn a_refusal_names_the_limit_that_its_own_case_outgrew() {
    let model = Model::new(CAMUNDA, &[decision("d", &[], &literal("count(for i in 1..n return i)"))]);
    let results = model.run("{\"n\": 3}\n{\"n\": 3000000}", "d");
    assert_eq!(results, ["3", "an expression takes too many steps, or builds too large a value"]);
}

#[test]
fn the_longest_declared_name_is_read() {
    let inputs = ["a and b", "a and b - c", "a", "b", "c"].map(|name| input(name, "number"));
    let model =
        Model::new(STANDARD, &[&inputs[..], &[decision("d", &[], &literal("a  and\nb - c - a and b"))]].concat());
    assert_eq!(model.run(r#"{"a and b": 1, "a and b - c": 10}"#, "d"), ["9"]);
}

#[test]
fn a_decision_service_is_a_function_of_its_inputs() {
    let service =
        "<decisionService id='s' name='s'><outputDecision href='#b'/><inputData href='#x'/></decisionService>";
    let (a, b) = (decision("a", &["x"], &literal("x + 1")), decision("b", &["a"], &literal("a * 2")));
    let model = Model::new(
        STANDARD,
        &[input("x", "number"), a, b, service.into(), decision("c", &["s"], &literal("s(x * 10)"))],
    );
    assert_eq!(model.run("{\"x\": 1}", "c"), ["22"]);
}

#[test]
fn an_import_is_found_by_its_location_or_its_namespace() {
    let ty = "<itemDefinition name='tSize'><typeRef>string</typeRef><allowedValues><text>\"S\", \"L\"</text></allowedValues></itemDefinition>";
    let library = definitions("lib", &[ty.into(), function("double it", &["n"], &literal("n * 2"))]);
    let main = |location: &str| {
        let import = format!(
            "<import name='lib' namespace='lib' locationURI='{location}' importType='http://www.omg.org/spec/DMN/20180521/MODEL/'/>"
        );
        let logic = table("UNIQUE", "size => r\n\"S\" => lib.double it(2)\n\"L\" => 9");
        definitions(
            STANDARD,
            &[import, input("size", "lib.tSize"), decision("d", &["double it"], &logic).replace("'#", "'lib#")],
        )
    };
    for (location, path) in [
        ("../shared/lib.dmn", "/shared/lib.dmn"),
        ("../caf%C3%A9%20x/lib.dmn", "/café x/lib.dmn"),
        ("https://example.org/lib.dmn", "/m/other.dmn"),
    ] {
        let model = Model::beside(&main(location), &[(path, &library)]);
        assert_eq!((model.faults(), model.run("{\"size\": \"S\"}", "d")), (vec![], vec!["4".to_string()]));
    }
    assert_eq!(Model::beside(&main("lib.dmn"), &[]).faults()[0], "syntax-error lib");
}

#[test]
fn the_date_of_today_is_given_by_the_case() {
    let model = Model::new(CAMUNDA, &[decision("d", &[], &literal("today().year - year"))]);
    let results = model.run("{\"year\": 2000, \"today()\": \"2024-05-01\"}\n{\"year\": 2000}", "d");
    assert_eq!(results[0], "24");
    assert!(results[1].contains("today()"), "{results:?}");
}

#[test]
fn test_files_beside_a_model_are_its_cases() {
    let list = |_: &Path| {
        ["/m/fee-test-01.xml", "/m/fee-tests.csv", "/m/fee.csv", "/m/fees-test.xml", "/m/fee-test.dmn"]
            .map(Into::into)
            .into()
    };
    let dmn = Dmn::open(Path::new("/m/fee.dmn"), "<definitions/>", &mut |_| Err(String::new()), &list);
    let tables: Vec<_> = dmn.base().items().map(|(_, item)| item.kind.clone()).collect();
    assert_eq!(tables, ["fee-test-01.xml", "fee-tests.csv"].map(|name| ItemKind::Cases(name.into())));
}

#[test]
fn a_long_chain_of_decisions_needs_no_deep_stack() {
    let step = |n: usize| decision(&format!("d{n}"), &[&format!("d{}", n - 1)], &literal(&format!("d{} + 1", n - 1)));
    let elements: Vec<String> = (1..=5000).rev().map(step).chain([input("d0", "number")]).collect();
    assert_eq!(Model::new(STANDARD, &elements).run("{\"d0\": 1}", "d5000"), ["5001"]);
}
