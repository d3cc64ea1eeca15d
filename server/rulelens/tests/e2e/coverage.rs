//! Running tests and measuring them.

use serde_json::{Value, json};

use crate::support::{Editor, Sandbox};

const MAIN: &str = "main.rulebase";
const RULES: &str = "finding fever, rash, cough, spots, unused
class measles, flu
rule classic: if fever and (rash or spots) then measles cf 0.8
rule plain: if fever and cough then flu
test sick: given fever, rash expect measles
cases \"cases.csv\"
";

fn sandbox() -> Sandbox {
    Sandbox::new(&[(MAIN, RULES), ("cases.csv", "name,fever,rash,measles\nwell,no,no,no\n<b>&spotty,yes,yes,yes\n")])
}

fn lenses(editor: &mut Editor) -> Vec<Value> {
    let lenses = editor.request("textDocument/codeLens", editor.document(MAIN));
    lenses.as_array().unwrap().iter().map(|lens| lens["command"].clone()).collect()
}

fn titles(editor: &mut Editor) -> Vec<String> {
    lenses(editor).iter().map(|command| command["title"].as_str().unwrap().into()).collect()
}

fn after_a_run(sandbox: &Sandbox) -> Editor<'_> {
    assert_eq!(sandbox.run(&["test", MAIN]).status, 0);
    let mut editor = Editor::start(sandbox);
    editor.open(MAIN);
    editor.wait_for("rulelens/coverageChanged");
    editor
}

#[test]
fn run_prints_a_line_for_each_row_and_reports_the_bad_ones() {
    let sandbox = sandbox();
    sandbox.write("more.csv", "fever,rash\nperhaps,no\nyes,yes\n");
    let ran = sandbox.run(&["run", MAIN, "more.csv", "--format", "json"]);
    let lines: Vec<Value> = ran.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(lines[1], json!({"status": "ok", "conclusions": {"measles": true}, "cf": {"measles": 0.8}}));
    assert_eq!((ran.status, &lines[0]["status"]), (1, &json!("error")));
    assert!(ran.stderr.starts_with("error: more.csv, row 2: column `fever`: `perhaps` is neither"), "{}", ran.stderr);
    assert_eq!(sandbox.run(&["run", MAIN, "--given", "fever, cough"]).stdout, "ok: flu\n");
}

#[test]
fn test_reports_in_every_format_and_holds_the_line() {
    let sandbox = sandbox();
    let ran =
        sandbox.run(&["test", MAIN, "--format", "json", "--lcov", "l.info", "--junit", "j.xml", "--html", "p.html"]);
    let report = ran.json();
    assert_eq!((ran.status, &report["passed"], &report["rules"][0]["fired"]), (0, &json!(3), &json!(2)));
    assert_eq!(report["measures"]["all-edges"], json!({"covered": 4, "uncovered": 4, "infeasible": 0}));
    assert!(
        sandbox.read("l.info").contains("BRDA:3,0,2,0\nBRDA:4,0,0,-\nBRDA:4,0,1,-\nBRF:5\nBRH:2\nDA:3,2\nDA:4,0\n")
    );
    assert!(sandbox.read("j.xml").contains(r#"<testcase name="cases.csv, row 3 (&lt;b&gt;&amp;spotty)""#));
    assert!(sandbox.read("p.html").contains("(rash or <mark>spots</mark>)"));
    assert_eq!(sandbox.read(".rulelens/.gitignore"), "*\n");
    let status = |threshold| sandbox.run(&["test", MAIN, "--fail-under", threshold]).status;
    assert_eq!(["all-edges=50", "all-edges=51", "edges=50"].map(status), [0, 1, 2]);
}

#[test]
fn a_failure_shows_expected_actual_and_why_and_a_missing_table_is_an_error() {
    let sandbox = sandbox();
    sandbox.write("cases.csv", "name,fever,flu\n<script>,yes,yes\n");
    let ran = sandbox.run(&["test", MAIN, "--html", "p.html"]);
    assert_eq!(ran.status, 1);
    assert!(
        ran.stdout.contains("FAILED cases.csv, row 2 (<script>)\n  expected: flu\n  actual:   not flu\n"),
        "{}",
        ran.stdout
    );
    assert!(ran.stdout.contains("`plain` does not fire") && !sandbox.read("p.html").contains("<script>"));
    assert_eq!(sandbox.run(&["test", MAIN, "absent.csv"]).status, 2);
}

#[test]
fn what_is_generated_completes_the_coverage() {
    let sandbox = sandbox();
    let generated = sandbox.run(&["generate", MAIN, "--cover", "mcdc"]);
    assert!(generated.stdout.starts_with("fever,rash,cough,spots,unused,status,measles,flu\n"));
    assert!(generated.stderr.contains("an expert must review"));
    sandbox.write("new.csv", generated.stdout);
    assert_eq!(sandbox.run(&["test", MAIN, "new.csv", "--fail-under", "mcdc=100"]).status, 0);
    assert_eq!(sandbox.run(&["mutate", MAIN, "new.csv", "--format", "json"]).json()["survived"], 0);
    assert_eq!(sandbox.run(&["mutate", MAIN]).status, 1);
}

#[test]
fn metrics_paths_and_select() {
    let sandbox = sandbox();
    let metrics = sandbox.run(&["metrics", MAIN, "--format", "json"]).json();
    assert_eq!((&metrics["paths"], &metrics["classes"]), (&json!("3"), &json!({"measles": "2", "flu": "1"})));
    let expected =
        "1. fever, rash → measles  [taken]  by classic\n2. fever, spots → measles  [feasible, not taken]  by classic\n";
    assert_eq!(sandbox.run(&["paths", MAIN, "measles"]).stdout, expected);
    sandbox.write("pool.csv", "id,fever,cough\n1,yes,yes\n2,no,no\n3,yes,yes\n");
    assert_eq!(sandbox.run(&["select", MAIN, "pool.csv"]).stdout, "id,fever,cough\n1,yes,yes\n");
}

#[test]
fn prune_narrows_until_stable_and_spares_what_a_not_depends_on() {
    let sandbox = sandbox();
    let extra = "if cough then hoarse\nif fever and not hoarse then measles\nif rash and not rash then flu\nif spots then idle\n";
    sandbox.write(MAIN, format!("{RULES}{extra}"));
    assert!(
        sandbox.run(&["prune", MAIN]).stdout.contains("-rule plain:") && sandbox.read(MAIN).contains("rule plain:")
    );
    assert_eq!(sandbox.run(&["prune", MAIN, "--write"]).status, 0);
    let pruned = sandbox.read(MAIN);
    assert!(
        pruned.contains("if cough then hoarse")
            && ["then flu", "spots", "unused"].iter().all(|cut| !pruned.contains(cut)),
        "{pruned}"
    );
    assert_eq!((sandbox.run(&["test", MAIN]).status, sandbox.run(&["prune", MAIN]).stdout), (0, String::new()));
}

#[test]
fn lenses_follow_runs_and_edits() {
    let sandbox = sandbox();
    let mut editor = Editor::start(&sandbox);
    editor.open(MAIN);
    assert_eq!(titles(&mut editor), ["not run yet", "not run yet", "Run tests"]);
    let run_tests = lenses(&mut editor).remove(2);
    assert_eq!(editor.execute(&run_tests)["summary"]["text"], "100% passed, on 50% of the edges");
    assert_eq!(titles(&mut editor)[..2], ["fired in 2 of 3 cases · 2 of 3 conditions covered", "never fired"]);
    let show_cases = lenses(&mut editor).remove(0);
    assert_eq!(editor.execute(&show_cases)["cases"][1]["label"], "cases.csv, row 3 (<b>&spotty)");
    let hover = editor.hover(MAIN, "or spots");
    assert!(hover.contains("**2 execution paths** to it") && hover.contains("true in 2 of 3 cases"), "{hover}");

    editor.replace(MAIN, "fever and cough", "cough");
    let (titles, affected) = (titles(&mut editor), lenses(&mut editor).remove(3));
    assert!(titles[0].starts_with("fired in 2") && titles[1].starts_with("stale"), "{titles:?}");
    assert_eq!(affected["title"], "Edits can affect flu, which no test checks");
}

#[test]
fn a_run_in_the_terminal_reaches_the_editor_and_a_damaged_one_is_dropped() {
    let sandbox = sandbox();
    let mut editor = after_a_run(&sandbox);
    sandbox.write("cases.csv", "fever,cough,flu\nyes,yes,no\n");
    assert_eq!(sandbox.run(&["test", MAIN]).status, 1);
    editor.touched(".rulelens/main.rulebase.json");
    editor.await_codes(MAIN, &["unused-finding", "uncovered-condition", "failed-test"]);
    sandbox.write(".rulelens/main.rulebase.json", "{\"version\": 1");
    editor.touched(".rulelens/main.rulebase.json");
    assert!(editor.wait_for("window/showMessage")["message"].as_str().unwrap().contains("damaged"));
    editor.await_codes(MAIN, &["unused-finding"]);
    assert_eq!(titles(&mut editor)[0], "not run yet");
}

#[test]
fn pruning_says_what_it_does_and_is_offered_only_while_the_run_describes_the_rule() {
    let sandbox = sandbox();
    let mut editor = after_a_run(&sandbox);
    editor.action(MAIN, "spots) then", "Prune `spots` (narrows the rule)");
    let widening = editor.action(MAIN, "cough then", "Prune `cough` (widens the rule)");
    let effect = editor.execute(&widening["command"]).to_string();
    assert!(
        effect.contains("No outcome changes in 3 test cases") && effect.contains("given fever expect not flu"),
        "{effect}"
    );
    let edit = editor.wait_for("workspace/applyEdit");
    editor.apply(MAIN, &edit["edit"]);
    assert!(editor.text(MAIN).contains("rule plain: if fever then flu"));
    assert!(titles(&mut editor)[1].starts_with("fired in 2 of 3"));
    editor.replace(MAIN, "cf 0.8", "cf 0.9");
    assert!(editor.actions(MAIN, "spots) then").iter().all(|it| !it["title"].as_str().unwrap().starts_with("Prune")));
}

#[test]
fn an_added_test_covers_what_was_uncovered() {
    let sandbox = sandbox();
    let mut editor = after_a_run(&sandbox);
    let action = editor.action(MAIN, "spots) then", "Add a test that covers this");
    editor.execute(&action["command"]);
    let edit = editor.wait_for("workspace/applyEdit");
    editor.apply(MAIN, &edit["edit"]);
    assert!(editor.text(MAIN).contains("given fever, spots\n  expect measles"), "{}", editor.text(MAIN));
    assert_eq!(titles(&mut editor)[0], "fired in 3 of 4 cases · 3 of 3 conditions covered");
}

#[test]
fn a_test_explorer_lists_and_runs_single_rows() {
    let sandbox = sandbox();
    let (mut editor, uri) = (after_a_run(&sandbox), sandbox.uri(MAIN));
    let tests = editor.request("rulelens/tests", json!({"uri": uri}));
    assert_eq!((&tests[0]["label"], &tests[1]["kind"]), (&json!("sick"), &json!("table")));
    let rows = editor.request("rulelens/tests", json!({"uri": uri, "parent": tests[1]["id"]}));
    let run = editor.request("rulelens/runTests", json!({"uri": uri, "include": [rows[0]["id"]]}));
    assert_eq!(run["results"].as_array().unwrap().len(), 1);
    assert_eq!((&run["results"][0]["label"], &run["results"][0]["outcome"]), (&json!("row 2: well"), &json!("passed")));
}
