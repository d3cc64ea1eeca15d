//! A decision table as it is written.

use std::sync::Arc;

use itertools::Itertools;
use rulelens_model::{Span, Text};

use super::feel::{Entry, Expr, HitPolicy, INPUT, Policy};
use super::shape::Shape;

pub struct Table {
    /// The decision's name, followed by those of the context entries that the table stands in.
    pub label: Text,
    pub span: Span,
    pub inputs: Vec<Column>,
    pub outputs: Vec<Column>,
    pub rows: Vec<Row>,
    pub(super) policy: Arc<Policy>,
}

pub struct Column {
    pub heading: Text,
    pub span: Span,
    /// An input's expression, or an output's default.
    pub formula: Cell,
    /// What an input's cells may call its value, or the name of an output.
    pub(super) variable: Option<Text>,
    pub(super) shape: Shape,
}

pub struct Row {
    pub span: Span,
    /// Its opening tag.
    pub head: Span,
    pub note: Option<Text>,
    pub tests: Vec<Cell>,
    pub results: Vec<Cell>,
}

#[derive(Clone)]
pub struct Cell {
    /// Its text, or its element if it has none.
    pub span: Span,
    pub text: Text,
    /// `None` for an empty cell or a dash. Cells of one column that read the same share theirs.
    pub(super) expr: Option<Arc<Expr>>,
}

impl Cell {
    pub(super) fn value(&self) -> Expr {
        self.expr.as_deref().cloned().unwrap_or(Expr::NULL)
    }
}

impl Table {
    pub fn hit_policy(&self) -> String {
        self.policy.hit.to_string()
    }

    /// `DECISION#ROW`, for the row at this index.
    pub fn row_label(&self, row: usize) -> Text {
        format!("{}#{}", self.label, row + 1).into()
    }

    /// Each cell of a row with its column, inputs first.
    pub fn cells(&self, row: usize) -> impl Iterator<Item = (&Column, &Cell)> {
        let row = &self.rows[row];
        self.inputs.iter().zip(&row.tests).chain(self.outputs.iter().zip(&row.results))
    }

    /// A cell with its column's heading, or the tests of a whole row.
    pub(super) fn quote(&self, span: Span) -> Option<String> {
        let row = self.rows.partition_point(|row| row.span.start <= span.start).checked_sub(1)?;
        let with_heading = |(column, cell): (&Column, &Cell)| format!("{}: {}", column.heading, cell.text);
        if self.rows[row].span != span {
            return self.cells(row).find(|(_, cell)| cell.span == span).map(with_heading);
        }
        let tests = self.cells(row).take(self.inputs.len()).filter(|(_, cell)| cell.expr.is_some());
        Some(tests.map(with_heading).join("; ")).filter(|tests| !tests.is_empty()).or(Some("any input".into()))
    }

    pub(super) fn hit(&self) -> HitPolicy {
        self.policy.hit
    }

    /// The expressions in its headings and cells.
    pub(super) fn expressions(&self) -> impl Iterator<Item = &Expr> {
        let formulas = self.inputs.iter().chain(&self.outputs).map(|column| &column.formula);
        let cells = self.rows.iter().flat_map(|row| row.tests.iter().chain(&row.results));
        formulas.chain(cells).filter_map(|cell| cell.expr.as_deref())
    }

    /// The result when no row matches.
    pub(super) fn default(&self) -> Expr {
        match self.outputs.as_slice() {
            [only] => only.formula.value(),
            all => {
                Expr::Record(all.iter().map(|column| (column.heading.clone(), column.formula.value())).collect(), true)
            }
        }
    }

    /// The table as one expression, for where it is part of a function.
    pub(super) fn as_expression(&self) -> Expr {
        let key = |column: usize| Text::from(format!("{INPUT}{column}"));
        let row = |row: &Row| {
            let tests = self.inputs.iter().zip(&row.tests).enumerate().filter_map(|(place, (column, cell))| {
                let names = column.variable.iter().cloned().chain([INPUT.into()]);
                let test = cell.expr.as_deref()?.clone();
                Some(names.fold(test, |test, name| Expr::with(name, Expr::Name(key(place)), test)))
            });
            let outputs = Expr::List(row.results.iter().map(Cell::value).collect());
            Expr::If(vec![[Expr::And(tests.collect()), outputs]], Box::new(Expr::NULL))
        };
        let hits = Expr::Hits(
            self.policy.clone(),
            Box::new([Expr::List(self.rows.iter().map(row).collect()), self.default()]),
        );
        let input =
            |(place, column): (usize, &Column)| Entry { name: key(place), span: None, value: column.formula.value() };
        Expr::Context(self.inputs.iter().enumerate().map(input).collect(), Some(Box::new(hits)))
    }
}
