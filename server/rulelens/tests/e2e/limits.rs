//! Input past each limit of docs/limits.md is refused with its place and cause, and large input below them works.

use std::process::Command;

use itertools::Itertools;

use crate::support::Sandbox;

const DEEP: usize = 100_000;

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|number| line(number) + "\n").collect()
}

/// The exit status and all that is printed. On Linux, the memory for data is capped at 2 GB.
fn run_capped(sandbox: &Sandbox, arguments: &str) -> (Option<i32>, String) {
    let mut command = sandbox.command(&arguments.split(' ').collect_vec());
    if cfg!(target_os = "linux") {
        let mut shell = Command::new("sh");
        shell
            .args(["-c", "ulimit -d 2000000 && exec \"$@\"", "sh"])
            .arg(command.get_program())
            .args(command.get_args());
        shell.current_dir(sandbox.path("")).envs(command.get_envs().filter_map(|(key, value)| Some((key, value?))));
        shell.env("RAYON_NUM_THREADS", "2");
        command = shell;
    }
    let output = command.output().unwrap();
    (output.status.code(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[track_caller]
fn assert_refuses(sandbox: &Sandbox, arguments: &str, place: &str, cause: &str) {
    let (status, printed) = run_capped(sandbox, arguments);
    assert!(printed.len() < 5_000, "{printed:.1000}");
    assert!(
        matches!(status, Some(1 | 2)) && printed.contains(place) && printed.contains(cause),
        "{status:?} {printed}"
    );
}

/// The file's name is what stands before the colon in the place.
#[track_caller]
fn assert_check_refuses(text: &str, place: &str, cause: &str) {
    let file = place.split(':').next().unwrap();
    assert_refuses(&Sandbox::new(&[(file, text)]), &format!("check {file}"), place, cause);
}

fn model(feel: &str) -> String {
    format!(
        "<definitions xmlns='https://www.omg.org/spec/DMN/20191111/MODEL/' namespace='m'>
         <decision id='x' name='x'><literalExpression><text>{feel}</text></literalExpression></decision></definitions>"
    )
}

#[test]
fn file_size() {
    for (file, megabytes) in [("m.rulebase", 128), ("m.uvl", 128), ("m.clp", 128), ("m.pict", 128), ("m.dmn", 256)] {
        let sandbox = Sandbox::new(&[]);
        std::fs::File::create(sandbox.path(file)).unwrap().set_len((megabytes << 20) + 1).unwrap();
        assert_refuses(&sandbox, &format!("check {file}"), file, "larger than the limit of");
    }
    assert_check_refuses(&"}\n".repeat(1_000_001), "m.rulebase:1", "1000000 statements");
}

#[test]
fn nesting() {
    let nested = |core| format!("{}{core}{}", "(".repeat(DEEP), ")".repeat(DEEP));
    assert_check_refuses(&format!("finding a\nif {} then c", nested("a")), "m.rulebase:2", "more than 200 levels");
    assert_check_refuses(&format!("features\n A\nconstraints\n {}", nested("A")), "m.uvl:4", "more than 200 levels");
    assert_check_refuses(&format!("(defrule r {} =>)", nested("a")), "m.clp:1", "more than 200 levels");
    assert_check_refuses(&model(&nested("1")), "m.dmn:2", "more than 128 levels");
    assert_check_refuses(&format!("a: 1, 2\n{};", nested("[a] = 1")), "m.pict:2", "more than 100 deep");
    let acts = format!("[Parameter]\na (int): 1, 2\n[Constraint]\n{}", nested("a = 1"));
    assert_check_refuses(&acts, "m.acts:4", "more than 100 deep");
}

#[test]
fn numbers() {
    let long = "9".repeat(DEEP);
    assert_check_refuses(&format!("finding a: int\nif a > {long} then c"), "m.rulebase:2", "1000 digits");
    let squares = lines(60, |n| format!("let v{} = v{n} * v{n}", n + 1));
    assert_check_refuses(&format!("let v0 = 10\n{squares}"), "m.rulebase:11", "1000 digits");
    assert_check_refuses(&format!("features\n A {{price {long}}}"), "m.uvl:2", "1000 digits");
    assert_check_refuses(&model(&long), "m.dmn:2", "1,000 digits");
}

#[test]
fn expansion() {
    let doubling = lines(100, |n| format!("let v{} = v{n} + v{n}", n + 1));
    assert_check_refuses(&format!("finding v0: int\n{doubling}"), "m.rulebase:16", "more than 50000 terms");
    let growing = lines(20_000, |n| format!("let v{} = v{n} + 1\nif v{n} > 0 then c", n + 1));
    assert_check_refuses(&format!("finding v0: int\n{growing}"), "m.rulebase:39998", "more than 10000000 terms");
    let features = lines(10_000, |n| format!("   F{n} {{price 1}}"));
    let sums = format!("features\n A\n  or\n{features}constraints\n{}", " sum(price) < 9\n".repeat(10_000));
    assert_check_refuses(&sums, "m.uvl:10055", "more than 500000 attributes");
}

#[test]
fn imports() {
    let folder = |extension, text: &dyn Fn(usize) -> String| {
        let sandbox =
            Sandbox::new(&[(&format!("f250.{extension}"), if extension == "uvl" { "features\n R" } else { "" })]);
        (0..250).for_each(|n| sandbox.write(&format!("f{n}.{extension}"), text(n + 1)));
        sandbox
    };
    let rules = folder("rulebase", &|next| format!("import \"f{next}.rulebase\""));
    assert_refuses(&rules, "check f0.rulebase", "f200.rulebase:1", "nested more than 200 deep");
    let once = folder("uvl", &|next| format!("imports\n f{next} as a\nfeatures\n R\n  optional\n   a.R"));
    assert_refuses(&once, "check f0.uvl", "f0.uvl:4", "nested more than 200 deep");
    let twice = folder("uvl", &|n| format!("imports\n f{n} as a\n f{n} as b\nfeatures\n R\n  or\n   a.R\n   b.R"));
    assert_refuses(&twice, "check f0.uvl", "f0.uvl:5", "more than 1000000 features");
}

#[test]
fn case_tables() {
    let keys = (0..250_001).map(|n| format!("\"x{n}\":1")).join(",");
    for (file, table, place, cause) in [
        ("t.csv", format!("n\n{}", "9".repeat(17 << 20)), "row 2", "longer than 16 MB"),
        ("t.csv", format!("n\n{}", "9".repeat(DEEP)), "row 2: column `n`", "1000 digits"),
        ("t.csv", format!("n\n{}", "x".repeat(DEEP)), "row 2: column `n`", "is not a number"),
        ("t.csv", format!("n{}\n1", ",".repeat(1 << 20)), "row 1", "more than 250000 columns"),
        ("t.jsonl", format!("{{{keys}}}"), "row 1", "more than 250000 columns"),
        ("t.xml", " ".repeat(129 << 20), "t.xml", "larger than the limit of 128 MB"),
    ] {
        let sandbox = Sandbox::new(&[("m.rulebase", "finding n: int\nclass c\nif n > 1 then c"), (file, &table)]);
        assert_refuses(&sandbox, &format!("run m.rulebase {file}"), place, cause);
    }
}

/// The rules conclude `goal` from the findings that are given.
fn assert_works(rules: &str, given: &str) {
    let sandbox = Sandbox::new(&[("m.rulebase", &format!("class goal\n{rules}"))]);
    let succeed = |arguments: &str| {
        let (status, printed) = run_capped(&sandbox, arguments);
        assert_eq!(status, Some(0), "{arguments:.40}: {printed:.1000}");
        printed
    };
    assert!(succeed("check m.rulebase").contains("no faults found"));
    assert!(succeed(&format!("run m.rulebase --given {given}")).starts_with("ok: goal"));
    sandbox.write("cases.csv", sandbox.run(&["generate", "m.rulebase"]).stdout);
    assert!(succeed("run m.rulebase cases.csv").contains("ok: goal"));
    assert!(succeed("test m.rulebase cases.csv").contains(" passed"));
}

#[test]
fn a_chain_of_100_000_rules_works() {
    let chain = lines(DEEP - 1, |n| format!("if a{n} then a{}", n + 1));
    assert_works(&format!("finding a0\n{chain}if a{} then goal", DEEP - 1), "a0");
}

#[test]
fn two_hundred_of_four_hundred_findings_works() {
    let findings = |count| (0..count).map(|n| format!("a{n}")).join(",");
    assert_works(&format!("finding {0}\nif 200 of ({0}) then goal", findings(400)), &findings(200));
}

#[test]
fn values_that_grow_along_a_chain_of_decisions() {
    let nested = format!("{}LAST{}", "[".repeat(100), "]".repeat(100));
    for growth in ["[LAST, LAST]", "string(LAST) + string(LAST)", &nested] {
        let decisions = lines(60, |last| {
            let (this, feel) = (last + 1, growth.replace("LAST", &format!("a{last}")));
            format!(
                "<decision id='a{this}' name='a{this}'><informationRequirement><requiredDecision href='#a{last}'/>
                 </informationRequirement><literalExpression><text>{feel}</text></literalExpression></decision>"
            )
        });
        let text = model("1").replace("'x'", "'a0'").replace("</definitions>", &(decisions + "</definitions>"));
        let sandbox = Sandbox::new(&[("m.dmn", &text), ("cases.jsonl", "{}\n")]);
        assert_eq!(run_capped(&sandbox, "check m.dmn").0, Some(0), "{growth}");
        assert_refuses(&sandbox, "run m.dmn cases.jsonl", "cases.jsonl", "too large a value");
    }
}
