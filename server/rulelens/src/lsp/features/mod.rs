//! The requests that every format shares.

mod actions;
mod explain;
mod formatting;
pub mod help;
mod lenses;

use anyhow::Result;
use rulelens_ide::Command;
use serde_json::json;

use super::types::{self, Hover, HoverParams, MarkupContent, MarkupKind, Position};
use super::{Routes, Session, View};

pub fn register(routes: &mut Routes) {
    routes.capability("hoverProvider", json!(true));
    routes.request("textDocument/hover", hover);
    actions::register(routes);
    explain::register(routes);
    formatting::register(routes);
    help::register(routes);
    lenses::register(routes);
}

fn hover(session: &Session, params: HoverParams) -> Result<Option<Hover>> {
    let at = params.text_document_position_params;
    let hover = session.view(&at.text_document.uri, |view| {
        lenses::follow(session, &view.path, at.position.line);
        let (value, place) = rulelens_ide::hover(view.project, &view.path, view.offset(at.position))?;
        let contents = MarkupContent { kind: MarkupKind::Markdown, value }.into();
        Some(Hover { contents, range: Some(view.range(&place)) })
    });
    Ok(hover.ok().flatten())
}

fn spell_command(view: &View, command: Command, position: Position) -> types::Command {
    let Command { title, name, mut fields } = command;
    fields.insert("uri".into(), json!(view.session.uri(&view.path)));
    fields.insert("position".into(), json!(position));
    types::Command { title, tooltip: None, command: name.into(), arguments: Some(vec![fields.into()]) }
}
