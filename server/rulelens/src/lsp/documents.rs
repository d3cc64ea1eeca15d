//! Keeps the workspace's buffers equal to the editor's.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result};
use rulelens_ide::Format;
use serde_json::json;

use super::types::{
    DidChangeTextDocumentParams, DidCloseTextDocumentParams, DidOpenTextDocumentParams,
    TextDocumentContentChangeEvent as Change, Uri,
};
use super::{Routes, Session, watching};
use crate::uri;

pub fn register(routes: &mut Routes) {
    const INCREMENTAL: u8 = 2;
    routes.capability("textDocumentSync", json!({"openClose": true, "change": INCREMENTAL}));
    routes.notification("textDocument/didOpen", open);
    routes.notification("textDocument/didChange", change);
    routes.notification("textDocument/didClose", close);
}

pub struct OpenDocument {
    pub uri: Uri,
    pub opened: Instant,
    pub version: i32,
    /// The line that the user was last seen at.
    pub focus: usize,
    /// The lines that the last lenses were for, unless they were for all.
    pub lens_lines: Option<Range<usize>>,
}

/// A relative path, which names nothing on disk, with the extension that picks the buffer's format.
pub fn unsaved_path(uri: &Uri, language: &str) -> Arc<Path> {
    let mut path = PathBuf::from(uri.0.replace(['/', '\\'], "%2F"));
    let format = Format::all().find(|format| format.language == language);
    if let Some(format) = format.filter(|format| Format::of(&path).language != format.language) {
        path.add_extension(format.extensions[0]);
    }
    path.into()
}

fn open(session: &Arc<Session>, params: DidOpenTextDocumentParams) -> Result<()> {
    let document = params.text_document;
    let unsaved = || unsaved_path(&document.uri, document.language_id.as_str());
    let path = uri::to_path(&document.uri.0).map_or_else(unsaved, Arc::from);
    let mut workspace = session.write();
    let open = OpenDocument {
        uri: document.uri,
        opened: Instant::now(),
        version: document.version,
        focus: 0,
        lens_lines: None,
    };
    session.documents.lock().insert(path.clone(), open);
    workspace.open(&path, &document.text);
    watching::search_for_importers(session, &mut workspace, &path);
    Ok(())
}

fn change(session: &Arc<Session>, params: DidChangeTextDocumentParams) -> Result<()> {
    let path = session.path(&params.text_document.text_document_identifier.uri);
    let mut workspace = session.write();
    let mut documents = session.documents.lock();
    let document = documents.get_mut(&path).context("the document is not open")?;
    document.version = params.text_document.version;
    for change in params.content_changes {
        match change {
            Change::TextDocumentContentChangeWholeDocument(whole) => workspace.open(&path, &whole.text),
            Change::TextDocumentContentChangePartial(part) => {
                let buffer = workspace.buffer(&path).context("the document is not open")?;
                let bytes = session.editor.encoding().bytes(buffer, part.range);
                document.focus = part.range.start.line as usize;
                workspace.edit(&path, bytes, &part.text);
            }
        }
    }
    Ok(())
}

fn close(session: &Arc<Session>, params: DidCloseTextDocumentParams) -> Result<()> {
    let path = session.path(&params.text_document.uri);
    let mut workspace = session.write();
    session.documents.lock().remove(&path).context("the document is not open")?;
    workspace.close(&path);
    Ok(())
}
