//! Definitions, references, highlights, the call hierarchy and workspace symbols.

use super::*;

#[test]
fn definitions_cross_imports() {
    let sandbox = Sandbox::new(&CLINIC);
    let mut editor = opened(&sandbox, MAIN);
    for (method, cursor, expected) in [
        ("definition", "if feb^rile and", &["labs:3 febrile", "main:14 febrile"][..]),
        ("definition", "given temp^", &["labs:2 temp"]),
        ("definition", "and `joint ^pain", &["main:2 `joint pain 😀`"]),
        ("definition", "< ^adult", &["main:6 adult"]),
        ("definition", "risk = ^high", &["main:5 high"]),
        ("definition", "and stage = ^early", &["main:14 early"]),
        ("definition", "expect ^measles", &["main:4 measles"]),
        ("definition", "class ^risk", &["main:16 risk", "main:17 risk", "main:19 risk"]),
        ("definition", "lib/^labs", &["labs:1 "]),
        ("definition", "\"^cases.csv", &["cases:1 "]),
        ("declaration", "default ^risk", &["main:5 risk"]),
        ("implementation", "expect ^measles", &["main:12 measles"]),
    ] {
        assert_eq!(places(&sandbox, &ask(&mut editor, method, MAIN, cursor)), expected, "{method} {cursor}");
    }
    assert_eq!(ask(&mut editor, "definition", MAIN, "^default"), Value::Null);
}

#[test]
fn references_reach_other_importers_that_are_not_open() {
    let sandbox = Sandbox::new(&CLINIC);
    let mut editor = opened(&sandbox, MAIN);
    let found = ask(&mut editor, "references", MAIN, "given ^temp");
    assert_eq!(places(&sandbox, &found), ["labs:2 temp", "labs:3 temp", "main:20 temp", "other:3 temp"]);
    let params = with(at(&editor, MAIN, "given ^temp"), "context", json!({"includeDeclaration": false}));
    assert_eq!(places(&sandbox, &editor.request("textDocument/references", params))[0], "labs:3 temp");
}

#[test]
fn highlights_tell_conclusions_from_tests() {
    let sandbox = Sandbox::new(&CLINIC);
    let found = ask(&mut opened(&sandbox, MAIN), "documentHighlight", MAIN, "if ^febrile");
    let found = list(&found).iter().map(|it| (number(&it["range"]["start"]["line"]) + 1, number(&it["kind"])));
    assert_eq!(found.collect_vec(), [(11, 2), (14, 3), (17, 2)]);
}

#[test]
fn the_hierarchy_goes_both_ways() {
    let sandbox = Sandbox::new(&CLINIC);
    let mut editor = opened(&sandbox, MAIN);
    assert_eq!(calls(&mut editor, MAIN, "if ^febrile", "incoming"), ["temp", "cough", "joint pain 😀"]);
    assert_eq!(calls(&mut editor, MAIN, "if ^febrile", "outgoing"), ["measles", "risk"]);
    let item = ask(&mut editor, "prepareCallHierarchy", MAIN, "rule ^classic")[0].take();
    let calls = editor.request("callHierarchy/incomingCalls", json!({"item": item}));
    assert_eq!(calls[1]["from"]["detail"], "tested by classic · finding: yes/no");
    assert_eq!(calls[1]["fromRanges"][0]["start"], at(&editor, MAIN, "and ^rash")["position"]);
    // `febrile` is at home in the import, and is still followed in this rule base and not the other.
    let onward = editor.request("callHierarchy/outgoingCalls", json!({"item": calls[0]["from"]}));
    assert_eq!(onward[0]["to"]["name"], "measles");
}

#[test]
fn workspace_symbols_include_closed_files() {
    let sandbox = Sandbox::new(&CLINIC);
    let mut editor = opened(&sandbox, MAIN);
    let mut search = |query: &str| {
        let found = editor.request("workspace/symbol", json!({"query": query}));
        places(&sandbox, &list(&found).iter().map(|symbol| symbol["location"].clone()).collect())
    };
    assert_eq!(search("FLU"), ["other:2 flu"]);
    assert_eq!(search("temp"), ["labs:2 temp"]);
    assert_eq!(search("cl"), ["main:10 classic", "main:20 child"]);
    assert_eq!(search("adu"), ["main:6 adult"]);
}

#[test]
fn faulty_settings_hide_no_workspace_symbols() {
    let sandbox = Sandbox::new(&CLINIC);
    sandbox.write("elsewhere/rulelens.toml", "exlude = []");
    sandbox.write("elsewhere/empty.rulebase", "");
    let found = opened(&sandbox, MAIN).request("workspace/symbol", json!({"query": "flu"}));
    assert_eq!(fields(&found, "name"), ["flu"]);
}
