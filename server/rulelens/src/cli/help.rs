//! `rulelens help`.

use anyhow::{Error, Result};
use rulelens_ide::checks::page;
use rulelens_ide::model::Code;
use rulelens_ide::parse_code;

use super::{Outcome, print};

#[derive(clap::Args)]
pub struct Arguments {
    /// A command, a diagnostic's code such as `dead-rule`, or `diagnostics` for a list of the codes
    topic: Option<String>,
}

pub fn run(Arguments { topic }: Arguments, mut command: clap::Command) -> Result<Outcome> {
    command.build();
    let text = match topic.as_deref() {
        None => command.render_long_help().to_string(),
        Some("diagnostics") => Code::ALL.iter().map(|&code| list_entry(code)).collect(),
        Some(topic) => match command.find_subcommand_mut(topic) {
            Some(subcommand) => subcommand.render_long_help().to_string(),
            None => page(parse_code(topic).map_err(Error::msg)?),
        },
    };
    print(|out| out.write_all(text.as_bytes()))?;
    Ok(Outcome::Clean)
}

fn list_entry(code: Code) -> String {
    format!("{:<21} {:<8} {}\n", code.as_str(), code.default_severity().as_str(), summary(code))
}

/// The first sentence of the code's page, after its title and its level.
pub fn summary(code: Code) -> String {
    let opening = page(code).split("\n\n").nth(2).unwrap_or_default().replace('\n', " ");
    opening.split_inclusive(". ").next().unwrap_or_default().trim_end().into()
}
