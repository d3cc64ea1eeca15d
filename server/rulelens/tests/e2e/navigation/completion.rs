//! Completion.

use super::*;

/// The items at the `^` of a line that is typed above the last statement.
fn offered(editor: &mut Editor, typed: &str, trigger_kind: u8) -> Value {
    let marked = CLINIC[0].1.replace("cases \"", &format!("{typed}\ncases \""));
    editor.open_text(MAIN, &marked.replace('^', ""));
    let params = with(at(editor, MAIN, &marked), "context", json!({"triggerKind": trigger_kind}));
    editor.request("textDocument/completion", params)["items"].take()
}

#[test]
fn what_is_offered_follows_the_place_and_the_type() {
    let sandbox = Sandbox::new(&CLINIC);
    let mut editor = opened(&sandbox, MAIN);
    for (typed, expected) in [
        ("if risk = ^", "low, medium, high"),
        ("if risk in (low, h^", "high"),
        ("if cough then stage = ^", "early, risk"),
        ("if age > ^", "temp, adult"),
        ("if rash then ^", "febrile, measles, risk, stage"),
        ("if rash then meas^", "measles"),
        ("if rash then febr^ile", "febrile"),
        ("test t: given rash, ^", "age, cough, joint pain 😀, temp"),
        ("test t: given age = ^", ""),
        ("test t: given rash expect ^", "measles, risk, adult, febrile, stage, age, cough, joint pain 😀, rash, temp"),
        ("finding ^", ""),
        ("import \"^", "lib, other.rulebase"),
        ("import \"lib/l^\"", "labs.rulebase"),
        ("# rulelens: allow(dead^", "dead-rule, dead-value"),
        ("# if ^", ""),
        ("fin^", "finding name: one | another"),
    ] {
        let items = offered(&mut editor, typed, 1);
        let no_keywords = list(&items).iter().filter(|item| item["kind"] != 14).cloned().collect();
        assert_eq!(fields(&no_keywords, "label").join(", "), expected, "{typed}");
    }
    assert_eq!(fields(&offered(&mut editor, "^", 1), "label")[..3], ["rule", "rule name: if … then …", "if"]);
    assert!(fields(&offered(&mut editor, "if rash ^", 1), "label").contains(&"then".into()));
    assert_eq!(fields(&offered(&mut editor, "test t: given rash = ^", 1), "label"), ["true", "false"]);
}

#[test]
fn a_space_opens_the_list_only_for_values() {
    let sandbox = Sandbox::new(&CLINIC);
    let mut editor = opened(&sandbox, MAIN);
    assert_eq!(fields(&offered(&mut editor, "if risk = ^", 2), "label"), ["low", "medium", "high"]);
    assert_eq!(offered(&mut editor, "if rash and ^", 2), json!([]));
}

#[test]
fn accepting_writes_what_parses() {
    let sandbox = Sandbox::new(&CLINIC);
    let mut editor = opened(&sandbox, MAIN);
    for (typed, result) in [
        ("if jo^ then x", "if `joint pain 😀` then x\n"),
        ("if `jo^` then x", "if `joint pain 😀` then x\n"),
        ("if `joint p^", "if `joint pain 😀`\n"),
        ("import \"ot^", "import \"other.rulebase\"\n"),
        ("import \"lib/^\"", "import \"lib/labs.rulebase\"\ncases"),
    ] {
        let item = offered(&mut editor, typed, 1)[0].take();
        editor.apply(MAIN, &json!([item["textEdit"]]));
        assert!(editor.text(MAIN).contains(result), "{typed}: {}", editor.text(MAIN));
    }
    let item = offered(&mut editor, "if `te^", 1)[0].take();
    let shown = ["filterText", "detail", "documentation"].map(|field| item[field].as_str().unwrap());
    assert_eq!(shown, ["`temp", "finding: number 30..45", "In Celsius."]);
}

#[test]
fn a_workbook_is_offered_as_a_file_and_a_picture_not_at_all() {
    let sandbox = Sandbox::new(&CLINIC);
    ["data/ward.xlsx", "data/ward.png"].iter().for_each(|name| sandbox.write(name, b"\xff"));
    let items = offered(&mut opened(&sandbox, MAIN), "cases \"data/w^\"", 1);
    let texts = list(&items).iter().map(|item| item["textEdit"]["newText"].as_str().unwrap());
    assert_eq!(texts.collect_vec(), ["ward.xlsx"]);
}
