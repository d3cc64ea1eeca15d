//! `rulelens init`.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use rulelens_ide::SETTINGS_FILE;

use super::{Outcome, print};
use crate::files;

const STARTER: [(&str, &str); 3] = [
    ("shipping.rulebase", include_str!("shipping.rulebase.txt")),
    ("orders.csv", include_str!("orders.csv")),
    (SETTINGS_FILE, include_str!("settings.toml")),
];

#[derive(clap::Args)]
pub struct Arguments {
    /// Where to put the files; it is created if need be
    #[arg(default_value = ".")]
    folder: PathBuf,
}

pub fn run(Arguments { folder }: Arguments) -> Result<Outcome> {
    let paths = STARTER.map(|(name, _)| files::absolute(&folder.join(name)));
    let taken = paths.iter().filter(|path| path.symlink_metadata().is_ok()).map(|path| files::shown(path)).join(", ");
    ensure!(taken.is_empty(), "nothing was written, because this would replace {taken}");
    fs::create_dir_all(&folder).with_context(|| format!("cannot create the folder {}", folder.display()))?;
    for (path, (_, text)) in paths.iter().zip(STARTER) {
        files::create(path, text.as_bytes())?;
    }
    let rules = files::shown(&paths[0]);
    print(|out| {
        writeln!(out, "Wrote {}. Next:\n", paths.iter().map(|path| files::shown(path)).join(", "))?;
        writeln!(out, "  rulelens check {rules}    prove that the rules have no faults")?;
        writeln!(out, "  rulelens test {rules}     run the tests and see what they cover")
    })?;
    Ok(Outcome::Clean)
}
