//! The source, with how often each rule fired and which conditions were never true.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;

use ropey::Rope;
use rulelens_ide::coverage::rule_coverage;

use super::{Tested, escape};
use crate::files;

#[derive(Default)]
struct Notes {
    /// By line, from 1.
    lines: BTreeMap<usize, Line>,
    /// Where each condition that was never true starts and ends.
    never_true: BTreeMap<usize, usize>,
}

#[derive(Default)]
struct Line {
    /// For each rule that starts here.
    fired: Vec<u64>,
    shade: Shade,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Shade {
    #[default]
    Hit,
    Partial,
    Missed,
}

pub(super) fn write(out: &mut dyn Write, Tested { model, measured, .. }: &Tested) -> io::Result<()> {
    let mut notes = BTreeMap::<_, Notes>::new();
    for coverage in rule_coverage(model.base(), &measured.run) {
        let rule = model.base().item(coverage.rule);
        let Some(at) = model.location(rule.span) else { continue };
        let own = notes.entry(at.place.file.clone()).or_default();
        let shade = match coverage.fired {
            0 => Shade::Missed,
            _ if coverage.covered_conditions() < coverage.conditions.len() => Shade::Partial,
            _ => Shade::Hit,
        };
        own.lines.entry(at.start().line).or_default().fired.push(coverage.fired);
        for line in at.start().line..=at.end().line {
            let line = own.lines.entry(line).or_default();
            line.shade = line.shade.max(shade);
        }
        let never_true = coverage.conditions.iter().filter(|(_, count)| *count == 0);
        let places = never_true.filter_map(|(node, _)| model.locate(rule.nodes[*node].span));
        own.never_true.extend(places.filter(|it| it.file == at.place.file).map(|it| (it.bytes.start, it.bytes.end)));
    }
    writeln!(out, r#"<h2>Source</h2><p class="quiet key">Beside each rule stands the number of cases that fired it."#)?;
    writeln!(
        out,
        r#"<span class="hit">covered</span> <span class="partial">fired, with a condition <mark>never true</mark></span> <span class="missed">never fired</span></p>"#
    )?;
    notes.iter().try_for_each(|(path, notes)| model.text(path).map_or(Ok(()), |text| file(out, path, text, notes)))
}

fn file(out: &mut dyn Write, path: &Path, text: &Rope, notes: &Notes) -> io::Result<()> {
    writeln!(out, r#"<h3>{}</h3><table class="source">"#, escape(&files::shown(path)))?;
    let mut start = 0;
    for (line, number) in text.lines().zip(1..).filter(|(line, _)| line.len_bytes() > 0) {
        let (content, note) = (String::from(line), notes.lines.get(&number));
        let class = match note.map(|note| note.shade) {
            Some(Shade::Hit) => r#" class="hit""#,
            Some(Shade::Partial) => r#" class="partial""#,
            Some(Shade::Missed) => r#" class="missed""#,
            None => "",
        };
        let fired = note.map(|note| itertools::join(&note.fired, ", ")).unwrap_or_default();
        write!(out, "<tr{class}><td>{number}</td><td>{fired}</td><td>")?;
        let (shown, mut written) = (content.trim_end_matches(['\r', '\n']), 0);
        for mark in marks(notes, start..start + shown.len()) {
            let mark = mark.start.max(written)..mark.end.max(written);
            write!(out, "{}<mark>{}</mark>", escape(&shown[written..mark.start]), escape(&shown[mark.clone()]))?;
            written = mark.end;
        }
        writeln!(out, "{}</td></tr>", escape(&shown[written..]))?;
        start += content.len();
    }
    writeln!(out, "</table>")
}

/// The marked stretches of a line, counted from its start.
fn marks(notes: &Notes, line: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let running_on = notes.never_true.range(..line.start).next_back().filter(|(_, end)| **end > line.start);
    let within = running_on.into_iter().chain(notes.never_true.range(line.clone()));
    within.map(move |(&start, &end)| start.max(line.start) - line.start..end.min(line.end) - line.start)
}
