//! One rule for each row, and the result of a table in which one row counts.

use std::sync::Arc;

use itertools::Itertools;
use rulelens_model::{Block, Item, ItemId, ItemKind, NameId, Nodes, Role, Rule, Span, Value};
use rustc_hash::FxHashMap;

use super::cells::Tests;
use super::decisions::Title;
use super::foreign::foreign;
use super::term::Term;
use super::values::conclusion;
use super::{Lowering, RowOf};
use crate::dmn::feel::{Expr, HitPolicy, Kind, Val};
use crate::dmn::table::Table;

/// A table whose cells are resolved, column by column.
pub(super) struct Grid<'t> {
    pub table: &'t Arc<Table>,
    tests: Vec<Tests>,
    pub results: Vec<Vec<Expr>>,
    /// The first row with each combination of tests and values.
    seen: FxHashMap<(Vec<Option<Term>>, Vec<Term>), ItemId>,
}

struct Output {
    name: NameId,
    default: Expr,
    /// Every row gives it a constant, so it has a value whenever a row matches.
    is_filled: bool,
}

impl Grid<'_> {
    pub fn outputs(&self, row: usize) -> impl Iterator<Item = &Expr> {
        self.results.iter().map(move |column| &column[row])
    }

    fn empty_outputs(&self, row: usize) -> Value {
        Value::Text(self.outputs(row).positions(Expr::is_null).map(|place| place + 1).join(", ").into())
    }

    /// The order in which the rows take precedence; `None` if that depends on the case.
    fn precedence(&self) -> Option<Vec<usize>> {
        let (policy, rows) = (&self.table.policy, 0..self.table.rows.len());
        if policy.hit != HitPolicy::Priority {
            return Some(rows.collect());
        }
        let rank = |row| {
            let outputs = self.outputs(row).zip(&policy.outputs);
            let values =
                outputs.map(|(it, (_, ranked))| it.as_literal().cloned().or(ranked.is_empty().then_some(Val::Null)));
            Some((policy.rank(&values.collect::<Option<Vec<_>>>()?), row))
        };
        Some(rows.map(rank).collect::<Option<Vec<_>>>()?.into_iter().sorted().map(|(_, row)| row).collect())
    }
}

impl Lowering<'_> {
    pub(super) fn table(&mut self, table: &Arc<Table>, title: &Title) -> Expr {
        self.lowered_tables.insert(table.span);
        let tests = (0..table.inputs.len()).map(|place| self.tests(table, place)).collect();
        let results = (0..table.outputs.len()).map(|place| self.results(table, place)).collect();
        let grid = Grid { table, tests, results, seen: FxHashMap::default() };
        (self.scope.subject, self.scope.column, self.scope.span) = (table.label.clone(), None, table.span);
        match grid.precedence().filter(|_| table.hit().is_single()) {
            Some(order) => self.single_hit(grid, &order, title),
            None => self.multiple_hits(grid, title),
        }
    }

    /// The rows conclude the outputs themselves.
    fn single_hit(&mut self, mut grid: Grid, order: &[usize], title: &Title) -> Expr {
        let table = grid.table;
        let outputs = (0..table.outputs.len()).map(|place| self.output(&grid, place, title)).collect_vec();
        let has_default = outputs.iter().any(|output| !output.default.is_null());
        let excuses = if has_default { Vec::new() } else { self.excuses(&grid.tests) };
        // Where an output shows whether a row matches, no name is needed for that.
        let filled = outputs.iter().find(|output| output.is_filled).map(|output| output.name);
        let is_enough = excuses.is_empty() && outputs.iter().all(|it| it.is_filled || it.default.is_null());
        let marker = (filled.is_none() || !is_enough).then(|| {
            let name = self.fresh(&format!("a row of {} matches", table.label));
            self.declare(name, Role::Hypothesis, Some(Kind::Boolean), None);
            name
        });
        let is_ordered = matches!(table.hit(), HitPolicy::First | HitPolicy::Priority);
        // The model sees no disagreement between a value and the lack of one, so rows also conclude what they lack.
        let is_uneven = grid.results.iter().any(|column| !column.iter().map(Expr::is_null).all_equal());
        let lacking = (is_uneven && !is_ordered).then(|| {
            let name = self.fresh(&format!("which outputs of {} are empty", table.label));
            self.declare(name, Role::Hypothesis, Some(Kind::Text), None);
            name
        });
        let mut block = if is_ordered { Block::Opens } else { Block::Outside };
        for &row in order {
            let cells = outputs.iter().zip(grid.outputs(row)).zip(&table.rows[row].results);
            let given = cells.filter(|((_, value), _)| !value.is_null());
            let mut given =
                given.map(|((it, value), cell)| (it.name, self.value_for(it.name, value), cell.span)).collect_vec();
            given.extend(marker.map(|name| (name, Term::Constant(Value::TRUE), table.rows[row].head)));
            given.extend(lacking.map(|name| (name, Term::Constant(grid.empty_outputs(row)), table.rows[row].head)));
            let id = self.row(&mut grid, row, &given, block);
            block = if is_ordered { Block::Follows(id) } else { block };
        }
        for (output, column) in outputs.iter().zip(&table.outputs).filter(|(it, _)| !it.default.is_null()) {
            let value = self.value_for(output.name, &output.default);
            match marker.filter(|_| !output.is_filled) {
                Some(marker) => _ = self.rule(output.name, &Term::Known(marker).negated(), &value, Block::Outside),
                None => self.default(output.name, &value, column.formula.span),
            }
        }
        if let Some(matched) = marker.or(filled).filter(|_| table.span.anchor == 0) {
            self.lowered.base.dialect.unique.extend((table.hit() == HitPolicy::Unique).then_some(matched));
            if !has_default {
                self.watch_for_gaps(matched, table, excuses, title.span);
            }
        }
        let value = |(output, results): (&Output, &Vec<Expr>)| {
            if results.iter().chain([&output.default]).all(Expr::is_null) {
                Expr::NULL
            } else {
                self.operand(output.name)
            }
        };
        let mut values = outputs.iter().zip(&grid.results).map(value).collect_vec();
        match values.len() {
            1 => values.remove(0),
            _ => Expr::Record(table.outputs.iter().map(|column| column.heading.clone()).zip(values).collect(), true),
        }
    }

    fn output(&mut self, grid: &Grid, place: usize, title: &Title) -> Output {
        let (column, results) = (&grid.table.outputs[place], &grid.results[place]);
        let title =
            if grid.results.len() == 1 { title.clone() } else { title.member(&column.heading, Some(column.span)) };
        let (name, default) = (self.fresh(&title.text), self.resolve_whole(&column.formula.value()));
        self.declare(name, title.role, self.common_kind(results.iter().chain([&default])), Some(title.span));
        self.table_outputs.insert(name);
        Output { name, default, is_filled: results.iter().all(|it| it.as_literal().and_then(Val::to_model).is_some()) }
    }

    fn watch_for_gaps(&mut self, matched: NameId, table: &Table, excuses: Vec<Term>, title: Span) {
        let span = if self.graph.elements[self.scope.element].span == title { title } else { table.span };
        self.lowered.base.dialect.exhaustive.insert(matched);
        self.lowered.gaps.insert(self.lowered.base.text(matched).clone(), (table.label.clone(), span));
        if !excuses.is_empty() {
            let if_true = foreign("true or null".into(), |it| Ok(it[0].filter(|it| **it == Value::TRUE).into()));
            self.default(
                matched,
                &Term::Apply(if_true, vec![Term::Truth(Box::new(Term::join(false, excuses)))]),
                table.span,
            );
        }
    }

    pub(super) fn row(
        &mut self,
        grid: &mut Grid,
        index: usize,
        given: &[(NameId, Term, Span)],
        block: Block,
    ) -> ItemId {
        let (row, mut nodes) = (&grid.table.rows[index], Nodes::default());
        let tests = grid.tests.iter().map(|column| column.conditions[index].clone()).collect_vec();
        let cells =
            tests.iter().zip(&row.tests).filter_map(|(test, cell)| Some(test.as_ref()?.push(&mut nodes, cell.span)));
        let condition = match cells.collect_vec().as_slice() {
            [] => nodes.push(rulelens_model::Expr::Bool(true), row.span),
            [only] => *only,
            all => nodes.push(rulelens_model::Expr::And(all.into()), row.span),
        };
        let conclusions = given.iter().map(|(name, value, span)| conclusion(&mut nodes, *name, value, *span)).collect();
        let rule = Item::new(ItemKind::Rule(Rule { condition, conclusions, block }), nodes, row.span);
        let id = self.insert(Item { label: Some(grid.table.row_label(index)), doc: row.note.clone(), ..rule }, false);
        let values = grid.outputs(index).map(|value| self.value(value)).collect();
        let first = *grid.seen.entry((tests, values)).or_insert(id);
        self.lowered
            .rows
            .insert(id, RowOf { table: grid.table.clone(), index, repeats: (first != id).then_some(first) });
        id
    }
}
