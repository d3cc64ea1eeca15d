//! What is measured. Each job gives one table.

mod commands;
mod editing;
pub mod races;
mod requests;
mod runner;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::ValueEnum;

use crate::shapes::Shape;
use crate::table::Row;
use crate::workload::Workload;
use crate::write::Format;

/// CLIPS runs only the first cases of the table.
pub const CLIPS_CASES: usize = 50;

#[derive(Clone, Copy, ValueEnum)]
pub enum Job {
    /// `rulelens check`, beside CLIPS loading the same rules and `opa check`.
    Check,
    /// `rulelens test` on a case table, beside CLIPS running the same cases.
    Test,
    /// The other commands.
    Commands,
    /// A cold open over LSP, then edits that bring in a fault and take it out.
    Edit,
    /// Hover, lenses and completion, each sent right behind an edit.
    Requests,
    /// The other requests.
    Navigation,
    /// Memory over many edits, and CPU time when idle.
    Endurance,
}

#[derive(Clone)]
pub struct Settings {
    pub binary: PathBuf,
    pub timeout: Duration,
    pub runs: usize,
    pub samples: usize,
    pub edits: usize,
    pub cases: Option<usize>,
    pub peers: bool,
}

impl Job {
    pub fn title(self) -> &'static str {
        match self {
            Self::Check => "`check`, with all proofs (ratios: the peer's time over ours)",
            Self::Test => "`test`, with coverage (rates and the last ratio leave out the time of a run on one case)",
            Self::Commands => "The other commands, with 100 cases",
            Self::Edit => "From an edit to its proved diagnostic (median / 99th percentile)",
            Self::Requests => "Requests sent right behind an edit (median / 99th percentile)",
            Self::Navigation => "The other requests (median)",
            Self::Endurance => "Typing rules a character at a time, then five idle seconds",
        }
    }

    pub fn columns(self) -> Vec<String> {
        let columns: &[&str] = match self {
            Self::Check => &["RuleLens", "CLIPS load", "Ratio", "`opa check`", "Ratio"],
            Self::Test => &["Cases", "Whole run", "Cases/s", "CLIPS cases/s", "Ratio", "Time over reading the CSV"],
            Self::Commands => return commands::columns(),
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
            Self::Navigation => return requests::other_columns(),
            Self::Endurance => &["Edits", "After a tenth", "At the end", "Idle CPU ticks"],
        };
        columns.iter().map(|&column| column.into()).collect()
    }

    pub fn takes(self, format: Format, shape: Shape, rules: usize) -> bool {
        match self {
            Self::Test => format == Format::Rulebase || format == Format::Dmn && format.suits(shape),
            Self::Endurance => format == Format::Rulebase && shape == Shape::Modules && rules <= 10_000,
            _ => format.suits(shape),
        }
    }

    pub fn measure(self, workload: &Workload, settings: &Settings) -> Result<Row> {
        let measure = match self {
            Self::Check => races::check,
            Self::Test => races::test,
            Self::Commands => commands::all,
            Self::Edit => editing::edits,
            Self::Requests => requests::while_typing,
            Self::Navigation => requests::others,
            Self::Endurance => editing::endurance,
        };
        let peers = settings.peers && workload.format == Format::Rulebase;
        measure(workload, &Settings { peers, ..settings.clone() })
    }
}
