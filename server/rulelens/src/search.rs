//! Finding rule files on disk, and the files that import them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow, ensure};
use ignore::{WalkBuilder, WalkState};
use itertools::Itertools;
use parking_lot::Mutex;
use rayon::prelude::*;
use rulelens_ide::{Disk, Format, SETTINGS_FILE, SettingsFinder};

use crate::cli::note;
use crate::files::{self, FileSystem, absolute, cannot_read, shown};

/// The rule files that paths on a command line stand for: absolute, sorted, and without the excluded ones.
pub fn rule_files(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let settings = files::settings();
    let mut files = Vec::new();
    for path in or_current_folder(paths) {
        if path.is_dir() {
            let scope = Scope { folder: path, is_deep: true };
            let (found, errors) = walk(&scope, &settings);
            errors.into_iter().min().map_or(Ok(()), |error| Err(anyhow!("cannot search {error}")))?;
            if found.is_empty() {
                note(format!("There are no rule files in {}", shown(&scope.folder)));
            }
            files.extend(found);
        } else if settings.of(&path).excludes(&path, false) {
            note(format!("{} was left out: {SETTINGS_FILE} excludes it", shown(&path)));
        } else {
            require_known_format(&path)?;
            files.push(path);
        }
    }
    refuse_faulty(&settings)?;
    Ok(files.into_iter().sorted().dedup().collect())
}

pub fn or_current_folder(paths: &[PathBuf]) -> impl Iterator<Item = PathBuf> {
    paths.iter().map(PathBuf::as_path).chain(paths.is_empty().then_some(Path::new("."))).map(absolute)
}

pub fn require_known_format(path: &Path) -> Result<()> {
    let extensions = Format::all().flat_map(|format| format.extensions).map(|extension| format!(".{extension}"));
    let cause = if path.is_dir() {
        "it is a folder".into()
    } else {
        format!("it is not a rule file; their names end in {}", extensions.format(", "))
    };
    // A file that is missing gets that error instead, when it is read.
    ensure!(Format::of_named(path).is_some() || !path.exists(), cannot_read(path, &cause));
    Ok(())
}

pub fn refuse_faulty(settings: &SettingsFinder) -> Result<()> {
    settings.take_errors().pop_first().map_or(Ok(()), |(file, cause)| Err(anyhow!("{}: {cause}", shown(&file))))
}

/// Where the importers of a file are looked for.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Scope {
    pub folder: PathBuf,
    pub is_deep: bool,
}

impl Scope {
    /// The file's project, as marked by its settings or its repository; or else just its own folder.
    pub fn around(file: &Path) -> Option<Self> {
        let is_top = |folder: &&Path| folder.join(SETTINGS_FILE).is_file() || folder.join(".git").exists();
        let top = file.ancestors().skip(1).find(is_top);
        Some(Self { folder: top.or(file.parent())?.into(), is_deep: top.is_some() })
    }

    /// Those that can be found: faulty settings count as the defaults, and what cannot be read is passed over.
    pub fn rule_files(&self) -> Vec<PathBuf> {
        walk(self, &files::settings()).0
    }

    /// Each file here of a format that has imports, with its imports.
    pub fn imports(&self) -> Vec<(Arc<Path>, Vec<PathBuf>)> {
        imports_of(self.rule_files())
    }
}

pub fn imports_of(files: Vec<PathBuf>) -> Vec<(Arc<Path>, Vec<PathBuf>)> {
    let list = |file: PathBuf| {
        let imports = Format::of(&file).imports?(&file, &FileSystem.read(&file).unwrap_or_default());
        Some((file.into(), imports))
    };
    files.into_par_iter().filter_map(list).collect()
}

/// The rule files that neither git nor the settings leave out, and what went wrong on the way.
fn walk(scope: &Scope, settings: &Arc<SettingsFinder>) -> (Vec<PathBuf>, Vec<String>) {
    let (files, errors) = (Mutex::new(Vec::new()), Mutex::new(Vec::new()));
    let settings = settings.clone();
    let mut walker = WalkBuilder::new(&scope.folder);
    walker.require_git(false).max_depth((!scope.is_deep).then_some(1)).filter_entry(move |entry| {
        let (path, is_folder) = (entry.path(), entry.file_type().is_some_and(|kind| kind.is_dir()));
        (is_folder || Format::of_found(path).is_some()) && !settings.of(path).excludes(path, is_folder)
    });
    walker.build_parallel().run(|| {
        Box::new(|entry| {
            match entry {
                Ok(entry) if entry.path().is_dir() => {}
                Ok(entry) => files.lock().push(entry.into_path()),
                Err(error) if error.is_io() => errors.lock().push(error.to_string()),
                // A line of a .gitignore that git would pass over too.
                Err(_) => {}
            }
            WalkState::Continue
        })
    });
    (files.into_inner(), errors.into_inner())
}
