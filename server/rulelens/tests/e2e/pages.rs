//! The page of each diagnostic: its examples do what it says, and the manual has it.

use rulelens_ide::checks::{manual, page};
use rulelens_ide::model::Code;
use serde_json::json;

use crate::support::{Editor, Sandbox};

/// The codes that the example under a heading gets in the editor, once its tests have run.
fn codes_of(page: &str, heading: &str) -> Vec<String> {
    let fenced = page.split_once(heading).unwrap().1.split("```").nth(1).unwrap();
    let (extension, example) = fenced.split_once('\n').unwrap();
    let file = format!("example.{extension}");
    let sandbox = Sandbox::new(&[(&file, example)]);
    let has_tests = example.contains("\ntest ");
    if has_tests {
        sandbox.run(&["test", &file]);
    }
    let mut editor = Editor::start(&sandbox);
    editor.open(&file);
    if has_tests {
        editor.wait_for("rulelens/coverageChanged");
        // An edit that changes nothing makes the server say when the run's diagnostics are out as well.
        editor.edit(&file, &json!({"start": {"line": 0, "character": 0}, "end": {"line": 0, "character": 0}}), "\n");
    }
    editor.codes(&file)
}

#[test]
fn each_bad_example_gets_its_code_and_each_good_one_is_clean() {
    for &code in Code::ALL {
        let page = page(code);
        let (bad, good) = (codes_of(&page, "## Bad"), codes_of(&page, "## Good"));
        assert!(bad.iter().any(|found| found == code.as_str()), "the bad example of {code} gets {bad:?}");
        assert!(good.is_empty(), "the good example of {code} gets {good:?}");
    }
}

#[test]
fn the_manual_is_made_of_the_pages() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/diagnostics.md");
    if std::env::var_os("RULELENS_UPDATE").is_some() {
        std::fs::write(path, manual()).unwrap();
    }
    let written = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    assert!(written == manual(), "docs/diagnostics.md is out of date: run this test with RULELENS_UPDATE=1");
}
