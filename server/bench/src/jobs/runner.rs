//! Runs our binary and its peers on the command line.

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::Settings;
use crate::process::{Finished, measure};
use crate::table::{NOTHING, failure};

/// A command that takes longer is run only once.
const LONG: Duration = Duration::from_secs(5);

pub struct Runner<'a> {
    pub folder: &'a Path,
    pub settings: &'a Settings,
}

impl Runner<'_> {
    pub fn rulelens(&self, arguments: &[&str]) -> Result<Finished> {
        self.median(&self.settings.binary, arguments, &[0, 1])
    }

    /// A peer's figure and its ratio to ours, if `probe` succeeds. A peer that fails spoils only its own cells.
    pub fn peer(&self, probe: &[&str], cells: impl FnOnce() -> Result<[String; 2]>) -> [String; 2] {
        let is_there =
            || measure(Command::new(probe[0]).args(&probe[1..]), LONG).is_ok_and(|run| run.status == Some(0));
        if !self.settings.peers || !is_there() {
            return [NOTHING.into(), NOTHING.into()];
        }
        cells().unwrap_or_else(|error| [failure(&error), NOTHING.into()])
    }

    pub fn median(&self, program: impl AsRef<OsStr>, arguments: &[&str], statuses: &[i32]) -> Result<Finished> {
        let mut runs: Vec<Finished> = Vec::new();
        while runs.len() < self.settings.runs && runs.iter().all(|run| run.time < LONG) {
            let mut command = Command::new(&program);
            let run = measure(command.args(arguments).current_dir(self.folder), self.settings.timeout)?;
            let status = run.status.context("ended by a signal")?;
            ensure!(statuses.contains(&status), "exit status {status}: {}", run.stderr.trim());
            runs.push(run);
        }
        runs.sort_by_key(|run| run.time);
        Ok(runs.swap_remove(runs.len() / 2))
    }
}
