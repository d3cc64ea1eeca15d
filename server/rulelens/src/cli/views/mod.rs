//! Commands that draw a rule base.

mod graph;

use super::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Draw the rules as a graph, in DOT, Mermaid or SVG
    Graph(graph::Arguments),
}

impl Command {
    pub fn run(self) -> anyhow::Result<Outcome> {
        match self {
            Self::Graph(arguments) => graph::run(arguments),
        }
    }
}
