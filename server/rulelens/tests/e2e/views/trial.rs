use serde_json::{Value, json};

use super::{MAIN, RULES};
use crate::support::{Editor, Sandbox};

fn try_case(editor: &mut Editor, sandbox: &Sandbox, mut order: Value) -> Value {
    order["uri"] = sandbox.uri(MAIN).into();
    editor.request("rulelens/tryCase", order)
}

#[test]
fn a_case_gives_its_conclusions_and_their_reasons() {
    let sandbox = Sandbox::new(&[(MAIN, RULES)]);
    let mut editor = Editor::start(&sandbox);
    let tried = try_case(&mut editor, &sandbox, json!({"case": "spotted", "search": "RA"}));
    assert_eq!(tried["entries"], json!({"rash": ["true"], "temp": ["40"]}));
    assert_eq!(
        tried["fields"].as_array().unwrap().iter().map(|it| &it["name"]).collect::<Vec<_>>(),
        ["rash", "travelled"]
    );
    let conclusions = json!([
        {"name": "risk", "isClass": true, "values": ["high"]},
        {"name": "isolate", "isClass": true, "values": []},
        {"name": "febrile", "isClass": false, "values": ["true"]},
    ]);
    assert_eq!(tried["outcome"]["conclusions"], conclusions);
    assert_eq!(tried["outcome"]["reasons"][0]["steps"][1]["location"]["range"]["start"]["line"], 4);

    let why_not = try_case(&mut editor, &sandbox, json!({"entries": tried["entries"], "why": "isolate"}));
    assert_eq!(why_not["outcome"]["reasons"][0]["advice"], "The smallest change that concludes it: `travelled`.");
}

#[test]
fn what_keeps_a_case_from_running_is_named() {
    let sandbox = Sandbox::new(&[(MAIN, RULES)]);
    let mut editor = Editor::start(&sandbox);
    editor.open(MAIN);
    let blank = try_case(&mut editor, &sandbox, json!({"entries": {"temp": [" "], "gone": ["1"]}}));
    assert_eq!(blank["outcome"]["refused"], "Give a value to `temp`.");
    let wrong = try_case(&mut editor, &sandbox, json!({"entries": {"temp": ["99"]}}));
    assert_eq!(wrong["fields"][0]["problem"], "`temp` takes number 30..45, not `99`");
    editor.replace(MAIN, "then febrile", "then");
    let broken = try_case(&mut editor, &sandbox, json!({}));
    assert!(broken["outcome"]["refused"].as_str().unwrap().starts_with("The rules cannot be run"), "{broken}");
}

#[test]
fn a_saved_case_is_a_test_that_passes() {
    let sandbox = Sandbox::new(&[(MAIN, RULES)]);
    let mut editor = Editor::start(&sandbox);
    editor.open(MAIN);
    for (name, temp) in [("spotted", "39.5"), ("too cold", "31")] {
        let entries = json!({"temp": [temp], "cough": ["true"]});
        editor.request("rulelens/saveCase", json!({"uri": sandbox.uri(MAIN), "entries": entries, "name": name}));
        let edit = editor.wait_for("workspace/applyEdit");
        editor.apply(MAIN, &edit["edit"]);
    }
    let added = "\ntest spotted_2:\n  given temp = 39.5, cough\n  expect risk = high and not isolate\n\
        \ntest `too cold`:\n  given temp = 31, cough\n  expect invalid\n";
    assert_eq!(editor.text(MAIN), format!("{RULES}{added}"));
    sandbox.write(MAIN, editor.text(MAIN));
    assert_eq!(sandbox.run(&["test", MAIN, "--format", "json"]).json()["passed"], 3);
}
