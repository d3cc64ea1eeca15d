//! `rulelens select`.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use rulelens_ide::formats::cases::copy_rows;
use rulelens_ide::testing::select::select;

use super::{Outcome, heed, note};
use crate::cli::input::{load_runnable, with_context};
use crate::{cli, files};

const STAGES: [&str; 6] = [
    "conclude one class alone",
    "conclude the other classes",
    "use the other hypotheses",
    "lead from each hypothesis to each class",
    "lead from each finding to each class",
    "cover the other edges, rules and conditions",
];

#[derive(clap::Args)]
pub struct Arguments {
    /// The rule file
    file: PathBuf,
    /// A case table. The chosen rows are printed with all their columns
    pool: PathBuf,
}

pub fn run(arguments: Arguments) -> Result<Outcome> {
    let (model, pool) = (load_runnable(&arguments.file)?, files::absolute(&arguments.pool));
    let selection = with_context(&model, &[], |context| select(context, &pool))??;
    let (refused, faults) = &selection.refused;
    faults.iter().for_each(|fault| note(format!("error: {}, {fault}", files::shown(&pool))));
    heed(&pool, &selection.notes)?;
    let input = files::open(&pool).map_err(|cause| files::cannot_read(&pool, &cause))?;
    let copy = copy_rows(model.base(), &pool, input, &selection.rows)
        .map_err(|fault| anyhow!("{}: {fault}", files::shown(&pool)))?;
    cli::print(|out| out.write_all(&copy))?;
    for (stage, count) in STAGES.iter().zip(selection.chosen) {
        note(format!("{count:>6} to {stage}"));
    }
    let (kept, all) = (selection.rows.len(), cli::counted(selection.pool, "case"));
    note(format!("Set cover reduces these to {kept} of {all}, which cover all that the pool does:"));
    for (measure, covered, all) in &selection.coverage {
        note(format!("  {measure}: {covered} of {all}"));
    }
    selection.too_large.iter().for_each(|measure| note(format!("  {measure}: too large to measure, so not kept")));
    if *refused > 0 {
        note(format!("error: {} of the pool could not be read", cli::counted(*refused, "row")));
    }
    Ok(if *refused > 0 { Outcome::Faults } else { Outcome::Clean })
}
