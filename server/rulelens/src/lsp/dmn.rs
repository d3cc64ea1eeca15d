//! The table view of a DMN model.

use rulelens_ide::Fault;
use rulelens_ide::dmn::tables;
use serde::Deserialize;

use super::Routes;
use super::types::{Range, Uri};

#[derive(Deserialize)]
struct Params {
    uri: Uri,
    /// How many rows of each table to list, beside those with faults.
    rows: usize,
}

pub fn register(routes: &mut Routes) {
    routes.job("rulelens/dmnTables", |job, Params { uri, rows }| {
        job.session.view(&uri, |view| {
            let range =
                |bytes: std::ops::Range<usize>| Range::new(view.position(bytes.start), view.position(bytes.end));
            let reports = view.workspace.faults(&view.path).iter().filter_map(Fault::report).collect();
            tables(view.project, reports, rows, &range)
        })
    });
}
