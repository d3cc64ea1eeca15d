//! Folding, selection ranges and inlay hints.

use anyhow::Result;
use itertools::Itertools;
use rulelens_ide::navigation::{self, Fold, FoldKind};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{InFile, Within, is_long};
use crate::lsp::types::Position;
use crate::lsp::{Job, Routes, Session};

/// JSON parsers refuse what nests much deeper.
const MAX_NESTING: usize = 50;

#[derive(Deserialize)]
struct Positions {
    positions: Vec<Position>,
}

pub fn register(routes: &mut Routes) {
    for feature in ["foldingRange", "selectionRange", "inlayHint"] {
        routes.capability(&format!("{feature}Provider"), json!(true));
    }
    routes.request("textDocument/foldingRange", folds);
    routes.request("textDocument/selectionRange", selections);
    routes.job("textDocument/inlayHint", hints);
}

/// With no answer for a long file, an editor folds it by its indentation.
fn folds(session: &Session, params: InFile) -> Result<Option<Vec<Value>>> {
    let spell = |Fold { first, last, kind }| match kind {
        FoldKind::Code => json!({"startLine": first, "endLine": last}),
        FoldKind::Comment => json!({"startLine": first, "endLine": last, "kind": "comment"}),
        FoldKind::Imports => json!({"startLine": first, "endLine": last, "kind": "imports"}),
    };
    session.view(&params.text_document.uri, |view| {
        (!is_long(view)).then(|| navigation::folds(view.model(), &view.path).into_iter().map(spell).collect())
    })
}

fn selections(session: &Session, params: InFile<Positions>) -> Result<Vec<Value>> {
    session.view(&params.text_document.uri, |view| {
        let nest = |&position: &Position| {
            let mut pieces = navigation::enclosing(view.model(), &view.path, view.offset(position));
            // A long run of `and` has one piece for each operand. The statement and the file stay.
            if pieces.len() > MAX_NESTING {
                pieces.drain(MAX_NESTING - 2..pieces.len() - 2);
            }
            pieces.iter().rev().fold(Value::Null, |parent, bytes| {
                let mut piece = json!({"range": session.editor.encoding().range(view.text(), bytes)});
                if !parent.is_null() {
                    piece["parent"] = parent;
                }
                piece
            })
        };
        params.more.positions.iter().map(nest).collect()
    })
}

fn hints(job: &Job, params: InFile<Within>) -> Result<Vec<Value>> {
    job.session.view(&params.text_document.uri, |view| {
        let hints = navigation::path_hints(view.project, &view.path, params.more.bytes(view)).into_iter();
        let spell = |(offset, label): (usize, String)| {
            let tooltip = "The execution paths that lead here";
            json!({"position": view.position(offset), "label": label, "tooltip": tooltip, "paddingLeft": true})
        };
        hints.map(spell).collect_vec()
    })
}
