//! Quick fixes, fix-all and formatting in the editor.

use serde_json::json;

use crate::check::{CLEAN, CONTRADICTION, DEAD};
use crate::editing::{MAIN, NONE, with_open};
use crate::rewriting::{FIXED, REDUNDANT, UNTIDY};

#[test]
fn quick_fixes_mend_their_faults() {
    let typo = "finding fever\nclass c\nif feevr then c\n";
    for (text, at, title, result) in [
        (typo, "feevr", "Change to `fever`", "if fever then c"),
        (REDUNDANT, "if a and b", "Remove", "if a then c\nif b and"),
        (CONTRADICTION, "rule reject", "Add this case", "test reject_young_contradiction:\n  given age = "),
        (DEAD, "if a and not", "Allow `dead-rule`", "c\n# rulelens: allow(dead-rule)\nif a and not a"),
        (&format!("# rulelens: allow(cycle)\n{CLEAN}"), "cycle", "Remove", CLEAN),
    ] {
        with_open(text, |editor, _| {
            let action = editor.action(MAIN, at, title);
            editor.apply(MAIN, &action["edit"]);
            assert!(editor.text(MAIN).contains(result), "{}", editor.text(MAIN));
            let is_gone = editor.diagnostics(MAIN).iter().all(|it| it["code"] != action["diagnostics"][0]["code"]);
            assert_eq!(is_gone, text != CONTRADICTION, "{title}");
        });
    }
}

#[test]
fn a_gap_is_closed_with_the_chosen_value_and_no_other_case_changes() {
    let rules = "finding age: int 0..99\nclass fare: child | full\nif age < 12 then fare = child\nif age > 17 then fare = full\n";
    for value in ["child", "full"] {
        with_open(rules, |editor, sandbox| {
            let action = editor.action(MAIN, "fare", &format!("Add a rule that concludes `fare = {value}`"));
            editor.apply(MAIN, &action["edit"]);
            assert_eq!(editor.codes(MAIN), NONE, "{}", editor.text(MAIN));
            sandbox.write(MAIN, editor.text(MAIN));
            for (age, fare) in [(11, "child"), (12, value), (17, value), (18, "full")] {
                let ran = sandbox.run(&["run", MAIN, "--given", &format!("age = {age}")]);
                assert_eq!(ran.stdout, format!("ok: fare = {fare}\n"), "{}", editor.text(MAIN));
            }
        });
    }
}

#[test]
fn either_rule_of_a_contradiction_can_win_the_overlap() {
    let rules =
        "finding a, b, e\nclass c: x | y\nrule one: if a or e then c = x\nrule two: if b then c = y\ndefault c = y\n";
    for winner in ["x", "y"] {
        with_open(rules, |editor, sandbox| {
            let action = editor.action(MAIN, "rule two", &format!("Let `c = {winner}` win"));
            editor.apply(MAIN, &action["edit"]);
            assert!(!editor.codes(MAIN).contains(&"contradiction".into()), "{}", editor.text(MAIN));
            sandbox.write(MAIN, editor.text(MAIN));
            for (given, value) in [("a", "x"), ("e", "x"), ("b", "y"), ("a, b", winner), ("b, e", winner)] {
                let ran = sandbox.run(&["run", MAIN, "--given", given]);
                assert_eq!(ran.stdout, format!("ok: c = {value}\n"), "{given}: {}", editor.text(MAIN));
            }
        });
    }
}

#[test]
fn fix_all_does_what_the_command_line_does() {
    with_open(REDUNDANT, |editor, _| {
        let mut params = editor.document(MAIN);
        params["range"] = editor.range_of(MAIN, "finding");
        params["context"] = json!({"diagnostics": [], "only": ["source.fixAll"]});
        let on_save = editor.request("textDocument/codeAction", params.clone());
        let command = editor.action(MAIN, "if a and b", "Apply all safe fixes")["command"].clone();
        editor.execute(&command);
        assert_eq!(editor.wait_for("workspace/applyEdit")["edit"], on_save[0]["edit"]);
        editor.apply(MAIN, &on_save[0]["edit"]);
        assert_eq!(editor.text(MAIN), FIXED);
        assert_eq!(editor.request("textDocument/codeAction", params), json!([]));
    });
}

#[test]
fn formatting_does_what_the_command_line_does() {
    with_open(UNTIDY, |editor, sandbox| {
        let mut params = editor.document(MAIN);
        params["options"] = json!({"tabSize": 4, "insertSpaces": true});
        let edits = editor.request("textDocument/formatting", params);
        editor.apply(MAIN, &edits);
        sandbox.run(&["fmt"]);
        assert_eq!((editor.text(MAIN), edits.as_array().map(Vec::len)), (sandbox.read(MAIN).as_str(), Some(2)));
    });
}
