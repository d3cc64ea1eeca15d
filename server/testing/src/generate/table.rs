//! Generated cases as a table, with what the rules conclude today.

use std::io::{self, Write};

use itertools::Itertools;
use rulelens_engine::{Batch, Facts, Lanes, Schedule, Status};
use rulelens_formats::cases::{Separator, TableWriter, cell_text, status_heading};
use rulelens_model::{Given, NameId, Role, RuleBase};

/// Columns are the findings, then the status, then the classes, which an invalid case leaves empty.
pub fn write_table(base: &RuleBase, cases: &[Vec<Given>], separator: Separator, output: impl Write) -> io::Result<()> {
    let (schedule, mut classes) = (Schedule::new(base), base.names_with_role(Role::Class));
    classes.retain(|class| !base.dialect.internal.contains(class));
    let text = |name: &NameId| &**base.text(*name);
    let headings = schedule.findings().iter().map(text).chain([status_heading(base)]).chain(classes.iter().map(text));
    let mut writer = TableWriter::new(output, separator, headings)?;
    let mut batch = Batch::default();
    for cases in cases.chunks(Lanes::COUNT) {
        if let Some((_, refusal)) = batch.load(base, &schedule, cases).into_iter().next() {
            return Err(io::Error::other(refusal));
        }
        let statuses = batch.run(base, &schedule);
        for lane in 0..cases.len() {
            let status = statuses.of(lane).map_err(io::Error::other)?;
            let cell = |&name: &NameId| {
                let values = batch.column(name).in_lane(lane).map(|(value, _)| value.clone()).collect_vec();
                let declaration = base.declaration(name).filter(|_| status != Status::Invalid || base.is_finding(name));
                declaration.map(|declaration| cell_text(declaration, &values)).unwrap_or_default()
            };
            let given = schedule.findings().iter().map(cell);
            writer.row(given.chain([status.as_str().to_string()]).chain(classes.iter().map(cell)))?;
        }
    }
    writer.finish()
}
