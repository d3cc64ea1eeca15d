//! The call hierarchy: incoming is "concluded from", and outgoing is "leads to".

use anyhow::Result;
use itertools::Itertools;
use rulelens_ide::navigation::{self, Direction, Entry, Step};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::At;
use super::symbols::kind;
use crate::lsp::types::Uri;
use crate::lsp::{Routes, Session, View};

#[derive(Deserialize)]
struct Branch {
    item: Item,
}

#[derive(Deserialize)]
struct Item {
    name: String,
    uri: Uri,
    data: Option<Origin>,
}

/// The file that was asked about. An item's own may be imported by several rule bases.
#[derive(Deserialize, Serialize)]
struct Origin {
    uri: Uri,
}

pub fn register(routes: &mut Routes) {
    routes.capability("callHierarchyProvider", json!(true));
    routes.request("textDocument/prepareCallHierarchy", prepare);
    routes.request("callHierarchy/incomingCalls", |session, it: Branch| {
        calls(session, &it.item, Direction::ConcludedFrom)
    });
    routes.request("callHierarchy/outgoingCalls", |session, it: Branch| calls(session, &it.item, Direction::LeadsTo));
}

fn prepare(session: &Session, at: At) -> Result<Option<Vec<Value>>> {
    at.view(session, |view, offset| {
        let roots = navigation::hierarchy_roots(view.model(), &view.path, offset);
        (!roots.is_empty()).then(|| roots.iter().map(|entry| item(view, entry)).collect())
    })
}

fn calls(session: &Session, asked: &Item, direction: Direction) -> Result<Vec<Value>> {
    session.view(asked.data.as_ref().map_or(&asked.uri, |origin| &origin.uri), |view| {
        let own_file = session.path(&asked.uri);
        let spell = |Step { entry, places }| {
            // LSP has the ranges in the file of the caller.
            let (side, file) =
                if direction == Direction::LeadsTo { ("to", &own_file) } else { ("from", &entry.place.file) };
            let mut ranges = places.iter().filter(|it| it.file == *file).map(|it| view.range(it)).collect_vec();
            if ranges.is_empty() && entry.place.file == *file {
                ranges.push(view.range(&entry.place));
            }
            json!({side: item(view, &entry), "fromRanges": ranges})
        };
        navigation::steps(view.model(), &asked.name, direction).into_iter().map(spell).collect()
    })
}

fn item(view: &View, entry: &Entry) -> Value {
    let at = view.location(&entry.place);
    json!({
        "name": entry.name,
        "kind": kind(entry),
        "detail": entry.detail,
        "uri": at.uri,
        "range": at.range,
        "selectionRange": at.range,
        "data": Origin { uri: view.session.uri(&view.path) },
    })
}
