//! Why a case has the result that it has, and the smallest change to it that would give another.

mod change;

use itertools::Itertools;
use rulelens_engine::{Batch, Evaluator, Facts, Refusal, Schedule, Status, Words};
use rulelens_logic::Limits;
use rulelens_model::{
    Expr, Given, Id, Item, ItemId, Literal, Message, NameId, NodeId, Nodes, Number, Quantifier, RuleBase, Span, Type,
    Value, ValueSet, message,
};
use rustc_hash::FxHashSet;

use crate::wording::conclusion_of;

/// A longer explanation is cut short.
const MOST_STEPS: usize = 200;
const MOST_RULES: usize = 8;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Explanation {
    /// Whether what was asked about is so.
    pub holds: bool,
    pub headline: Message,
    /// A tree, in reading order.
    pub steps: Vec<Step>,
    /// Where it is not so, the fewest findings to change to make it so in a valid case.
    pub change: Option<Vec<Given>>,
    /// That change in words, or why there is none.
    pub advice: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    pub depth: usize,
    /// The rule, default or constraint that it speaks of.
    pub item: ItemId,
    pub span: Span,
    pub message: Message,
}

/// Why a name has one of these values, or why not. Without a set: true if it is yes/no, otherwise any value.
pub fn explain(
    base: &RuleBase,
    case: &[Given],
    name: NameId,
    set: Option<ValueSet>,
    limits: Limits,
) -> Result<Explanation, Refusal> {
    let run = Run::new(base, case)?;
    let mut explanation = run.explain(name, set.unwrap_or_else(|| any_value(base, name)), limits);
    if run.status == Status::Invalid {
        explanation.headline = message![explanation.headline, ", but the case is invalid"];
        explanation.steps.extend(run.violations().steps);
    }
    Ok(explanation)
}

/// Why a case is invalid or in conflict; or else, for each name that decides the expectation, why it is as it is.
pub fn explain_case(
    base: &RuleBase,
    case: &[Given],
    expected: Option<(&Nodes, NodeId)>,
    limits: Limits,
) -> Result<Vec<Explanation>, Refusal> {
    let run = Run::new(base, case)?;
    let concluded = base.names().map(|(name, _)| name).filter(|&name| !base.is_finding(name));
    let concluded = concluded.sorted_by_key(|&name| base.name_position(name));
    let targets: Vec<(NameId, ValueSet)> = match (run.status, expected) {
        (Status::Invalid, _) => return Ok(vec![run.violations()]),
        (Status::Conflict, _) => concluded
            .filter(|&name| !base.is_set(name) && run.values(name).len() > 1)
            .map(|name| (name, ValueSet::all()))
            .collect(),
        (Status::Ok, Some((nodes, root))) => {
            run.deciding(nodes, root).into_iter().flat_map(|(leaf, _)| targets_of(base, nodes, leaf)).collect()
        }
        (Status::Ok, None) => {
            let classes = concluded.filter(|&name| base.role(name) == Some(rulelens_model::Role::Class));
            classes.filter(|&name| !run.values(name).is_empty()).map(|name| (name, ValueSet::all())).collect()
        }
    };
    Ok(targets.into_iter().unique().take(MOST_RULES).map(|(name, set)| run.explain(name, set, limits)).collect())
}

fn any_value(base: &RuleBase, name: NameId) -> ValueSet {
    if base.declaration(name).is_some_and(|declared| declared.ty == Type::YesNo) {
        ValueSet::TRUE
    } else {
        ValueSet::all()
    }
}

/// The concluded names that a leaf reads, with the values that it asks for.
fn targets_of(base: &RuleBase, nodes: &Nodes, leaf: NodeId) -> Vec<(NameId, ValueSet)> {
    let targets = nodes.subtree(leaf).filter_map(|(_, node)| match &node.expr {
        Expr::Test(name, set) => Some((*name, set.clone())),
        Expr::Certainty(name, ..) => Some((*name, any_value(base, *name))),
        expr => Some((expr.name()?, ValueSet::all())),
    });
    targets.filter(|(name, _)| !base.is_finding(*name)).collect()
}

/// One case, in the first lane.
struct Run<'a> {
    base: &'a RuleBase,
    batch: Batch,
    status: Status,
}

enum Task {
    Name(NameId, ValueSet),
    Item(ItemId, Option<NameId>),
}

impl<'a> Run<'a> {
    fn new(base: &'a RuleBase, case: &[Given]) -> Result<Self, Refusal> {
        let (schedule, mut batch) = (Schedule::new(base), Batch::default());
        if let Some((_, refusal)) = batch.load(base, &schedule, &[case]).pop() {
            return Err(refusal);
        }
        let status = batch.run(base, &schedule).of(0)?;
        Ok(Self { base, batch, status })
    }

    fn values(&self, name: NameId) -> Vec<(&Value, &Number)> {
        self.batch.column(name).in_lane(0).collect()
    }

    fn has(&self, name: NameId, set: &ValueSet) -> bool {
        self.batch.column(name).lanes_in(set).contains(0)
    }

    fn given(&self, name: NameId) -> Given {
        Given { name, values: self.values(name).into_iter().map(|(value, _)| value.clone()).collect() }
    }

    fn explain(&self, name: NameId, set: ValueSet, limits: Limits) -> Explanation {
        let base = self.base;
        let holds = self.has(name, &set);
        let values = self.values(name).into_iter().map(|(value, certainty)| {
            let certainty =
                if *certainty == Number::ONE { String::new() } else { format!(" with certainty {certainty}") };
            format!("`{}`{certainty}", base.describe_value(name, value))
        });
        let wanted = Literal { name, set: set.clone(), holds: true };
        let asked = if set.is_all() { base.text(name).to_string() } else { wanted.describe(base) };
        let headline = match (holds, values.len()) {
            _ if base.is_finding(name) => {
                format!("`{}` is a finding: {}", base.text(name), self.given(name).describe(base)).into()
            }
            (true, 1) => message![Message::list(values), " is concluded"],
            (true, _) => message![Message::list(values), " are concluded"],
            (false, 0) => format!("`{asked}` is not concluded").into(),
            (false, _) => message![format!("`{asked}` is not concluded; the rules give "), Message::list(values)],
        };
        let steps = self.steps(vec![Task::Name(name, set)]);
        let (change, advice) =
            if holds || base.is_finding(name) { (None, None) } else { self.smallest_change(wanted, limits) };
        Explanation { holds, headline, steps, change, advice }
    }

    fn violations(&self) -> Explanation {
        let violated =
            self.base.items_in_order(Item::constrains).into_iter().filter(|&id| !self.batch.fires(id).contains(0));
        let steps = self.steps(violated.map(|id| Task::Item(id, None)).collect());
        Explanation { headline: "the case is invalid".into(), steps, ..Explanation::default() }
    }

    fn steps(&self, tasks: Vec<Task>) -> Vec<Step> {
        let base = self.base;
        let mut pending = tasks.into_iter().rev().map(|task| (0, task)).collect_vec();
        let (mut steps, mut told) = (Vec::new(), FxHashSet::default());
        while let Some((depth, task)) = pending.pop().filter(|_| steps.len() < MOST_STEPS) {
            match task {
                Task::Name(name, set) => {
                    let rules = self.rules_that_explain(name, &set).into_iter().rev();
                    pending.extend(rules.map(|rule| (depth, Task::Item(rule, Some(name)))));
                }
                Task::Item(id, name) if told.insert(id) => {
                    let (message, next) = self.tell(id, name);
                    steps.push(Step { depth, item: id, span: base.item(id).span, message });
                    pending.extend(next.into_iter().rev().map(|task| (depth + 1, task)));
                }
                Task::Item(..) => {}
            }
        }
        steps
    }

    /// Those that gave the name such a value, or else those that might have.
    fn rules_that_explain(&self, name: NameId, set: &ValueSet) -> Vec<ItemId> {
        let base = self.base;
        let may_give = |&id: &ItemId| {
            let item = base.item(id);
            item.conclusions()
                .iter()
                .any(|given| given.name == name && item.constant(given).is_none_or(|value| set.contains(value)))
        };
        let rules = base.concluders(name).iter().copied().filter(may_give);
        rules.filter(|&id| !self.has(name, set) || self.applies(id, name)).take(MOST_RULES).collect()
    }

    fn applies(&self, id: ItemId, name: NameId) -> bool {
        let gives = |&rule: &ItemId| {
            Evaluator::<Words>::default().given_by(self.base, &self.batch, rule, name).in_lane(0).next().is_some()
        };
        let is_rule = |id: &ItemId| self.base.item(*id).as_rule().is_some();
        if is_rule(&id) { gives(&id) } else { !self.base.concluders(name).iter().filter(|id| is_rule(id)).any(gives) }
    }

    /// One line on an item, and what is to be explained under it.
    fn tell(&self, id: ItemId, name: Option<NameId>) -> (Message, Vec<Task>) {
        let base = self.base;
        let item = base.item(id);
        let gives = name.map(|name| conclusion_of(base, item, name)).unwrap_or_default();
        let operands =
            name.into_iter().flat_map(|name| item.operands_of(name)).filter(|&operand| !base.is_finding(operand));
        let operands = operands.map(|operand| Task::Name(operand, ValueSet::all()));
        let Some(condition) = item.condition() else {
            return match name.filter(|&name| !self.applies(id, name)) {
                Some(name) => (
                    message![id, " does not apply, because a rule gives a value"],
                    vec![Task::Name(name, ValueSet::all())],
                ),
                None => (message![id, format!(" gives {gives}, because no rule gives a value")], operands.collect()),
            };
        };
        let leaves = self.deciding(&item.nodes, condition);
        let because =
            Message::list(leaves.iter().map(|&(leaf, truth)| self.describe(&item.nodes, leaf, truth)).unique());
        let sources = leaves
            .iter()
            .flat_map(|&(leaf, _)| targets_of(base, &item.nodes, leaf))
            .map(|(name, set)| Task::Name(name, set));
        let earlier = std::iter::successors(item.follows(), |&previous| base.item(previous).follows());
        let matches = Evaluator::<Words>::default().truth(base.into(), &self.batch, id, condition).contains(0);
        match earlier.filter(|_| matches).find(|&previous| self.batch.fires(previous).contains(0)) {
            _ if item.constrains() => (message![id, " is not met, because ", because], sources.collect()),
            Some(first) => {
                let concluded = base.item(first).conclusions().first().map(|given| given.name);
                (message![id, " does not fire, because ", first, " matches first"], vec![Task::Item(first, concluded)])
            }
            None if matches => {
                (message![id, format!(" concludes {gives}, because "), because], sources.chain(operands).collect())
            }
            None => (message![id, " does not fire, because ", because], sources.collect()),
        }
    }

    /// The leaves that make a condition what it is, with their truth.
    fn deciding(&self, nodes: &Nodes, root: NodeId) -> Vec<(NodeId, bool)> {
        let mut evaluator = Evaluator::<Words>::default();
        let truths = evaluator.truths(&self.batch, nodes, root);
        let truth = |node: NodeId| truths[node.index()].contains(0);
        let (mut leaves, mut pending) = (Vec::new(), vec![root]);
        while let Some(node) = pending.pop() {
            let operands = nodes[node].expr.operands().iter().rev();
            match nodes[node].expr {
                Expr::And(_) | Expr::Or(_) | Expr::Quantified(Quantifier::AtLeast, ..) => {
                    pending.extend(operands.filter(|&&operand| truth(operand) == truth(node)));
                }
                Expr::Implies([premise, _]) if !truth(premise) => pending.push(premise),
                ref expr if expr.is_connective() => pending.extend(operands),
                _ => leaves.push((node, truth(node))),
            }
        }
        leaves
    }

    /// `` `age < 18` is false (age = 30) ``
    fn describe(&self, nodes: &Nodes, leaf: NodeId, truth: bool) -> String {
        let base = self.base;
        let test = base.describe(nodes, leaf);
        let values = nodes.names(leaf).unique().map(|name| self.given(name));
        let values = values.filter(|given| {
            !matches!(given.values.as_slice(), [Value::Bool(_)])
                && (base.is_finding(given.name) || !given.values.is_empty())
        });
        let values = values.map(|given| given.describe(base)).filter(|value| *value != test).join(", ");
        let values = if values.is_empty() { values } else { format!(" ({values})") };
        format!("`{test}` is {}{values}", if truth { "true" } else { "not true" })
    }
}
