//! Hundreds of rules, deep enough that few random cases reach them, on findings few enough to try every case.

use std::fmt::Write;

use fastrand::Rng;
use itertools::Itertools;
use rulelens_ide::check_text;
use rulelens_ide::model::Code;

const FINDINGS: usize = 16;
const HYPOTHESES: usize = 100;
const WORDS: usize = (1 << FINDINGS) / 64;

/// One bit for each case.
type Cases = Vec<u64>;

/// A finding or, past those, a hypothesis; and whether it must hold.
type Test = (usize, bool);

fn all_of<'a>(truths: &[Cases], valid: &Cases, tests: impl IntoIterator<Item = &'a Test>) -> Cases {
    tests.into_iter().fold(valid.clone(), |cases, &(name, holds)| {
        cases.iter().zip(&truths[name]).map(|(word, truth)| word & if holds { *truth } else { !truth }).collect()
    })
}

fn any_of<'a>(sets: impl IntoIterator<Item = &'a Cases>) -> Cases {
    sets.into_iter().fold(vec![0; WORDS], |any, set| any.iter().zip(set).map(|(a, b)| a | b).collect())
}

#[test]
fn dead_and_redundant_rules_and_conditions_are_those_that_every_case_shows() {
    for seed in 0..4 {
        let mut rng = Rng::with_seed(seed);
        let word = |finding, word: usize| (0..64).map(|bit| ((word * 64 + bit) as u64 >> finding & 1) << bit).sum();
        let mut truths: Vec<Cases> = (0..FINDINGS).map(|it| (0..WORDS).map(|at| word(it, at)).collect()).collect();
        let mut text = format!("finding {}\n", (0..FINDINGS).map(|it| format!("n{it}")).join(", "));
        let mut valid = vec![u64::MAX; WORDS];
        for premise in (0..seed as usize % 4).map(|it| 3 * it) {
            writeln!(text, "constraint: n{premise} implies n{}", premise + 1).unwrap();
            valid = any_of(&[(premise, false), (premise + 1, true)].map(|test| all_of(&truths, &valid, &[test])));
        }
        let mut expected = Vec::new();
        for name in FINDINGS..FINDINGS + HYPOTHESES {
            let mut rule = || {
                let findings = rng.choose_multiple(0..FINDINGS, 2).into_iter().map(|it| (it, rng.u8(..5) > 0));
                let findings = findings.collect_vec();
                let earlier = rng.choose_multiple(name.saturating_sub(12).max(FINDINGS)..name, 2);
                [findings, earlier.into_iter().map(|it| (it, rng.u8(..12) > 0)).collect()].concat()
            };
            let rules = [rule(), rule(), rule()];
            let firing = rules.iter().map(|tests| all_of(&truths, &valid, tests)).collect_vec();
            let concluded = any_of(&firing);
            let mut kept = vec![0, 1, 2];
            for (number, tests) in rules.iter().enumerate().rev() {
                let label = format!("r{name}_{number}");
                if firing[number] == any_of([]) {
                    expected.push((label, Code::DeadRule));
                } else if any_of(kept.iter().filter(|&&it| it != number).map(|&it| &firing[it])) == concluded {
                    kept.retain(|&it| it != number);
                    expected.push((label, Code::RedundantRule));
                } else {
                    let mut left = tests.clone();
                    for test in tests.iter().rev() {
                        let others = left.iter().copied().filter(|other| other != test).collect_vec();
                        if !others.is_empty() && all_of(&truths, &valid, &others) == firing[number] {
                            left = others;
                            expected.push((label.clone(), Code::RedundantCondition));
                        }
                    }
                }
            }
            for (number, tests) in rules.iter().enumerate() {
                let mut tests = tests.iter().map(|(it, holds)| format!("{}n{it}", if *holds { "" } else { "not " }));
                writeln!(text, "rule r{name}_{number}: if {} then n{name}", tests.join(" and ")).unwrap();
            }
            truths.push(concluded);
        }
        let codes = [Code::DeadRule, Code::RedundantRule, Code::RedundantCondition, Code::Undecided];
        let found = check_text(&text).into_iter().filter(|report| codes.contains(&report.code));
        let found = found.map(|report| (report.subject.unwrap_or_default(), report.code)).sorted().collect_vec();
        assert!(expected.iter().map(|(_, code)| code).unique().count() >= 2, "seed {seed} has too few faults");
        assert_eq!(found, expected.into_iter().sorted().collect_vec(), "seed {seed}");
    }
}
