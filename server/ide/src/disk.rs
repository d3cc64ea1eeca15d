//! How text reaches the workspace.

use std::path::{Path, PathBuf};

pub trait Disk: Send + Sync {
    /// The text of a file, or why it cannot be read.
    fn read(&self, path: &Path) -> Result<String, String>;

    /// Whether there is such a file, even if it is no text.
    fn exists(&self, path: &Path) -> bool {
        self.read(path).is_ok()
    }

    /// The files in a folder, sorted.
    fn list(&self, _folder: &Path) -> Vec<PathBuf> {
        Vec::new()
    }
}

impl<F: Fn(&Path) -> Result<String, String> + Send + Sync> Disk for F {
    fn read(&self, path: &Path) -> Result<String, String> {
        self(path)
    }
}

/// The one file of a rule base that is given as text.
pub(crate) const LONE_FILE: &str = "main.rulebase";

pub(crate) fn no_files(_: &Path) -> Result<String, String> {
    Err("there is no such file".into())
}
