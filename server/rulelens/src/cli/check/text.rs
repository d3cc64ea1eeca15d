//! Diagnostics for people, and a summary.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;
use rulelens_ide::Report;
use rulelens_ide::model::Severity;

use super::Checked;
use crate::cli::counted;
use crate::cli::render::{self, Namer};

pub fn print(
    out: &mut dyn Write,
    reports: &[&Report],
    files: &BTreeMap<Arc<Path>, Checked>,
    name: Namer,
) -> io::Result<()> {
    let renderer = render::renderer(&io::stdout());
    for rendered in reports.par_iter().map(|report| render::report(&renderer, report, name)).collect::<Vec<_>>() {
        writeln!(out, "{rendered}\n")?;
    }
    let read = files.values().filter(|file| file.failure.is_none()).count();
    writeln!(out, "Checked {}: {}.", counted(read, "file"), tally(reports))
}

fn tally(reports: &[&Report]) -> String {
    let counts = reports.iter().counts_by(|report| report.severity);
    let noun = |severity| if severity == Severity::Info { "note" } else { Severity::as_str(severity) };
    let tally = counts.into_iter().sorted().rev().map(|(severity, count)| counted(count, noun(severity))).join(", ");
    if tally.is_empty() { "no faults found".into() } else { tally }
}
