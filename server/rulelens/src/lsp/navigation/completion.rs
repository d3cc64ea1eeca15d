//! Completion.

use anyhow::Result;
use itertools::Itertools;
use rulelens_ide::model::Role;
use rulelens_ide::navigation::{self, Completion, Kind};
use serde::Deserialize;
use serde_json::{Value, json};

use super::At;
use crate::lsp::types::CompletionItemKind;
use crate::lsp::{Routes, Session};

#[derive(Deserialize)]
struct Completing {
    #[serde(default)]
    context: Value,
}

pub fn register(routes: &mut Routes) {
    routes.capability("completionProvider", json!({"triggerCharacters": [" ", "(", "`", "\"", "/"]}));
    routes.request("textDocument/completion", complete);
}

fn complete(session: &Session, at: At<Completing>) -> Result<Value> {
    const BY_TRIGGER_CHARACTER: u8 = 2;
    const SNIPPET_FORMAT: u8 = 2;
    let is_unasked = at.more.context["triggerKind"] == BY_TRIGGER_CHARACTER;
    let takes_snippets = session.editor.can("/textDocument/completion/completionItem/snippetSupport");
    at.view(session, |view, offset| {
        let list = navigation::complete(view.model(), view.workspace.disk(), &view.path, offset, is_unasked);
        let range = session.editor.encoding().range(view.text(), &list.replaces);
        let spell = |(index, item): (usize, Completion)| {
            let fields = [
                ("kind", Some(json!(kind(item.kind)))),
                ("detail", item.detail.map(Value::from)),
                ("documentation", item.doc.map(|doc| json!(*doc))),
                ("sortText", Some(json!(format!("{index:04}")))),
                // Editors match all of the replaced text against it.
                ("filterText", list.opener.map(|opener| json!(format!("{opener}{}", item.label)))),
                ("insertTextFormat", (item.kind == Kind::Snippet).then(|| json!(SNIPPET_FORMAT))),
                ("textEdit", Some(json!({"range": range, "newText": item.text}))),
                ("label", Some(item.label.into())),
            ];
            Value::from_iter(fields.into_iter().filter_map(|(name, value)| Some((name, value?))))
        };
        let items = list.items.iter().filter(|item| takes_snippets || item.kind != Kind::Snippet).cloned();
        json!({"isIncomplete": list.is_incomplete, "items": items.enumerate().map(spell).collect_vec()})
    })
}

fn kind(kind: Kind) -> CompletionItemKind {
    match kind {
        Kind::Name(Some(Role::Finding)) => CompletionItemKind::Variable,
        Kind::Name(Some(Role::Class)) => CompletionItemKind::Class,
        Kind::Name(_) => CompletionItemKind::Function,
        Kind::Let => CompletionItemKind::Constant,
        Kind::Value => CompletionItemKind::EnumMember,
        Kind::Keyword | Kind::Statement(_) => CompletionItemKind::Keyword,
        Kind::Snippet => CompletionItemKind::Snippet,
        Kind::File => CompletionItemKind::File,
        Kind::Folder => CompletionItemKind::Folder,
    }
}
