//! Measuring, generating and selecting.

use std::collections::BTreeSet;
use std::path::Path;

use fastrand::Rng;
use itertools::Itertools;
use rulelens_formats::cases::Separator;
use rulelens_testing::generate::{cover, write_table};
use rulelens_testing::measures::Measure;
use rulelens_testing::select::select;

use crate::brute::Brute;
use crate::support::{Project, json_lines, random_bases};

pub fn generated(project: &Project, tables: &[&str], measure: Measure) -> String {
    let cases = project.with(tables, |context, suite| cover(context, suite, &[measure], 0)).unwrap().cases;
    let mut table = Vec::new();
    write_table(project.base(), &cases, Separator::Comma, &mut table).unwrap();
    String::from_utf8(table).unwrap()
}

#[test]
fn every_measure_equals_brute_force() {
    let (mut rng, mut kinds) = (Rng::with_seed(1), BTreeSet::new());
    for (base, project) in random_bases(300) {
        let cases = base.cases();
        let suite: BTreeSet<usize> = (0..rng.usize(1..6)).map(|_| rng.usize(..cases.len())).collect();
        let run = project.run(&[&json_lines(&base, suite.iter().map(|&case| &cases[case]))]);
        assert_eq!(run.totals().refused, 0, "{:?}", run.tables);
        assert_eq!(run.measures, Brute::new(&base, &cases).scores(&suite), "{suite:?} of\n{}", project.text);
        for (measure, score) in run.measures {
            let counts = [score.covered, score.uncovered, score.infeasible];
            kinds.extend(counts.into_iter().positions(|count| count > 0).map(|kind| (measure, kind)));
        }
    }
    assert_eq!(kinds.len(), 3 * Measure::ALL.len(), "each measure is seen covered, uncovered and infeasible");
}

#[test]
fn generated_suites_pass_and_cover_all_that_is_feasible_with_no_case_to_spare() {
    for ((base, project), measure) in random_bases(210).zip(Measure::ALL.into_iter().cycle()) {
        let cases = base.cases();
        let own = json_lines(&base, cases.last());
        let table = generated(&project, &[&own], measure);
        let run = project.run(&[&own, &table]);
        let everything = Brute::new(&base, &cases).scores(&(0..cases.len()).collect());
        assert_eq!(run.measures[&measure], everything[&measure], "{measure} of\n{}\n{table}", project.text);
        assert_eq!(run.tables[1].totals.passed as usize, table.lines().count() - 1, "{}\n{table}", project.text);
        if let Some((shorter, _)) = table.trim_end().rsplit_once('\n') {
            assert!(project.run(&[&own, shorter]).measures[&measure].uncovered > 0, "{measure} of\n{}", project.text);
        }
    }
}

#[test]
fn a_large_rule_base_is_covered_by_simulation_and_partial_cases() {
    let module = |m| {
        format!(
            "finding a{m}, b{m}, c{m}\nfinding n{m}: int 0..999\nclass k{m}: x | y\nconstraint: not (a{m} and c{m})\n\
             if a{m} and n{m} = {m} or b{m} and not a{m} then h{m}\nif h{m} and not c{m} then k{m} = x\n\
             if c{m} or n{m} > 900 then k{m} = y\nif a{m} and c{m} then h{m}\n"
        )
    };
    let project = Project::new(&(0..200).map(module).join(""));
    let table = generated(&project, &[], Measure::AllEdges);
    let run = project.run(&[&table]);
    let score = run.measures[&Measure::AllEdges];
    assert_eq!((score.uncovered, score.infeasible, run.totals().failed), (0, 200 * 3, 0));
    assert!(table.lines().count() < 40, "{} cases", table.lines().count() - 1);
}

#[test]
fn generated_numbers_lie_at_the_boundaries() {
    let project = Project::new("finding age: int 0..120\nclass adult\nif age >= 18 then adult");
    let table = generated(&project, &[], Measure::Mcdc);
    assert_eq!(table.lines().sorted().collect_vec(), ["17,ok,no", "18,ok,yes", "age,status,adult"]);
}

#[test]
fn a_selection_keeps_all_of_the_pools_coverage() {
    let (mut pooled, mut kept) = (0, 0);
    for (base, project) in random_bases(120) {
        let cases = base.cases();
        let pool = json_lines(&base, &cases);
        let selection = project.with(&[&pool], |context, _| select(context, Path::new("0"))).unwrap();
        let (brute, chosen) = (Brute::new(&base, &cases), selection.rows.iter().map(|&row| row as usize - 1).collect());
        assert_eq!(brute.scores(&chosen), brute.scores(&(0..cases.len()).collect()), "{}", project.text);
        (pooled, kept) = (pooled + cases.len(), kept + chosen.len());
    }
    assert!(kept * 5 < pooled, "{kept} of {pooled}");
}
