//! The last test run of each rule file, which the command line and the language server share.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use rulelens_ide::testing::run::{Run, stored_path};

use super::{shown, write_bytes};

/// `None` if there is no stored run.
pub fn read_run(rules: &Path) -> Result<Option<Run>> {
    let path = stored_path(rules);
    if rules.is_relative() || !path.is_file() {
        return Ok(None);
    }
    let stored = fs::read(&path).with_context(|| format!("cannot read {}", shown(&path)))?;
    Run::decode(&stored, rules).map(Some).map_err(|error| anyhow!("{}: {error}", shown(&path)))
}

/// Stores nothing for a file that was never saved.
pub fn write_run(rules: &Path, run: &Run) -> Result<()> {
    let path = stored_path(rules);
    let Some(folder) = path.parent().filter(|_| rules.is_absolute()) else { return Ok(()) };
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", shown(folder)))?;
    if !folder.join(".gitignore").exists() {
        write_bytes(&folder.join(".gitignore"), b"*\n")?;
    }
    write_bytes(&path, &run.encode(rules)?)
}
