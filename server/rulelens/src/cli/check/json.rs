//! Diagnostics for scripts.

use std::io::{self, Write};

use rulelens_ide::{Case, Report};
use serde::Serialize;

use crate::cli::render::Namer;

#[derive(Serialize)]
struct Diagnostic<'a> {
    file: String,
    code: &'a str,
    severity: &'a str,
    subject: Option<&'a str>,
    message: &'a str,
    line: usize,
    column: usize,
    end_line: usize,
    end_column: usize,
    related: Vec<Related<'a>>,
    witness: Option<&'a Case>,
}

#[derive(Serialize)]
struct Related<'a> {
    file: String,
    line: usize,
    column: usize,
    subject: Option<&'a str>,
    message: &'a str,
}

/// One array, with a diagnostic on each line.
pub fn print(out: &mut dyn Write, reports: &[&Report], name: Namer) -> io::Result<()> {
    write!(out, "[")?;
    for (index, report) in reports.iter().enumerate() {
        write!(out, "{}\n  ", if index == 0 { "" } else { "," })?;
        serde_json::to_writer(&mut *out, &diagnostic(report, name))?;
    }
    writeln!(out, "{}]", if reports.is_empty() { "" } else { "\n" })
}

fn diagnostic<'a>(report: &'a Report, name: Namer) -> Diagnostic<'a> {
    let related = report.related.iter().map(|related| Related {
        file: name(&related.at.place.file),
        line: related.at.start().line,
        column: related.at.start().column,
        subject: related.subject.as_deref(),
        message: &related.message,
    });
    let (start, end) = (report.at.start(), report.at.end());
    Diagnostic {
        file: name(&report.at.place.file),
        code: report.code.as_str(),
        severity: report.severity.as_str(),
        subject: report.subject.as_deref(),
        message: &report.message,
        line: start.line,
        column: start.column,
        end_line: end.line,
        end_column: end.column,
        related: related.collect(),
        witness: report.witness.as_ref(),
    }
}
