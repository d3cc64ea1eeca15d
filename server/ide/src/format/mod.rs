//! The formats that RuleLens reads.

pub(crate) mod hover;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rulelens_formats::{acts, clips, dmn, pict, uvl};
use rulelens_model::Source;

/// Gives the text of an imported file, or why it cannot be read.
pub type Files<'a> = &'a mut dyn FnMut(&Path) -> Result<String, String>;
/// Gives the files in a folder, sorted.
pub type List<'a> = &'a dyn Fn(&Path) -> Vec<PathBuf>;
type Reader = fn(root: &Path, text: &str, files: Files<'_>, list: List<'_>) -> Arc<dyn Source>;
type ImportLister = fn(path: &Path, text: &str) -> Vec<PathBuf>;

pub struct Format {
    /// What editors call it.
    pub language: &'static str,
    /// In lower case. Folders are searched for these.
    pub extensions: &'static [&'static str],
    /// Read in this format only when a user names the file.
    pub named_extensions: &'static [&'static str],
    /// Reads a file anew after each edit. The rule language has none: it is patched instead.
    pub read: Option<Reader>,
    /// The files that a file imports, if they are to be judged as part of it rather than on their own.
    pub imports: Option<ImportLister>,
}

const RULE_LANGUAGE: Format = Format {
    language: "rulebase",
    extensions: &["rulebase"],
    named_extensions: &[],
    read: None,
    imports: Some(rulelens_syntax::imports),
};

const FORMATS: &[Format] = &[
    RULE_LANGUAGE,
    Format {
        language: "dmn",
        extensions: &["dmn"],
        named_extensions: &[],
        read: Some(|root, text, files, list| Arc::new(dmn::Dmn::open(root, text, files, list))),
        imports: None,
    },
    Format {
        language: "clips",
        extensions: &["clp"],
        // What CLIPS calls a batch file is a script of another kind on Windows.
        named_extensions: &["bat"],
        read: Some(|root, text, files, list| Arc::new(clips::Clips::read(root, text, files, list))),
        imports: Some(clips::imports),
    },
    Format {
        language: "uvl",
        extensions: &["uvl"],
        named_extensions: &[],
        read: Some(|root, text, files, _| Arc::new(uvl::FeatureModel::read(root, text, files))),
        imports: Some(uvl::imports),
    },
    Format {
        language: "pict",
        extensions: &["pict"],
        named_extensions: &[],
        read: Some(|root, text, _, _| Arc::new(pict::read(root, text))),
        imports: None,
    },
    Format {
        language: "acts",
        extensions: &["acts"],
        named_extensions: &["txt"],
        // Users of both tools name their models `.txt`.
        read: Some(|root, text, _, _| {
            Arc::new(if acts::is_model(text) { acts::read(root, text) } else { pict::read(root, text) })
        }),
        imports: None,
    },
];

impl Format {
    pub fn all() -> impl Iterator<Item = &'static Self> {
        FORMATS.iter()
    }

    /// The format of a file that was come across in a folder.
    pub fn of_found(path: &Path) -> Option<&'static Self> {
        Self::all().find(|format| has_extension(path, format.extensions))
    }

    /// The format of a file that a user named.
    pub fn of_named(path: &Path) -> Option<&'static Self> {
        Self::of_found(path).or_else(|| Self::all().find(|format| has_extension(path, format.named_extensions)))
    }

    /// The format in which a file is read. An import, or a buffer, may have any name.
    pub fn of(path: &Path) -> &'static Self {
        Self::of_named(path).unwrap_or(&RULE_LANGUAGE)
    }

    /// The files that are judged as part of this one because it imports them.
    pub fn imports_of(path: &Path, text: &str) -> Vec<PathBuf> {
        Self::of(path).imports.map(|imports| imports(path, text)).unwrap_or_default()
    }

    pub fn is_rule_language(&self) -> bool {
        self.read.is_none()
    }
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|found| extensions.iter().any(|extension| found.eq_ignore_ascii_case(extension)))
}
