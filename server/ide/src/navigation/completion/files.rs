//! The paths of imports and case tables.

use std::path::Path;

use rulelens_syntax::{Head, normalize};

use super::{Completion, Completions, OPENERS};
use crate::Disk;
use crate::navigation::{Kind, Query};

const TABLE_EXTENSIONS: [&str; 5] = ["csv", "tsv", "xlsx", "xlsm", "jsonl"];

/// `word` stands at `start`, and the cursor is `typed` bytes into it. Only the last step of the path is replaced.
pub(super) fn complete(
    disk: &dyn Disk,
    path: &Path,
    head: Head,
    start: usize,
    word: &str,
    typed: usize,
) -> Option<Completions> {
    let inside = word.strip_prefix(OPENERS);
    let closing = inside.and_then(|inside| inside.strip_suffix(['"', '”', '“']).map(|rest| inside.len() - rest.len()));
    let (from, end) = (word.len() - inside.unwrap_or(word).len(), word.len() - closing.unwrap_or(0));
    let before = word.get(from..typed).filter(|_| typed <= end)?;
    let (folder, step) = before.rsplit_once('/').unwrap_or(("", before));
    let (query, folder) = (Query::new(step), normalize(&path.parent()?.join(folder)));
    let extensions: &[&str] = if head == Head::Import { &["rulebase"] } else { &TABLE_EXTENSIONS };
    let (open, close) = (if inside.is_none() { "\"" } else { "" }, if closing.is_none() { "\"" } else { "" });

    let mut list = Completions { replaces: start + typed - step.len()..start + end, ..Completions::default() };
    list.add_bounded(disk.list(&folder).into_iter().filter(|entry| entry != path).filter_map(|entry| {
        let name = entry.file_name()?.to_str().filter(|name| !name.starts_with('.') && query.fit(name).is_some())?;
        let suits = entry.extension().is_some_and(|own| extensions.iter().any(|it| own.eq_ignore_ascii_case(it)));
        match (suits, disk.exists(&entry)) {
            (true, true) => {
                Some(Completion { text: format!("{open}{name}{close}"), ..Completion::new(name, Kind::File) })
            }
            (false, true) => None,
            (_, false) => Some(Completion { text: format!("{open}{name}/"), ..Completion::new(name, Kind::Folder) }),
        }
    }));
    Some(list)
}
