//! A generated rule base on disk.

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use itertools::Itertools;
use serde_json::{Value, json};

use crate::base::{Base, Rule};
use crate::write::{Format, Listing, cases, clips, rego};

pub const REGO: &str = "rules.rego";
/// CLIPS batch files: one only loads the rules, the other runs cases as well.
pub const CLIPS_LOAD: &str = "load.bat";
pub const CLIPS_RUN: &str = "run.bat";

pub struct Workload {
    pub base: Base,
    pub format: Format,
    pub folder: PathBuf,
    /// The file that imports the others.
    pub main: String,
    files: Vec<(PathBuf, Listing)>,
}

/// A rule, or in a format without rules a constraint. Lines count from 0.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub rule: Option<&'a Rule>,
    pub path: &'a Path,
    pub line: usize,
    pub text: &'a str,
    /// A line and a column within the name that it concludes, or within its premise.
    pub name_at: (usize, usize),
}

impl Site<'_> {
    /// The LSP range that an editor shows around it.
    pub fn view(&self) -> Value {
        let at = |line| json!({"line": line, "character": 0});
        json!({"start": at(self.line.saturating_sub(25)), "end": at(self.line + 25)})
    }
}

impl Workload {
    pub fn write(base: Base, format: Format, folder: &Path) -> Result<Self> {
        let paths = (0..).map(|index| folder.join(format.file_name(index)));
        let files = paths.zip(format.listings(&base)).collect_vec();
        files.iter().try_for_each(|(path, listing)| write_lines(path, &listing.lines))?;
        Ok(Self { base, format, folder: folder.into(), main: format.file_name(0), files })
    }

    /// Statements from all over the rule base, other than planted faults; the same ones each time.
    pub fn sites(&self) -> impl Iterator<Item = Site<'_>> {
        let places = self.files.iter().flat_map(|file| file.1.statements.iter().map(move |&line| (file, line)));
        let subjects = match self.format.has_rules() {
            true => self.base.rules().map(|rule| (Some(rule), &rule.name)).collect_vec(),
            false => self.base.constraints().map(|constraint| (None, &constraint.premise)).collect(),
        };
        let sound = places.zip(subjects).filter(|(_, (rule, _))| rule.is_none_or(|rule| !rule.planted)).collect_vec();
        let mut rng = fastrand::Rng::with_seed(3);
        std::iter::from_fn(move || {
            let &(((path, listing), line), (rule, name)) = rng.choice(&sound)?;
            // A row of a DMN table does not name its decision.
            let name_at = (0..=line).rev().find_map(|line| Some((line, listing.lines[line].rfind(name)? + 1)))?;
            Some(Site { rule, path, line, text: &listing.lines[line], name_at })
        })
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
