//! `rulelens paths`.

use std::io::{self, Write};
use std::ops::ControlFlow;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail};
use itertools::Itertools;
use rulelens_ide::Model;
use rulelens_ide::model::graph::{PathCounts, Target, Values};
use rulelens_ide::model::{NameId, RuleBase, Subject, Value, suggestion};
use rulelens_ide::testing::measures::Standing;
use rulelens_ide::testing::paths::{Path, list};
use serde_json::json;

use super::{Format, Outcome, note};
use crate::cli::input::{load_runnable, suite_with, tables_or_last, with_context};
use crate::cli::{self, printable};

#[derive(clap::Args)]
pub struct Arguments {
    /// The rule file
    file: PathBuf,
    /// A class or hypothesis, or one value of it, such as "risk = high"
    class: String,
    /// More case tables, besides those that the file names [default: those of the last run]
    cases: Vec<PathBuf>,
    /// List at most this many paths; 0 lists all
    #[arg(long, default_value_t = 1000)]
    limit: usize,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(arguments: Arguments) -> Result<Outcome> {
    let model = load_runnable(&arguments.file)?;
    let (name, value) = find(model.base(), &arguments.class)?;
    let suite = suite_with(&model, &tables_or_last(&model, &arguments.cases)?);
    let most = if arguments.limit == 0 { usize::MAX } else { arguments.limit };
    let (mut counts, mut written) = ([0; 4], Ok(()));
    let print = |path: Path| {
        counts[path.standing as usize] += 1;
        written = write_path(&mut io::stdout(), &model, (name, &path), counts.iter().sum(), arguments.format);
        if written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    with_context(&model, &[], |context| list(context, &suite, (name, value.as_ref()), most, print))?
        .with_context(|| format!("cannot list the paths to `{}`", arguments.class))?;
    written?;
    let all = PathCounts::default().to(model.base(), &value.map_or(Target::Name(name), |it| Target::Value(name, it)));
    let ([taken, untaken, undecided, infeasible], listed) = (counts, counts.iter().sum());
    let listed = match all.exact() {
        Some(all) if *all == usize::into(listed) => cli::counted(listed, "path"),
        Some(all) => format!("the first {listed} of {all} paths (--limit lists more)"),
        None => format!("the first {listed} of too many paths to count (--limit lists more)"),
    };
    note(format!("{listed}: {taken} taken by the tests, {} not taken, {infeasible} infeasible", untaken + undecided));
    Ok(Outcome::Clean)
}

fn find(base: &RuleBase, wanted: &str) -> Result<(NameId, Option<Value>)> {
    let declared =
        |text: &str| base.lookup(text.trim().trim_matches('`')).filter(|&name| base.declaration(name).is_some());
    let (text, value) = match wanted.split_once('=').filter(|_| declared(wanted).is_none()) {
        Some((text, value)) => (text.trim(), Some(value.trim().trim_matches('"'))),
        None => (wanted.trim(), None),
    };
    let Some(name) = declared(text) else {
        let concluded = base.names().filter(|&(name, _)| !base.is_finding(name)).map(|(name, _)| &**base.text(name));
        bail!("there is no class or hypothesis `{text}`{}", suggestion(text, concluded));
    };
    if base.is_finding(name) {
        bail!("`{text}` is a finding: paths start there, and lead to classes");
    }
    let Some(value) = value else { return Ok((name, None)) };
    let values = Values::of(base, name);
    let spellings = values.iter().flatten().map(Value::to_string).collect_vec();
    let found = values.iter().flatten().find(|own| own.to_string() == value).cloned();
    let missing =
        || anyhow!("no rule concludes `{text} = {value}`{}", suggestion(value, spellings.iter().map(String::as_str)));
    Ok((name, Some(found.ok_or_else(missing)?)))
}

fn write_path(
    out: &mut dyn Write,
    model: &Model,
    (name, path): (NameId, &Path),
    number: usize,
    format: Format,
) -> io::Result<()> {
    let base = model.base();
    let class =
        path.value.as_ref().map_or_else(|| base.text(name).to_string(), |value| base.describe_value(name, value));
    let leaves =
        path.leaves.iter().map(|&(rule, node)| base.describe(&base.item(rule).nodes, node)).unique().collect_vec();
    let rules = path.rules.iter().filter_map(|&rule| model.subject(&Subject::Item(rule))).collect_vec();
    if format == Format::Json {
        let findings = path.findings.iter().map(|&finding| base.text(finding)).collect_vec();
        let feasible = (path.standing != Standing::Undecided).then_some(path.standing != Standing::Infeasible);
        let taken = path.standing == Standing::Covered;
        let line = json!({"class": class, "findings": findings, "conditions": leaves, "rules": rules, "feasible": feasible, "taken": taken});
        return writeln!(out, "{line}");
    }
    let standing = match path.standing {
        Standing::Covered => "taken",
        Standing::Feasible => "feasible, not taken",
        Standing::Undecided => "not taken, may be infeasible",
        Standing::Infeasible => "infeasible",
    };
    let leaves = if leaves.is_empty() { "(no finding)".into() } else { leaves.join(", ") };
    writeln!(out, "{}", printable(&format!("{number}. {leaves} → {class}  [{standing}]  by {}", rules.join(", "))))
}
