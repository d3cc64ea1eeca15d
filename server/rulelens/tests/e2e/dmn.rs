//! DMN models.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde_json::{Value, json};

use crate::support::{Editor, Sandbox};

const CHAIN: &str = include_str!("../../../../examples/dmn/dead-across-tables.dmn");

fn test_file(x: &str, act: &str) -> String {
    format!(
        "<testCases xmlns:xsi='http://www.w3.org/2001/XMLSchema-instance'>\n<testCase id='one'>
           <inputNode name='x'><value xsi:type='xsd:decimal'>{x}</value></inputNode>
           <resultNode name='act'><expected><value xsi:type='xsd:string'>{act}</value></expected></resultNode>
         </testCase></testCases>"
    )
}

#[test]
fn the_standard_test_files_pass_fail_and_are_refused() {
    let files =
        [("good.xml", test_file("5", "a")), ("wrong.xml", test_file("10", "a")), ("bad.xml", test_file("ten", "a"))];
    let sandbox = Sandbox::new(&[("m.dmn", CHAIN)]);
    files.iter().for_each(|(name, text)| sandbox.write(name, text));
    let counts = |file| {
        let run = sandbox.run(&["test", "m.dmn", file, "--format", "json"]).json();
        json!([run["passed"], run["failed"]])
    };
    assert_eq!((counts("good.xml"), counts("wrong.xml")), (json!([1, 0]), json!([0, 1])));
    let refused = sandbox.run(&["test", "m.dmn", "bad.xml"]);
    assert!(refused.status != 0 && (refused.stdout + &refused.stderr).contains("`ten` is no decimal"));
}

#[test]
fn generated_cases_fire_every_row_that_can_fire() {
    let sandbox = Sandbox::new(&[("m.dmn", CHAIN)]);
    sandbox.write("m-tests.csv", sandbox.run(&["generate", "m.dmn", "--cover", "each-rule"]).stdout);
    let run = sandbox.run(&["test", "m.dmn", "--format", "json"]).json();
    let unfired = run["rules"].as_array().unwrap().iter().filter(|rule| rule["fired"] == 0);
    assert_eq!(unfired.map(|rule| &rule["subject"]).collect_vec(), ["act#2"]);
    assert_eq!((&run["failed"], &run["inconclusive"]), (&json!(0), &json!(0)));
}

#[test]
fn obligations_speak_of_columns_and_cells() {
    let report = Sandbox::new(&[("m.dmn", CHAIN)]).run(&["test", "m.dmn", "--all"]).stdout;
    assert!(report.contains("`x: <50` decides `act#1` by being false"), "{report}");
    assert!(report.contains("from `band: \"low\"; x: >=50` to `act = \"dead\"` in `act#2`"), "{report}");
    assert!(!["a row of", "<rule", "&"].iter().any(|markup| report.contains(markup)), "{report}");
}

#[test]
fn names_inside_expressions_are_found_one_by_one() {
    let model = "<definitions><inputData name='net pay'/><inputData name='age'/><decision name='limit'>
        <literalExpression><text>if age &lt; 18 or \"age\" = \"\" then age else net pay * 3</text></literalExpression>
        </decision></definitions>";
    let sandbox = Sandbox::new(&[("m.dmn", model)]);
    let mut editor = Editor::start(&sandbox);
    editor.open("m.dmn");
    assert!(editor.hover("m.dmn", "pay * 3").contains("finding net pay"));
    let mut request = editor.document("m.dmn");
    request["position"] = editor.range_of("m.dmn", "age else")["start"].clone();
    request["context"] = json!({"includeDeclaration": false});
    let found = editor.request("textDocument/references", request);
    let columns = |it: &Value| ["start", "end"].map(|end| it["range"][end]["character"].as_u64().unwrap() as usize);
    let expected = ["age &lt;", "age else"].map(|text| model.lines().nth(1).unwrap().find(text).unwrap());
    assert_eq!(found.as_array().unwrap().iter().map(columns).collect_vec(), expected.map(|at| [at, at + 3]));
}

#[test]
fn the_table_view_lists_the_first_rows_and_those_with_faults() {
    let sandbox = Sandbox::new(&[("m.dmn", CHAIN)]);
    let mut editor = Editor::start(&sandbox);
    editor.open("m.dmn");
    editor.await_codes("m.dmn", &["dead-rule"]);
    let view = editor.request("rulelens/dmnTables", json!({"uri": sandbox.uri("m.dmn"), "rows": 1}));
    let act = &view["tables"][1];
    assert_eq!((&act["rowCount"], act["rows"].as_array().unwrap().len()), (&json!(3), 2));
    assert_eq!(act["rows"][1]["faults"][0]["code"], "dead-rule");
    assert_eq!(act["rows"][1]["cells"][1]["range"], editor.range_of("m.dmn", "&gt;=50"));
}

#[test]
fn the_status_bar_counts_the_rules_that_a_run_does() {
    let literal = "<decision name='twice'><literalExpression><text>x * 2</text></literalExpression></decision>";
    let model = CHAIN.replace("</definitions>", &format!("{literal}</definitions>"));
    let sandbox = Sandbox::new(&[("m.dmn", &model), ("m-tests.csv", "x\n5\n")]);
    let mut editor = Editor::start(&sandbox);
    editor.open("m.dmn");
    editor.diagnostics("m.dmn");
    let file = json!({"uri": sandbox.uri("m.dmn")});
    let ran = editor.request("rulelens/runTests", file.clone())["summary"].take();
    assert_eq!([&ran["rules"], &ran["fired"]], [5, 2]);
    assert_eq!(editor.request("rulelens/coverage", file), ran);
}

fn corpus(folder: &str) -> PathBuf {
    Path::new(&std::env::var_os("RULELENS_CORPUS").expect("RULELENS_CORPUS is set")).join("dmn").join(folder)
}

fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let all = ignore::Walk::new(folder).map(|entry| entry.unwrap().into_path());
    all.filter(|path| path.extension().is_some_and(|own| own == extension)).sorted().collect()
}

fn check(path: &Path) -> Vec<Value> {
    let found = Sandbox::new(&[]).run(&["check", "--format", "json", path.to_str().unwrap()]).json();
    found.as_array().unwrap().clone()
}

#[test]
#[ignore = "reads the corpus"]
fn corpus_tck_cases_pass() {
    let mut passed = 0;
    for tests in files(&corpus("tck"), "xml") {
        // A run is stored beside its model, so the model is copied.
        let (sandbox, folder) = (Sandbox::new(&[]), tests.parent().unwrap());
        for model in files(folder, "dmn") {
            sandbox.write(model.file_name().unwrap().to_str().unwrap(), std::fs::read(&model).unwrap());
        }
        let model = format!("{}.dmn", folder.file_name().unwrap().display());
        let ran = sandbox.run(&["test", &model, tests.to_str().unwrap(), "--format", "json"]);
        assert_eq!(ran.status, 0, "{model}: {ran:#?}");
        passed += ran.json()["passed"].as_u64().unwrap();
    }
    assert_eq!(passed, 145);
}

#[test]
#[ignore = "reads the corpus"]
fn corpus_gaps_and_overlaps_agree_with_the_peers() {
    let expected: Value = serde_json::from_slice(&std::fs::read(corpus("analysis/expected.json")).unwrap()).unwrap();
    let row = |subject: &Value| subject.as_str().unwrap().rsplit('#').next().unwrap().parse::<u64>().unwrap();
    for (file, facts) in expected.as_object().unwrap() {
        let found = check(&corpus("analysis").join(file));
        let with =
            |codes: &'static [&str]| found.iter().filter(move |fault| codes.iter().any(|code| fault["code"] == *code));
        let tables = facts["tables"].as_array().map_or(&[][..], Vec::as_slice);
        assert_eq!(with(&["cycle"]).count(), usize::from(facts["cycle"] == true), "{file}");
        assert!(facts["duplicate_rule"] != true || with(&["overlap"]).count() > 0, "{file}");
        if !tables.is_empty() && tables.iter().all(|table| table["has_gap"].is_boolean()) {
            let gaps = tables.iter().filter(|table| table["has_gap"] == true).count();
            // Drools reports a gap even where the table has a default.
            let has_default = file == "drools/RecommenderHitPolicy1_allowNull.dmn";
            assert_eq!(with(&["missing-rule"]).count(), gaps - usize::from(has_default), "{file}");
        }
        let [table] = tables else { continue };
        let earlier = |fault: &Value| {
            let related = fault["related"].as_array().unwrap().iter();
            related.map(|other| json!([row(&other["subject"]), row(&fault["subject"])])).collect_vec()
        };
        let pairs = with(&["overlap", "contradiction"]).flat_map(earlier).collect_vec();
        if file == "drools/nulltestdt.dmn" {
            // Drools finds no overlap here, but the witness runs into one.
            let witness = with(&["contradiction"]).next().unwrap()["witness"].to_string();
            let (sandbox, model) = (Sandbox::new(&[("case.jsonl", &witness)]), corpus("analysis").join(file));
            let ran = sandbox.run(&["run", model.to_str().unwrap(), "case.jsonl", "--format", "json"]);
            assert_eq!(ran.json()["status"], "conflict");
        } else if let Some(overlapping) = table["overlapping_pairs"].as_array() {
            // Under the other policies, rows may overlap.
            assert!(pairs.iter().all(|pair| overlapping.contains(pair)), "{file}: {pairs:?}");
            assert!(table["hit_policy"] != "UNIQUE" || pairs.len() == overlapping.len(), "{file}: {pairs:?}");
        }
        assert!(table["hit_policy"] != "UNIQUE" || table["has_overlap"] != true || !pairs.is_empty(), "{file}");
        let needless = with(&["dead-rule", "redundant-rule"]).map(|fault| row(&fault["subject"])).collect_vec();
        for hidden in ["masked", "subsumed"].iter().filter_map(|key| table[key].as_array()).flatten() {
            assert!(needless.contains(&hidden["rule"].as_u64().unwrap()), "{file}: {hidden}");
        }
        if let Some(is_outside) = table["output_outside_allowed_values"].as_bool() {
            assert_eq!(with(&["type-error"]).count() > 0, is_outside, "{file}");
        }
    }
}

#[test]
#[ignore = "reads the corpus"]
fn corpus_field_files_are_all_decided() {
    let found = check(&corpus("field"));
    assert!(found.iter().all(|fault| fault["code"] != "undecided"));
    let in_completion = |fault: &&Value| fault["file"].as_str().unwrap().ends_with("wa-task-completion-ia-asylum.dmn");
    let duplicates =
        found.iter().filter(in_completion).map(|fault| json!([fault["subject"], fault["related"][0]["subject"]]));
    let pair = |row: usize| json!([format!("Task completion DMN#{row}"), format!("Task completion DMN#{}", row - 33)]);
    assert_eq!(duplicates.collect_vec(), (91..=96).map(pair).collect_vec());
}
