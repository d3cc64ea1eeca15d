//! Which file imports which.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

type Files = BTreeSet<Arc<Path>>;
type Edges = FxHashMap<Arc<Path>, Files>;

#[derive(Clone, Default)]
pub struct ImportIndex {
    imports: Edges,
    importers: Edges,
}

impl ImportIndex {
    /// Records what a file imports, and tells whether that is news.
    pub fn set(&mut self, path: &Path, imports: Vec<PathBuf>) -> bool {
        let path = Arc::<Path>::from(path);
        let imports: Files = imports.into_iter().map(Arc::from).filter(|file| *file != path).collect();
        let before = self.imports.remove(&path).unwrap_or_default();
        for dropped in before.difference(&imports) {
            self.importers.entry(dropped.clone()).or_default().remove(&path);
        }
        for added in imports.difference(&before) {
            self.importers.entry(added.clone()).or_default().insert(path.clone());
        }
        let is_news = before != imports;
        self.imports.insert(path, imports);
        is_news
    }

    pub fn knows(&self, path: &Path) -> bool {
        self.imports.contains_key(path)
    }

    pub fn files(&self) -> impl Iterator<Item = &Arc<Path>> {
        self.imports.keys()
    }

    pub fn imports(&self, path: &Path) -> impl Iterator<Item = &Arc<Path>> {
        self.imports.get(path).into_iter().flatten()
    }

    pub fn is_imported(&self, path: &Path) -> bool {
        self.importers.get(path).is_some_and(|importers| !importers.is_empty())
    }

    /// The files themselves, and all that they import, directly or not.
    pub fn with_imports(&self, files: impl IntoIterator<Item = Arc<Path>>) -> Files {
        reach(files, &[&self.imports])
    }

    /// The files that are tied to this one by imports in either direction, and itself.
    pub fn family(&self, path: &Path) -> Files {
        reach([path.into()], &[&self.imports, &self.importers])
    }

    /// For each file, those as part of which it is judged: the files that import it, directly or not, and that
    /// nothing imports. Of files that import only each other, the first in the alphabet stands for all.
    pub fn roots(&self, files: &Files) -> BTreeMap<Arc<Path>, Files> {
        let (mut reached, mut tops) = (Files::new(), Vec::new());
        for ancestor in reach(files.iter().cloned(), &[&self.importers]) {
            tops.extend(extend(&mut reached, [ancestor.clone()], &[&self.imports]).then_some(ancestor));
        }
        // One of these can be imported only by a later one.
        let (mut reached, mut roots) = (Files::new(), BTreeMap::<_, Files>::new());
        for top in tops.into_iter().rev().filter(|top| extend(&mut reached, [top.clone()], &[&self.imports])) {
            for file in self.with_imports([top.clone()]).intersection(files) {
                roots.entry(file.clone()).or_default().insert(top.clone());
            }
        }
        roots
    }
}

fn reach(starts: impl IntoIterator<Item = Arc<Path>>, directions: &[&Edges]) -> Files {
    let mut reached = Files::new();
    extend(&mut reached, starts, directions);
    reached
}

/// Tells whether anything new was reached.
fn extend(reached: &mut Files, starts: impl IntoIterator<Item = Arc<Path>>, directions: &[&Edges]) -> bool {
    let (known, mut open) = (reached.len(), Vec::from_iter(starts));
    while let Some(file) = open.pop() {
        if reached.insert(file.clone()) {
            open.extend(directions.iter().filter_map(|edges| edges.get(&file)).flatten().cloned());
        }
    }
    reached.len() > known
}

#[cfg(test)]
mod tests {
    use super::*;

    fn roots(edges: &[(&str, &str)], of: &str) -> String {
        let mut index = ImportIndex::default();
        for (file, imports) in edges {
            index.set(Path::new(file), imports.split_whitespace().map(PathBuf::from).collect());
        }
        index.roots(&[Path::new(of).into()].into())[Path::new(of)]
            .iter()
            .map(|root| root.display().to_string())
            .collect()
    }

    #[test]
    fn roots_are_the_topmost_importers() {
        assert_eq!(roots(&[], "a"), "a");
        assert_eq!(roots(&[("b", "a"), ("c", "b"), ("d", "a")], "a"), "cd");
        assert_eq!(roots(&[("b", "a"), ("b", "")], "a"), "a");
    }

    #[test]
    fn every_file_of_a_loop_has_the_same_root() {
        let edges = [("c", "b a"), ("b", "c")];
        assert_eq!([roots(&edges, "a"), roots(&edges, "b"), roots(&edges, "c")], ["b", "b", "b"]);
    }
}
