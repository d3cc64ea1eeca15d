//! Commands for configuration knowledge bases.

mod configure;
mod generate;
mod review;

use anyhow::Result;
use rulelens_ide::configuration::Over;

pub use generate::{GenerateArgs, generate, strength, strength_coverage};

use super::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {
    /// List or count the configurations that suit a requirement, or say why none does
    Configure(configure::Arguments),
    /// Judge what the rules answer for generated cases, and save each verdict as a test
    Review(review::Arguments),
}

impl Command {
    pub fn run(self) -> Result<Outcome> {
        match self {
            Self::Configure(arguments) => configure::run(&arguments),
            Self::Review(arguments) => review::run(&arguments),
        }
    }
}

/// What is combined.
#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
enum Combined {
    /// The findings
    #[default]
    Parts,
    /// The categories of requirements
    Requirements,
}

impl From<Combined> for Over {
    fn from(combined: Combined) -> Self {
        match combined {
            Combined::Parts => Self::Parts,
            Combined::Requirements => Self::Requirements,
        }
    }
}
