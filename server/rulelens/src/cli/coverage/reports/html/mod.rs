//! One page that needs no script and nothing else.

mod heat_map;
mod source;

use std::io::{self, Write};

use rulelens_ide::testing::measures::{Measure, Score};

use super::{Tested, escape, percent};
use crate::files;

const MOST_FAILURES: usize = 100;
const MOST_GAPS: usize = 500;

pub fn html(out: &mut dyn Write, tested: &[Tested]) -> io::Result<()> {
    let title =
        if let [only] = tested { files::shown(only.model.root()) } else { format!("{} rule bases", tested.len()) };
    writeln!(out, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">")?;
    writeln!(
        out,
        r#"<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">"#
    )?;
    writeln!(out, r#"<meta name="viewport" content="width=device-width, initial-scale=1">"#)?;
    writeln!(
        out,
        "<title>Coverage of {}</title>\n<style>\n{}</style>\n</head>\n<body>",
        escape(&title),
        include_str!("page.css")
    )?;
    for own in tested {
        let run = &own.measured.run;
        writeln!(out, "<h1>{}</h1>", escape(&files::shown(own.model.root())))?;
        writeln!(out, r#"<p class="verdict">{}</p><p class="quiet">{}</p>"#, escape(&run.verdict()), run.totals())?;
        measures(out, own)?;
        failures(out, own)?;
        gaps(out, own)?;
        heat_map::write(out, own)?;
        source::write(out, own)?;
    }
    writeln!(out, "</body>\n</html>")
}

fn measures(out: &mut dyn Write, tested: &Tested) -> io::Result<()> {
    writeln!(
        out,
        r#"<h2>Measures</h2><table class="measures"><tr><th>Measure</th><th>Counts</th><th colspan="2">Coverage</th>"#
    )?;
    writeln!(out, r#"<th class="n">Covered</th><th class="n">Uncovered</th><th class="n">Infeasible</th></tr>"#)?;
    for (measure, score @ Score { covered, uncovered, infeasible, .. }) in &tested.measured.run.measures {
        let share = percent(score.percent());
        write!(out, r#"<tr><th><code>{measure}</code></th><td class="quiet">{}</td>"#, measure.noun())?;
        write!(out, r#"<td><div class="bar"><div style="width:{share}"></div></div></td><td class="n">{share}</td>"#)?;
        writeln!(
            out,
            r#"<td class="n">{covered}</td><td class="n">{uncovered}</td><td class="n">{infeasible}</td></tr>"#
        )?;
    }
    writeln!(
        out,
        r#"</table><p class="quiet">Percentages leave out the infeasible: what is proved that no ok case covers.</p>"#
    )
}

fn failures(out: &mut dyn Write, tested: &Tested) -> io::Result<()> {
    let (run, name) = (&tested.measured.run, tested.case_namer());
    let unread =
        run.tables.iter().filter_map(|table| Some((files::shown(&table.path), table.fault.clone()?, String::new())));
    let failed = run.results().filter_map(|result| {
        let problem = result.problem.as_ref()?;
        Some((name(&result.case), problem.to_string(), problem.why.join("\n")))
    });
    let mut problems = unread.chain(failed).peekable();
    if problems.peek().is_some() {
        writeln!(out, "<h2>What did not pass</h2>")?;
    }
    for (place, problem, why) in problems.by_ref().take(MOST_FAILURES) {
        let why = if why.is_empty() { why } else { format!("<pre>{}</pre>", escape(&why)) };
        writeln!(out, r#"<div class="failure"><b>{}</b>: {}{why}</div>"#, escape(&place), escape(&problem))?;
    }
    problems.next().map_or(Ok(()), |_| writeln!(out, r#"<p class="quiet">These are the first {MOST_FAILURES}.</p>"#))
}

fn gaps(out: &mut dyn Write, tested: &Tested) -> io::Result<()> {
    let kinds =
        |(&measure, score): (&Measure, &Score)| [(measure, score.uncovered, false), (measure, score.infeasible, true)];
    let lists = tested.measured.run.measures.iter().flat_map(kinds).filter(|(_, count, _)| *count > 0);
    for (place, (measure, count, infeasible)) in lists.enumerate() {
        let (heading, word) = (
            if place == 0 { "<h2>What remains</h2>" } else { "" },
            if infeasible { "infeasible" } else { "uncovered" },
        );
        writeln!(out, "{heading}<details><summary><code>{measure}</code>: {count} {word}</summary><ul>")?;
        for gap in tested.gaps(measure, infeasible).take(MOST_GAPS) {
            let (text, place) = (escape(&gap.text), escape(&gap.place));
            writeln!(out, r#"<li>{}{} <span class="quiet">{place}</span></li>"#, with_code(&text), gap.remark())?;
        }
        if count > MOST_GAPS {
            writeln!(out, r#"<li class="quiet">and {} more</li>"#, count - MOST_GAPS)?;
        }
        writeln!(out, "</ul></details>")?;
    }
    Ok(())
}

/// Sets what stands between backticks in escaped text as code.
fn with_code(escaped: &str) -> String {
    let piece =
        |(place, piece): (usize, &str)| if place % 2 == 1 { format!("<code>{piece}</code>") } else { piece.into() };
    escaped.split('`').enumerate().map(piece).collect()
}
