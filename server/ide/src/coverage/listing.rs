//! Where test cases stand.

use std::path::Path;

use rulelens_formats::cases::{Chunk, Table};
use rulelens_model::{ItemId, RuleBase};
use rulelens_testing::Open;
use rulelens_testing::run::{CaseName, Run, TableResult};
use rustc_hash::FxHashMap;

use super::lenses::is_test;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Whereabouts<'a> {
    Test(ItemId),
    Row(&'a Path, u64),
}

/// Finds the cases of a run in the rule base as it is now. A test that has gone is nowhere.
pub fn whereabouts<'a>(base: &'a RuleBase, run: &'a Run) -> impl Fn(&CaseName) -> Option<Whereabouts<'a>> {
    let tests = base.items().filter(|(_, item)| is_test(item));
    let by_label: FxHashMap<&str, ItemId> = tests.filter_map(|(id, item)| Some((item.label.as_deref()?, id))).collect();
    move |case| match case.row {
        Some((table, row)) => Some(Whereabouts::Row(&run.tables.get(table)?.path, row)),
        None => by_label.get(case.label.as_str()).copied().map(Whereabouts::Test),
    }
}

/// The number and label of each row that a run would list if all passed.
pub fn first_rows(base: &RuleBase, path: &Path, open: &Open) -> Result<Vec<(u64, String)>, String> {
    let (mut table, decoder) = Table::open(base, path, open(path)?).map_err(|fault| fault.to_string())?;
    let (mut chunk, mut listed) = (Chunk::default(), Vec::new());
    while listed.len() < TableResult::MAX_LISTED && table.read(&mut chunk) == Ok(true) {
        let rows = decoder.decode(&chunk);
        listed.extend(rows.numbers.into_iter().zip(rows.labels));
    }
    listed.truncate(TableResult::MAX_LISTED);
    Ok(listed)
}
