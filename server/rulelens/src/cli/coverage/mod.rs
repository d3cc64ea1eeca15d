//! Commands that run rules on cases and measure the tests.

use super::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self) -> anyhow::Result<Outcome> {
        match self {}
    }
}
