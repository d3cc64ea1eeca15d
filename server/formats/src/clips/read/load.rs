//! The top-level forms of a file and of all that it loads, in the order in which CLIPS would meet them.

use std::path::{Path, PathBuf};

use rulelens_model::{Code, Diagnostic, Severity, Subject};
use rustc_hash::FxHashSet;

use super::form::{Form, Parsed, parse};
use crate::files::{Files, ReadFile};

pub const LOADERS: [&str; 4] = ["load", "load*", "batch", "batch*"];

/// The file that a `load` or `batch` command names outright, taken to lie relative to the file that holds the command.
pub fn loaded_path(loader: &Path, command: &Form) -> Option<PathBuf> {
    let [name] = command.rest() else { return None };
    let is_literal = LOADERS.contains(&command.head()) && !name.is_list() && !name.is_variable();
    let name = name.string().unwrap_or(&name.text).replace("\\\\", "/");
    is_literal.then(|| rulelens_syntax::resolve(loader, &name))
}

/// A command that was followed is replaced by the forms of its file. A file is read once, however often it is named.
pub fn load(files: &mut Files, read: ReadFile<'_>) -> Parsed {
    let mut whole = parse(files.text(0), 0);
    let mut pending: Vec<(Form, bool)> = std::mem::take(&mut whole.forms).into_iter().rev().collect();
    let mut seen = FxHashSet::from_iter([0]);
    while let Some((form, is_whole)) = pending.pop() {
        let path = files.path(form.span.anchor as usize).and_then(|loader| loaded_path(loader, &form));
        match path.map(|path| files.open(&path, read)) {
            Some(Ok(index)) if seen.insert(index) => {
                let part = parse(files.text(index), index as u32);
                pending.extend(part.forms.into_iter().rev());
                whole.errors.extend(part.errors);
                whole.is_cut_short |= part.is_cut_short;
            }
            Some(Ok(_)) => {}
            Some(Err(cause)) => {
                let message =
                    format!("no pattern is checked, as this file may assert anything and cannot be read: {cause}");
                let note = Diagnostic::new(Code::Undecided, Subject::None, form.span, message);
                whole.errors.push(Diagnostic { severity: Severity::Warning, ..note });
                whole.forms.push((form, is_whole));
            }
            None => whole.forms.push((form, is_whole)),
        }
    }
    whole
}
