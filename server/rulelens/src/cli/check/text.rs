//! Diagnostics for people, and a summary.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;
use rulelens_ide::model::Severity;
use rulelens_ide::{Location, Report, shortened};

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
    if read > 0 || files.is_empty() {
        writeln!(out, "Checked {}: {}.", counted(read, "file"), tally(reports))?;
    }
    print_opaque(out, &files.values().flat_map(|file| &file.opaque).collect_vec(), name)
}

fn print_opaque(out: &mut dyn Write, opaque: &[&Location], name: Namer) -> io::Result<()> {
    const LISTED: usize = 5;
    const LONGEST: usize = 80;
    let (count, verb) = (counted(opaque.len(), "condition"), if opaque.len() == 1 { "is" } else { "are" });
    if !opaque.is_empty() {
        writeln!(out, "{count} {verb} opaque: the proofs allowed for true and for false, which may hide a fault.")?;
    }
    for at in opaque.iter().take(LISTED) {
        let (start, text) = (at.start(), render::printable(&at.excerpt().split_whitespace().join(" ")));
        writeln!(out, "  {}:{}:{}: {}", name(&at.place.file), start.line, start.column, shortened(&text, LONGEST))?;
    }
    if opaque.len() > LISTED {
        writeln!(out, "  and {} more", opaque.len() - LISTED)?;
    }
    Ok(())
}

fn tally(reports: &[&Report]) -> String {
    let counts = reports.iter().counts_by(|report| report.severity);
    let noun = |severity| if severity == Severity::Info { "note" } else { Severity::as_str(severity) };
    let tally = counts.into_iter().sorted().rev().map(|(severity, count)| counted(count, noun(severity))).join(", ");
    if tally.is_empty() { "no faults found".into() } else { tally }
}
