//! What a model's expressions show of its inputs.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use rulelens_model::{IdMap, NameId, Text, ValueSet};

use super::Lowering;
use crate::dmn::feel::{Expr, Kind, Operator};
use crate::dmn::shape::{Allowed, Shape};

/// The functions whose first argument can only be text, and those that take only numbers.
const OF_TEXT: [&str; 8] =
    ["string length", "upper case", "lower case", "contains", "starts with", "ends with", "matches", "substring"];
const OF_NUMBERS: [&str; 6] = ["decimal", "floor", "ceiling", "modulo", "odd", "even"];

#[derive(Clone, Default, PartialEq)]
pub struct Usage {
    /// The kinds of the values that it is compared with.
    compared: Vec<Kind>,
    /// The kinds that its columns are declared with, or that its operators suggest.
    suggested: Vec<Kind>,
    pub is_whole_number: bool,
    pub is_tested_for_null: bool,
    /// The allowed values of each column that it heads.
    columns: Vec<Option<Allowed>>,
}

#[derive(Default)]
pub struct Evidence {
    usage: IdMap<NameId, Usage>,
    /// The names that are of the same kind, and whether they are the same value.
    links: IdMap<NameId, Vec<(NameId, bool)>>,
    /// The paths into the case's data that are tested for null.
    pub probed: BTreeSet<Text>,
}

pub struct Survey {
    /// By its path, each input whose value is used.
    inputs: BTreeMap<Text, Usage>,
    probed: BTreeSet<Text>,
}

impl Usage {
    /// Camunda's modeller declares every column a string until told otherwise, so constants count for more.
    pub fn kind(&self) -> Option<Kind> {
        let kinds = if self.compared.is_empty() { &self.suggested } else { &self.compared };
        kinds.iter().copied().exactly_one().ok()
    }

    /// What its columns allow between them, if each limits it.
    pub fn allowed(&self) -> Option<Allowed> {
        let all: Vec<&Allowed> = self.columns.iter().map(Option::as_ref).collect::<Option<_>>()?;
        let listed = all.iter().flat_map(|it| it.listed.iter().cloned()).unique().collect();
        Some(Allowed { set: ValueSet::union(all.iter().map(|it| it.set.clone())), listed, span: all.first()?.span })
    }
}

impl Evidence {
    pub fn note(&mut self, name: NameId, compared: Option<Kind>) {
        add(&mut self.usage[name].compared, compared);
    }

    /// The name may be given the source's value.
    pub fn alias(&mut self, name: NameId, source: NameId) {
        self.links[name].push((source, true));
    }

    pub fn column(&mut self, name: NameId, shape: &Shape) {
        self.usage[name].columns.push(shape.allowed.clone());
        self.declared(name, shape);
    }

    /// A type that no engine enforces.
    pub fn declared(&mut self, name: NameId, shape: &Shape) {
        let usage = &mut self.usage[name];
        usage.is_whole_number |= shape.is_whole;
        add(&mut usage.suggested, shape.kind.filter(|&kind| kind != Kind::Text || shape.allowed.is_some()));
    }

    fn spread(&mut self) {
        let mut pending = self.links.iter().map(|(name, _)| name).collect_vec();
        while let Some(name) = pending.pop() {
            for &(other, is_same) in &self.links[name] {
                let (own, before) = (self.usage[name].clone(), self.usage[other].clone());
                let usage = &mut self.usage[other];
                add(&mut usage.compared, own.compared);
                add(&mut usage.suggested, own.suggested);
                usage.is_tested_for_null |= is_same && own.is_tested_for_null;
                usage.is_whole_number |= is_same && own.is_whole_number;
                pending.extend((*usage != before).then_some(other));
            }
        }
    }
}

fn add(kinds: &mut Vec<Kind>, more: impl IntoIterator<Item = Kind>) {
    for kind in more {
        kinds.extend((!kinds.contains(&kind)).then_some(kind));
    }
}

impl Survey {
    pub fn is_input(&self, path: &str) -> bool {
        self.inputs.contains_key(path) || self.probed.contains(path)
    }

    pub fn is_used_whole(&self, path: &str) -> bool {
        self.inputs.contains_key(path)
    }

    pub fn usage(&self, path: &str) -> Usage {
        let mut usage = self.inputs.get(path).cloned().unwrap_or_default();
        let mut prefixes = path.match_indices('.').map(|(end, _)| &path[..end]).chain([path]);
        usage.is_tested_for_null |= prefixes.any(|prefix| self.probed.contains(prefix));
        if self.is_used_whole(path) && !self.under(path).is_empty() {
            // Whatever its columns say, it has members.
            usage.suggested.retain(|kind| !matches!(kind, Kind::Text | Kind::Number | Kind::Boolean));
            usage.is_tested_for_null |= self.under(path).iter().any(|member| self.probed.contains(member));
        }
        usage
    }

    /// The paths under this one that are used or tested for null.
    pub fn under(&self, path: &str) -> Vec<Text> {
        // `/` follows `.`.
        let range = Text::from(format!("{path}."))..Text::from(format!("{path}/"));
        let used = self.inputs.range(range.clone()).map(|(path, _)| path);
        used.merge(self.probed.range(range)).dedup().cloned().collect()
    }
}

impl Lowering<'_> {
    pub(super) fn survey(mut self) -> Survey {
        self.evidence.spread();
        let base = &self.lowered.base;
        let inputs =
            self.inputs.findings.iter().map(|&name| (base.text(name).clone(), self.evidence.usage[name].clone()));
        Survey { inputs: inputs.collect(), probed: self.evidence.probed }
    }

    /// Learns from one operation, whose operands are resolved.
    pub(super) fn observe(&mut self, expr: &Expr) {
        let name = |operand: &Expr| if let Expr::Operand(name, _) = operand { Some(*name) } else { None };
        let (operands, suggested) = match expr {
            Expr::Compare(_, pair) => {
                for (own, other) in [(&pair[0], &pair[1]), (&pair[1], &pair[0])] {
                    if self.kind_of(other) == Some(Kind::Number) {
                        self.observe_number(own);
                    }
                    let Some(own) = name(own) else { continue };
                    self.evidence.note(own, self.kind_of(other));
                    self.evidence.usage[own].is_tested_for_null |= other.is_null();
                    self.evidence.links[own].extend(name(other).map(|other| (other, false)));
                }
                return;
            }
            Expr::And(_) | Expr::Or(_) | Expr::Not(_) => (expr.operands(), Kind::Boolean),
            Expr::If(arms, _) => (arms.iter().map(|[condition, _]| condition).collect(), Kind::Boolean),
            Expr::Arithmetic(Operator::Add | Operator::Subtract, pair)
                if !pair.iter().any(|it| self.kind_of(it) == Some(Kind::Number)) =>
            {
                return;
            }
            Expr::Arithmetic(..) => return self.observe_number(expr),
            Expr::Builtin(builtin, all) if OF_TEXT.contains(&builtin.name) => {
                (all.iter().take(1).collect(), Kind::Text)
            }
            Expr::Builtin(builtin, _) if OF_NUMBERS.contains(&builtin.name) => (expr.operands(), Kind::Number),
            _ => return,
        };
        operands
            .into_iter()
            .filter_map(name)
            .for_each(|name| add(&mut self.evidence.usage[name].suggested, [suggested]));
    }

    /// Arithmetic that meets a number is taken to be on numbers, unless it divides what may be durations.
    pub(super) fn observe_number(&mut self, expr: &Expr) {
        match expr {
            Expr::Operand(name, _) => add(&mut self.evidence.usage[*name].suggested, [Kind::Number]),
            Expr::Arithmetic(_, pair)
                if pair.iter().any(|it| self.kind_of(it).is_some_and(|kind| kind != Kind::Number)) => {}
            Expr::Arithmetic(..) | Expr::Negate(_) => {
                expr.operands().into_iter().for_each(|it| self.observe_number(it))
            }
            _ => {}
        }
    }
}
