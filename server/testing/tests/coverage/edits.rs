//! What path counts and the last run say after edits.

use std::path::Path;
use std::sync::Arc;

use fastrand::Rng;
use itertools::Itertools;
use rulelens_model::graph::{PathCounts, Target};
use rulelens_model::{Changes, RuleBase};
use rulelens_testing::run::{Figures, LastRun, Run, StoreError};

use crate::support::{Project, json_lines, random_bases};

fn retype(project: &mut Project, text: &str) -> Changes {
    project.text = text.into();
    let root = project.program.root().clone();
    project.program.set_text(&root, text);
    project.program.update(|_: &Path| Err(String::new()))
}

fn summary(base: &RuleBase, counts: &mut PathCounts, last: &LastRun) -> Vec<String> {
    let names = base.names().map(|(name, _)| format!("{} {}", base.text(name), counts.to(base, &Target::Name(name))));
    let rules = base.items_in_order(|item| item.as_rule().is_some());
    names.sorted().chain(rules.into_iter().map(|rule| format!("{:?}", last.figures(base, rule)))).collect()
}

#[test]
fn after_any_edits_all_is_as_after_a_fresh_start() {
    let mut rng = Rng::with_seed(3);
    for (reference, mut project) in random_bases(80) {
        let run = Arc::new(project.run(&[&json_lines(&reference, &reference.cases())]));
        let (mut counts, mut last) = (PathCounts::default(), LastRun::new(project.base(), run.clone()));
        let original = project.text.lines().map(String::from).collect_vec();
        let before = summary(project.base(), &mut counts, &last);
        let mut lines = original.clone();
        for step in 0..8 {
            match rng.u8(..3) {
                _ if step == 7 => lines = original.clone(),
                0 if lines.len() > 1 => _ = lines.remove(rng.usize(..lines.len())),
                _ => lines.insert(rng.usize(..=lines.len()), rng.choice(&original).unwrap().clone()),
            }
            let changes = retype(&mut project, &lines.join("\n"));
            counts.update(project.base(), &changes);
            last.update(project.base(), &changes);
            let fresh = Project::new(&project.text);
            let expected = summary(fresh.base(), &mut PathCounts::default(), &LastRun::new(fresh.base(), run.clone()));
            assert_eq!(summary(project.base(), &mut counts, &last), expected, "{}", project.text);
        }
        assert_eq!(summary(project.base(), &mut counts, &last), before);
    }
}

const RULES: &str = "finding a, b, c
class x, y
rule first_step: if a then h
rule second_step: if h and b then x
rule apart: if c then y
test of_x: given a, b expect x
test of_y: given c expect y
";

/// The freshness of each rule, and the tests that are affected.
fn after(text: &str) -> String {
    let mut project = Project::new(RULES);
    let mut last = LastRun::new(project.base(), Arc::new(project.run(&[])));
    let changes = retype(&mut project, text);
    let base = project.base();
    last.update(base, &changes);
    let label = |id| base.item(id).label.clone().unwrap();
    let rules =
        base.items_in_order(|item| item.as_rule().is_some()).into_iter().map(|rule| match last.figures(base, rule) {
            Figures::Fresh(figures) => format!("{} {}", label(rule), figures.fired()),
            Figures::Stale(_) => format!("{} stale", label(rule)),
            Figures::Unknown => format!("{} new", label(rule)),
        });
    format!(
        "{}; {}",
        rules.sorted().join(", "),
        last.affected(&project.program).suite.tests.into_iter().map(label).join(", ")
    )
}

#[test]
fn moving_and_reformatting_keep_the_figures() {
    let moved = RULES.lines().rev().join("\n").replace("if h and b", "IF (h)\n   and b # both\n");
    assert_eq!(after(&moved), "apart 1, first_step 1, second_step 1; ");
}

#[test]
fn changing_a_rule_or_what_it_depends_on_makes_them_stale() {
    assert_eq!(after(&RULES.replace("h and b", "h or b")), "apart 1, first_step 1, second_step stale; of_x");
    assert_eq!(
        after(&RULES.replace("if a then", "if not a then")),
        "apart 1, first_step stale, second_step stale; of_x"
    );
    assert_eq!(
        after(&format!("{RULES}rule more: if b and c then h")),
        "apart 1, first_step 1, more new, second_step stale; of_x"
    );
}

#[test]
fn a_new_constraint_or_a_possible_conflict_affects_every_test() {
    assert!(after(&format!("{RULES}constraint: not c")).ends_with("; of_x, of_y"));
    assert!(after(&format!("{RULES}rule against: if c and a then not x")).ends_with("; of_x, of_y"));
}

#[test]
fn a_damaged_or_newer_stored_run_is_refused() {
    let (run, path) = (Project::new(RULES).run(&[]), Path::new("/rules/main.rulebase"));
    let stored = String::from_utf8(run.encode(path).unwrap()).unwrap();
    let decode = |text: &str| Run::decode(text.as_bytes(), path);
    assert_eq!(decode(&stored), Ok(run));
    assert_eq!(decode(&stored[..stored.len() - 9]), Err(StoreError::Damaged));
    assert_eq!(decode(&stored.replace("\"counted\":2", "\"counted\":3")), Err(StoreError::Damaged));
    assert_eq!(decode(&stored.replace("\"version\":1", "\"version\":2")), Err(StoreError::OtherVersion(2)));
}

/// `version-1.json` is what release 0.1.0 stored for these rules. Never write it anew.
#[test]
fn a_run_that_a_release_stored_opens_whole_and_is_still_fresh() {
    let project = Project::new(include_str!("stored/main.rulebase"));
    let run = Run::decode(include_bytes!("stored/version-1.json"), Path::new("/moved/main.rulebase")).unwrap();
    assert_eq!(run.totals().to_string(), "4 passed, 1 failed");
    assert_eq!(run.tables[0].path, Path::new("/moved/cases.csv"));
    let (base, last) = (project.base(), LastRun::new(project.base(), Arc::new(run)));
    let rules = base.items_in_order(|item| item.as_rule().is_some());
    let fired = rules.iter().map(|&rule| last.fresh(rule).map(|figures| figures.fired())).collect_vec();
    assert_eq!(fired, [4, 1, 4, 0, 1, 1, 0].map(Some));
    assert!(base.names().all(|(name, _)| last.name(name).is_some()));
    assert_eq!(last.affected(&project.program).suite.tests, []);
}
