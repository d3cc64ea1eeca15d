//! DMN decision tables as the editor shows them: with the faults and the coverage of each row and cell.

use std::collections::BTreeMap;
use std::ops::Range;

use itertools::Itertools;
use rulelens_formats::dmn;
use rulelens_model::{Severity, Span, Text};
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::coverage::{RuleCoverage, is_measured};
use crate::{Project, Report};

/// `Place` is how the editor wants a stretch of the file.
#[derive(Serialize)]
pub struct Tables<Place> {
    pub tables: Vec<Table<Place>>,
    /// Those that belong to no table.
    pub faults: Vec<Fault<Place>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Table<Place> {
    pub name: Text,
    pub hit_policy: String,
    pub range: Place,
    pub columns: Vec<Column<Place>>,
    pub rows: Vec<Row<Place>>,
    pub row_count: usize,
    /// `None` when nothing has run.
    pub fired_count: Option<usize>,
    pub faults: Vec<Fault<Place>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Column<Place> {
    pub heading: Text,
    pub formula: Text,
    pub is_input: bool,
    pub range: Place,
}

#[derive(Serialize)]
pub struct Row<Place> {
    pub number: usize,
    pub range: Place,
    pub note: Option<Text>,
    pub cells: Vec<Cell<Place>>,
    pub faults: Vec<Fault<Place>>,
    /// `None` when the last run does not describe the row as it is now.
    pub fired: Option<u64>,
}

#[derive(Serialize)]
pub struct Cell<Place> {
    pub text: Text,
    pub range: Place,
    pub faults: Vec<Fault<Place>>,
    pub count: Option<u64>,
}

#[derive(Serialize)]
pub struct Fault<Place> {
    pub code: &'static str,
    pub severity: &'static str,
    pub message: String,
    pub range: Place,
}

/// Each table lists its first `most_rows` rows, and as many more that have faults.
pub fn tables<Place>(
    project: &Project,
    reports: Vec<Report>,
    most_rows: usize,
    place: &dyn Fn(Range<usize>) -> Place,
) -> Tables<Place> {
    let model = project.model();
    let text = model.text(model.root()).map(ToString::to_string).unwrap_or_default();
    let shown = reports.into_iter().filter(|report| report.severity > Severity::Hint).enumerate();
    let reports = shown.map(|(order, report)| ((report.at.place.bytes.start, order), report)).collect();
    let mut view = View { project, reports, coverage: coverage(project), most_rows, place };
    let tables = dmn::tables(&text).iter().map(|table| view.table(table)).collect();
    Tables { tables, faults: view.take(0..usize::MAX, |_| true) }
}

/// By the place of each row that the last run still describes.
fn coverage(project: &Project) -> FxHashMap<Span, RuleCoverage> {
    let (base, last) = (project.model().base(), project.coverage.last());
    let rows = base.items().filter(|&(id, _)| is_measured(base, id));
    rows.filter_map(|(id, item)| Some((item.span, RuleCoverage::new(base, id, last?.fresh(id)?)))).collect()
}

fn bytes(span: Span) -> Range<usize> {
    span.start as usize..span.end as usize
}

struct View<'a, Place> {
    project: &'a Project,
    /// Those that are not shown yet, by where they start.
    reports: BTreeMap<(usize, usize), Report>,
    coverage: FxHashMap<Span, RuleCoverage>,
    most_rows: usize,
    place: &'a dyn Fn(Range<usize>) -> Place,
}

impl<Place> View<'_, Place> {
    fn table(&mut self, table: &dmn::Table) -> Table<Place> {
        let has_fault =
            |row: &dmn::Row| self.reports.range((bytes(row.span).start, 0)..(bytes(row.span).end, 0)).next().is_some();
        let shown = table.rows.iter().enumerate().filter(|(index, row)| *index < self.most_rows || has_fault(row));
        let shown = shown.map(|(index, _)| index).take(self.most_rows.saturating_mul(2)).collect_vec();
        let rows = shown.into_iter().map(|index| self.row(table, index)).collect();
        // The faults of the rows that are left out come with them.
        table.rows.iter().for_each(|row| drop(self.take(bytes(row.span), |_| true)));
        let columns = table.inputs.iter().map(|it| (it, true)).chain(table.outputs.iter().map(|it| (it, false)));
        let columns = columns.map(|(column, is_input)| Column {
            heading: column.heading.clone(),
            formula: column.formula.text.clone(),
            is_input,
            range: (self.place)(bytes(if is_input { column.formula.span } else { column.span })),
        });
        let has_fired = |row: &&dmn::Row| self.coverage.get(&row.span).is_some_and(|it| it.fired > 0);
        Table {
            name: table.label.clone(),
            hit_policy: table.hit_policy(),
            range: (self.place)(bytes(table.span)),
            columns: columns.collect(),
            rows,
            row_count: table.rows.len(),
            fired_count: self.project.coverage.last().map(|_| table.rows.iter().filter(has_fired).count()),
            faults: self.take(0..usize::MAX, |report| report.subject.as_deref() == Some(&table.label)),
        }
    }

    fn row(&mut self, table: &dmn::Table, index: usize) -> Row<Place> {
        let (row, base) = (&table.rows[index], self.project.model().base());
        let coverage = self.coverage.get(&row.span).cloned();
        let cells = table.cells(index).map(|(_, cell)| {
            let conditions =
                coverage.iter().flat_map(|it| it.conditions.iter().map(|(node, count)| (it.rule, *node, *count)));
            let own = conditions.filter(|(rule, node, _)| base.item(*rule).nodes[*node].span == cell.span);
            let (range, faults) = ((self.place)(bytes(cell.span)), self.take(bytes(cell.span), |_| true));
            Cell { text: cell.text.clone(), range, faults, count: own.map(|(.., count)| count).max() }
        });
        Row {
            number: index + 1,
            cells: cells.collect(),
            range: (self.place)(bytes(row.span)),
            note: row.note.clone(),
            faults: self.take(bytes(row.span), |_| true),
            fired: coverage.map(|it| it.fired),
        }
    }

    fn take(&mut self, within: Range<usize>, is_wanted: impl Fn(&Report) -> bool) -> Vec<Fault<Place>> {
        let taken = self.reports.extract_if((within.start, 0)..(within.end, 0), |_, report| is_wanted(report));
        let fault = |(_, report): (_, Report)| Fault {
            code: report.code.as_str(),
            severity: report.severity.as_str(),
            message: report.message,
            range: (self.place)(report.at.place.bytes),
        };
        taken.map(fault).collect()
    }
}
