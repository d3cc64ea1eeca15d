//! Code actions: quick fixes, and fixing all that is safe to fix.

use anyhow::{Context, Result};
use rulelens_ide::{Action, ActionKind, FIX_ALL, Report};
use serde_json::json;

use super::formatting::edits_between;
use super::{lenses, spell_command};
use crate::lsp::params::Document;
use crate::lsp::types::{CodeAction, CodeActionKind, CodeActionParams, Position, Uri, WorkspaceEdit};
use crate::lsp::{Job, Routes, View, diagnostics};

pub fn register(routes: &mut Routes) {
    routes.capability("codeActionProvider", json!({"codeActionKinds": ["quickfix", "refactor", "source.fixAll"]}));
    routes.job("textDocument/codeAction", code_actions);
    routes.command(FIX_ALL, |job, Document { uri }| job.apply(fix_all(job, &uri)?.context("no fix here is safe")?));
}

fn code_actions(job: &Job, params: CodeActionParams) -> Result<Vec<CodeAction>> {
    let (session, uri, only) = (job.session, &params.text_document.uri, params.context.only);
    let is_named = |kind: &str| {
        let covers = |wanted: &CodeActionKind| format!("{kind}.").starts_with(&format!("{}.", wanted.as_str()));
        only.iter().flatten().any(covers)
    };
    let mut actions = Vec::new();
    // It costs a check of the whole file, so it is worked out only when asked for by name, as on saving.
    if is_named("source.fixAll.rulelens") {
        let (title, kind) = ("Apply all safe fixes".into(), Some(CodeActionKind::SourceFixAll));
        actions.extend(fix_all(job, uri)?.map(|edit| CodeAction {
            title,
            kind,
            edit: Some(edit),
            ..CodeAction::default()
        }));
    }
    if only.is_some() && !is_named("quickfix") && !is_named("refactor") {
        return Ok(actions);
    }
    lenses::follow(session, &session.path(uri), params.range.start.line);
    let offer = |view: &View| {
        let offered = rulelens_ide::actions(view.workspace, view.project, &view.path, view.bytes(params.range));
        Vec::from_iter(offered.into_iter().map(|(action, cause)| spell(view, action, cause, params.range.start)))
    };
    // Editors ask at every move of the cursor, which should not hold up the proofs for nothing.
    let at_fault = |view: &View| !view.workspace.faults_at(&view.path, view.bytes(params.range)).is_empty();
    let offered = match session.view(uri, |view| (!at_fault(view)).then(|| offer(view))) {
        Ok(None) => session.view_paused(uri, offer).ok(),
        offered => offered.ok().flatten(),
    };
    let is_wanted =
        |action: &CodeAction| only.is_none() || action.kind.as_ref().is_some_and(|it| is_named(it.as_str()));
    actions.extend(offered.into_iter().flatten().filter(is_wanted));
    Ok(actions)
}

fn spell(view: &View, action: Action, cause: Option<Report>, cursor: Position) -> CodeAction {
    CodeAction {
        title: action.title,
        kind: Some(match action.kind {
            ActionKind::QuickFix => CodeActionKind::QuickFix,
            ActionKind::Refactor => CodeActionKind::Refactor,
        }),
        diagnostics: cause.map(|report| vec![diagnostics::spell(view.session, &report)]),
        is_preferred: action.is_preferred.then_some(true),
        edit: (!action.edits.is_empty()).then(|| view.workspace_edit(&action.edits)),
        command: action.command.map(|command| spell_command(view, command, cursor)),
        ..CodeAction::default()
    }
}

fn fix_all(job: &Job, uri: &Uri) -> Result<Option<WorkspaceEdit>> {
    let path = job.session.path(uri);
    // An imported file is left alone.
    job.await_importers()?;
    let fork = Some(job.session.read()).filter(|live| live.may_have_safe_fixes(&path)).map(|live| live.fork(&path));
    let Some(mut fork) = fork else { return Ok(None) };
    let _progress = job.progress("Proving which fixes are safe");
    let fixed = fork.fix_all(&path, job.cancel);
    job.stop_if_cancelled()?;
    let Some(fixed) = fixed else { return Ok(None) };
    let edits = edits_between(&path, &fixed.before, &fixed.after);
    let edit = job.session.view(uri, |view| (*view.text() == fixed.before).then(|| view.workspace_edit(&edits)))?;
    edit.context("the file changed while its fixes were worked out").map(Some)
}
