//! Formatting, and turning a whole new text into small edits.

use std::time::Duration;

use anyhow::Result;
use itertools::Itertools;
use rulelens_ide::model::{Place, TextEdit};
use rulelens_ide::{Format, syntax};
use serde_json::json;
use similar::{DiffTag, TextDiff};

use crate::lsp::types::{self, DocumentFormattingParams};
use crate::lsp::{Job, Routes};

pub fn register(routes: &mut Routes) {
    routes.capability("documentFormattingProvider", json!(true));
    routes.job("textDocument/formatting", format);
}

fn format(job: &Job, params: DocumentFormattingParams) -> Result<Option<Vec<types::TextEdit>>> {
    let path = job.session.path(&params.text_document.uri);
    let text = job.session.read().buffer(&path).cloned();
    Ok(text.filter(|_| Format::of(&path).is_rule_language()).map(|text| {
        let (before, encoding) = (text.to_string(), job.session.editor.encoding());
        let edits = edits_between(&path, &before, &syntax::format(&before)).into_iter();
        edits.map(|edit| types::TextEdit::new(encoding.range(&text, &edit.place.bytes), edit.text)).collect()
    }))
}

/// Whole lines, and few of them, so that the cursor and folds stay where they are.
pub fn edits_between(file: &std::sync::Arc<std::path::Path>, before: &str, after: &str) -> Vec<TextEdit> {
    // Past the deadline the edits only get coarser.
    let diff = TextDiff::configure().timeout(Duration::from_millis(200)).diff_lines(before, after);
    let ends = diff.old_slices().iter().scan(0, |end, line| {
        *end += line.len();
        Some(*end)
    });
    let starts = std::iter::once(0).chain(ends).collect_vec();
    let changes = diff.ops().iter().map(|op| op.as_tag_tuple()).filter(|(tag, ..)| *tag != DiffTag::Equal);
    let edit = |(_, old, new): (_, std::ops::Range<usize>, std::ops::Range<usize>)| TextEdit {
        place: Place { file: file.clone(), bytes: starts[old.start]..starts[old.end] },
        text: diff.new_slices()[new].concat(),
    };
    changes.map(edit).collect()
}
