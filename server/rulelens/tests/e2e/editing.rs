//! Diagnostics and hovers as someone types.

use serde_json::{Value, json};

use crate::check::{CLEAN, CONTRADICTION, DEAD, LIBRARY, USES_LEFT, USES_RIGHT};
use crate::rewriting::REDUNDANT;
use crate::support::{Editor, Sandbox};

pub const MAIN: &str = "main [é].rulebase";
const LIB: &str = "lib.rulebase";
pub const NONE: [&str; 0] = [];

pub fn with_open(text: &str, test: impl FnOnce(&mut Editor, &Sandbox)) {
    let sandbox = Sandbox::new(&[(MAIN, text)]);
    let mut editor = Editor::start(&sandbox);
    editor.open(MAIN);
    test(&mut editor, &sandbox);
}

#[test]
fn a_fault_comes_and_goes_with_edits_and_with_the_file() {
    with_open(CONTRADICTION, |editor, sandbox| {
        let found = &editor.diagnostics(MAIN)[0];
        assert_eq!(
            json!([found["code"], found["severity"], found["range"]["start"]["line"]]),
            json!(["contradiction", 1, 4])
        );
        assert_eq!(found["relatedInformation"][0]["location"]["uri"], sandbox.uri(MAIN));
        let page = found["codeDescription"]["href"].as_str().unwrap().strip_prefix("file://").unwrap();
        assert!(std::fs::read_to_string(page).unwrap().contains("contradiction"));

        editor.replace(MAIN, "if rich", "if rich and age >= 18");
        assert_eq!(editor.codes(MAIN), NONE);
        editor.wait(|message| message["params"]["diagnostics"] == json!([]) && message["params"]["version"] == 2);
        editor.replace(MAIN, "age >= 18", "age < 0");
        let dead = editor.diagnostics(MAIN).into_iter().find(|found| found["code"] == "dead-rule").unwrap();
        assert_eq!(dead["tags"], json!([1]));
        editor.close(MAIN);
        editor.await_codes(MAIN, &[]);
    });
}

#[test]
fn columns_count_what_the_editor_counts() {
    let sandbox = Sandbox::new(&[(MAIN, "finding `😀é`\nclass c\nif `😀é` and typo then c\nif `😀é` then c\n")]);
    for (offered, column) in [("utf-16", 13), ("utf-8", 16)] {
        let general = json!({"positionEncodings": [offered]});
        let mut editor = Editor::start_with(&sandbox, |params| params["capabilities"]["general"] = general);
        assert_eq!(editor.capabilities["positionEncoding"], offered);
        editor.open(MAIN);
        assert_eq!(editor.diagnostics(MAIN)[0]["range"]["start"], json!({"line": 2, "character": column}));
    }
}

#[test]
fn a_flood_of_edits_ends_as_a_fresh_open_does() {
    with_open(&format!("{CONTRADICTION}\r\n{REDUNDANT}"), |editor, _| {
        let pieces = ["😀", "\r\n", "if a then c\n", " and ", "not ", "", "#", "rule r: ", "(", "first {", "}\n", "é"];
        let mut random = fastrand::Rng::with_seed(7);
        for round in 0..10 {
            for _ in 0..50 {
                let (line, character) = (random.u32(0..30), random.u32(0..40));
                let at = |character| json!({"line": line, "character": character});
                let range = json!({"start": at(character), "end": at(character + random.u32(0..6))});
                editor.edit(MAIN, &range, pieces[random.usize(..pieces.len())]);
            }
            let (fresh, text) = (format!("fresh{round}.rulebase"), editor.text(MAIN).to_string());
            editor.open_text(&fresh, &text);
            let mut outline =
                |name| Vec::from_iter(editor.diagnostics(name).iter().map(|it| json!([it["code"], it["range"]])));
            assert_eq!(outline(MAIN), outline(&fresh), "{text}");
        }
    });
}

#[test]
fn unsaved_text_of_an_import_counts_until_it_is_closed() {
    let sandbox = Sandbox::new(&[(MAIN, USES_LEFT), (LIB, LIBRARY)]);
    let mut editor = Editor::start(&sandbox);
    editor.open(MAIN);
    editor.open(LIB);
    assert_eq!(editor.codes(MAIN), NONE);
    editor.replace(LIB, "then left", "then gauche");
    editor.await_codes(MAIN, &["unreachable-class", "dangling-condition"]);
    editor.close(LIB);
    editor.await_codes(MAIN, &[]);
}

#[test]
fn importers_on_disk_count_as_they_come_and_go() {
    let sandbox = Sandbox::new(&[(LIB, LIBRARY), ("left.rulebase", USES_LEFT)]);
    let mut editor = Editor::start(&sandbox);
    editor.open(LIB);
    assert_eq!(editor.codes(LIB), ["useless-conclusion"]);
    sandbox.write("sub/right.rulebase", USES_RIGHT.replace("lib.", "../lib."));
    editor.touched("sub/right.rulebase");
    editor.await_codes(LIB, &[]);
    std::fs::remove_dir_all(sandbox.path("sub")).unwrap();
    editor.touched("sub");
    editor.await_codes(LIB, &["useless-conclusion"]);
}

#[test]
fn importers_in_another_workspace_folder_count() {
    let right = USES_RIGHT.replace("lib.", "../one/lib.");
    let files = [("one/lib.rulebase", LIBRARY), ("one/left.rulebase", USES_LEFT), ("two/right.rulebase", &right)];
    let sandbox = Sandbox::new(&files);
    let folder = |name| json!([{"uri": sandbox.uri(name), "name": name}]);
    let mut editor = Editor::start_with(&sandbox, |params| params["workspaceFolders"] = folder("one"));
    editor.open("one/lib.rulebase");
    assert_eq!(editor.codes("one/lib.rulebase"), ["useless-conclusion"]);
    editor.notify("workspace/didChangeWorkspaceFolders", json!({"event": {"added": folder("two"), "removed": []}}));
    editor.await_codes("one/lib.rulebase", &[]);
}

#[test]
fn an_import_may_be_deleted_and_come_back() {
    let sandbox = Sandbox::new(&[(MAIN, "import \"lib.rulebase\"\n"), (LIB, CLEAN)]);
    let mut editor = Editor::start(&sandbox);
    editor.open(MAIN);
    assert_eq!(editor.codes(MAIN), NONE);
    std::fs::remove_file(sandbox.path(LIB)).unwrap();
    editor.touched(LIB);
    editor.await_codes(MAIN, &["syntax-error"]);
    sandbox.write(LIB, CLEAN);
    editor.touched(LIB);
    editor.await_codes(MAIN, &[]);
}

#[test]
fn settings_apply_when_they_are_saved() {
    with_open(DEAD, |editor, sandbox| {
        assert_eq!(editor.codes(MAIN), ["dead-rule"]);
        sandbox.write("rulelens.toml", "[levels]\ndead-rule = 'off'");
        editor.touched("rulelens.toml");
        editor.await_codes(MAIN, &[]);
        sandbox.write("rulelens.toml", "[levels]\ndead-rule = 'of'");
        editor.touched("rulelens.toml");
        assert!(
            editor.wait_for("window/showMessage")["message"].as_str().unwrap().starts_with("rulelens.toml: line 2")
        );
        editor.await_codes(MAIN, &["dead-rule"]);
    });
}

#[test]
fn an_untitled_buffer_is_checked() {
    with_open(CLEAN, |editor, _| {
        editor.open_text("untitled:Untitled-1", DEAD);
        assert_eq!(editor.codes("untitled:Untitled-1"), ["dead-rule"]);
    });
}

#[test]
fn thousands_of_faults_are_cut_to_those_that_matter_most() {
    let spare: String = (0..3000).map(|index| format!("finding spare{index}\n")).collect();
    with_open(&format!("{spare}{DEAD}"), |editor, sandbox| {
        editor.replace(MAIN, "spare2000", "edited");
        let shown = editor.diagnostics(MAIN);
        let has = |text: &str| shown.iter().any(|found| found.to_string().contains(text));
        assert!(shown.len() == 500 && has("`edited`") && has("dead-rule") && has("2,502 more diagnostics"));

        let scrolled = json!({"uri": sandbox.uri(MAIN), "range": editor.range_of(MAIN, "spare1000")});
        assert!(!has("`spare1000`"));
        editor.notify("rulelens/visibleRange", scrolled);
        let is_in_view =
            |message: &Value| message["params"]["version"] == 2 && message.to_string().contains("`spare1000`");
        assert!(editor.wait(is_in_view).to_string().contains("dead-rule"));
    });
}

#[test]
fn hover_gives_type_documentation_and_what_is_opaque() {
    with_open(
        "# In [years](x).\nfinding age, y: number 0..120\nclass c\nif age * y > 7 or age > 99 then c\n",
        |editor, _| {
            for place in ["age, y", "age > 99"] {
                let hover = editor.hover(MAIN, place);
                assert!(hover.contains("finding age: number 0..120") && hover.contains(r"In \[years\](x)."), "{hover}");
            }
            assert!(editor.hover(MAIN, "> 7").contains("opaque") && !editor.hover(MAIN, "> 99").contains("opaque"));
        },
    );
}

#[test]
fn closed_and_missing_files_and_impossible_positions_are_answered() {
    with_open(CLEAN, |editor, sandbox| {
        let far = json!({"line": u32::MAX, "character": u32::MAX});
        let hover = |name, position: &Value| json!({"textDocument": {"uri": sandbox.uri(name)}, "position": position});
        assert_eq!(editor.request("textDocument/hover", hover(MAIN, &far)), Value::Null);
        assert_eq!(editor.request("textDocument/hover", hover("gone.rulebase", &far)), Value::Null);
        editor.edit(MAIN, &json!({"start": far, "end": far}), "finding spare");
        assert_eq!(editor.codes(MAIN), ["unused-finding"]);
        editor.close(MAIN);
        editor.close(MAIN);
        editor.replace(MAIN, "class", "lost");
        assert!(editor.hover(MAIN, "a\n").contains("finding a"));
    });
}

#[test]
fn the_server_watches_the_disk_for_an_editor_that_cannot() {
    let sandbox = Sandbox::new(&[(MAIN, "import \"lib.rulebase\"\n"), (LIB, CLEAN)]);
    let mut editor = Editor::start_with(&sandbox, |params| params["capabilities"] = json!({}));
    editor.open(MAIN);
    assert_eq!(editor.codes(MAIN), NONE);
    sandbox.write(LIB, DEAD);
    editor.await_codes(LIB, &["dead-rule"]);
}

#[test]
fn in_a_long_file_the_lenses_follow_the_user() {
    with_open(&format!("{CLEAN}{}if not a then not c\n", "\n".repeat(6000)), |editor, sandbox| {
        let lines = |editor: &mut Editor| {
            let lenses = editor.request("textDocument/codeLens", editor.document(MAIN));
            Vec::from_iter(lenses.as_array().unwrap().iter().map(|lens| lens["range"]["start"]["line"].clone()))
        };
        assert_eq!(lines(editor), [2]);
        let range = editor.range_of(MAIN, "if not a");
        editor.notify("rulelens/visibleRange", json!({"uri": sandbox.uri(MAIN), "range": range}));
        editor.wait_for("workspace/codeLens/refresh");
        assert_eq!(lines(editor), [6003]);
    });
}

#[test]
fn typing_an_import_makes_its_file_part_of_the_importer() {
    let sandbox = Sandbox::new(&[(MAIN, "class c\nif left and right then c\n"), (LIB, LIBRARY)]);
    let mut editor = Editor::start(&sandbox);
    editor.open(MAIN);
    editor.open(LIB);
    assert_eq!(editor.codes(LIB), ["useless-conclusion", "useless-conclusion"]);
    editor.replace(MAIN, "class", "import \"lib.rulebase\"\nclass");
    editor.await_codes(LIB, &[]);
    assert_eq!(editor.codes(MAIN), NONE);
}
