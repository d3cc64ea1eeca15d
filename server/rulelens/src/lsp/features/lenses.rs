//! Code lenses. LSP asks for those of a whole file, so in a long one they follow the user instead.

use std::path::Path;

use anyhow::Result;
use rulelens_ide::{Lens, coverage};
use serde::Deserialize;
use serde_json::json;

use super::spell_command;
use crate::lsp::types::{CodeLens, CodeLensParams, Range, Uri};
use crate::lsp::{Routes, Session, View, diagnostics};

const LONG_FILE_LINES: usize = 5000;
/// How far from the user's line the lenses of a long file reach.
const REACH: usize = 400;

#[derive(Deserialize)]
struct VisibleRange {
    uri: Uri,
    range: Range,
}

pub fn register(routes: &mut Routes) {
    routes.capability("codeLensProvider", json!({"resolveProvider": false}));
    routes.request("textDocument/codeLens", code_lenses);
    routes.notification("rulelens/visibleRange", |session, VisibleRange { uri, range }| {
        follow(session, &session.path(&uri), range.start.line.midpoint(range.end.line));
        Ok(())
    });
}

/// Notes where the user is, and renews the lenses if that is near their edge.
pub fn follow(session: &Session, path: &Path, line: u32) {
    let mut documents = session.documents.lock();
    let Some(document) = documents.get_mut(path) else { return };
    let line = line as usize;
    // In a long file, diagnostics and semantic tokens follow the user too.
    diagnostics::follow(session, document.focus, line);
    if std::mem::replace(&mut document.focus, line) / (REACH / 2) != line / (REACH / 2) {
        session.refresh_tokens();
    }
    let in_view = line.saturating_sub(REACH / 4)..line + REACH / 4;
    if document.lens_lines.take_if(|lines| in_view.start < lines.start || lines.end < in_view.end).is_some() {
        session.refresh_lenses();
    }
}

fn code_lenses(session: &Session, params: CodeLensParams) -> Result<Vec<CodeLens>> {
    let lenses = session.view(&params.text_document.uri, |view| {
        let spell = |Lens { bytes, command }| {
            let range = session.editor.encoding().range(view.text(), &bytes);
            CodeLens { range, command: Some(spell_command(view, command, range.start)), data: None }
        };
        coverage::lenses(view.project, &view.path, window(view)).into_iter().map(spell).collect()
    });
    Ok(lenses.unwrap_or_default())
}

fn window(view: &View) -> std::ops::Range<usize> {
    let (text, line_count) = (view.text(), view.text().len_lines());
    let mut lines = 0..line_count;
    if let Some(document) = view.session.documents.lock().get_mut(&view.path) {
        let focus = document.focus.min(line_count);
        document.lens_lines = (line_count > LONG_FILE_LINES).then(|| focus.saturating_sub(REACH)..focus + REACH);
        lines = document.lens_lines.clone().unwrap_or(lines);
    }
    text.line_to_byte(lines.start)..text.line_to_byte(lines.end.min(line_count))
}
