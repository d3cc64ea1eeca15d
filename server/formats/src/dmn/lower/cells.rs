//! What the cells of a table say.

use itertools::Itertools;
use rulelens_model::{Code, Comparison, Fix, NameId, Text, did_you_mean, nearest};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Lowering;
use super::term::Term;
use crate::dmn::feel::{Expr, INPUT, Val};
use crate::dmn::table::{Cell, Column, Table};

/// The tests of one input column.
#[derive(Default)]
pub struct Tests {
    /// For each row; `None` for a wildcard.
    pub conditions: Vec<Option<Term>>,
    /// The names that its cells read, and those that they test for null.
    pub read: Vec<NameId>,
    pub probed: FxHashSet<NameId>,
    /// When its value is one that the column does not allow, and the finding does.
    pub disallowed: Option<Term>,
}

impl Lowering<'_> {
    pub(super) fn tests(&mut self, table: &Table, place: usize) -> Tests {
        let (column, cells) = (&table.inputs[place], || table.rows.iter().map(|row| &row.tests[place]));
        self.enter_cell(table.label.clone(), column, &column.formula);
        if cells().all(|cell| cell.expr.is_none()) {
            let is_path = column.formula.value().parts().all(|part| matches!(part, Expr::Name(_) | Expr::Path(..)));
            if is_path && let Expr::Input(path) = self.resolve(&column.formula.value()) {
                self.inputs.offered.push((path, column.formula.span));
            }
            return Tests { conditions: vec![None; table.rows.len()], ..Tests::default() };
        }
        let formula = self.resolve(&column.formula.value());
        let (subject, locals) = (self.atom(formula.clone()), self.scope.locals.len());
        if let Expr::Input(path) = &subject {
            self.inputs.homes.entry(path.clone()).or_insert(column.formula.span);
        }
        self.scope
            .locals
            .extend(column.variable.iter().cloned().chain([INPUT.into()]).map(|it| (it, Some(subject.clone()))));
        let (mut known, mut tests) = (FxHashMap::<&Text, Term>::default(), Tests::default());
        for (row, cell) in cells().enumerate() {
            let condition = cell.expr.as_deref().map(|expr| {
                known.get(&cell.text).cloned().unwrap_or_else(|| {
                    self.enter_cell(table.row_label(row), column, cell);
                    let faults = self.lowered.diagnostics.len();
                    let test = self.resolve_test(expr);
                    tests.probed.extend(test.parts().filter_map(null_tested));
                    if !matches!(formula, Expr::Input(_)) && test.parts().any(is_numeric_test) {
                        self.observe_number(&formula);
                    }
                    let condition = self.condition(&test, true);
                    condition.collect_names(&mut tests.read);
                    // A fault is reported in each cell that has it.
                    known.extend((self.lowered.diagnostics.len() == faults).then(|| (&cell.text, condition.clone())));
                    condition
                })
            });
            tests.conditions.push(condition);
        }
        self.scope.locals.truncate(locals);
        let name = match &subject {
            Expr::Operand(name, _) => Some(*name),
            Expr::Input(path) => self.lowered.base.lookup(path),
            _ => None,
        };
        if let Some(name) = name {
            self.evidence.column(name, &column.shape);
            if matches!(formula, Expr::Unknown(_) | Expr::Call(..)) && self.inputs.findings.contains(&name) {
                // A column that cannot be evaluated is an input like any other.
                self.lowered.doubtful.remove(&name);
            }
            let allowed = column.shape.allowed.as_ref().filter(|_| !self.table_outputs.contains(&name));
            let is_narrower =
                |set| self.lowered.domains.get(&name).is_none_or(|domain| domain.intersection(set) != *domain);
            tests.disallowed =
                allowed.filter(|it| is_narrower(&it.set)).map(|it| Term::Test(name, it.set.complement()));
        }
        tests
    }

    /// A process may have any variable, but a word that is all of a test and that nothing else mentions is a typo.
    fn resolve_test(&mut self, test: &Expr) -> Expr {
        let locals = self.scope.locals.len();
        for word in test.parts().filter_map(Expr::lone_word) {
            let is_variable = self.scope.apart.is_some() || self.document().is_open && self.mentions.contains_key(word);
            if !is_variable && self.defined(word).is_none() {
                let typo = self.dangling(word, true);
                self.scope.locals.push((word.clone(), Some(typo)));
            }
        }
        let test = self.resolve_whole(test);
        self.scope.locals.truncate(locals);
        test
    }

    /// When no row needs to match: an input is not allowed, or is null though no cell tests it for that.
    pub(super) fn excuses(&self, columns: &[Tests]) -> Vec<Term> {
        let is_probed = |name: &NameId| columns.iter().any(|column| column.probed.contains(name));
        let may_be_null = |name: &NameId| self.lowered.base.may_be_unknown(*name) && !self.inputs.typos.contains(name);
        let read = columns.iter().flat_map(|column| &column.read).copied().unique();
        let nulls = read.filter(may_be_null).filter(|name| !is_probed(name)).map(|name| Term::Known(name).negated());
        nulls.chain(columns.iter().filter_map(|column| column.disallowed.clone())).collect()
    }

    /// The resolved value of each cell of an output column.
    pub(super) fn results(&mut self, table: &Table, place: usize) -> Vec<Expr> {
        let (column, cells) = (&table.outputs[place], || table.rows.iter().map(|row| &row.results[place]));
        let texts: FxHashSet<&str> = cells().filter_map(|cell| cell.expr.as_deref()?.as_literal()?.text()).collect();
        // A process may have any variable, so there only a word that is a value elsewhere is a typo.
        let is_value =
            |word: &str| texts.contains(word) || matches!(word.to_lowercase().as_str(), "true" | "false" | "null");
        let mut known = FxHashMap::<&Text, Expr>::default();
        let values = cells().enumerate().map(|(row, cell)| {
            if let Some(value) = known.get(&cell.text) {
                return value.clone();
            }
            self.enter_cell(table.row_label(row), column, cell);
            let faults = self.lowered.diagnostics.len();
            let is_strange = |word| self.defined(word).is_none() && self.scope.apart.is_none();
            let value = match &cell.value() {
                Expr::Name(word) if is_strange(word) && (!self.document().is_open || is_value(word)) => {
                    self.dangling(word, true)
                }
                written => self.resolve_whole(written),
            };
            self.check_allowed(column, &value);
            known.extend((self.lowered.diagnostics.len() == faults).then(|| (&cell.text, value.clone())));
            value
        });
        values.collect()
    }

    fn enter_cell(&mut self, subject: Text, column: &Column, cell: &Cell) {
        (self.scope.subject, self.scope.column, self.scope.span) = (subject, Some(column.heading.clone()), cell.span);
    }

    fn check_allowed(&mut self, column: &Column, value: &Expr) {
        let Some((allowed, value)) = column.shape.allowed.as_ref().zip(value.as_literal()) else { return };
        if value.to_model().is_some_and(|value| !allowed.set.contains(&value)) && !matches!(value, Val::List(_)) {
            let words = allowed.listed.iter().filter_map(|value| value.as_text().map(|text| &**text));
            let meant = value.text().and_then(|text| nearest(text, words));
            let hint = did_you_mean(meant.map(|meant| format!("\"{meant}\"")));
            let (message, within) =
                (format!("`{value}` in {} is not an allowed value{hint}", self.place()), self.scope.span);
            if let Some(diagnostic) = self.report(Code::TypeError, message) {
                diagnostic.fixes.extend(value.text().zip(meant).map(|(from, to)| Fix::respelling(within, from, to)));
            }
        }
    }
}

fn null_tested(part: &Expr) -> Option<NameId> {
    match part {
        Expr::Compare(Comparison::Equal | Comparison::NotEqual, pair) => match &**pair {
            [Expr::Operand(name, _), other] if other.is_null() => Some(*name),
            _ => None,
        },
        _ => None,
    }
}

fn is_numeric_test(part: &Expr) -> bool {
    matches!(part, Expr::Compare(_, pair) if matches!(&**pair, [Expr::Operand(..), Expr::Literal(Val::Number(_))]))
}
