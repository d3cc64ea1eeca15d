//! Diagnostics and diffs for a terminal.

use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};
use anstream::stream::RawStream;
use anstream::{AutoStream, ColorChoice};
use itertools::Itertools;
use rulelens_ide::model::Severity;
use rulelens_ide::{Location, Report, counted};
use similar::TextDiff;

use crate::files;

/// Says what to call a file.
pub type Namer<'a> = &'a (dyn Fn(&Path) -> String + Sync);

/// Marks this many lines apart share one excerpt.
const NEARBY_LINES: usize = 20;
/// More would bury the message.
const MOST_RELATED: usize = 12;

pub fn renderer(stream: &impl RawStream) -> Renderer {
    if AutoStream::choice(stream) == ColorChoice::Never { Renderer::plain() } else { Renderer::styled() }
}

pub fn failure(message: &str) -> String {
    Renderer::styled().render(&[Group::with_title(Level::ERROR.primary_title(message))])
}

/// As rustc would show it.
pub fn report(renderer: &Renderer, report: &Report, name: Namer) -> String {
    let level = match report.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Info => Level::INFO,
        Severity::Hint => Level::HELP.with_name("hint"),
    };
    let mut excerpts = vec![vec![(&report.at, None)]];
    for related in report.related.iter().take(MOST_RELATED) {
        let is_near = |marks: &&mut Vec<Mark>| {
            marks[0].0.place.file == related.at.place.file
                && marks[0].0.start().line.abs_diff(related.at.start().line) <= NEARBY_LINES
        };
        let mark = (&related.at, Some(related.message.as_str()));
        match excerpts.iter_mut().find(is_near) {
            Some(marks) => marks.push(mark),
            None => excerpts.push(vec![mark]),
        }
    }
    let (headline, details) = report.message.split_once('\n').unwrap_or((&report.message, ""));
    let title = level.primary_title(headline).id(report.code.as_str());
    let more = (report.related.len() > MOST_RELATED).then(|| {
        let more = counted(report.related.len() - MOST_RELATED, "more place");
        format!("and {more}; `rulelens check --format json` lists them all")
    });
    let notes = details.lines().filter(|line| !line.is_empty()).map(printable).chain(more);
    let notes = notes.map(|note| Level::NOTE.no_name().message(note));
    renderer.render(&[title.elements(excerpts.iter().map(|marks| excerpt(marks, name))).elements(notes)])
}

/// A place, with the label of a related one.
type Mark<'a> = (&'a Location, Option<&'a str>);

/// Only the marked lines are copied, so that a diagnostic costs the same in a file of any length.
fn excerpt<'a>(marks: &[Mark<'a>], name: Namer) -> Snippet<'a, Annotation<'a>> {
    let Location { place, text } = marks[0].0;
    let lines = marks.iter().flat_map(|(at, _)| [at.start().line, at.end().line]);
    let (first, last) = lines.minmax().into_option().unwrap_or((1, 1));
    let offset = text.line_to_byte(first - 1);
    let source = String::from(text.byte_slice(offset..text.line_to_byte(last)));
    let annotation = |(at, label): &Mark<'a>| {
        let Range { start, end } = at.place.bytes;
        let kind = if label.is_some() { AnnotationKind::Context } else { AnnotationKind::Primary };
        kind.span(start - offset..end - offset).label(*label)
    };
    Snippet::source(source).line_start(first).path(name(&place.file)).annotations(marks.iter().map(annotation))
}

/// Without the control characters by which text could command a terminal.
pub fn printable(text: &str) -> String {
    text.replace(|character: char| character.is_control() && character != '\n', "\u{fffd}")
}

/// A unified diff that `patch -p0` applies.
pub fn print_diff(out: &mut dyn Write, path: &Path, old: &str, new: &str) -> io::Result<()> {
    let name = files::shown(path);
    TextDiff::from_lines(old, new).unified_diff().header(&name, &name).to_writer(out)
}
