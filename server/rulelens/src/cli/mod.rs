//! The command line.

mod check;
mod configuration;
mod coverage;
mod explain;
mod fmt;
mod graph;
mod help;
mod init;
mod input;
mod render;

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::{CommandFactory, Parser, Subcommand};

pub use render::{print_diff, printable};
pub use rulelens_ide::counted;

use crate::panics::catching;

/// Proves faults in rule bases, measures what their tests cover, and writes the missing tests.
#[derive(Parser)]
#[command(name = "rulelens", version, arg_required_else_help = true, disable_help_subcommand = true)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Find faults in rule files, and prove them
    Check(check::Arguments),
    /// Say why a name is concluded in a case, or why not and what would have to change
    Explain(explain::Arguments),
    #[command(flatten)]
    Coverage(coverage::Command),
    #[command(flatten)]
    Configuration(configuration::Command),
    /// Draw the rules as a graph, in DOT, Mermaid or SVG
    Graph(graph::Arguments),
    /// Lay out rule files in the standard way
    Fmt(fmt::Arguments),
    /// Write a starter project: rules, tests and settings
    Init(init::Arguments),
    /// Serve an editor on standard input and output
    Lsp {
        /// Accepted because editors pass it; there is no other transport
        #[arg(long)]
        stdio: bool,
    },
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Describe a command or a diagnostic
    Help(help::Arguments),
}

/// The exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    Clean = 0,
    /// An error or warning was found, a test failed or a threshold was missed.
    Faults = 1,
    /// The command could not do all of its work, and has said why.
    Failed = 2,
}

pub fn main() -> ExitCode {
    let command = Arguments::parse().command;
    let outcome = match catching(|| command.run()) {
        Ok(Ok(outcome)) => outcome,
        Ok(Err(error)) if is_closed_pipe(&error) => Outcome::Clean,
        Ok(Err(error)) => fail(&error),
        Err(panic) => fail(&panic),
    };
    ExitCode::from(outcome as u8)
}

impl Command {
    fn run(self) -> Result<Outcome> {
        match self {
            Self::Check(arguments) => check::run(arguments),
            Self::Coverage(command) => command.run(),
            Self::Configuration(command) => command.run(),
            Self::Graph(arguments) => graph::run(arguments),
            Self::Explain(arguments) => explain::run(arguments),
            Self::Help(arguments) => help::run(arguments, Arguments::command()),
            Self::Fmt(arguments) => fmt::run(arguments),
            Self::Init(arguments) => init::run(arguments),
            Self::Lsp { .. } => crate::lsp::serve(),
            Self::Completions { shell } => {
                // The generator panics if it cannot write.
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Arguments::command(), "rulelens", &mut script);
                print(|out| out.write_all(&script))?;
                Ok(Outcome::Clean)
            }
        }
    }
}

/// Says why some of the work could not be done.
pub fn fail(error: &anyhow::Error) -> Outcome {
    let _ = writeln!(anstream::stderr(), "{}", render::failure(&format!("{error:#}")));
    Outcome::Failed
}

/// A line for the user that is no part of the results.
pub fn note(line: impl AsRef<str>) {
    let _ = writeln!(anstream::stderr(), "{}", printable(line.as_ref()));
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.chain().any(|cause| {
        let of_json = || cause.downcast_ref::<serde_json::Error>()?.io_error_kind();
        cause.downcast_ref::<io::Error>().map(io::Error::kind).or_else(of_json) == Some(io::ErrorKind::BrokenPipe)
    })
}

/// Flush it when done, or a full disk goes unnoticed.
pub fn stdout() -> BufWriter<io::StdoutLock<'static>> {
    BufWriter::with_capacity(1 << 16, io::stdout().lock())
}

/// Prints results. A reader that has gone away is no error, so the exit status still tells what was found.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = stdout();
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => bail!("cannot write the output: {error}"),
        _ => Ok(()),
    }
}
