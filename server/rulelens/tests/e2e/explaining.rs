//! `explain` and `help`, on the command line and in the editor.

use serde_json::json;

use crate::support::{Editor, Sandbox};

const MAIN: &str = "a.rulebase";
const RULES: &str = "\
finding temp: number 30..45
finding rash
class risk: low | high
rule hot: if temp >= 38.5 then febrile
rule classic: if febrile and rash then risk = high
default risk = low
test mild: given temp = 40 expect risk = high
";

#[test]
fn a_conclusion_is_explained_by_its_chain_of_rules() {
    let ran = Sandbox::new(&[(MAIN, RULES)]).run(&["explain", MAIN, "risk", "--given", "temp = 40, rash"]);
    let line = |rule| ran.stdout.lines().find(|line| line.contains(rule)).unwrap_or_else(|| panic!("{ran:?}"));
    assert!(line("`classic`").starts_with("- ") && line("`classic`").ends_with("(a.rulebase:5)"));
    assert!(line("`hot`").starts_with("  - ") && line("`hot`").ends_with("(a.rulebase:4)"));
}

#[test]
fn what_was_not_concluded_comes_with_the_smallest_change() {
    let sandbox = Sandbox::new(&[(MAIN, RULES)]);
    for question in [&["risk = high", "--given", "temp = 40"][..], &["mild"]] {
        let answer = sandbox.run(&[&["explain", MAIN, "--format", "json"], question].concat()).json();
        assert_eq!(json!([answer["holds"], answer["change"]]), json!([false, {"rash": true}]));
    }
}

#[test]
fn a_bad_question_is_refused_with_its_cause() {
    let sandbox = Sandbox::new(&[(MAIN, RULES)]);
    for (name, given, cause) in [
        ("febirle", "temp = 40", "did you mean `febrile`?"),
        ("risk = hihg", "temp = 40", "did you mean `high`?"),
        ("rash", "temp = 40", "`rash` is a finding"),
        ("risk", "rash", "`temp` needs a value"),
        ("risk", "temp = 99", "in --given: "),
    ] {
        let ran = sandbox.run(&["explain", MAIN, name, "--given", given]);
        assert!(ran.status == 2 && ran.stderr.contains(cause), "{ran:?}");
    }
}

#[test]
fn the_editor_explains_a_test() {
    let sandbox = Sandbox::new(&[(MAIN, RULES)]);
    let mut editor =
        Editor::start_with(&sandbox, |params| params["initializationOptions"] = json!({"showsMarkdown": true}));
    editor.open(MAIN);
    let action = editor.action(MAIN, "given", "Explain");
    let markdown = editor.execute(&action["command"]);
    assert!(markdown.as_str().unwrap().contains(&format!("[line 5](<{}#L5>)", sandbox.uri(MAIN))), "{markdown}");
    assert_eq!(editor.wait_for("rulelens/showMarkdown"), json!({"title": "Explanation of mild", "markdown": markdown}));
    let begun = editor.wait(|message| message["params"]["value"]["title"] == "Explaining the test");
    editor.wait(|it| it["params"] == json!({"token": begun["params"]["token"], "value": {"kind": "end"}}));
}

#[test]
fn help_knows_commands_and_diagnostics() {
    let sandbox = Sandbox::new(&[]);
    let page = sandbox.run(&["help", "dead-rule"]).stdout;
    assert!(page.starts_with("# dead-rule\n"));
    assert_eq!(Editor::start(&sandbox).request("rulelens/help", json!({"code": "dead-rule"})), page);
    assert!(sandbox.run(&["help", "check"]).stdout.contains("Usage: rulelens check"));
    assert!(sandbox.run(&["help", "diagnostics"]).stdout.lines().all(|line| line.ends_with('.')));
    assert!(sandbox.run(&["help", "dead-rul"]).stderr.contains("did you mean `dead-rule`?"));
    assert!(sandbox.run(&["completions", "zsh"]).stdout.starts_with("#compdef rulelens"));
}
