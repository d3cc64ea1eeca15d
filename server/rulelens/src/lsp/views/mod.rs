//! Requests behind the graph view and the "try a case" panel.

mod graph;
mod trial;

use rulelens_ide::model::Span;
use rulelens_ide::views::named_cases;
use serde::Serialize;

use super::types::Location;
use super::{Routes, View};

pub fn register(routes: &mut Routes) {
    routes.job("rulelens/graph", graph::draw);
    routes.job("rulelens/tryCase", trial::try_case);
    routes.job("rulelens/saveCase", trial::save_case);
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Offered {
    label: String,
    is_witness: bool,
    location: Option<Location>,
}

fn offered_cases(view: &View) -> Vec<Offered> {
    let cases = named_cases(view.workspace, view.project).into_iter();
    cases
        .map(|case| Offered { location: locate(view, case.span), label: case.label, is_witness: case.is_witness })
        .collect()
}

fn locate(view: &View, span: Span) -> Option<Location> {
    Some(view.session.location(&view.model().location(span)?))
}
