//! The result of a table in which every row that matches counts.

use itertools::Itertools;
use rulelens_model::{Block, Code, Diagnostic, Function, ItemId, Role, Subject, message};

use super::Lowering;
use super::decisions::Title;
use super::foreign::foreign;
use super::rows::Grid;
use super::term::Term;
use crate::dmn::feel::{Aggregation, Expr, HitPolicy, Kind, Val};
use crate::dmn::refine::{related_row, removal};

/// More rows are gathered in groups, since each operand of a rule costs a pass over all of them.
const GROUP: usize = 256;

/// Sums of pairs have few values, so they stay exact where all combinations of the rows would be too many.
fn fold_in_pairs(function: &Function, mut parts: Vec<Term>) -> Term {
    while parts.len() > 2 {
        parts = parts.chunks(2).map(|pair| Term::Apply(function.clone(), pair.to_vec())).collect();
    }
    Term::Apply(function.clone(), parts)
}

impl Lowering<'_> {
    /// Each row concludes a name of its own, since the result keeps the order of the rows and their repeats.
    pub(super) fn multiple_hits(&mut self, mut grid: Grid, title: &Title) -> Expr {
        use Aggregation::{Max, Min, Sum};
        let table = grid.table;
        let default = self.resolve_whole(&table.default());
        let is_folded = matches!(table.hit(), HitPolicy::Collect(Some(Sum | Min | Max)))
            && table.outputs.len() == 1
            && default.is_null();
        let mut parts = Vec::new();
        for (row, written) in table.rows.iter().enumerate() {
            let name = self.fresh(&table.row_label(row));
            self.declare(name, Role::Hypothesis, None, None);
            let constants: Option<Val> = grid.outputs(row).map(|value| value.as_literal().cloned()).collect();
            let mut values = grid.outputs(row).map(|value| self.value(value)).collect_vec();
            let value = match constants.and_then(|list| list.to_model()) {
                _ if is_folded => values.remove(0),
                Some(list) => Term::Constant(list),
                None => Term::Apply(
                    foreign("outputs".into(), |all| Ok(all.iter().copied().map(Val::from).collect())),
                    values,
                ),
            };
            let span = written.results.first().map_or(written.head, |cell| cell.span);
            let id = self.row(&mut grid, row, &[(name, value, span)], Block::Outside);
            self.report_repeat(id);
            parts.push(Term::Name(name));
        }
        let (policy, is_grouped) = (table.policy.clone(), parts.len() > GROUP);
        let gather = foreign(format!("{} of {}", policy.hit, table.label), move |operands| {
            let mut rows = operands.iter().copied().map(Val::from).collect_vec();
            let default = if is_folded { Val::Null } else { rows.pop().unwrap_or_default() };
            if is_grouped && !is_folded {
                rows = rows.iter().filter_map(Val::list).flatten().cloned().collect();
            }
            Ok(policy.result(&rows, default).into())
        });
        if is_grouped {
            parts = self.groups(&table.label, &parts, is_folded.then_some(&gather));
        }
        let result = match is_folded {
            true => fold_in_pairs(&gather, parts),
            false => Term::Apply(gather, parts.into_iter().chain([self.value(&default)]).collect()),
        };
        let kind = match table.hit() {
            _ if !default.is_null() => None,
            HitPolicy::Collect(Some(Min | Max)) => self.common_kind(grid.results.iter().flatten()),
            HitPolicy::Collect(Some(_)) => Some(Kind::Number),
            hit => (!hit.is_single()).then_some(Kind::List),
        };
        let name = self.fresh(&title.text);
        self.declare(name, title.role, kind, Some(title.span));
        self.rule(name, &Term::Bool(true), &result, Block::Outside);
        self.operand(name)
    }

    /// A name for each group, which holds what `fold` makes of its rows, or else the list of those that match.
    fn groups(&mut self, label: &str, rows: &[Term], fold: Option<&Function>) -> Vec<Term> {
        let matching =
            foreign("matching rows".into(), |all| Ok(all.iter().flatten().copied().map(Val::from).collect()));
        let group = |(index, rows): (usize, &[Term])| {
            let name = self.fresh(&format!("rows {} to {} of {label}", index * GROUP + 1, index * GROUP + rows.len()));
            self.declare(name, Role::Hypothesis, None, None);
            let value = match fold {
                Some(fold) => fold_in_pairs(fold, rows.to_vec()),
                None => Term::Apply(matching.clone(), rows.to_vec()),
            };
            self.rule(name, &Term::Bool(true), &value, Block::Outside);
            Term::Name(name)
        };
        rows.chunks(GROUP).enumerate().map(group).collect()
    }

    /// Removing a repeated row changes a list or a sum, so no check finds it redundant, and no bulk fix removes it.
    fn report_repeat(&mut self, id: ItemId) {
        let row = &self.lowered.rows[&id];
        let Some(first) = row.repeats.filter(|_| row.table.span.anchor == 0) else { return };
        let message = message![id, " is a duplicate of ", first, ", so its outputs are collected twice"];
        let mut diagnostic = Diagnostic::new(Code::RedundantRule, Subject::Item(id), row.head(), message);
        diagnostic.related.push(related_row(first, &self.lowered.rows[&first]));
        diagnostic.fixes.push(removal(id, "duplicate", false));
        self.lowered.diagnostics.push(diagnostic);
    }
}
