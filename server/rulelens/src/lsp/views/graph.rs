//! `rulelens/graph`.

use anyhow::{Error, Result};
use rulelens_ide::views::graph::{Drawing, Focus, Scope};
use rulelens_ide::views::{Trial, case_named};
use serde::{Deserialize, Serialize};

use super::{Offered, locate, offered_cases};
use crate::lsp::types::{Location, Position, Uri};
use crate::lsp::{Job, View};

/// In nodes, roughly.
const NEIGHBOURHOOD: usize = 100;
const OVERVIEW: usize = 400;

#[derive(Deserialize)]
pub struct Order {
    uri: Uri,
    position: Option<Position>,
    /// The focus, unless there is something at the position.
    #[serde(default)]
    names: Vec<String>,
    /// Without it, the whole graph is asked for.
    depth: Option<usize>,
    case: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Picture {
    svg: String,
    nodes: Vec<Node>,
    names: Vec<String>,
    rules: usize,
    is_cut: bool,
    cases: Vec<Offered>,
    /// The status of the chosen case, or why it cannot be shown.
    verdict: Option<String>,
}

#[derive(Serialize)]
struct Node {
    name: String,
    location: Option<Location>,
}

pub fn draw(job: &Job, order: Order) -> Result<Picture> {
    let (drawing, picture) = job.session.view(&order.uri, |view| prepare(view, &order))?;
    job.stop_if_cancelled()?;
    // The layout takes longest, and edits need not wait for it.
    Ok(Picture { svg: drawing.svg().map_err(Error::msg)?, ..picture })
}

fn prepare(view: &View, order: &Order) -> (Drawing, Picture) {
    let (model, base) = (view.model(), view.model().base());
    let target = order.position.and_then(|position| model.target_at(&view.path, view.offset(position)));
    let focus = target.and_then(|(target, _)| Focus::on(base, target));
    let focus = focus.or_else(|| Focus::named(base, &order.names).ok()).unwrap_or_default();
    let scope = match order.depth.filter(|_| !focus.names.is_empty()) {
        Some(depth) => Scope::around(base, &focus, depth, NEIGHBOURHOOD),
        None => Scope::overview(base, OVERVIEW),
    };
    let mut drawing = Drawing::new(model, &scope, &focus);
    if let Some(last) = view.project.coverage.last() {
        drawing.mark_coverage(last);
    }
    drawing.mark_faults(view.workspace, view.project);
    let case = order.case.as_ref().and_then(|label| case_named(view.workspace, view.project, label));
    let verdict = case.map(|case| match Trial::new(model, case) {
        Ok(trial) => {
            drawing.light(base, &trial);
            format!("Status: {}", trial.status.as_str())
        }
        Err(cause) => cause,
    });
    let nodes = drawing.nodes.iter().map(|node| Node {
        name: base.text(node.name).to_string(),
        location: node.span.and_then(|span| locate(view, span)),
    });
    let picture = Picture {
        svg: String::new(),
        nodes: nodes.collect(),
        names: focus.names.iter().map(|&name| base.text(name).to_string()).collect(),
        rules: drawing.rule_count(),
        is_cut: scope.is_cut,
        cases: offered_cases(view),
        verdict,
    };
    (drawing, picture)
}
