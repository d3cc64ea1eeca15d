//! `rulelens configure`.

use std::io::Write;
use std::ops::ControlFlow;
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use itertools::Itertools;
use rulelens_ide::Model;
use rulelens_ide::configuration::parse_condition;
use rulelens_ide::formats::cases::Separator;
use rulelens_ide::testing::configuration::{CaseWriter, Condition, Configurator, Suitable};

use crate::cli::input::{load_runnable, with_context};
use crate::cli::{self, Outcome, counted, note};

#[derive(clap::Args)]
pub struct Arguments {
    /// The rule file
    file: PathBuf,
    /// What must be true, in the rule language, such as "city and cooling"; may be repeated [default: nothing more
    /// than the constraints]
    #[arg(long, value_name = "CONDITION")]
    require: Vec<String>,
    /// Print only how many there are, which is found without listing them
    #[arg(long)]
    count: bool,
    /// Stop after so many
    #[arg(long, value_name = "N", conflicts_with = "count", value_parser = clap::value_parser!(u64).range(1..))]
    limit: Option<u64>,
}

pub fn run(arguments: &Arguments) -> Result<Outcome> {
    let model = load_runnable(&arguments.file)?;
    let parse = |text: &String| parse_condition(&model, text).map_err(|cause| anyhow!("--require \"{text}\": {cause}"));
    let parsed: Vec<_> = arguments.require.iter().map(parse).try_collect()?;
    let required: Vec<Condition> = parsed.iter().map(|(nodes, root)| (nodes, *root)).collect();
    with_context(&model, &[], |context| {
        let configurator = Configurator::new(model.base(), context.limits());
        if let Some(obstacle) = configurator.obstacle(&required) {
            match arguments.count {
                true => cli::print(|out| writeln!(out, "0"))?,
                false => cli::print(|out| CaseWriter::new(model.base(), None, Separator::Comma, out)?.finish())?,
            }
            let size = if obstacle.is_smallest { "no fewer of them would do that" } else { "each is needed for that" };
            note(format!("No configuration is suitable. Given the rules, these leave none, and {size}:"));
            for reason in obstacle.reasons(model.base(), |item| model.mention(item)) {
                note(format!("  {reason}"));
            }
            return Ok(Outcome::Faults);
        }
        let suitable = configurator.suitable(&required)?;
        for finding in suitable.endless_findings() {
            let name = model.base().text(finding);
            note(format!(
                "note: `{name}` has endlessly many values; one stands for each range that the rules tell apart"
            ));
        }
        let is_empty = if arguments.count {
            let count = suitable.count()?;
            cli::print(|out| writeln!(out, "{count}"))?;
            count == Default::default()
        } else {
            list(&model, &suitable, arguments.limit)? == 0
        };
        Ok(if is_empty { Outcome::Faults } else { Outcome::Clean })
    })?
}

fn list(model: &Model, suitable: &Suitable, limit: Option<u64>) -> Result<u64> {
    let mut out = cli::stdout();
    let mut writer = CaseWriter::new(model.base(), None, Separator::Comma, &mut out)?;
    let (mut count, mut written, mut has_more) = (0, Ok(()), false);
    suitable.list(|case| {
        has_more = Some(count) == limit;
        if !has_more {
            count += 1;
            written = writer.row(&case, None);
        }
        if has_more || written.is_err() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })?;
    written?;
    writer.finish()?;
    out.flush()?;
    let rest = if has_more { "; there are more, which --count counts" } else { "" };
    note(format!("{}{rest}.", counted(count, "suitable configuration")));
    Ok(count)
}
