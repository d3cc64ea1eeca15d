//! The report for a terminal.

use std::io::{self, Write};

use rulelens_ide::testing::measures::{Measure, Score};
use rulelens_ide::testing::run::{Outcome, verdict};

use super::{Tested, percent, scores, totals, tuple_score};
use crate::cli::printable;
use crate::files;

const MOST_FAILURES: usize = 20;
const MOST_GAPS: usize = 5;

pub fn text(out: &mut dyn Write, tested: &[Tested], lists_all: bool) -> io::Result<()> {
    for own in tested {
        if tested.len() > 1 {
            writeln!(out, "{}: {}\n", files::shown(own.model.root()), own.measured.run.totals())?;
        }
        for (&measure, score) in &own.measured.run.measures {
            gaps(out, own, measure, score, if lists_all { usize::MAX } else { MOST_GAPS })?;
        }
        if let Some(tuples) = own.tuples.as_ref().filter(|tuples| !tuples.examples.is_empty()) {
            writeln!(out, "{}-way, {} uncovered, such as:", tuples.strength, tuples.uncovered)?;
            tuples.examples.iter().try_for_each(|example| writeln!(out, "  {}", printable(example)))?;
            writeln!(out)?;
        }
        failures(out, own, if lists_all { usize::MAX } else { MOST_FAILURES })?;
    }
    let (scores, totals) = (scores(tested), totals(tested));
    writeln!(out, "{:<26}{:>9}{:>11}{:>12}{:>10}", "measure", "covered", "uncovered", "infeasible", "coverage")?;
    let named = scores.iter().map(|(measure, score)| (measure.to_string(), *score)).chain(tuple_score(tested));
    for (measure, score @ Score { covered, uncovered, infeasible, .. }) in named {
        writeln!(out, "{measure:<26}{covered:>9}{uncovered:>11}{infeasible:>12}{:>10}", percent(score.percent()))?;
    }
    if let undecided @ 1.. = scores.values().map(|score| score.undecided).sum::<usize>() {
        writeln!(
            out,
            "{undecided} of the uncovered were neither shown feasible nor proved infeasible; --prove-all tries longer"
        )?;
    }
    writeln!(out, "\n{totals}: {}", verdict(&totals, &scores))
}

fn gaps(out: &mut dyn Write, tested: &Tested, measure: Measure, score: &Score, most: usize) -> io::Result<()> {
    for (word, count, infeasible) in [("uncovered", score.uncovered, false), ("infeasible", score.infeasible, true)] {
        if count == 0 {
            continue;
        }
        let meaning =
            if infeasible { "it is proved that there is no ok case in which" } else { "there is no test in which" };
        writeln!(out, "{measure}, {count} {word}; {meaning}")?;
        for gap in tested.gaps(measure, infeasible).take(most) {
            writeln!(out, "  {}: {}{}", gap.place, printable(&gap.text), gap.remark())?;
        }
        if count > most {
            writeln!(out, "  … and {} more (--all lists them)", count - most)?;
        }
        writeln!(out)?;
    }
    Ok(())
}

fn failures(out: &mut dyn Write, tested: &Tested, most: usize) -> io::Result<()> {
    let (run, name, mut shown) = (&tested.measured.run, tested.case_namer(), 0);
    for (result, problem) in run.results().filter_map(|result| Some((result, result.problem.as_ref()?))).take(most) {
        let heading = match result.outcome {
            Outcome::Refused => "REFUSED",
            Outcome::NotRun => "NOT RUN",
            _ => "FAILED",
        };
        let (place, actual) = (name(&result.case), &problem.actual);
        let mut text = match &problem.expected {
            Some(expected) => format!("{heading} {place}\n  expected: {expected}\n  actual:   {actual}\n"),
            None => format!("{heading} {place}: {actual}\n"),
        };
        text.extend(problem.why.iter().map(|line| format!("  {line}\n")));
        writeln!(out, "{}", printable(&text))?;
        shown += 1;
    }
    let totals = run.totals();
    match totals.failed + totals.refused + totals.not_run - shown {
        0 => Ok(()),
        more => writeln!(
            out,
            "… and {more} more that did not pass{}\n",
            if most == usize::MAX { "" } else { " (--all lists them)" }
        ),
    }
}
