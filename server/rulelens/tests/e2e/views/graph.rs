use itertools::Itertools;
use serde_json::{Value, json};

use super::{MAIN, RULES};
use crate::support::{Editor, Sandbox};

/// The first line of text of each node of a picture that has the class, sorted.
fn nodes(svg: &str, class: &str) -> Vec<String> {
    let document = roxmltree::Document::parse(svg).unwrap();
    let has_class = |it: roxmltree::Node| it.attribute("class").is_some_and(|own| own.split(' ').contains(&class));
    let groups = document.descendants().filter(|it| it.has_attribute("data-node") && it.descendants().any(has_class));
    let texts = groups.filter_map(|group| {
        let mut texts = group.children().filter(|it| it.has_tag_name("text")).filter_map(|it| it.text());
        texts.find(|text| !text.starts_with('+'))
    });
    texts.map(String::from).sorted().collect()
}

fn svg(sandbox: &Sandbox, arguments: &[&str]) -> String {
    let ran = sandbox.run(&[&["graph", MAIN, "--format", "svg"], arguments].concat());
    assert_eq!(ran.status, 0, "{ran:?}");
    ran.stdout
}

fn picture(editor: &mut Editor, sandbox: &Sandbox, mut order: Value) -> (String, Value) {
    order["uri"] = sandbox.uri(MAIN).into();
    let picture = editor.request("rulelens/graph", order);
    (picture["svg"].as_str().unwrap().into(), picture)
}

#[test]
fn dot_has_an_edge_for_each_thing_that_a_rule_reads_or_concludes() {
    let dot = Sandbox::new(&[(MAIN, RULES)]).run(&["graph", MAIN]).stdout;
    let label = |id: &str| {
        let line = dot.lines().find(|line| line.starts_with(&format!("  {id} [label"))).unwrap();
        line.split('"').nth(1).unwrap().split("\\n").next().unwrap()
    };
    let edges = dot.lines().filter(|line| line.contains(" -> ")).map(|line| {
        let words = line.split_whitespace().collect_vec();
        format!("{} {} {}", label(words[0]), if line.contains("dashed") { "~" } else { ">" }, label(words[2]))
    });
    let expected = "temp > hot; hot > febrile; febrile > classic; rash > or; cough > or; or > classic; \
        classic > risk = high; risk = high > quarantine; travelled > quarantine; quarantine > isolate; \
        febrile ~ not febrile; not febrile > calm; travelled > calm; calm > isolate = false; line 9 > risk = low";
    assert_eq!(edges.sorted().collect_vec(), expected.split("; ").sorted().collect_vec());
}

#[test]
fn a_neighbourhood_ends_at_its_depth_and_says_where_the_graph_goes_on() {
    let sandbox = Sandbox::new(&[(MAIN, RULES)]);
    let near = svg(&sandbox, &["rash", "--depth", "1"]);
    assert_eq!(nodes(&near, "rule"), ["classic"]);
    assert!(near.contains("<title>+2 rules\nfebrile\n"), "{near}");
    assert_eq!(nodes(&svg(&sandbox, &["rash"]), "rule"), ["classic", "quarantine"]);
    assert_eq!(nodes(&svg(&sandbox, &["febrile", "--depth", "1"]), "rule"), ["calm", "classic", "hot"]);
    assert!(sandbox.run(&["graph", MAIN, "febirle"]).stderr.contains("did you mean `febrile`?"));
}

#[test]
fn a_case_lights_what_made_its_rules_fire() {
    let sandbox = Sandbox::new(&[(MAIN, RULES)]);
    let lit = |case| nodes(&svg(&sandbox, &["--given", case]), "lit");
    assert_eq!(lit("temp = 40, rash"), ["classic", "febrile", "hot", "or", "rash", "risk = high", "temp"]);
    assert_eq!(
        lit("temp = 37, rash, travelled"),
        ["calm", "isolate = false", "line 9", "not febrile", "risk = low", "travelled"]
    );
}

#[test]
fn coverage_is_that_of_the_stored_run() {
    let sandbox = Sandbox::new(&[(MAIN, RULES)]);
    assert!(sandbox.run(&["graph", MAIN, "--coverage"]).stderr.contains("run `rulelens test`"));
    sandbox.run(&["test", MAIN]);
    assert_eq!(nodes(&svg(&sandbox, &["--coverage"]), "covered"), ["classic", "febrile", "hot", "or", "risk = high"]);
    sandbox.write(MAIN, RULES.replace("high and travelled", "high and cough"));
    assert_eq!(nodes(&svg(&sandbox, &["--coverage"]), "stale"), ["isolate", "isolate = false", "quarantine"]);
}

#[test]
fn names_stay_text_in_every_format() {
    let name = r#"<b>"x"</b> & \N *y* ]"#;
    let sandbox = Sandbox::new(&[(MAIN, &format!("finding `{name}`\nclass c\nif `{name}` then c"))]);
    assert_eq!(nodes(&svg(&sandbox, &[]), "finding"), [name]);
    let written = |format| sandbox.run(&["graph", MAIN, "--format", format]).stdout;
    assert!(written("dot").contains(r#"n0 [label="<b>\"x\"</b> &amp; \\N *y* ]" "#));
    let mermaid = r##"n0("#60;b#62;#34;x#34;#60;#47;b#62; #38; #92;N #42;y#42; #93;")"##;
    assert!(written("mermaid").contains(mermaid), "{}", written("mermaid"));
}

#[test]
fn cycles_dangling_names_and_empty_files_are_drawn_the_same_each_time() {
    for rules in [include_str!("../../../../../examples/loan.rulebase"), ""] {
        let sandbox = Sandbox::new(&[(MAIN, rules)]);
        let expected = rules.lines().filter(|line| line.starts_with("rule ")).count();
        let first = svg(&sandbox, &[]);
        assert_eq!(nodes(&first, "rule").len(), expected);
        assert_eq!(first, svg(&sandbox, &[]));
    }
}

#[test]
fn the_editor_draws_what_is_under_the_cursor_with_faults_and_witnesses() {
    let sandbox = Sandbox::new(&[(MAIN, RULES)]);
    let mut editor = Editor::start(&sandbox);
    editor.open(MAIN);
    editor.replace(MAIN, "not febrile and travelled", "cough and travelled");
    assert!(editor.codes(MAIN).contains(&"contradiction".into()));
    let position = editor.range_of(MAIN, "isolate")["start"].clone();
    let (svg, drawn) = picture(&mut editor, &sandbox, json!({"position": position, "depth": 1}));
    assert_eq!(nodes(&svg, "rule"), ["calm", "quarantine"]);
    assert_eq!(nodes(&svg, "error"), ["calm"]);
    assert_eq!(drawn["nodes"][0]["location"]["range"]["start"], position);
    let labels = drawn["cases"].as_array().unwrap().iter().map(|case| case["label"].as_str().unwrap());
    assert_eq!(labels.collect_vec(), ["spotted", "contradiction: calm"]);

    let order = json!({"names": ["isolate"], "depth": 1, "case": "contradiction: calm"});
    let (svg, drawn) = picture(&mut editor, &sandbox, order);
    assert_eq!(drawn["verdict"], "Status: conflict");
    assert_eq!(nodes(&svg, "unlit"), [""; 0]);
}

#[test]
fn a_large_rule_base_is_shown_by_neighbourhoods() {
    let rules = (0..2000).map(|at| format!("rule r{at}: if hub and h{at} then h{}\n", at + 1)).join("");
    let sandbox = Sandbox::new(&[(MAIN, &format!("finding hub, h0\nclass h2000\n{rules}"))]);
    let mut editor = Editor::start(&sandbox);
    editor.open(MAIN);
    let (_, hub) = picture(&mut editor, &sandbox, json!({"names": ["hub"], "depth": 2}));
    assert!(hub["isCut"] == true && (10..60).contains(&hub["rules"].as_u64().unwrap()), "{}", hub["rules"]);
    let (svg, _) = picture(&mut editor, &sandbox, json!({"names": ["h1000"], "depth": 2}));
    assert_eq!(nodes(&svg, "rule"), ["r1000", "r1001", "r998", "r999"]);
    let refused = sandbox.run(&["graph", MAIN, "--format", "svg"]);
    assert!(refused.status == 2 && refused.stderr.contains("too many for one picture"), "{refused:?}");
    let refused = sandbox.run(&["graph", MAIN, "h2000", "--depth", "200", "--format", "svg"]);
    assert!(refused.status == 2 && refused.stderr.contains("too long for one picture"), "{refused:?}");
}

#[test]
fn a_decision_model_is_drawn_without_what_only_serves_its_checks() {
    let sandbox = Sandbox::new(&[("m.dmn", include_str!("../../../../../examples/dmn/dead-across-tables.dmn"))]);
    let svg = sandbox.run(&["graph", "m.dmn", "--format", "svg"]).stdout;
    assert_eq!(nodes(&svg, "rule"), ["act#1", "act#2", "act#3", "band#1", "band#2"]);
    assert_eq!(nodes(&svg, "hypothesis"), [""; 0]);
}
