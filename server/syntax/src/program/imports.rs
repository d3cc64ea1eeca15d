//! Which files make up a program, and in what order.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{File, FileId, Files, Program};
use crate::document::{Anchor, Document};
use crate::limits::{MAX_FILE_BYTES, MAX_FILES, MAX_IMPORT_DEPTH};
use crate::token::{self, Kind};
use crate::tree::{Form, Head};

#[derive(Clone, Default)]
pub(super) struct Imports {
    /// Each file after those that it imports, so the root is last.
    pub order: Vec<FileId>,
    /// The imports that give no file, in source order. One that does not parse has its error already.
    pub failures: Vec<(Anchor, Option<String>)>,
    /// Why files could not be read. They are not asked for again until they are forgotten.
    pub unreadable: FxHashMap<PathBuf, String>,
    pub is_stale: bool,
}

impl Program {
    /// Opens the files that are newly imported. Gives those that are no longer imported.
    pub(super) fn follow_imports(&mut self, files: &mut dyn Files) -> Vec<FileId> {
        let known = std::mem::take(&mut self.imports).unreadable;
        let mut visited = FxHashSet::from_iter([FileId::ROOT]);
        self.visit(FileId::ROOT, 0, &mut visited, &mut |path: &Path| {
            known.get(path).cloned().map_or_else(|| files(path), Err)
        });
        self.files.keys().copied().filter(|file| !visited.contains(file)).collect()
    }

    fn visit(&mut self, file: FileId, depth: usize, visited: &mut FxHashSet<FileId>, files: &mut dyn Files) {
        let document = &self.files[&file].document;
        let imports =
            document.slots.iter().filter(|slot| slot.head == Head::Import).map(|slot| match slot.statement.form {
                Form::Import(path) => {
                    let written = slot.statement.path(path);
                    (slot.anchor, Some((resolve(document.path(), &written), written)))
                }
                _ => (slot.anchor, None),
            });
        let imports = imports.collect_vec();
        let paths = imports.iter().flat_map(|(_, import)| import).map(|(path, _)| path.clone()).collect();
        self.files.entry(file).and_modify(|file| file.document.imports = paths);
        for (anchor, import) in imports {
            let Some((path, written)) = import else {
                self.imports.failures.push((anchor, None));
                continue;
            };
            let known = self.paths.get(path.as_path()).copied();
            let opened = match known {
                Some(known) if visited.contains(&known) => continue,
                _ if depth >= MAX_IMPORT_DEPTH => Err(format!("imports are nested more than {MAX_IMPORT_DEPTH} deep")),
                _ if visited.len() >= MAX_FILES => Err(format!("a rule base has at most {MAX_FILES} files")),
                Some(known) => Ok(known),
                None => files(&path).map(|text| self.add_file(&path, &text)).inspect_err(|cause| {
                    self.imports.unreadable.insert(path.clone(), cause.clone());
                }),
            };
            match opened {
                Ok(imported) => {
                    visited.insert(imported);
                    self.visit(imported, depth + 1, visited, files);
                }
                Err(cause) => {
                    self.imports.failures.push((anchor, Some(format!("cannot import \"{written}\": {cause}"))))
                }
            }
        }
        self.imports.order.push(file);
    }

    pub(super) fn add_file(&mut self, path: &Path, text: &str) -> FileId {
        let (id, path) = (FileId(self.file_count), Arc::<Path>::from(path));
        self.file_count += 1;
        self.paths.insert(path.clone(), id);
        self.files.insert(id, File { document: Document::new(path, text, &mut self.anchor_count), rank: None });
        id
    }
}

/// The paths that a file imports, found without parsing it.
pub fn imports(path: &Path, text: &str) -> Vec<PathBuf> {
    if text.len() > MAX_FILE_BYTES || !text.contains(['"', '“', '”', '„']) {
        return Vec::new();
    }
    // Imports usually stand at the top, so most of a large file is never lexed.
    let Some(last) = text.to_ascii_lowercase().rfind("import") else { return Vec::new() };
    let pairs = token::lex(text).filter(|token| token.kind != Kind::Comment).tuple_windows::<(_, _)>();
    let pairs = pairs.take_while(|(keyword, _)| keyword.extent.start as usize <= last);
    let imports = pairs.filter(|(keyword, written)| (keyword.kind, written.kind) == (Kind::Import, Kind::Text));
    imports.map(|(_, written)| resolve(path, &token::path(written.text(text)))).collect()
}

/// The file that another names by a path relative to its own folder.
pub fn resolve(importer: &Path, written: &str) -> PathBuf {
    normalize(&importer.parent().unwrap_or(Path::new("")).join(written))
}

/// Resolves `.` and `..` without looking at the disk.
pub fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match (component, normal.components().next_back()) {
            (Component::CurDir, _) | (Component::ParentDir, Some(Component::RootDir)) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => _ = normal.pop(),
            _ => normal.push(component),
        }
    }
    normal
}
