//! The commands that have no peer.

use anyhow::Result;
use itertools::Itertools;

use super::Settings;
use super::runner::Runner;
use crate::table::{Cost, NOTHING, Row, failure, time};
use crate::workload::Workload;
use crate::write::Format;

const CASES: usize = 100;

#[derive(Clone, Copy)]
enum Needs {
    Nothing,
    Rules,
    /// Rules that RuleLens can run, which a CLIPS program's need not be.
    Evaluation,
    RuleLanguage,
}

/// Each command with its arguments after the rule file.
const COMMANDS: [(&str, &[&str], Needs); 12] = [
    ("run", &["cases.csv", "--format", "json"], Needs::Evaluation),
    ("explain", &["CLASS", "--given", "NUMBERS"], Needs::Evaluation),
    ("metrics", &[], Needs::Rules),
    ("paths", &["CLASS", "cases.csv"], Needs::Evaluation),
    ("generate", &["--cover", "all-edges"], Needs::Evaluation),
    ("select", &["cases.csv"], Needs::Evaluation),
    ("prune", &["cases.csv"], Needs::Evaluation),
    ("mutate", &["cases.csv", "--sample", "100"], Needs::Evaluation),
    ("generate", &["--strength", "1"], Needs::Nothing),
    ("configure", &["--limit", "10"], Needs::Nothing),
    ("graph", &[], Needs::Rules),
    ("fmt", &["--check"], Needs::RuleLanguage),
];

pub fn columns() -> Vec<String> {
    let option = |arguments: &[&str]| if arguments.contains(&"--strength") { " --strength 1" } else { "" };
    COMMANDS.iter().map(|(command, arguments, _)| format!("`{command}{}`", option(arguments))).collect()
}

pub fn all(workload: &Workload, settings: &Settings) -> Result<Row> {
    let runner = Runner { folder: &workload.folder, settings };
    workload.write_cases("cases.csv", CASES)?;
    let class = workload.base.rules().last().map_or("", |rule| &rule.name);
    let numbers = workload.base.findings().filter(|finding| finding.max.is_some());
    let numbers = numbers.map(|finding| format!("{}=1", finding.name)).join(",");
    let mut cost = Cost { time: Default::default(), memory: None };
    let cells = COMMANDS.map(|(command, arguments, needs)| {
        let applies = match needs {
            Needs::Nothing => workload.format != Format::Clips,
            Needs::Rules => workload.format.has_rules(),
            Needs::Evaluation => matches!(workload.format, Format::Rulebase | Format::Dmn),
            Needs::RuleLanguage => workload.format == Format::Rulebase,
        };
        let arguments = arguments.iter().map(|&argument| match argument {
            "CLASS" => class,
            "NUMBERS" => &numbers,
            _ => argument,
        });
        match applies.then(|| runner.rulelens(&[command, &workload.main].into_iter().chain(arguments).collect_vec())) {
            None => NOTHING.into(),
            Some(Err(error)) => failure(&error),
            Some(Ok(run)) => {
                cost = Cost { time: cost.time + run.time, memory: cost.memory.max(run.memory) };
                time(run.time)
            }
        }
    });
    Ok(Row { cells: cells.into(), cost })
}
