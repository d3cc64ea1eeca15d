//! The commands that write files: `check --fix`, `fmt` and `init`.

use std::fs;

use crate::support::Sandbox;

pub const REDUNDANT: &str = "\
finding a, b
class c, d
# Why c.
if a then c
if a and b then c
if b and (b or a) then d  # Why d.
if a and not a then d
";
pub const FIXED: &str = "\
finding a, b
class c, d
# Why c.
if a then c
if b then d  # Why d.
if a and not a then d
";
pub const UNTIDY: &str = "finding   a\nclass c\nIF a   THEN c # Why.\n";

#[test]
fn fixes_are_safe_keep_comments_and_converge() {
    let sandbox = Sandbox::new(&[("a.rulebase", REDUNDANT)]);
    let diff = sandbox.run(&["check", "--diff"]);
    assert!(
        diff.stdout.starts_with("--- a.rulebase\n+++ a.rulebase\n") && diff.stdout.contains("\n-if a and b then c\n")
    );
    assert_eq!((diff.status, sandbox.read("a.rulebase").as_str()), (1, REDUNDANT));

    let fix = sandbox.run(&["check", "--fix", "--format", "json"]);
    assert_eq!(sandbox.read("a.rulebase"), FIXED);
    assert_eq!((fix.json()[0]["subject"].as_str(), fix.status), (Some("rule@6"), 1));
    let again = sandbox.run(&["check", "--diff"]);
    assert_eq!((again.status, again.stdout.as_str()), (0, ""));
}

#[test]
fn fixes_leave_imported_files_alone() {
    let sandbox = Sandbox::new(&[("lib.rulebase", REDUNDANT), ("main.rulebase", "import \"lib.rulebase\"")]);
    for path in [".", "lib.rulebase", "main.rulebase"] {
        sandbox.run(&["check", "--fix", path]);
        assert_eq!(sandbox.read("lib.rulebase"), REDUNDANT);
    }
}

#[cfg(unix)]
#[test]
fn a_file_that_is_imported_through_a_link_is_left_alone_too() {
    let sandbox = Sandbox::new(&[("real/lib.rulebase", REDUNDANT), ("main.rulebase", "import \"link/lib.rulebase\"")]);
    std::os::unix::fs::symlink("real", sandbox.path("link")).unwrap();
    sandbox.run(&["check", "--fix"]);
    assert_eq!(sandbox.read("real/lib.rulebase"), REDUNDANT);
}

#[test]
fn no_fix_rests_on_the_removal_of_what_is_allowed_to_stay() {
    let rules = "finding a, b, e\nclass x, y\nif a then x\nif b and not a then y\n\
        first {\n  if a then x\n  # rulelens: allow(redundant-rule)\n  if a or b then y\n}\n";
    let sandbox = Sandbox::new(&[("a.rulebase", &format!("{rules}test t: given a expect not y\n"))]);
    sandbox.run(&["check", "--fix"]);
    let fixed = sandbox.read("a.rulebase");
    assert!(fixed.contains("first {\n  if a then x\n") && fixed.contains("b then y\n}"), "{fixed}");
}

#[cfg(unix)]
#[test]
fn a_rewritten_file_keeps_its_link_its_mode_and_its_encoding() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let as_windows_saves = |text: &str| -> Vec<u8> {
        format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect()
    };
    let sandbox = Sandbox::new(&[]);
    let real = sandbox.path("store/real.txt");
    sandbox.write("store/real.txt", as_windows_saves(REDUNDANT));
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    symlink("store/real.txt", sandbox.path("link.rulebase")).unwrap();
    sandbox.run(&["check", "--fix"]);
    assert_eq!(fs::read(&real).unwrap(), as_windows_saves(FIXED));
    assert!(sandbox.path("link.rulebase").is_symlink());
    assert_eq!(fs::metadata(&real).unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!(fs::read_dir(sandbox.path("store")).unwrap().count(), 1);
}

#[test]
fn a_file_that_cannot_be_written_is_reported_as_it_stays() {
    let sandbox = Sandbox::new(&[("a.rulebase", REDUNDANT)]);
    let mut permissions = fs::metadata(sandbox.path("a.rulebase")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(sandbox.path("a.rulebase"), permissions).unwrap();
    let ran = sandbox.run(&["check", "--fix"]);
    assert!(ran.stderr.contains("cannot write a.rulebase: it is read-only") && ran.stdout.contains("redundant-rule"));
    assert_eq!((ran.status, sandbox.read("a.rulebase").as_str()), (2, REDUNDANT));
}

#[test]
fn fmt_checks_without_writing_and_then_formats() {
    let sandbox = Sandbox::new(&[("a.rulebase", UNTIDY)]);
    let ran = sandbox.run(&["fmt", "--check"]);
    assert_eq!((ran.status, ran.stdout.as_str(), sandbox.read("a.rulebase").as_str()), (1, "a.rulebase\n", UNTIDY));
    let piped = sandbox.command(&["fmt", "-"]).stdin(fs::File::open(sandbox.path("a.rulebase")).unwrap()).output();
    assert_eq!(sandbox.run(&["fmt"]).status, 0);
    assert!(sandbox.read("a.rulebase").starts_with("finding a\nclass c\nif a then c"));
    assert_eq!(piped.unwrap().stdout, sandbox.read("a.rulebase").as_bytes());
    assert_eq!(sandbox.run(&["fmt", "--check"]).status, 0);
}

#[test]
fn the_starter_project_is_faultless_and_replaces_nothing() {
    let sandbox = Sandbox::new(&[]);
    assert_eq!(sandbox.run(&["init", "shop"]).status, 0);
    assert_eq!(sandbox.run(&["check"]).stdout, "Checked 1 file: no faults found.\n");
    assert_eq!(sandbox.run(&["fmt", "--check"]).status, 0);
    sandbox.write("shop/orders.csv", "mine");
    assert_eq!((sandbox.run(&["init", "shop"]).status, sandbox.read("shop/orders.csv").as_str()), (2, "mine"));
}
