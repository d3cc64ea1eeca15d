//! `rulelens test --trace`: coverage from what CLIPS logged under `(watch rules)`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use rulelens_ide::Format;
use rulelens_ide::formats::clips::Trace;
use rulelens_ide::model::Message;
use rulelens_ide::testing::run::from_firings;

use super::note;
use super::reports::Tested;
use crate::{cli, files};

pub fn tested(program: &Path, logs: &[PathBuf]) -> Result<Tested> {
    ensure!(Format::of(program).language == "clips", "--trace goes with one CLIPS program");
    // CLIPS has run it, whatever errors it has.
    let model = cli::input::load_unless(program, |_| Vec::new())?;
    let mut cases = Vec::new();
    for path in logs.iter().map(|log| files::absolute(log)) {
        let (log, trace) = (files::shown(&path), Trace::read(model.base(), &files::read(&path)?));
        ensure!(!trace.runs.is_empty(), "{log} has no FIRE lines: enter (watch rules) in CLIPS before (run)");
        let listed = |names: &[String]| model.render(&Message::list(names.iter().map(|name| format!("`{name}`"))));
        ensure!(
            trace.runs.iter().any(|run| !run.fired.is_empty()) || !trace.ambiguous.is_empty(),
            "{log} is the log of another program: it fires only {}",
            listed(&trace.unknown)
        );
        if !trace.unknown.is_empty() {
            note(format!("warning: {log} fires rules that this program does not have: {}", listed(&trace.unknown)));
        }
        if !trace.ambiguous.is_empty() {
            let names = listed(&trace.ambiguous);
            note(format!("warning: {log}: several modules have {names}, which count only with (watch focus)"));
        }
        cases.extend(trace.runs.into_iter().map(|run| (format!("{log}, line {}", run.line), run.fired)));
    }
    Ok(Tested { measured: from_firings(model.base(), &cases), model, tuples: None })
}
