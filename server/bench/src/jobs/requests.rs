//! The requests of an editor.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::Settings;
use super::editing::{cold_open, insert, remove, samples, visit};
use crate::editor::{Editor, uri};
use crate::table::{Cost, NOTHING, Row, percentile, spread, time};
use crate::workload::{Site, Workload};

/// Those that an editor sends as the user types.
const TYPING: [&str; 3] = ["textDocument/hover", "textDocument/codeLens", "textDocument/completion"];

const OTHERS: [&str; 18] = [
    "textDocument/definition",
    "textDocument/references",
    "textDocument/documentHighlight",
    "textDocument/rename",
    "textDocument/prepareCallHierarchy",
    "callHierarchy/incomingCalls",
    "textDocument/codeAction",
    "textDocument/inlayHint",
    "textDocument/selectionRange",
    "textDocument/semanticTokens/range",
    "textDocument/semanticTokens/full",
    "textDocument/foldingRange",
    "textDocument/documentSymbol",
    "textDocument/formatting",
    "workspace/symbol",
    "rulelens/graph",
    "rulelens/tryCase",
    "rulelens/tests",
];
const SAMPLES_OF_OTHERS: usize = 5;

pub fn other_columns() -> Vec<String> {
    OTHERS.iter().map(|method| format!("`{}`", method.trim_start_matches("textDocument/"))).collect()
}

pub fn while_typing(workload: &Workload, settings: &Settings) -> Result<Row> {
    let (mut editor, ..) = cold_open(workload, settings)?;
    let mut answers = TYPING.map(|_| Vec::new());
    let mut count = 0;
    for (site, probe) in samples(workload, settings) {
        visit(&mut editor, &site)?;
        for (method, answers) in TYPING.iter().zip(&mut answers) {
            insert(&mut editor, &site, &probe);
            let (time, result) = editor.request(method, parameters(&site))?;
            // An error or an empty answer is quick, and no measure of anything.
            answers.extend(result.filter(|result| !result.is_null() && *result != json!([])).map(|_| time));
            remove(&mut editor, &site);
            editor.settle(site.path, |_, _, _| ())?;
        }
        count += 1;
    }
    let cell = |times: &Vec<Duration>| match count - times.len() {
        empty if empty == 0 || times.is_empty() => spread(times),
        empty => format!("{} ({empty} unanswered)", spread(times)),
    };
    let cells = [count.to_string()].into_iter().chain(answers.iter().map(cell)).collect();
    let time = percentile(&answers.concat(), 50).context("no request was answered")?;
    Ok(Row { cells, cost: Cost { time, memory: editor.peak_memory() } })
}

pub fn others(workload: &Workload, settings: &Settings) -> Result<Row> {
    let (mut editor, ..) = cold_open(workload, settings)?;
    let start = Instant::now();
    let mut answers = OTHERS.map(|_| Vec::new());
    for site in workload.sites().take(SAMPLES_OF_OTHERS).take_while(|_| start.elapsed() < settings.timeout) {
        visit(&mut editor, &site)?;
        for (method, answers) in OTHERS.iter().zip(&mut answers) {
            answers.extend(ask(&mut editor, method, &site).with_context(|| method.to_string())?);
        }
    }
    let medians = answers.map(|times| percentile(&times, 50));
    let cost = Cost { time: medians.iter().flatten().sum(), memory: editor.peak_memory() };
    Ok(Row { cells: medians.map(|median| median.map_or(NOTHING.into(), time)).into(), cost })
}

/// `None` if the answer is an error or `null`.
fn ask(editor: &mut Editor, method: &str, site: &Site) -> Result<Option<Duration>> {
    let mut parameters = parameters(site);
    if method.starts_with("callHierarchy") {
        let (_, items) = editor.request("textDocument/prepareCallHierarchy", parameters.clone())?;
        parameters["item"] = items.unwrap_or_default()[0].clone();
    }
    let (time, result) = editor.request(method, parameters)?;
    Ok(result.filter(|result| !result.is_null()).map(|_| time))
}

/// All that any of the requests takes.
fn parameters(site: &Site) -> Value {
    let position = json!({"line": site.name_at.0, "character": site.name_at.1});
    json!({
        "textDocument": {"uri": uri(site.path)},
        "uri": uri(site.path),
        "position": position,
        "positions": [position],
        "range": site.view(),
        "context": {"includeDeclaration": true, "diagnostics": [], "triggerKind": 1},
        "options": {"tabSize": 2, "insertSpaces": true},
        "newName": "renamed",
        "query": "t12",
        "depth": 2,
    })
}
