//! Which files to check, and which of them belong together.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use itertools::Itertools;
use rulelens_ide::{Format, ImportIndex};

use crate::search::{self, Scope};

pub type Files = BTreeSet<Arc<Path>>;

pub struct Plan {
    /// Those that the paths stand for, and what they import.
    pub files: Files,
    pub index: ImportIndex,
}

impl Plan {
    pub fn new(paths: &[PathBuf]) -> Result<Self> {
        let named = search::rule_files(paths)?;
        let index = index_imports(&named, paths);
        let files = index.with_imports(as_imported(named, &index));
        Ok(Self { files, index })
    }

    /// Groups that share no import, and so can be checked side by side and then forgotten.
    pub fn families(&self) -> Vec<Files> {
        let (mut left, mut families) = (self.files.clone(), Vec::new());
        while let Some(file) = left.pop_first() {
            let family = self.index.family(&file);
            family.iter().for_each(|member| _ = left.remove(member));
            families.push(family);
        }
        families
    }
}

/// A file that is imported through a link goes by that name, or it would be judged and fixed as if it stood alone.
fn as_imported(named: Vec<PathBuf>, index: &ImportIndex) -> Vec<Arc<Path>> {
    let imported = index.files().filter(|file| index.is_imported(file)).sorted().rev();
    let by_target: HashMap<_, _> = imported.filter_map(|file| Some((fs::canonicalize(file).ok()?, file))).collect();
    let alias = |file: &Path| by_target.get(&fs::canonicalize(file).ok()?).map(|&alias| alias.clone());
    let may_have_alias = |file: &Path| !by_target.is_empty() && !index.is_imported(file);
    named.into_iter().map(|file| may_have_alias(&file).then(|| alias(&file)).flatten().unwrap_or(file.into())).collect()
}

/// The imports of the named files, of the files around them, and of all that any of those import.
fn index_imports(named: &[PathBuf], paths: &[PathBuf]) -> ImportIndex {
    let importable = named.iter().filter(|file| Format::of(file).imports.is_some());
    let scopes = importable.unique_by(|file| file.parent()).filter_map(|file| Scope::around(file));
    let folders = search::or_current_folder(paths).filter(|path| path.is_dir()).collect_vec();
    let is_searched = |scope: &Scope| folders.iter().any(|folder| scope.folder.starts_with(folder));
    let mut index = ImportIndex::default();
    let mut found =
        scopes.sorted().dedup().filter(|scope| !is_searched(scope)).flat_map(|scope| scope.imports()).collect_vec();
    let mut unknown = named.to_vec();
    loop {
        for (file, imports) in found {
            unknown.extend(imports.iter().cloned());
            index.set(&file, imports);
        }
        found = search::imports_of(unknown.drain(..).filter(|file| !index.knows(file)).unique().collect());
        if found.is_empty() {
            return index;
        }
    }
}
