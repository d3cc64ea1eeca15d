//! What is measured. Each job gives one table.

mod commands;
mod editing;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::ValueEnum;

use crate::table::Row;
use crate::workload::Workload;

/// CLIPS runs only the first cases of the table.
pub const CLIPS_CASES: usize = 200;

#[derive(Clone, Copy, ValueEnum)]
pub enum Job {
    /// `rulelens check`, beside CLIPS loading the same rules and `opa check`.
    Check,
    /// `rulelens test` on a case table, beside CLIPS running the same cases.
    Test,
    /// A cold open over LSP, then edits that bring in a fault and take it out.
    Edit,
    /// Hover, lenses and completion, each sent right behind an edit.
    Requests,
}

pub struct Settings {
    pub binary: PathBuf,
    pub timeout: Duration,
    pub runs: usize,
    pub samples: usize,
    pub cases: Option<usize>,
    pub peers: bool,
}

impl Job {
    pub fn title(self) -> &'static str {
        match self {
            Self::Check => "`check`, with all proofs (ratios: the peer's time over ours)",
            Self::Test => "`test`, with coverage (rates and the last ratio leave out the time of a run on one case)",
            Self::Edit => "From an edit to its proved diagnostic (median / 99th percentile)",
            Self::Requests => "Requests sent right behind an edit (median / 99th percentile)",
        }
    }

    pub fn columns(self) -> &'static [&'static str] {
        match self {
            Self::Check => &["RuleLens", "CLIPS load", "Ratio", "`opa check`", "Ratio"],
            Self::Test => &["Cases", "Whole run", "Cases/s", "CLIPS cases/s", "Ratio", "Time over reading the CSV"],
            Self::Edit => &[
                "Diagnostics",
                "Cold open",
                "Faults tried",
                "Fault shown",
                "Fault gone",
                "All proofs done",
                "Cold open over fault shown",
            ],
            Self::Requests => &["Samples", "Hover", "Lenses", "Completion"],
        }
    }

    pub fn measure(self, workload: &Workload, settings: &Settings) -> Result<Row> {
        match self {
            Self::Check => commands::check(workload, settings),
            Self::Test => commands::test(workload, settings),
            Self::Edit => editing::edits(workload, settings),
            Self::Requests => editing::requests(workload, settings),
        }
    }
}
