//! Renaming.

use super::*;

/// Makes the edits on disk.
fn rename(sandbox: &Sandbox, cursor: &str, new: &str) {
    let mut editor = opened(sandbox, MAIN);
    let edit = editor.request("textDocument/rename", with(at(&editor, MAIN, cursor), "newName", json!(new)));
    for uri in edit["changes"].as_object().unwrap().keys() {
        let name = name_of(sandbox, uri);
        editor.open(&name);
        editor.apply(&name, &edit);
        sandbox.write(&name, editor.text(&name));
    }
}

fn refusal(files: &[(&str, &str)], cursor: &str, new: &str) -> String {
    let sandbox = Sandbox::new(files);
    let mut editor = opened(&sandbox, MAIN);
    let error = editor.refusal("textDocument/rename", with(at(&editor, MAIN, cursor), "newName", json!(new)));
    error["message"].as_str().unwrap_or("it was not refused").into()
}

#[test]
fn a_name_changes_in_every_importer_and_in_table_headers() {
    let sandbox = Sandbox::new(&CLINIC);
    let results = || sandbox.run(&["run", MAIN, "cases.csv", "--format", "json"]).stdout;
    let before = results();
    assert_eq!(before.lines().count(), 2);
    rename(&sandbox, "given ^temp", "body heat");
    for (name, text) in &CLINIC[..3] {
        assert_eq!(sandbox.read(name), text.replace("temp", "`body heat`"));
    }
    assert_eq!(sandbox.read("cases.csv"), CLINIC[3].1.replace("Temp", "body heat"));
    assert_eq!(results(), before);
}

#[test]
fn a_value_changes_in_the_cells_of_its_column() {
    let sandbox = Sandbox::new(&CLINIC);
    rename(&sandbox, "| ^medium", "some");
    assert_eq!(sandbox.read(MAIN), CLINIC[0].1.replace("medium", "some"));
    assert_eq!(sandbox.read("cases.csv"), CLINIC[3].1.replace("Medium", "some"));
}

#[test]
fn sets_and_json_lines_are_renamed_in() {
    let rules = "finding signs: set of itch | ache\nclass ill\nif signs = \"itch\" then ill\ncases \"a.jsonl\"\ncases \"b.tsv\"\n";
    let lines = "{\"note\": \"signs \\\"itch\\\"\", \"signs\": [\"ache\", \"itch\"]}\n{\"signs\": \"itch\"}\n";
    let sandbox = Sandbox::new(&[(MAIN, rules), ("a.jsonl", lines), ("b.tsv", "signs\till\nache|itch\tyes\n")]);
    rename(&sandbox, "of ^itch", "burn");
    rename(&sandbox, "^signs", "`if`");
    assert_eq!(sandbox.read(MAIN), rules.replace("itch", "burn").replace("signs", "`if`"));
    assert_eq!(
        sandbox.read("a.jsonl"),
        "{\"note\": \"signs \\\"itch\\\"\", \"if\": [\"ache\", \"burn\"]}\n{\"if\": \"burn\"}\n"
    );
    assert_eq!(sandbox.read("b.tsv"), "if\till\n\"ache; burn\"\tyes\n");
    assert_eq!(sandbox.run(&["test", MAIN, "--format", "json"]).json()["passed"], 1);
}

#[test]
fn a_clash_is_refused() {
    for (cursor, new, cause) in [
        ("finding ^rash", "cough", "`cough` is already a finding, on line 2 of main.rulebase"),
        ("finding ^rash", "adult", "`adult` is already a `let`, on line 6 of main.rulebase"),
        ("if ^febrile", "flu", "`flu` is already a class, on line 2 of other.rulebase"),
        ("| ^high", "low", "`low` is already a value of `risk`, on line 5 of main.rulebase"),
        ("finding ^rash", "early", "`early` would mean something else on line 14 of main.rulebase"),
        ("finding ^rash", "Note", "cases.csv already has a column `note`"),
        ("finding ^rash", " ", "A name cannot be empty, or hold a backtick, a tab or a line break"),
        ("^default", "x", "There is no name or value here to rename"),
    ] {
        assert_eq!(refusal(&CLINIC, cursor, new), cause);
    }
    let twins = [(MAIN, "finding a\nrule one: if a then b\nrule two: if b then c\n")];
    assert!(refusal(&twins, "^one", "two").contains("another such statement, on line 3"));
    for passing in ["if true then b = a", "let best = y\nif a = best then c"] {
        let rules = format!("finding a: x | y\nclass b: x | y\n{passing}\n");
        let cause = refusal(&[(MAIN, &rules)], "| ^y", "z");
        assert_eq!(cause, "`y` may pass between `a` and another name, on line 3 of main.rulebase");
    }
}

#[test]
fn a_word_may_be_both_a_name_and_a_value_where_that_is_clear() {
    let sandbox = Sandbox::new(&CLINIC);
    rename(&sandbox, "class ^measles", "high");
    assert_eq!(sandbox.read(MAIN), CLINIC[0].1.replace("measles", "high"));
}

#[test]
fn preparing_gives_the_bare_word_and_a_workbook_gets_a_warning() {
    let sandbox = Sandbox::new(&[(MAIN, "finding `a b`\ncases \"c.xlsx\"\n"), ("c.xlsx", "PK\0")]);
    let mut editor = opened(&sandbox, MAIN);
    let prepared = ask(&mut editor, "prepareRename", MAIN, "a ^b");
    assert_eq!(prepared, json!({"range": editor.range_of(MAIN, "`a b`"), "placeholder": "a b"}));
    editor.request("textDocument/rename", with(at(&editor, MAIN, "a ^b"), "newName", json!("d")));
    assert!(editor.wait_for("window/showMessage")["message"].as_str().unwrap().contains("cannot edit c.xlsx"));
}

#[test]
fn a_table_that_is_not_utf_8_gets_a_warning() {
    let sandbox = Sandbox::new(&[(MAIN, "finding a\ncases \"c.xlsx\"\ncases \"d.csv\"\ncases \"gone.csv\"\n")]);
    sandbox.write("c.xlsx", b"PK\x03\x04\xff");
    sandbox.write("d.csv", b"a,name\nyes,Ren\xe9\n");
    let mut editor = opened(&sandbox, MAIN);
    editor.request("textDocument/rename", with(at(&editor, MAIN, "finding ^a"), "newName", json!("b")));
    assert!(editor.wait_for("window/showMessage")["message"].as_str().unwrap().contains("edit c.xlsx, d.csv. If"));
}
