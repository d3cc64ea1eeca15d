//! `rulelens prune`.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use itertools::Itertools;
use rulelens_ide::coverage::{Pruned, PruningError, Round, prune};

use super::{Outcome, note};
use crate::cli::input::{load_runnable, tables_or_last, with_context};
use crate::cli::{self, counted};
use crate::files;
use crate::search::Scope;

#[derive(clap::Args)]
pub struct Arguments {
    /// The rule file. The files that it imports are left alone
    file: PathBuf,
    /// More case tables, besides those that the file names [default: those of the last run]
    cases: Vec<PathBuf>,
    /// Make the cuts, unless a test that passes would then fail
    #[arg(long)]
    write: bool,
}

pub fn run(arguments: Arguments) -> Result<Outcome> {
    let model = load_runnable(&arguments.file)?;
    let root = model.root();
    refuse_if_imported(root)?;
    let tables = tables_or_last(&model, &arguments.cases)?;
    let pruned =
        with_context(&model, &[], |context| prune(&model, context, &tables))?.map_err(|error| match error {
            PruningError::Refused(cause) => anyhow!("cannot prune {}: {cause}", files::shown(root)),
            PruningError::Cancelled => anyhow!("cancelled"),
        })?;
    if pruned.runs[0].counted == 0 {
        note("note: no test case is ok, so nothing is cut for lack of coverage");
    }
    if pruned.spared > 0 {
        let spared = counted(pruned.spared, "rule");
        note(format!(
            "note: kept {spared} that never fired, but that a constraint, assertion, `not`, `first` or `default` depends on"
        ));
    }
    if pruned.rounds.is_empty() {
        note("Nothing can be pruned.");
        return Ok(Outcome::Clean);
    }
    let [old, new] = [&model, &pruned.model].map(|version| version.text(root).map(String::from).unwrap_or_default());
    cli::print(|out| cli::print_diff(out, root, &old, &new))?;
    summarise(&pruned);
    if !pruned.regressions.is_empty() {
        note(format!(
            "error: nothing is written, as these would no longer pass: {}",
            pruned.regressions.iter().take(10).join("; ")
        ));
        return Ok(Outcome::Faults);
    }
    if arguments.write {
        files::write_text(root, &old, &new)?;
        note(format!("Wrote {}.", files::shown(root)));
    } else {
        note("What the tests never use may still be needed: read the diff, then apply it with --write.");
    }
    Ok(Outcome::Clean)
}

/// What this file's own tests never use, an importer may.
fn refuse_if_imported(file: &Path) -> Result<()> {
    let imports = Scope::around(file).map(|scope| scope.imports()).unwrap_or_default();
    match imports.iter().filter(|(_, imports)| imports.iter().any(|import| import == file)).map(|(by, _)| by).min() {
        Some(importer) => {
            bail!("{} imports {}, and may need what would be cut", files::shown(importer), files::shown(file))
        }
        None => Ok(()),
    }
}

fn summarise(pruned: &Pruned) {
    for &Round { is_static, rules, alternatives, findings } in &pruned.rounds {
        let cuts = [(rules, "rule"), (alternatives, "alternative"), (findings, "finding")].into_iter();
        let cuts = cuts.filter(|(count, _)| *count > 0).map(|(count, noun)| counted(count, noun)).join(", ");
        note(format!("{}: {cuts}", if is_static { "By static analysis" } else { "By coverage" }));
    }
    let [before, after] = pruned.sizes;
    let figures = [
        ("rules", before.rules, after.rules),
        ("findings", before.findings, after.findings),
        ("graph nodes", before.nodes(), after.nodes()),
    ];
    for (noun, before, after) in figures {
        let less = before.saturating_sub(after) as f64 * 100.0 / before.max(1) as f64;
        note(format!("  {noun}: {before} → {after} ({less:.0}% fewer)"));
    }
    note(format!("Tests before: {}; after: {}", pruned.runs[0].totals(), pruned.runs[1].totals()));
}
