//! What passes, and what counts for coverage.

use itertools::Itertools;
use rulelens_testing::run::{RuleFigures, Run, TableResult};

use crate::support::Project;

const RULES: &str = "finding a, b, c, d
class yes_no
optional class level: low | high
class extras: set of p | q
rule r1: if a then yes_no, level = low, extras = p
rule r2: if b then level = high, extras = q
rule r3: if c then step
rule r4: if step then bad
constraint sound: not bad
";

fn outcomes(run: &Run) -> String {
    run.results().map(|result| result.outcome).join(", ")
}

#[test]
fn inline_tests() {
    let tests = "test t1: given a expect yes_no
        test t2: given b expect yes_no or level = low
        test t3: given d
        test t4: given a, b expect yes_no
        test t5: given c expect true
        test t6: given d expect invalid";
    let run = Project::new(&format!("{RULES}{tests}")).run(&[]);
    assert_eq!(outcomes(&run), "passed, failed, inconclusive, failed, failed, failed");
    let problems = run.results().filter_map(|result| result.problem.as_ref()).map(ToString::to_string).collect_vec();
    let expected = [
        "expected yes_no or level = low, but got not yes_no, level = high",
        "expected yes_no, but got conflict: level = (high, low)",
        "expected true, but got invalid: it breaks `sound`",
        "expected an invalid case, but got an ok case",
    ];
    assert_eq!(problems, expected);
    assert_eq!((run.counted, run.rules.iter().map(RuleFigures::fired).collect_vec()), (4, vec![1, 1, 0, 0]));
}

#[test]
fn an_expectedly_invalid_case_covers_only_the_rules_that_made_it_so() {
    let run = Project::new(&format!("{RULES}test t: given a, c expect invalid")).run(&[]);
    assert_eq!(run.rules.iter().map(RuleFigures::fired).collect_vec(), [0, 0, 1, 1]);
}

#[test]
fn rows() {
    let table = "a,b,c,status,yes_no,level,extras
        x,,,,yes,low,p
        ,x,,,no,high,q
        0,,,,-,-,-
        x,,,,,,
        x,,,ok,,,
        ,,x,invalid,yes,,
        x,,,,no,,
        x,,,,,-,
        x,,,,,,p; q
        x,x,,conflict,,,
        maybe,,,,no,,";
    let expected = "passed, passed, passed, inconclusive, passed, passed, failed, failed, failed, failed, refused";
    assert_eq!(outcomes(&Project::new(RULES).run(&[table])), expected);
}

#[test]
fn a_long_table_is_counted_in_full_and_listed_in_part() {
    let rows = (0..5000).map(|row| if row == 4321 { "1,no" } else { ["1,yes", "0,no"][row % 2] }).join("\n");
    let run = Project::new(RULES).run(&[&format!("a,yes_no\n{rows}")]);
    assert_eq!((run.totals().passed, run.totals().failed, run.rules[0].fired()), (4999, 1, 2501));
    assert_eq!(run.tables[0].rows.len(), TableResult::MAX_LISTED + 1);
    assert_eq!(run.tables[0].rows[TableResult::MAX_LISTED].case.row, Some((0, 4323)));
    let listed = run.rules[0].cases.iter().map(|&case| run.cases[case as usize].row.unwrap().1);
    assert!(listed.eq((2..).step_by(2).take(200)));
}
