//! `rulelens.toml`: the levels of diagnostics, the files to leave out, and the proof budget.

use std::collections::BTreeMap;
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use parking_lot::Mutex;
use rulelens_checks::Budget;
use rulelens_model::{Code, Severity, nearest};
use rustc_hash::FxHashMap;
use serde::Deserialize;
use toml::Spanned;

use crate::Disk;
use crate::report::is_reading_error;

pub const SETTINGS_FILE: &str = "rulelens.toml";

#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// `None` turns a code off.
    levels: FxHashMap<Code, Option<Severity>>,
    excluded: Option<Gitignore>,
    pub budget: Budget,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Written {
    exclude: Vec<Spanned<String>>,
    levels: BTreeMap<Spanned<String>, String>,
    proof: WrittenProof,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenProof {
    budget: Option<NonZeroU64>,
}

/// `None` is "off".
fn parse_level(text: &str) -> Result<Option<Severity>, String> {
    match text.trim().to_lowercase().as_str() {
        "error" => Ok(Some(Severity::Error)),
        "warning" => Ok(Some(Severity::Warning)),
        "info" => Ok(Some(Severity::Info)),
        "hint" => Ok(Some(Severity::Hint)),
        "off" => Ok(None),
        _ => Err(format!("`{text}` is no level; the levels are `error`, `warning`, `info`, `hint` and `off`")),
    }
}

impl Settings {
    /// An error names the line and the cause.
    pub fn parse(folder: &Path, text: &str) -> Result<Self, String> {
        let at = |offset: usize, cause: &str| {
            format!("line {}: {cause}", text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1)
        };
        let written: Written =
            toml::from_str(text).map_err(|error| at(error.span().map_or(0, |span| span.start), error.message()))?;
        let mut levels = FxHashMap::default();
        for (name, level) in &written.levels {
            let parsed = parse_code(name.get_ref()).and_then(|code| Ok((code, parse_level(level)?)));
            let (code, level) = parsed.map_err(|cause| at(name.span().start, &cause))?;
            if is_reading_error(code) && level != Some(Severity::Error) {
                return Err(at(name.span().start, &format!("`{code}` stays an error: such rules cannot be run")));
            }
            levels.insert(code, level);
        }
        let mut excluded = GitignoreBuilder::new(folder);
        for pattern in &written.exclude {
            excluded.add_line(None, pattern.get_ref()).map_err(|error| at(pattern.span().start, &error.to_string()))?;
        }
        let excluded = Some(excluded.build().map_err(|error| error.to_string())?);
        Ok(Self {
            levels,
            excluded,
            budget: written.proof.budget.map_or_else(Budget::default, |steps| Budget(steps.get())),
        })
    }

    /// The level at which to report a diagnostic, if at all.
    pub fn level(&self, code: Code, unless_set: Severity) -> Option<Severity> {
        self.levels.get(&code).copied().unwrap_or(Some(unless_set))
    }

    pub fn excludes(&self, path: &Path, is_folder: bool) -> bool {
        self.excluded.as_ref().is_some_and(|excluded| {
            path.starts_with(excluded.path()) && excluded.matched_path_or_any_parents(path, is_folder).is_ignore()
        })
    }
}

/// An error suggests the nearest code.
pub fn parse_code(text: &str) -> Result<Code, String> {
    Code::parse(text).ok_or_else(|| match nearest(text, Code::ALL.iter().map(|code| code.as_str())) {
        Some(near) => format!("there is no diagnostic called `{text}`; did you mean `{near}`?"),
        None => format!("there is no diagnostic called `{text}`; `rulelens help diagnostics` lists them"),
    })
}

/// Finds the settings of a file: those in its folder, or in the nearest folder above that has any.
pub struct SettingsFinder {
    disk: Arc<dyn Disk>,
    by_folder: Mutex<FxHashMap<PathBuf, Arc<Settings>>>,
    errors: Mutex<BTreeMap<PathBuf, String>>,
}

impl SettingsFinder {
    pub fn new(disk: Arc<dyn Disk>) -> Self {
        Self { disk, by_folder: Mutex::default(), errors: Mutex::default() }
    }

    /// Faulty settings count as the defaults, and leave an error to take.
    pub fn of(&self, path: &Path) -> Arc<Settings> {
        let Some(folder) = path.parent().filter(|_| path.has_root()) else { return Arc::default() };
        if let Some(known) = self.by_folder.lock().get(folder) {
            return known.clone();
        }
        let file = folder.join(SETTINGS_FILE);
        let settings = if self.disk.exists(&file) { Arc::new(self.read(folder, file)) } else { self.of(folder) };
        self.by_folder.lock().insert(folder.into(), settings.clone());
        settings
    }

    /// Each faulty file that was read since the last call, and what is wrong with it.
    pub fn take_errors(&self) -> BTreeMap<PathBuf, String> {
        std::mem::take(&mut self.errors.lock())
    }

    pub(crate) fn forget(&self) {
        self.by_folder.lock().clear();
    }

    fn read(&self, folder: &Path, file: PathBuf) -> Settings {
        self.disk.read(&file).and_then(|text| Settings::parse(folder, &text)).unwrap_or_else(|cause| {
            self.errors.lock().insert(file, cause);
            Settings::default()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn error(text: &str) -> String {
        Settings::parse(Path::new("/rules"), text).unwrap_err()
    }

    #[test]
    fn errors_name_the_line_and_the_cause() {
        assert_eq!(
            error("[levels]\ndead-rul = 'off'"),
            "line 2: there is no diagnostic called `dead-rul`; did you mean `dead-rule`?"
        );
        assert!(error("\n[levels]\ncycle = 'loud'").starts_with("line 3: `loud` is no level"));
        assert!(error("exlude = []").starts_with("line 1: unknown field `exlude`"));
        assert!(error("[levels]\nsyntax-error = 'off'").starts_with("line 2: `syntax-error` stays an error"));
        assert!(error("[proof]\nbudget = 0").starts_with("line 2: "));
        assert!(error("exclude = [\n'a{b']").starts_with("line 2: "));
    }

    #[test]
    fn exclusions_read_as_in_gitignore() {
        let settings = Settings::parse(Path::new("/rules"), "exclude = ['old/', '*.draft.rulebase']").unwrap();
        let excludes = |path| settings.excludes(Path::new(path), false);
        assert!(excludes("/rules/a/old/b.rulebase") && excludes("/rules/x.draft.rulebase"));
        assert!(!excludes("/rules/older/b.rulebase") && !excludes("/elsewhere/old/b.rulebase"));
    }
}
