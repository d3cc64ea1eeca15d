//! CLIPS programs.

mod faults;
mod fields;
mod lower;
mod matching;
mod read;
mod trace;
mod verdicts;

use std::path::{Path, PathBuf};

use rulelens_model::{Change, Diagnostic, Place, RuleBase, Source, Span, TextEdit};

use self::faults::Analysis;
use self::faults::neighbours::{Neighbours, is_clips_file};
use self::read::Program;
use self::read::form::parse;
use self::read::load::{load, loaded_path};
pub use self::trace::{Trace, TracedRun};
use self::verdicts::Censor;
use crate::files::{Files, ReadFile};

pub struct Clips {
    files: Files,
    base: RuleBase,
    diagnostics: Vec<Diagnostic>,
    inexact: Option<Diagnostic>,
    censor: Censor,
}

/// The files that a file loads.
pub fn imports(path: &Path, text: &str) -> Vec<PathBuf> {
    if !text.contains("load") && !text.contains("batch") {
        return Vec::new();
    }
    parse(text, 0).forms.iter().filter_map(|(command, _)| loaded_path(path, command)).collect()
}

impl Clips {
    /// `list` gives the files in a folder.
    pub fn read(root: &Path, text: &str, read: ReadFile<'_>, list: &dyn Fn(&Path) -> Vec<PathBuf>) -> Self {
        let mut files = Files::new(root, text);
        let parsed = load(&mut files, read);
        let program = Program::read(&parsed);
        // A file that loads others says itself what belongs to the program.
        let folder = root.parent().filter(|_| files.path(1).is_none());
        let paths = folder.map(list).into_iter().flatten().filter(|path| is_clips_file(path) && path != root).collect();
        let analysis = Analysis::new(&program, &mut Neighbours { paths, read });
        let lowered = lower::lower(&analysis);
        let diagnostics = [program.errors.clone(), analysis.diagnostics(&lowered.items)].concat();
        let censor = Censor::new(&analysis, &lowered);
        Self { files, base: lowered.base, diagnostics, inexact: lowered.inexact, censor }
    }
}

impl Source for Clips {
    fn base(&self) -> &RuleBase {
        &self.base
    }

    fn locate(&self, span: Span) -> Option<Place> {
        self.files.locate(span)
    }

    fn diagnostics(&self) -> Vec<Diagnostic> {
        self.diagnostics.clone()
    }

    fn inexact(&self) -> Option<Diagnostic> {
        self.inexact.clone()
    }

    fn refine(&self, diagnostic: Diagnostic) -> Option<Diagnostic> {
        self.censor.refine(&self.base, diagnostic)
    }

    fn rewrite(&self, change: &Change) -> Option<Vec<TextEdit>> {
        let edit = match change {
            Change::RemoveItem(rule) => self.files.remove(self.base.item(*rule).span),
            // The reader's own fixes span just what they replace.
            Change::Respell { within, to, .. } if to.is_empty() => self.files.remove(*within),
            Change::Respell { within, to, .. } => Some(TextEdit { place: self.locate(*within)?, text: to.to_string() }),
            _ => None,
        };
        Some(vec![edit?])
    }
}
