//! `rulelens check`.

use std::io::Read;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{Ran, Sandbox};

pub const CONTRADICTION: &str = "\
finding age: int 0..120
finding rich
class approved
rule accept_rich: if rich then approved
rule reject_young: if age < 18 then not approved
";
pub const DEAD: &str = "finding a\nclass c\nif a then c\nif a and not a then c\n";
pub const CLEAN: &str = "finding a\nclass c\nif a then c\n";
pub const LIBRARY: &str = "finding a, b\nif a then left\nif b then right\n";
pub const USES_LEFT: &str = "import \"lib.rulebase\"\nclass c\nif left then c\n";
pub const USES_RIGHT: &str = "import \"lib.rulebase\"\nclass d\nif right then d\n";

fn check(sandbox: &Sandbox, paths: &[&str]) -> Ran {
    sandbox.run(&[&["check", "--format", "json"], paths].concat())
}

/// "FILE CODE SUBJECT" for each diagnostic.
fn found(sandbox: &Sandbox, paths: &[&str]) -> Vec<String> {
    let describe = |found: &Value| ["file", "code", "subject"].map(|key| found[key].as_str().unwrap_or("-")).join(" ");
    check(sandbox, paths).json().as_array().unwrap().iter().map(describe).collect()
}

#[test]
fn json_has_the_documented_fields_and_a_whole_witness() {
    let ran = check(&Sandbox::new(&[("loan.rulebase", CONTRADICTION)]), &["loan.rulebase"]);
    let found = &ran.json()[0];
    let keys = |object: &Value| object.as_object().unwrap().keys().cloned().collect::<Vec<_>>().join(" ");
    assert_eq!(keys(found), "file code severity subject message line column end_line end_column related witness");
    assert_eq!(keys(&found["related"][0]), "file line column subject message");
    let fields = ["file", "code", "severity", "subject", "line", "column"].map(|key| &found[key]);
    assert_eq!(json!(fields), json!(["loan.rulebase", "contradiction", "error", "reject_young", 5, 1]));
    assert_eq!(found["related"][0]["subject"], "accept_rich");
    assert!(found["witness"]["age"].as_i64().unwrap() < 18 && found["witness"]["rich"] == true);
    assert_eq!(ran.status, 1);
}

#[test]
fn text_shows_the_source_and_a_summary() {
    let ran = Sandbox::new(&[("loan.rulebase", CONTRADICTION)]).run(&["check"]);
    for part in ["error[contradiction]: ", " --> loan.rulebase:5:1\n", "4 | rule accept_rich:", "^^^^"] {
        assert!(ran.stdout.contains(part), "no {part:?} in {}", ran.stdout);
    }
    assert!(ran.stdout.ends_with("Checked 1 file: 1 error.\n"));
}

#[test]
fn text_shows_the_first_of_many_causes_and_counts_the_others() {
    let chain: String =
        (0..20).map(|at| format!("finding f{}\nconstraint: f{at} implies f{}\n", at + 1, at + 1)).collect();
    let sandbox = Sandbox::new(&[(
        "a.rulebase",
        &format!("finding f0\nclass c\nif f0 and not f20 then c\nif f20 then c\n{chain}"),
    )]);
    let text = sandbox.run(&["check"]).stdout;
    assert!(
        text.contains("and 8 more places") && text.contains("f11 implies") && !text.contains("f19 implies"),
        "{text}"
    );
}

#[test]
fn the_summary_says_what_was_opaque() {
    let ran = Sandbox::new(&[("a.rulebase", "finding x, y: number\nclass c\nif x * y > 7 then c\n")]).run(&["check"]);
    assert!(
        ran.stdout.contains("1 condition is opaque") && ran.stdout.contains("a.rulebase:3:4: x * y > 7"),
        "{ran:?}"
    );
    assert_eq!(ran.status, 0);
}

#[test]
fn only_errors_and_warnings_fail_the_check() {
    let status = |text: &str| Sandbox::new(&[("a.rulebase", text)]).run(&["check"]).status;
    assert_eq!([status(CLEAN), status(&format!("{CLEAN}finding spare")), status(DEAD), status("if")], [0, 0, 1, 1]);
}

#[test]
fn an_unreadable_file_is_named_and_the_others_are_still_checked() {
    let sandbox = Sandbox::new(&[("dead.rulebase", DEAD), ("notes.md", "")]);
    sandbox.write("latin.rulebase", b"finding a\n# caf\xe9\n");
    let ran = check(&sandbox, &["dead.rulebase", "gone.rulebase", "latin.rulebase"]);
    assert_eq!((ran.status, &ran.json()[0]["subject"]), (2, &json!("rule@4")));
    assert!(ran.stderr.contains("cannot read gone.rulebase: there is no such file"));
    assert!(ran.stderr.contains("cannot read latin.rulebase: line 2 is not valid UTF-8"));
    assert!(check(&sandbox, &["notes.md"]).stderr.contains("notes.md: it is not a rule file"));
}

#[test]
fn folders_are_walked_without_what_git_or_the_settings_leave_out() {
    let files = ["a.rulebase", "sub/b.RULEBASE", "build/c.rulebase", "sub/old/d.rulebase"].map(|name| (name, DEAD));
    let sandbox = Sandbox::new(&files);
    sandbox.write(".gitignore", "build/");
    sandbox.write("rulelens.toml", "exclude = ['old/']");
    assert_eq!(found(&sandbox, &[]), ["a.rulebase dead-rule rule@4", "sub/b.RULEBASE dead-rule rule@4"]);
    assert_eq!(found(&sandbox, &["./build/c.rulebase", "sub/old/d.rulebase"]), ["./build/c.rulebase dead-rule rule@4"]);
}

#[test]
fn the_nearest_settings_set_the_levels() {
    let sandbox = Sandbox::new(&[
        ("rulelens.toml", "[levels]\ndead-rule = 'off'"),
        ("a.rulebase", DEAD),
        ("strict/rulelens.toml", "[levels]\ndead-rule = 'error'"),
        ("strict/deep/b.rulebase", DEAD),
    ]);
    assert_eq!(found(&sandbox, &[]), ["strict/deep/b.rulebase dead-rule rule@4"]);
    assert_eq!(check(&sandbox, &[]).json()[0]["severity"], "error");
    sandbox.write("strict/rulelens.toml", "[levels]\ndeadrule = 'error'");
    let ran = check(&sandbox, &[]);
    assert!(ran.status == 2 && ran.stderr.contains("strict/rulelens.toml: line 2: there is no diagnostic"), "{ran:?}");
}

#[test]
fn an_allow_comment_silences_one_statement_and_must_be_needed() {
    let text = "finding a\nclass c\n# rulelens: allow(cycle)\nif a then c\n\
        # rulelens: allow(dead-rule)\nif a and not a then c\nif not a and a then c\n";
    let sandbox = Sandbox::new(&[("a.rulebase", text)]);
    assert_eq!(found(&sandbox, &[]), ["a.rulebase unused-allow cycle", "a.rulebase dead-rule rule@7"]);
}

#[test]
fn unused_must_hold_in_every_importer_named_or_not() {
    let sandbox = Sandbox::new(&[("lib.rulebase", LIBRARY), ("left.rulebase", USES_LEFT)]);
    for paths in [&[][..], &["left.rulebase"], &["lib.rulebase"]] {
        assert_eq!(found(&sandbox, paths), ["lib.rulebase useless-conclusion right"]);
    }
    sandbox.write("rulelens.toml", "");
    sandbox.write("far/right.rulebase", USES_RIGHT.replace("lib.", "../lib."));
    for paths in [&[][..], &["left.rulebase"], &["lib.rulebase"], &["far"]] {
        assert_eq!(found(&sandbox, paths), [""; 0]);
    }
}

#[test]
fn a_fault_in_an_imported_file_is_reported_once() {
    let import = "import \"loan.rulebase\"\n";
    let sandbox = Sandbox::new(&[("loan.rulebase", CONTRADICTION), ("a.rulebase", import), ("b.rulebase", import)]);
    assert_eq!(found(&sandbox, &[]), ["loan.rulebase contradiction reject_young"]);
    sandbox.write("loan.rulebase", format!("{CONTRADICTION}import \"a.rulebase\"\nimport \"b.rulebase\""));
    assert_eq!(found(&sandbox, &[]), ["loan.rulebase contradiction reject_young"]);
}

#[test]
fn github_annotations_are_escaped() {
    let ran = Sandbox::new(&[("a,b%.rulebase", CONTRADICTION)]).run(&["check", "--format", "github"]);
    assert!(ran.stdout.starts_with("::error file=a%2Cb%25.rulebase,line=5,endLine=5,col=1,"), "{ran:?}");
    assert_eq!(ran.stdout.lines().count(), 1);
}

#[test]
fn sarif_results_point_to_their_rules_and_files() {
    let sandbox = Sandbox::new(&[("a b.rulebase", CONTRADICTION), ("dead.rulebase", DEAD)]);
    let run = &sandbox.run(&["check", "--format", "sarif"]).json()["runs"][0];
    for result in run["results"].as_array().unwrap() {
        let rule = &run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize];
        assert_eq!(rule["id"], result["ruleId"]);
    }
    let at = &run["results"][0]["locations"][0]["physicalLocation"];
    assert_eq!((&at["artifactLocation"]["uri"], &at["region"]["startLine"]), (&json!("a%20b.rulebase"), &json!(5)));
}

#[test]
fn a_closed_pipe_keeps_the_exit_status_and_says_nothing() {
    let sandbox = Sandbox::new(&[("a.rulebase", &"if then\n".repeat(2000))]);
    let mut child = sandbox.command(&["check"]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 8]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(1), Vec::new()));
}
