//! Counting and listing execution paths.

use std::ops::ControlFlow;

use itertools::Itertools;
use rulelens_model::graph::{Count, Graph, PathCounts, Target, overlaps};
use rulelens_model::{NameId, Role};
use rulelens_reference::Paths;
use rulelens_testing::measures::Standing;
use rulelens_testing::paths::{Path, list};

use crate::support::{Project, json_lines, random_bases};

fn listed(project: &Project, tables: &[&str], classes: &[NameId]) -> Vec<Path> {
    let mut paths = Vec::new();
    for &class in classes {
        let tell = |path| {
            paths.push(path);
            ControlFlow::Continue(())
        };
        project.with(tables, |context, suite| list(context, suite, (class, None), usize::MAX, tell)).unwrap();
    }
    paths
}

fn exact(count: usize) -> Count {
    Count::Exact(count.into())
}

#[test]
fn listed_paths_match_the_counts_and_are_feasible_just_when_some_case_takes_them() {
    let mut standings = Vec::new();
    for (reference, project) in random_bases(200) {
        let Some(total) = Paths::new(&reference).total().filter(|&total| total < 300) else { continue };
        let (base, mut counts) = (project.base(), PathCounts::default());
        let classes = base.names_with_role(Role::Class);
        let (proved, tried) = (
            listed(&project, &[], &classes),
            listed(&project, &[&json_lines(&reference, &reference.cases())], &classes),
        );
        assert_eq!((proved.len() as u128, counts.total(base)), (total, exact(proved.len())), "{}", project.text);
        for (proved, tried) in proved.iter().zip(&tried) {
            let expected = if tried.standing == Standing::Covered { Standing::Feasible } else { Standing::Infeasible };
            assert_eq!(proved.standing, expected, "{proved:?} in\n{}", project.text);
            standings.push(expected);
        }
        for (rule, _) in base.items().filter(|(_, item)| !item.conclusions().is_empty()) {
            let using = proved.iter().filter(|path| path.rules.contains(&rule)).count();
            assert_eq!(counts.through(base, &Target::Item(rule)), exact(using), "{}", project.text);
        }
        for finding in base.names_with_role(Role::Finding) {
            let using = proved.iter().filter(|path| path.findings.contains(&finding)).count();
            assert_eq!(counts.through(base, &Target::Name(finding)), exact(using), "{}", project.text);
        }
    }
    assert_eq!(standings.iter().sorted().dedup().count(), 2);
}

#[test]
fn barrs_examples() {
    let five = Project::new(include_str!("../../../../examples/five-paths.rulebase"));
    assert_eq!(PathCounts::default().total(five.base()), exact(5));
    let project = Project::new(include_str!("../../../../examples/overlap.rulebase"));
    assert_eq!(PathCounts::default().total(project.base()), exact(469));
    let overlaps = overlaps(project.base(), &Graph::new(project.base())).unwrap();
    let table = overlaps.iter().map(|row| (0..5).map(|column| row.percent(column)).join(" ")).collect_vec();
    let expected =
        ["0 0 0 22.22 22.22", "0 0 16.67 16.67 16.67", "0 9.09 0 0 0", "18.18 9.09 0 0 36.36", "28.57 14.29 0 57.14 0"];
    assert_eq!(table, expected);
}

#[test]
fn large_counts_are_exact_and_runaway_ones_are_refused() {
    let names = (0..400).map(|index| format!("f{index}")).join(", ");
    let wide = Project::new(&format!("finding {names}\nclass c\nif 200 of ({names}) then c"));
    let digits = PathCounts::default().total(wide.base()).to_string();
    assert_eq!((&digits[..20], digits.len()), ("10295250013541443297", 120));
    let squares = (0..60).map(|index| format!("if h{index} and h{index} then h{}\n", index + 1)).join("");
    let deep = Project::new(&format!("finding a, b\nclass h60\nif a or b then h0\n{squares}"));
    assert_eq!(PathCounts::default().total(deep.base()), Count::TooMany);
}

#[test]
fn a_long_chain_needs_no_stack() {
    let chain = (0..20_000).map(|index| format!("if h{index} then h{}\n", index + 1)).join("");
    let project = Project::new(&format!("finding h0\nclass h20000\n{chain}test all: given h0 expect h20000"));
    let (base, mut counts) = (project.base(), PathCounts::default());
    assert_eq!(counts.through(base, &Target::Name(base.lookup("h1").unwrap())), exact(1));
    assert_eq!(listed(&project, &[], &base.names_with_role(Role::Class))[0].rules.len(), 20_000);
}
