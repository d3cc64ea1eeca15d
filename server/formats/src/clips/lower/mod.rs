//! A program as a rule base. An exact rule becomes the same rule; any other keeps its patterns and the facts that it
//! is sure to assert, and gains a finding that stands for all else that decides whether it fires.

mod exactness;
mod facts;

use itertools::Itertools;
use rulelens_model::{
    Block, Code, Conclusion, Declaration, Diagnostic, Expr, Item, ItemId, ItemKind, NameId, NodeId, Nodes, Number,
    Role, Rule, RuleBase, Severity, Span, Subject, Type, Value, ValueSet, message,
};
use rustc_hash::FxHashSet;

use self::exactness::{Obstacle, is_ground, obstacles};
use self::facts::{Facts, approximate, declare, finding, is_conclusion};
use super::faults::Analysis;
use super::read::effects::{Origin, Supply};
use super::read::pattern::Condition;

/// Facts are the program's output as much as its input, and the analysis reports dangling patterns itself.
const NO_FAULT: [Code; 6] = [
    Code::DanglingCondition,
    Code::Ambiguity,
    Code::UselessConclusion,
    Code::UnusedFinding,
    Code::UnreachableClass,
    Code::MissingRule,
];

pub struct Lowered {
    pub base: RuleBase,
    /// For each rule.
    pub items: Vec<ItemId>,
    pub exact: FxHashSet<ItemId>,
    /// The findings that stand for facts that the host can simply give or leave out.
    pub inputs: FxHashSet<NameId>,
    /// Why cases cannot be evaluated.
    pub inexact: Option<Diagnostic>,
}

struct Lowering<'p, 'a> {
    analysis: &'a Analysis<'p>,
    base: RuleBase,
    facts: Facts,
    nodes: Nodes,
}

pub fn lower(analysis: &Analysis) -> Lowered {
    let mut base = RuleBase::default();
    let facts = Facts::declare(analysis, &mut base);
    let mut lowering = Lowering { analysis, base, facts, nodes: Nodes::default() };
    let back_doors = std::mem::take(&mut lowering.facts.back_doors);
    for (position, (door, fact, span)) in back_doors.iter().cloned().enumerate() {
        let condition = lowering.nodes.push_inlined(Expr::Test(door, ValueSet::TRUE), span);
        let item = lowering.item(condition, vec![(fact, span)], span);
        let id = lowering.base.insert(item, position as u64);
        lowering.base.dialect.structural.insert(id);
    }
    let obstacles = obstacles(analysis);
    let supplies = analysis.program.effects.supplies.iter().filter(|supply| is_conclusion(supply));
    let mut supplies = supplies.peekable();
    let mut items = Vec::new();
    for (index, obstacle) in obstacles.iter().enumerate() {
        let own = supplies.peeking_take_while(|supply| supply.origin == Origin::Rule(index)).collect_vec();
        let item = lowering.rule(index, &own, obstacle.is_none());
        items.push(lowering.base.insert(item, (back_doors.len() + index) as u64));
    }
    let Lowering { mut base, facts, .. } = lowering;
    let exact: FxHashSet<ItemId> =
        items.iter().zip(&obstacles).filter(|(_, it)| it.is_none()).map(|(&id, _)| id).collect();
    let inexact = refusal(analysis, &obstacles, &items);
    base.dialect.rules_are_traced = true;
    base.dialect.silenced.extend(NO_FAULT);
    base.dialect.silenced.extend(inexact.as_ref().map(|_| Code::RedundantCondition));
    // Where every verdict of a check would be withheld or would repeat the analysis, its proofs are spared.
    let program = analysis.program;
    let has_exact_guard = program.patterns.iter().any(|it| it.is_negated && obstacles[it.rule].is_none());
    base.dialect.silenced.extend((!has_exact_guard).then_some(Code::DeadRule));
    base.dialect.silenced.extend([Code::RedundantRule, Code::Contradiction].iter().filter(|_| exact.is_empty()));
    base.commit();
    Lowered { base, items, exact, inputs: facts.inputs, inexact }
}

fn refusal(analysis: &Analysis, obstacles: &[Option<Obstacle>], items: &[ItemId]) -> Option<Diagnostic> {
    const ADVICE: &str = "; run it in CLIPS with `(watch rules)`, and give the output to `rulelens test --trace`";
    let effects = &analysis.program.effects;
    let in_rule = obstacles.iter().zip(items).find_map(|(obstacle, &item)| {
        obstacle.map(|(form, reason)| (Subject::Item(item), form, message![item, " ", reason]))
    });
    let is_computed = |supply: &&Supply| supply.origin == Origin::Start && !supply.is_plain && supply.slot.is_empty();
    let unknown = |form| (Subject::None, form, "only CLIPS can tell which facts this gives".into());
    let computed = effects.supplies.iter().find(is_computed).map(|supply| unknown(supply.form));
    // A call that may do anything makes every rule inexact, so it is the better thing to point at.
    let dynamic = effects.dynamic.map(|(origin, call)| match origin {
        Origin::Rule(rule) => {
            (Subject::Item(items[rule]), call, message![items[rule], format!(" calls `{}`", call.head())])
        }
        Origin::Start | Origin::Elsewhere => unknown(call),
    });
    let (subject, form, reason) = dynamic.or(in_rule).or(computed)?;
    let message = message!["this program cannot be evaluated exactly: ", reason, ADVICE];
    let diagnostic = Diagnostic::new(Code::Undecided, subject, form.span, message);
    Some(Diagnostic { severity: Severity::Error, ..diagnostic })
}

impl Lowering<'_, '_> {
    fn rule(&mut self, index: usize, supplies: &[&Supply], is_exact: bool) -> Item {
        let program = self.analysis.program;
        let (rule, name_span) = (&program.rules[index], program.rules[index].form.items[1].span);
        let mut parts = Vec::new();
        self.conjuncts(&program.conditions[index].0, is_exact, &mut parts);
        // These two names have no text of their own, and the rule's name is not theirs to claim in the editor.
        let nowhere = Span { end: rule.form.span.start, ..rule.form.span };
        if !is_exact {
            let doc = Some("Stands for the variables, tests and timing that decide whether the rule fires.".into());
            let rest = declare(
                &mut self.base,
                &format!("{} (goes ahead)", rule.label),
                Declaration { doc, ..finding(nowhere) },
            );
            self.base.dialect.internal.insert(rest);
            parts.push(self.nodes.push_inlined(Expr::Test(rest, ValueSet::TRUE), nowhere));
        }
        let ends = rule.conditions.first().zip(rule.conditions.last());
        let condition =
            self.joined(parts, true, ends.map_or(name_span, |(first, last)| Span { end: last.span.end, ..first.span }));
        let mut concluded = supplies.iter().map(|supply| (self.facts.of(supply.form), supply.form.span)).collect_vec();
        if !is_exact || concluded.is_empty() || rule.actions.iter().any(|action| action.head() != "assert") {
            let doc = Some("Stands for what the rule does besides asserting facts.".into());
            let fires = Declaration { doc, ..Declaration::new(Role::Class, Type::YesNo, Some(nowhere)) };
            concluded
                .push(((declare(&mut self.base, &format!("{} (fires)", rule.label), fires), Value::TRUE), nowhere));
        }
        let item = self.item(condition, concluded, rule.form.span);
        Item { label: Some(rule.label.as_str().into()), doc: rule.comment.map(Into::into), ..item }
    }

    fn item(&mut self, condition: NodeId, concluded: Vec<((NameId, Value), Span)>, span: Span) -> Item {
        let conclusion = |((name, value), span)| Conclusion {
            name,
            value: self.nodes.push_inlined(Expr::Constant(value), span),
            certainty: Number::ONE,
            span,
        };
        let conclusions = concluded.into_iter().unique_by(|(fact, _)| fact.clone()).map(conclusion).collect();
        let rule = Rule { condition, conclusions, block: Block::Outside };
        Item::new(ItemKind::Rule(rule), std::mem::take(&mut self.nodes), span)
    }

    /// Adds conditions that hold whenever this one does; in an exact rule, just then.
    fn conjuncts(&mut self, condition: &Condition, is_exact: bool, parts: &mut Vec<NodeId>) {
        match condition {
            Condition::Pattern(index) => parts.push(self.pattern(*index)),
            Condition::All(all, _) => all.iter().for_each(|part| self.conjuncts(part, is_exact, parts)),
            Condition::Any(any, span) => {
                let alternatives = any.iter().map(|part| self.condition(part, is_exact, *span)).collect();
                parts.push(self.joined(alternatives, false, *span));
            }
            Condition::Not(part, span) if is_exact => {
                let operand = self.condition(part, is_exact, *span);
                parts.push(self.nodes.push(Expr::Not(operand), *span));
            }
            Condition::Not(part, _) => self.guards(part, parts),
            Condition::Opaque(inner, _) => inner.iter().for_each(|part| self.guards(part, parts)),
        }
    }

    /// A fact that is asserted in the end may well be absent when a rule looks, so its absence is a finding too.
    fn guards(&mut self, condition: &Condition, parts: &mut Vec<NodeId>) {
        match condition {
            Condition::Pattern(index) => {
                let pattern = &self.analysis.program.patterns[*index];
                let name =
                    declare(&mut self.base, &format!("(not {})", pattern.text()), approximate(self.analysis, *index));
                parts.push(self.nodes.push(Expr::Test(name, ValueSet::TRUE), pattern.form.span));
            }
            Condition::All(inner, _) | Condition::Any(inner, _) | Condition::Opaque(inner, _) => {
                inner.iter().for_each(|part| self.guards(part, parts));
            }
            Condition::Not(part, _) => self.guards(part, parts),
        }
    }

    fn condition(&mut self, condition: &Condition, is_exact: bool, span: Span) -> NodeId {
        let mut parts = Vec::new();
        self.conjuncts(condition, is_exact, &mut parts);
        self.joined(parts, true, if let Condition::All(_, own) = condition { *own } else { span })
    }

    fn pattern(&mut self, index: usize) -> NodeId {
        let pattern = &self.analysis.program.patterns[index];
        let (name, value) = if is_ground(pattern) {
            self.facts.of(pattern.form)
        } else if self.analysis.is_dangling(index) {
            (self.base.intern(&pattern.text()), Value::TRUE)
        } else {
            (declare(&mut self.base, &pattern.text(), approximate(self.analysis, index)), Value::TRUE)
        };
        self.nodes.push(Expr::Test(name, ValueSet::one(value)), pattern.form.span)
    }

    fn joined(&mut self, parts: Vec<NodeId>, is_conjunction: bool, span: Span) -> NodeId {
        match parts.as_slice() {
            [] => self.nodes.push_inlined(Expr::Bool(true), span),
            [only] => *only,
            _ => self.nodes.push(if is_conjunction { Expr::And(parts.into()) } else { Expr::Or(parts.into()) }, span),
        }
    }
}
