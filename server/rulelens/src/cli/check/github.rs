//! Diagnostics as the workflow commands that GitHub Actions turns into annotations.

use std::io::{self, Write};

use rulelens_ide::Report;
use rulelens_ide::model::Severity;

use crate::files::shown;

pub fn print(out: &mut dyn Write, reports: &[&Report]) -> io::Result<()> {
    for report in reports {
        let command = match report.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Info | Severity::Hint => "notice",
        };
        let (file, start, end) = (property(&shown(&report.at.place.file)), report.at.start(), report.at.end());
        write!(out, "::{command} file={file},line={},endLine={}", start.line, end.line)?;
        // Columns are allowed only within one line.
        if start.line == end.line {
            write!(out, ",col={},endColumn={}", start.column, end.column)?;
        }
        write!(out, ",title=rulelens ({})::{}", report.code, data(&report.message))?;
        for related in &report.related {
            let line = format!("\n{}:{}: {}", shown(&related.at.place.file), related.at.start().line, related.message);
            write!(out, "{}", data(&line))?;
        }
        writeln!(out)?;
    }
    Ok(())
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
