//! CLIPS programs.

use serde_json::json;

use crate::support::{Editor, Sandbox};

const PRINTER: &str = include_str!("../../../../examples/clips/printer.clp");
const LOG: &str = "FIRE    1 ask-light: *\nIs the light on? FIRE    2 no-power: f-1\n\
                   FIRE    3 no-power-again: f-1\nFIRE    1 ask-light: *\n";

#[test]
fn a_trace_is_measured_and_shown_above_the_rules() {
    let sandbox = Sandbox::new(&[("printer.clp", PRINTER), ("run.log", LOG)]);
    let report = sandbox.run(&["test", "printer.clp", "--trace", "run.log", "--format", "json"]).json();
    assert_eq!(report["measures"]["each-rule"]["covered"], 3);
    assert_eq!(report["measures"]["each-rule"]["uncovered"], 3);
    assert_eq!(json!([report["rules"][0]["subject"], report["rules"][0]["fired"]]), json!(["ask-light", 2]));

    let mut editor = Editor::start(&sandbox);
    editor.open("printer.clp");
    editor.wait(|message| message["params"]["diagnostics"].to_string().contains("uncovered-rule"));
    let lenses = editor.request("textDocument/codeLens", editor.document("printer.clp"));
    let titles: Vec<_> = lenses.as_array().unwrap().iter().map(|lens| &lens["command"]["title"]).collect();
    assert_eq!(titles[2..4], ["fired in 1 of 2 cases · 1 of 1 condition covered", "never fired"]);
    assert!(editor.hover("printer.clp", "change-toner)\n  =>").contains("Asserted by `needs-toner`"));
}

#[test]
fn a_log_may_have_any_line_ends_and_spaces() {
    for log in [LOG.replace('\n', "\r"), LOG.replace('\n', "\r\n"), LOG.replace(' ', "\u{a0}")] {
        let sandbox = Sandbox::new(&[("printer.clp", PRINTER), ("run.log", &log)]);
        let report = sandbox.run(&["test", "printer.clp", "--trace", "run.log", "--format", "json"]).json();
        assert_eq!(json!([report["measures"]["each-rule"]["covered"], report["rules"][0]["fired"]]), json!([3, 2]));
    }
}

#[test]
fn rules_with_one_body_keep_their_own_figures() {
    let program = "(defrule one (a) => (assert (b)))\n(defrule other (a) => (assert (b)))";
    let sandbox = Sandbox::new(&[("twins.clp", program), ("run.log", "FIRE    1 one: f-1\n")]);
    let report = sandbox.run(&["test", "twins.clp", "--trace", "run.log", "--format", "json"]).json();
    assert_eq!(json!([report["rules"][0]["fired"], report["rules"][1]["fired"]]), json!([1, 0]));

    let mut editor = Editor::start(&sandbox);
    editor.open("twins.clp");
    editor.wait(|message| message["params"]["diagnostics"].to_string().contains("uncovered-rule"));
    let lenses = editor.request("textDocument/codeLens", editor.document("twins.clp"));
    let is_unfired = |lens: &serde_json::Value| lens["command"]["title"] == "never fired";
    assert_eq!(lenses.as_array().unwrap().iter().map(is_unfired).collect::<Vec<_>>(), [false, true]);
}

#[test]
fn a_log_without_this_programs_rules_is_refused() {
    for (log, cause) in [("CLIPS> (run)\n", "has no FIRE lines"), ("FIRE 1 other: *\n", "another program")] {
        let sandbox = Sandbox::new(&[("printer.clp", PRINTER), ("run.log", log)]);
        let ran = sandbox.run(&["test", "printer.clp", "--trace", "run.log"]);
        assert!(ran.status == 2 && ran.stderr.contains(cause), "{ran:?}");
    }
}

#[test]
fn only_a_program_of_exact_rules_is_evaluated() {
    let exact = "(defrule r (paper empty) (not (off)) => (assert (advice add-paper)))";
    let sandbox = Sandbox::new(&[("printer.clp", PRINTER), ("exact.clp", exact)]);
    let result = sandbox.run(&["run", "exact.clp", "--given", "`paper empty`", "--format", "json"]).json();
    assert_eq!(result["conclusions"], json!({"advice add-paper": true}));
    let ran = sandbox.run(&["run", "printer.clp", "--given", "`paper empty`"]);
    assert!(ran.status == 2 && ran.stderr.contains("`ask-light` asserts"), "{ran:?}");
}
