//! Rule bases large enough for the prover's shortcuts, and plain enough to judge by counting.

use std::fmt::Write;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use fastrand::Rng;
use itertools::Itertools;
use rulelens_ide::model::Code;
use rulelens_ide::{Report, Workspace, check_text};

fn subjects(text: &str, code: Code) -> Vec<String> {
    check_text(text).into_iter().filter(|report| report.code == code).filter_map(|report| report.subject).collect()
}

#[test]
fn among_thousands_of_rules_for_one_name_just_the_covered_ones_are_redundant() {
    const FINDINGS: u32 = 15;
    let mut rng = Rng::with_seed(1);
    // Each rule tests all findings but one, and so fires in two cases.
    let rules = (0..1700).map(|_| (rng.usize(..1 << FINDINGS), rng.u32(..FINDINGS))).collect_vec();
    let cases = |&(case, untested): &(usize, u32)| [case, case ^ 1 << untested];
    let mut text = format!("finding {}\nclass alert\n", (0..FINDINGS).map(|it| format!("f{it}")).join(", "));
    for (number, &(case, untested)) in rules.iter().enumerate() {
        let test = |it| format!("{}f{it}", if case >> it & 1 == 1 { "" } else { "not " });
        let condition = (0..FINDINGS).filter(|&it| it != untested).map(test).join(" and ");
        writeln!(text, "rule r{number}: if {condition} then alert").unwrap();
    }
    let mut firing = rules.iter().flat_map(cases).counts();
    let mut expected = Vec::new();
    for (number, rule) in rules.iter().enumerate().rev() {
        if cases(rule).iter().all(|case| firing[case] > 1) {
            cases(rule).iter().for_each(|case| *firing.get_mut(case).unwrap() -= 1);
            expected.insert(0, format!("r{number}"));
        }
    }
    assert!(expected.len() > 5, "{expected:?}");
    assert_eq!(subjects(&text, Code::RedundantRule), expected);
}

#[test]
fn the_first_look_at_a_new_rule_among_thousands_finds_what_the_full_check_does() {
    let names = (0..32).map(|it| format!("f{it}")).collect_vec();
    let rules = names.iter().combinations(3).map(|all| format!("if {} then alert\n", all.iter().join(" and ")));
    let (path, text) = (Path::new("main.rulebase"), format!("finding late, {}\nclass alert\n", names.join(", ")));
    let text = text + "if late and f0 then alert\n" + &rules.collect::<String>();
    let mut workspace = Workspace::new(Arc::new(|_: &Path| Err("there are no files".to_string())));
    workspace.open(path, &text);
    workspace.finish();
    for (rule, expected) in [
        ("f5 and f9 and f30 then alert", Some(Code::RedundantRule)),
        ("f5 and f9 and f30 and f31 then alert", Some(Code::RedundantRule)),
        ("f5 and f9 and f30 then not alert", Some(Code::Contradiction)),
        ("f5 and not f5 then alert", Some(Code::DeadRule)),
        ("late and f1 and not f0 and not f2 then alert", None),
    ] {
        let line = format!("rule new: if {rule}\n");
        workspace.edit(path, text.len()..text.len(), &line);
        workspace.settle();
        workspace.project(path).unwrap().advance(&AtomicBool::new(false));
        assert!(!workspace.project(path).unwrap().is_finished());
        let of_new = |reports: Vec<Report>| reports.into_iter().filter(|it| it.subject.as_deref() == Some("new"));
        let first = of_new(workspace.reports(path)).map(|it| (it.code, it.message)).collect_vec();
        assert_eq!(first.iter().map(|(code, _)| *code).collect_vec(), Vec::from_iter(expected), "{rule}");
        workspace.finish();
        assert_eq!(first, of_new(workspace.reports(path)).map(|it| (it.code, it.message)).collect_vec());
        workspace.edit(path, text.len()..text.len() + line.len(), "");
        workspace.finish();
    }
}

#[test]
fn chains_that_share_their_numbers_die_where_the_ranges_stop_meeting() {
    const NUMBERS: [&str; 2] = ["age", "income"];
    // The longest chains are past what one solver is given at once.
    for (seed, chains, links) in [(1, 20, 10), (2, 20, 10), (3, 2, 300), (4, 300, 8)] {
        let mut rng = Rng::with_seed(seed);
        let highest = if seed % 2 == 0 { 600 } else { 1000 };
        let mut text = "finding age: int 0..1000\nfinding income: int 0..1000\n".to_string();
        text += if highest < 1000 { "constraint: age <= 600 and income <= 600\n" } else { "" };
        let mut expected = Vec::new();
        for chain in 0..chains {
            let (mut ranges, centre) = ([(0, highest); 2], rng.i32(300..620));
            writeln!(text, "finding c{chain}_0\nclass c{chain}_{links}").unwrap();
            for link in 1..=links {
                let (which, slack) = (rng.usize(..2), 280 * (links - link) / links + 1);
                let (low, high) = (centre - slack, centre + slack);
                let (low, high) = if rng.i32(0..3 * links) == 0 { (0, 10) } else { (low, high) };
                ranges[which] = (ranges[which].0.max(low), ranges[which].1.min(high));
                let condition = format!("c{chain}_{} and {} in {low}..{high}", link - 1, NUMBERS[which]);
                writeln!(text, "rule r{chain}_{link}: if {condition} then c{chain}_{link}").unwrap();
                expected.extend(ranges.iter().any(|(low, high)| low > high).then(|| format!("r{chain}_{link}")));
            }
        }
        assert!((1..(chains * links) as usize).contains(&expected.len()), "seed {seed} has no mixture");
        assert_eq!(subjects(&text, Code::DeadRule), expected, "seed {seed}");
    }
}

#[test]
fn a_long_list_of_causes_is_given_whole() {
    let findings = (0..=30).map(|it| format!("f{it}")).join(", ");
    let chain = (0..30).map(|it| format!("constraint: f{it} implies f{}\n", it + 1)).join("");
    let reports = check_text(&format!("finding {findings}\n{chain}constraint: not f30\n"));
    let causes = reports.iter().filter(|report| report.code == Code::DeadValue).map(|report| report.related.len());
    assert_eq!(causes.collect_vec(), (1..=31).rev().collect_vec());
}
