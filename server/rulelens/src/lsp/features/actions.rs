//! Code actions.

use anyhow::Result;
use rulelens_ide::{Action, ActionKind, coverage};
use serde_json::json;

use super::spell_command;
use crate::lsp::types::{CodeAction, CodeActionKind, CodeActionParams};
use crate::lsp::{Job, Routes};

pub fn register(routes: &mut Routes) {
    routes.capability("codeActionProvider", json!({"codeActionKinds": ["quickfix", "refactor", "source.fixAll"]}));
    routes.job("textDocument/codeAction", code_actions);
}

fn code_actions(job: &Job, params: CodeActionParams) -> Result<Vec<CodeAction>> {
    job.session.view(&params.text_document.uri, |view| {
        let spell = |action: Action| CodeAction {
            title: action.title,
            kind: Some(match action.kind {
                ActionKind::QuickFix => CodeActionKind::QuickFix,
                ActionKind::Refactor => CodeActionKind::Refactor,
            }),
            edit: (!action.edits.is_empty()).then(|| view.workspace_edit(&action.edits)),
            command: action.command.map(|command| spell_command(view, command, params.range.start)),
            ..CodeAction::default()
        };
        coverage::actions(view.project, &view.path, view.bytes(params.range)).into_iter().map(spell).collect()
    })
}
