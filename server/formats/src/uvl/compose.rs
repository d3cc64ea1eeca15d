//! One tree out of a file and all that it imports.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rulelens_model::{Code, Diagnostic, Span, Subject};
use rustc_hash::FxHashMap;

use super::document::{Document, Feature, Group, Import};
use super::parse::parse;
use crate::files::{Files, ReadFile};

/// Importing a file many times over multiplies its features.
const MAX_FEATURES: usize = 1_000_000;
/// It multiplies its constraints and attributes too, and each alias lengthens every name under it.
const MAX_WRITTEN_OUT_BYTES: usize = rulelens_syntax::MAX_FILE_BYTES;
const MAX_IMPORT_DEPTH: usize = 200;

/// One use of a file. A file that is imported under two aliases has two.
pub struct Instance {
    pub document: usize,
    /// What its names start with in the whole model: the aliases that lead to it, each followed by a dot.
    pub prefix: String,
    /// The instance that imports it, and the feature there that stands for its root.
    mount: Option<(usize, usize)>,
}

#[derive(Default)]
pub struct Composition {
    /// By the anchor of their file.
    pub documents: Vec<Document>,
    pub instances: Vec<Instance>,
    /// With their whole names, each after its parent.
    pub features: Vec<Feature>,
    pub groups: Vec<Group>,
    /// The prefixes of the imports whose features are not in the tree, and whether an error says so already.
    pub absent: FxHashMap<String, bool>,
    pub errors: Vec<Diagnostic>,
    pub is_tree_broken: bool,
}

pub fn import_path(importer: &Path, import: &Import) -> PathBuf {
    importer.with_file_name(import.path.iter().collect::<PathBuf>()).with_added_extension("uvl")
}

impl Composition {
    /// `files` holds the root, and gains what that imports.
    pub fn new(files: &mut Files, read: ReadFile<'_>) -> Self {
        let mut whole = Self::default();
        let mut targets: Vec<Vec<Option<usize>>> = Vec::new();
        while let Some(path) = files.path(whole.documents.len()).map(Arc::clone) {
            let mut document = parse(files.text(whole.documents.len()), whole.documents.len() as u32);
            whole.errors.append(&mut document.errors);
            whole.is_tree_broken |= document.is_tree_broken;
            let open = |import: &Import| {
                let opened = files.open(&import_path(&path, import), read);
                let report = |cause| format!("`{}.uvl` cannot be read: {cause}", import.path.join("/"));
                opened.map_err(|cause| whole.fail(Code::SyntaxError, import.span, report(cause))).ok()
            };
            targets.push(document.imports.iter().map(open).collect());
            whole.documents.push(document);
        }
        let documents = std::mem::take(&mut whole.documents);
        whole.instances.push(Instance { document: 0, prefix: String::new(), mount: None });
        let (mut next, mut bytes) = (0, 0);
        while let Some(&Instance { document: index, ref prefix, .. }) = whole.instances.get(next) {
            let Document { features, imports, .. } = &documents[index];
            bytes += files.text(index).len() + prefix.len() * (features.len() + imports.len());
            if let Some(excess) = whole.excess(next, features.len(), bytes) {
                let root = documents[0].features.first().map(|root| root.name.span).unwrap_or_default();
                whole = Self { errors: whole.errors, is_tree_broken: true, ..Self::default() };
                whole.fail(Code::SyntaxError, root, excess);
                break;
            }
            let placed = whole.graft(next, &documents[index]);
            whole.mount_imports(next, &placed, &documents, &targets[index]);
            next += 1;
        }
        Self { documents, ..whole }
    }

    pub fn parent(&self, feature: usize) -> Option<usize> {
        self.features[feature].group.map(|group| self.groups[group].parent)
    }

    /// A feature, its parent, and so on up to the root.
    pub fn lineage(&self, feature: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(feature), |&feature| self.parent(feature))
    }

    /// The limit that an instance would take the model past.
    fn excess(&self, instance: usize, features: usize, bytes: usize) -> Option<String> {
        if self.features.len() + features > MAX_FEATURES {
            Some(format!("with its imports, this model has more than {MAX_FEATURES} features"))
        } else if bytes > MAX_WRITTEN_OUT_BYTES {
            Some(format!("with each import written out, this model is larger than {} MB", MAX_WRITTEN_OUT_BYTES >> 20))
        } else {
            let is_too_deep = self.importers(instance).count() > MAX_IMPORT_DEPTH + 1;
            is_too_deep.then(|| format!("this model's imports are nested more than {MAX_IMPORT_DEPTH} deep"))
        }
    }

    /// Adds the features and groups of an instance, and tells where each feature went.
    fn graft(&mut self, instance: usize, document: &Document) -> Vec<usize> {
        let Instance { prefix, mount, .. } = &self.instances[instance];
        let mut placed = Vec::with_capacity(document.features.len());
        for feature in &document.features {
            let mut feature = feature.clone();
            if let Some((_, mount)) = mount.filter(|_| feature.group.is_none()) {
                let standing = &mut self.features[mount];
                standing.attributes.extend(feature.attributes);
                standing.ty = standing.ty.take().or(feature.ty);
                standing.copies = standing.copies.or(feature.copies);
                placed.push(mount);
                continue;
            }
            feature.name.text.insert_str(0, prefix);
            feature.name.last_dot = feature.name.last_dot.map(|dot| dot + prefix.len());
            feature.group = feature.group.map(|group| group + self.groups.len());
            placed.push(self.features.len());
            self.features.push(feature);
        }
        self.groups.extend(document.groups.iter().map(|group| Group { parent: placed[group.parent], ..*group }));
        placed
    }

    fn mount_imports(&mut self, instance: usize, placed: &[usize], documents: &[Document], targets: &[Option<usize>]) {
        let document = &documents[self.instances[instance].document];
        let prefix_of = |whole: &Self, alias: &str| format!("{}{alias}.", whole.instances[instance].prefix);
        let mut aliases = FxHashMap::default();
        for (import, &target) in document.imports.iter().zip(targets) {
            self.absent.insert(prefix_of(self, &import.alias), target.is_none());
            if aliases.insert(import.alias.as_str(), (import.span, target)).is_some() {
                self.fail(Code::DuplicateName, import.span, format!("two imports go by the name `{}`", import.alias));
            }
        }
        for (feature, &place) in document.features.iter().zip(placed) {
            let Some((alias, name)) = feature.name.split() else { continue };
            let (prefix, span) = (prefix_of(self, alias), feature.name.span);
            let (code, span, message) = match aliases.get(alias) {
                None => (Code::DanglingCondition, span, format!("nothing is imported as `{alias}`")),
                Some((_, None)) => continue,
                Some(&(import, Some(target))) if self.importers(instance).any(|it| it.document == target) => {
                    (Code::SyntaxError, import, format!("`{alias}` imports this file in turn, so the tree has no end"))
                }
                Some(&(_, Some(target))) => match documents[target].features.first().map(|root| &root.name.text) {
                    Some(root) if root == name => {
                        if self.absent.remove(&prefix).is_some() {
                            self.instances.push(Instance { document: target, prefix, mount: Some((instance, place)) });
                        }
                        continue;
                    }
                    Some(root) => {
                        let message = format!("only the root of an import can stand in the tree: `{alias}.{root}`");
                        (Code::DanglingCondition, span, message)
                    }
                    None => (Code::DanglingCondition, span, format!("`{alias}` has no features")),
                },
            };
            self.absent.insert(prefix, true);
            self.fail(code, span, message);
        }
    }

    /// An instance, the one that imports it, and so on up to the root.
    fn importers(&self, instance: usize) -> impl Iterator<Item = &Instance> {
        std::iter::successors(Some(&self.instances[instance]), |it| Some(&self.instances[it.mount?.0]))
    }

    fn fail(&mut self, code: Code, span: Span, message: String) {
        self.errors.push(Diagnostic::new(code, Subject::None, span, message));
    }
}
