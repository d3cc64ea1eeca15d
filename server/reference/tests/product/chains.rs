//! Faults at the end of a chain that is far longer than any one solver is given.

use std::fmt::Write;
use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use rulelens_ide::engine::{Batch, Facts, Schedule, Status};
use rulelens_ide::model::{Code, Given};
use rulelens_ide::{Model, Report, Workspace, check_text};

const LENGTH: usize = 1500;

/// Every tenth link needs a finding of its own.
fn chain(first: &str) -> String {
    let mut text = format!("finding start, late\nclass done\nrule r0: if {first} then step0\n");
    for link in 1..=LENGTH {
        let needs = if link % 10 == 0 { format!(" and gate{link}") } else { String::new() };
        writeln!(text, "rule r{link}: if step{}{needs} then step{link}", link - 1).unwrap();
    }
    let gates = (10..=LENGTH).step_by(10).map(|link| format!("gate{link}")).join(", ");
    text + &format!("finding {gates}\nrule finish: if step{LENGTH} and late then done\n")
}

fn summary(reports: &[Report]) -> Vec<(Code, Option<String>)> {
    reports.iter().map(|report| (report.code, report.subject.clone())).collect()
}

#[test]
fn a_contradiction_at_the_end_has_a_witness_that_runs() {
    let text = chain("start") + "rule veto: if late then not done\n";
    let reports = check_text(&text);
    assert_eq!(summary(&reports), [(Code::Contradiction, Some("veto".into()))]);
    let model = Model::from_text(&text);
    let base = model.base();
    let witness = reports[0].witness.as_ref().unwrap().0.iter();
    let case = witness
        .map(|(name, values)| Given { name: base.lookup(name).unwrap(), values: values.iter().cloned().collect() });
    let (schedule, mut batch) = (Schedule::new(base), Batch::default());
    assert_eq!(batch.load(base, &schedule, &[case.collect_vec()]), []);
    assert_eq!(batch.run(base, &schedule).of(0), Ok(Status::Conflict));
    assert_eq!(batch.column(base.lookup("done").unwrap()).in_lane(0).count(), 2);
}

#[test]
fn a_condition_that_the_far_end_settles_is_found() {
    let reports = check_text(&(chain("start") + &format!("rule never: if step{LENGTH} and not start then done\n")));
    assert_eq!(summary(&reports), [(Code::DeadRule, Some("never".into()))]);
}

#[test]
fn every_rule_of_a_dead_chain_points_to_the_first() {
    let reports = check_text(&chain("start and not start"));
    let dead = reports.iter().filter(|report| report.code == Code::DeadRule).collect_vec();
    assert_eq!(dead.len(), LENGTH + 2);
    assert!(dead[1..].iter().all(|report| report.related[0].subject.as_deref() == Some("r0")));
}

#[test]
fn a_loop_round_the_whole_chain_says_that_its_rules_are_not_judged() {
    let reports = check_text(&(chain("start") + &format!("rule back: if step{LENGTH} then step0\n")));
    assert_eq!(reports.iter().map(|report| report.code).sorted().collect_vec(), [Code::Cycle, Code::Undecided]);
}

#[test]
fn edits_of_a_large_rule_base_end_where_a_fresh_open_does() {
    let (path, mut text) = (Path::new("main.rulebase"), chain("start"));
    let mut workspace = Workspace::new(Arc::new(|_: &Path| Err("there are no files".to_string())));
    workspace.open(path, &text);
    let edits = [
        ("rule r700:", "rule twin: if step699 and gate700 then step700\nrule r700:", Some(Code::RedundantRule)),
        ("if step699 and gate700", "if step699 and gaet700", Some(Code::DanglingCondition)),
        ("gaet700 then step700", "gate700 then not step700", Some(Code::Contradiction)),
        ("rule finish:", "constraint: not gate1400\nrule finish:", Some(Code::DeadRule)),
        ("constraint: not gate1400\n", "", Some(Code::Contradiction)),
        ("rule twin: if step699 and gate700 then not step700\n", "", None),
    ];
    for (old, new, expected) in edits {
        let at = text.find(old).unwrap();
        workspace.edit(path, at..at + old.len(), new);
        text.replace_range(at..at + old.len(), new);
        workspace.finish();
        let found = summary(&workspace.reports(path));
        assert_eq!(found, summary(&check_text(&text)), "after {new:?}");
        assert!(expected.map_or(found.is_empty(), |code| found.iter().any(|(other, _)| *other == code)), "{found:?}");
    }
}

#[test]
fn names_that_were_typed_and_deleted_do_not_pile_up() {
    let (path, start) =
        (Path::new("main.rulebase"), "finding fever\nclass flu\nrule r: if fever then flu\nrule s: if ");
    let mut workspace = Workspace::new(Arc::new(|_: &Path| Err("there are no files".to_string())));
    workspace.open(path, &format!("{start}n0000 then flu\n"));
    for number in 1..3000 {
        workspace.edit(path, start.len()..start.len() + 5, &format!("n{number:04}"));
        workspace.finish();
        let dangling = workspace.reports(path).into_iter().filter(|report| report.code == Code::DanglingCondition);
        assert!(dangling.exactly_one().unwrap().message.contains(&format!("n{number:04}")));
    }
    assert!(workspace.project(path).unwrap().model().base().names_ever_mentioned() < 1100);
}
