//! Configuration knowledge bases.

use std::io::Write;
use std::process::Stdio;

use itertools::Itertools;
use serde_json::json;

use crate::support::{Editor, Sandbox};

const VEHICLE: &str = include_str!("../../../../examples/e-vehicle.rulebase");
const CAR: &str = "car.rulebase";

fn vehicle() -> Sandbox {
    Sandbox::new(&[(CAR, VEHICLE)])
}

/// What a command prints, without its first line.
fn rows(sandbox: &Sandbox, arguments: &str) -> Vec<String> {
    let ran = sandbox.run(&arguments.split(' ').collect_vec());
    assert_eq!(ran.status, 0, "{ran:#?}");
    ran.stdout.lines().skip(1).map(String::from).collect()
}

fn review(sandbox: &Sandbox, arguments: &[&str], typed: &str) -> (i32, String) {
    let mut command = sandbox.command(&[&["review"], arguments].concat());
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("it starts");
    child.stdin.take().expect("a pipe").write_all(typed.as_bytes()).expect("it reads");
    let output = child.wait_with_output().expect("it ends");
    (output.status.code().expect("a status"), String::from_utf8_lossy(&output.stdout).into())
}

fn outcomes(sandbox: &Sandbox, arguments: &[&str]) -> [u64; 3] {
    let report = sandbox.run(&[&["test", "--format", "json"], arguments].concat()).json();
    ["passed", "failed", "inconclusive"].map(|outcome| report[outcome].as_u64().expect("a count"))
}

#[test]
fn the_vehicle_has_the_papers_suitable_configurations() {
    let sandbox = vehicle();
    let expected =
        [("true", 19), ("city", 16), ("city and cooling", 9), ("interurban", 8), ("max", 1), ("max and cooling", 0)];
    for (required, count) in expected {
        let counted = sandbox.run(&["configure", CAR, "--require", required, "--count"]);
        assert_eq!((counted.stdout, counted.status), (format!("{count}\n"), i32::from(count == 0)));
        assert_eq!(sandbox.run(&["configure", CAR, "--require", required]).stdout.lines().count(), count + 1);
    }
    assert_eq!(rows(&sandbox, "configure car.rulebase --require max"), ["standard,none,leisure,type3"]);
    assert_eq!(outcomes(&sandbox, &[CAR]), [2, 1, 0]);
    let none = sandbox.run(&["configure", CAR, "--require", "city and slowacc and driving = race"]).stderr;
    assert_eq!(
        none.lines().skip(1).collect_vec(),
        [
            "  the requirement `slowacc`",
            "  the requirement `driving = race`",
            "  `race_needs_power`: driving = race implies fastacc"
        ]
    );
}

#[test]
fn the_vehicle_has_the_papers_covering_arrays() {
    let sandbox = vehicle();
    assert_eq!(rows(&sandbox, "generate car.rulebase --strength 2 --include-invalid").len(), 9);
    assert_eq!(rows(&sandbox, "generate car.rulebase --strength 3 --include-invalid").len(), 18);
    assert_eq!(rows(&sandbox, "generate car.rulebase --strength 6").len(), 19);
    assert_eq!(
        rows(&sandbox, "generate car.rulebase --strength 1 --include-invalid --group motor,aircon,battery@3").len(),
        18
    );
    assert_eq!(rows(&sandbox, "generate car.rulebase --strength 2 --over requirements").len(), 12);
    let all = rows(&sandbox, "generate car.rulebase --strength 3 --over requirements");
    assert!(
        ["city,,cooling,9", "max,,cooling,0", ",,,19"].iter().all(|row| all.iter().any(|own| own == row)),
        "{all:?}"
    );
}

#[test]
fn a_suite_is_measured_and_extended() {
    let sandbox = vehicle();
    let first = "motor,aircon,driving,battery\npowerful,manual,race,type3\nstandard,none,race,type1\n";
    sandbox.write("first.csv", first);
    let measure = |table| {
        sandbox.run(&["test", CAR, table, "--strength", "2", "--format", "json"]).json()["measures"]["2-way"].clone()
    };
    // The file's one valid test has six pairs, and so has the table's one valid row.
    assert_eq!(measure("first.csv")["covered"], 12);
    let extended = sandbox.run(&["generate", CAR, "--strength", "2", "--extend", "first.csv"]).stdout;
    assert!(extended.lines().nth(1).unwrap().starts_with("powerful,manual,race,type3,ok"), "{extended}");
    sandbox.write("all.csv", &extended);
    assert_eq!(measure("all.csv")["uncovered"], 0);
    assert_eq!(sandbox.run(&["generate", CAR, "--strength", "2", "--extend", "all.csv"]).stdout, extended);
}

#[test]
fn a_threshold_can_be_set_on_combinations() {
    let sandbox = Sandbox::new(&[("m.pict", "A: 0, 1\nB: 0, 1"), ("t.csv", "A,B\n0,0\n1,1\n")]);
    let test = |options: &str| sandbox.run(&format!("test m.pict t.csv {options}").split(' ').collect_vec());
    assert_eq!(test("--fail-under 1-way=100 --fail-under 2-way=50").status, 0);
    for options in ["--fail-under 2-way=51", "--strength 1 --fail-under 2-way=51"] {
        let ran = test(options);
        assert!(ran.status == 1 && ran.stderr.contains("2-way is at 50.0%, under the 51%"), "{ran:#?}");
    }
    assert_eq!(test("--fail-under 7-way=1").status, 2);
}

#[test]
fn seed_rows_may_be_partial_and_keep_their_values_through_the_search() {
    let model = "A: 0, 1, 2\nB: 0, 1, 2 (9)\nC: 0, 1, 2\nD: 0, 1, 2, ~9\nIF [A] = 0 THEN [B] = 0;";
    let seeds = "A\tB\tD\n0\t\t\n0\t1\t\n1\t1\t\n\t2\t~9\n1\t1\t\n2\t0\t1\n";
    let sandbox = Sandbox::new(&[("m.pict", model), ("seeds.txt", seeds)]);
    for (strength, seed) in ["1", "2", "3"].into_iter().cartesian_product(["1", "2", "3"]) {
        let ran = sandbox.run(&["generate", "m.pict", "--extend", "seeds.txt", "--strength", strength, "--seed", seed]);
        assert!(ran.stderr.contains("seeds.txt: row 3 is left out") && ran.stderr.contains("5 rows kept"), "{ran:#?}");
        for (row, wanted) in ran.stdout.lines().skip(1).zip(["0,0,?,?", "1,1,?,?", "?,2,?,~9", "1,1,?,?", "2,0,?,1"]) {
            assert!(row.split(',').zip(wanted.split(',')).all(|(a, b)| a == b || b == "?"), "{ran:#?}");
        }
        sandbox.write("all.csv", &ran.stdout);
        let threshold = format!("{strength}-way=100");
        assert_eq!(sandbox.run(&["test", "m.pict", "all.csv", "--fail-under", &threshold]).status, 0, "{ran:#?}");
    }
}

#[test]
fn a_partial_row_keeps_its_own_numbers_and_costs_no_row() {
    let rules = "finding age: int 0..120\nfinding plan: basic | gold\nconstraint: age < 18 implies plan = basic";
    let sandbox = Sandbox::new(&[("a.rulebase", rules), ("t.csv", "age,plan\n42,\n,gold\n")]);
    assert_eq!(rows(&sandbox, "generate a.rulebase --extend t.csv"), ["42,basic,ok", "18,gold,ok", "17,basic,ok"]);
    sandbox.write("t.csv", "age,plan\n3,gold\n");
    let said = sandbox.run(&["generate", "a.rulebase", "--extend", "t.csv"]).stderr;
    assert!(said.contains("t.csv: row 2 breaks a constraint"), "{said}");
    sandbox.write("a.rulebase", rules.replace("age < 18", "age * age < 300"));
    sandbox.write("t.csv", "age,plan\n43,\n");
    let ran = sandbox.run(&["generate", "a.rulebase", "--extend", "t.csv"]);
    assert!(ran.status == 2 && ran.stderr.contains("row 2: `age` takes part in arithmetic"), "{ran:#?}");
}

#[test]
fn numbers_are_split_where_the_rules_test_them_and_counted_one_by_one() {
    let rules = "finding age: int 0..120\nfinding member\nif age >= 18 then adult\nconstraint: age > 65 implies member";
    let sandbox = Sandbox::new(&[("a.rulebase", rules)]);
    let expected = ["17,no,ok", "17,yes,ok", "18,no,ok", "18,yes,ok", "66,yes,ok"];
    assert_eq!(rows(&sandbox, "generate a.rulebase --strength 2"), expected);
    assert_eq!(sandbox.run(&["configure", "a.rulebase", "--require", "adult", "--count"]).stdout, "151\n");
    assert_eq!(rows(&sandbox, "configure a.rulebase --require adult").iter().unique().count(), 151);
}

#[test]
fn a_pict_model_gives_what_its_users_pipe_onward_and_reads_it_back() {
    let model = "OS: Win | Windows, Linux\nFlag: -O2, none, ~bad\nSize: 1.0, 2\nIF [OS] = \"Linux\" THEN [Size] > 1;\n[Size] > 0;";
    let sandbox = Sandbox::new(&[("m.pict", model)]);
    let table = sandbox.run(&["generate", "m.pict", "--format", "tsv"]).stdout;
    assert!(table.starts_with("OS\tFlag\tSize\nWin\t-O2\t1.0\nWindows\t") && table.contains("\t~bad\t"), "{table}");
    sandbox.write("t.tsv", &table);
    sandbox.write("t.csv", sandbox.run(&["generate", "m.pict"]).stdout);
    for table in ["t.tsv", "t.csv"] {
        let report = sandbox.run(&["test", "m.pict", table, "--strength", "2", "--format", "json"]).json();
        assert_eq!((&report["measures"]["2-way"]["uncovered"], &report["refused"]), (&json!(0), &json!(0)));
    }
    assert_eq!(sandbox.run(&["configure", "m.pict", "--require", "OS = Linux or Size < 2", "--count"]).stdout, "6\n");
    let faults = sandbox.run(&["check", "m.pict", "--format", "json"]).json();
    assert_eq!((&faults[0]["code"], &faults[0]["line"]), (&json!("redundant-constraint"), &json!(5)));
}

#[test]
fn a_request_too_large_for_memory_is_refused_with_its_tuple_count() {
    let model = (0..20).map(|index| format!("p{index}: {}\n", (0..10).join(","))).join("");
    let ran = Sandbox::new(&[("m.pict", &model)]).run(&["generate", "m.pict", "--strength", "6"]);
    assert!(ran.status == 2 && ran.stderr.contains("38,760,000,000 combinations"), "{ran:#?}");
}

#[test]
fn a_review_saves_each_answer_and_never_asks_twice() {
    let sandbox = vehicle();
    let (status, first) = review(&sandbox, &[CAR], "p\nd\nd\nd\n");
    assert!(status == 0 && first.contains("Stopped"), "{first}");
    let (status, rest) = review(&sandbox, &[CAR], &"p\n".repeat(40));
    assert!(status == 0 && rest.contains("at strength 4") && rest.contains("Nothing is left to ask."), "{rest}");
    // Two of the 36 configurations had tests from the start.
    let saved = sandbox.read(CAR);
    let asked = saved.lines().filter_map(|line| Some(line.split_once("given ")?.1)).collect_vec();
    assert_eq!((asked.len(), asked.iter().unique().count()), (36, 36));
    assert_eq!(outcomes(&sandbox, &[CAR])[..2], [2 + 31, 1]);
}

#[test]
fn a_review_ends_with_the_strength_at_which_something_fails() {
    let sandbox = vehicle();
    let (status, said) =
        review(&sandbox, &[CAR, "--only-valid"], &format!("f\ncitty\nf\ninvalid\n{}", "p\n".repeat(40)));
    assert!(status == 1 && said.contains("Did you mean `city`") && !said.contains("at strength 3"), "{said}");
    assert_eq!(outcomes(&sandbox, &[CAR])[1], 2);
}

#[test]
fn a_scripted_review_stops_when_an_answer_cannot_be_written() {
    let sandbox = vehicle();
    let mut permissions = sandbox.path(CAR).metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(sandbox.path(CAR), permissions).unwrap();
    let (status, said) = review(&sandbox, &[CAR], "p\np\n");
    assert!(status == 2 && said.matches("Is that right?").count() == 1 && !said.contains("Case 2"), "{said}");
    assert_eq!(sandbox.read(CAR), VEHICLE);
}

#[test]
fn a_review_of_requirements_saves_tests_that_pass() {
    let sandbox = vehicle();
    review(&sandbox, &[CAR, "--over", "requirements"], "d\np\np\n");
    let (status, said) = review(&sandbox, &[CAR, "--over", "requirements"], &"p\n".repeat(40));
    assert!(status == 0 && said.contains("32 passed"), "{said}");
    assert_eq!(outcomes(&sandbox, &[CAR]), [2 + 34, 1, 0]);
}

#[test]
fn answers_about_other_formats_go_into_a_table() {
    let sandbox =
        Sandbox::new(&[("m.acts", "[Parameter]\na (boolean): true, false\nb (int): 1, 2\n[Constraint]\na => b = 2")]);
    assert_eq!(review(&sandbox, &["m.acts"], "d\np\nf\ninvalid\nd\n").0, 1);
    assert!(review(&sandbox, &["m.acts"], "").1.starts_with("Nothing is left to ask."));
    assert_eq!(outcomes(&sandbox, &["m.acts", "m.acts.review.jsonl"]), [1, 1, 1]);
}

#[test]
fn an_editor_gets_the_questions_and_is_sent_the_tests() {
    let sandbox = vehicle();
    let mut editor = Editor::start(&sandbox);
    editor.open(CAR);
    let order = json!({"uri": sandbox.uri(CAR), "strength": 2});
    let question = editor.request("rulelens/review", order.clone())["questions"][0].clone();
    let verdict = |verdict| json!({"uri": sandbox.uri(CAR), "question": question, "verdict": verdict});
    let refused = editor.request("rulelens/recordVerdict", verdict(json!({"kind": "fail", "right": "city and"})));
    assert!(refused["refused"].is_string(), "{refused}");
    editor.request("rulelens/recordVerdict", verdict(json!({"kind": "pass"})));
    let sent = editor.wait_for("workspace/applyEdit");
    editor.apply(CAR, &sent["edit"]);
    assert!(
        editor.text(CAR).contains(&format!("test reviewed_1:\n  {}\n  expect", question["subject"].as_str().unwrap()))
    );
    let again = editor.request("rulelens/review", order);
    assert!(again["questions"].as_array().unwrap().iter().all(|other| other["subject"] != question["subject"]));
}

#[test]
fn an_editor_reviews_no_rules_that_have_no_meaning() {
    let rules = "finding x, y\nclass c\nif x and not b then a\nif y and not a then b\nif a then c\n";
    let sandbox = Sandbox::new(&[(CAR, rules)]);
    let refusal = Editor::start(&sandbox).refusal("rulelens/review", json!({"uri": sandbox.uri(CAR), "strength": 2}));
    assert!(refusal["message"].as_str().unwrap().contains("is in a cycle that has no meaning"), "{refusal}");
}
