//! A generated rule base on disk.

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use itertools::Itertools;

use crate::base::{Base, Rule};
use crate::write::{cases, clips, rego, rulebase};

pub const MAIN: &str = "main.rulebase";
pub const REGO: &str = "rules.rego";
/// CLIPS batch files: one only loads the rules, the other runs cases as well.
pub const CLIPS_LOAD: &str = "load.bat";
pub const CLIPS_RUN: &str = "run.bat";

pub struct Workload {
    pub base: Base,
    pub folder: PathBuf,
    /// For each file, its path and the line of its first rule.
    files: Vec<(PathBuf, usize)>,
}

/// A rule and where it is. Lines count from 0.
pub struct Site<'a> {
    pub rule: &'a Rule,
    pub path: &'a Path,
    pub line: usize,
}

impl Workload {
    pub fn write(base: Base, folder: &Path) -> Result<Self> {
        let imports = (1..base.files.len()).map(|index| format!("part{index}.rulebase")).collect_vec();
        let (mut files, mut rules) = (Vec::new(), 0);
        for (file, name) in base.files.iter().zip([MAIN].into_iter().chain(imports.iter().map(String::as_str))) {
            let (lines, first_rule) = rulebase::lines(file, if name == MAIN { &imports } else { &[] }, rules);
            write_lines(&folder.join(name), lines)?;
            files.push((folder.join(name), first_rule));
            rules += file.rules.len();
        }
        Ok(Self { base, folder: folder.into(), files })
    }

    /// Rules from all over the rule base, other than planted faults; the same ones each time.
    pub fn sites(&self) -> impl Iterator<Item = Site<'_>> {
        let by_file = self.base.files.iter().zip(&self.files);
        let all = by_file.flat_map(|(file, (path, first))| file.rules.iter().zip(*first..).map(move |at| (at, path)));
        let sound = all.filter(|((rule, _), _)| !rule.planted).collect_vec();
        let mut rng = fastrand::Rng::with_seed(3);
        std::iter::from_fn(move || rng.choice(&sound).map(|&((rule, line), path)| Site { rule, path, line }))
    }

    /// As many as make a table of about 50 MB.
    pub fn usual_cases(&self) -> usize {
        let row: usize = self.base.findings().map(|finding| finding.max.unwrap_or(1).to_string().len() + 1).sum();
        (50_000_000 / row.max(1)).clamp(1_000, 1_000_000)
    }

    pub fn write_cases(&self, name: &str, count: usize) -> Result<()> {
        write_lines(&self.folder.join(name), cases::csv(&self.base, count))
    }

    /// Returns the number of rules that CLIPS must end up with.
    pub fn write_clips(&self, cases: usize) -> Result<usize> {
        let rules = clips::rules(&self.base);
        write_lines(&self.folder.join("rules.clp"), &rules)?;
        for (name, count) in [(CLIPS_LOAD, 0), (CLIPS_RUN, cases)] {
            let batch = clips::batch(&self.base, "rules.clp", cases::random(&self.base).take(count));
            write_lines(&self.folder.join(name), batch)?;
        }
        Ok(rules.len())
    }

    pub fn write_rego(&self) -> Result<()> {
        write_lines(&self.folder.join(REGO), rego::lines(&self.base))
    }
}

fn write_lines(path: &Path, lines: impl IntoIterator<Item = impl AsRef<str>>) -> Result<()> {
    let write = || {
        let mut file = BufWriter::new(std::fs::File::create(path)?);
        lines.into_iter().try_for_each(|line| writeln!(file, "{}", line.as_ref()))?;
        file.flush()
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
