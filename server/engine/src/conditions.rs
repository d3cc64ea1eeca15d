//! What conditions and expressions mean.

use std::borrow::Cow;

use rulelens_model::{Expr, Id, ItemId, Literal, NodeId, Nodes, Quantifier, Value, ValueSet};
use smallvec::SmallVec;

use crate::tally::Tally;
use crate::{Column, Entry, Facts, Logic, Omission, View};

/// Works out conditions, values and conclusions in one logic.
pub struct Evaluator<L: Logic> {
    pub logic: L,
    truths: Vec<L::Bit>,
}

impl<L: Logic + Default> Default for Evaluator<L> {
    fn default() -> Self {
        Self::new(L::default())
    }
}

impl<L: Logic> Evaluator<L> {
    pub fn new(logic: L) -> Self {
        Self { logic, truths: Vec::new() }
    }

    /// When a condition of an item is true.
    pub fn truth(&mut self, view: View, facts: &(impl Facts<L> + ?Sized), item: ItemId, root: NodeId) -> L::Bit {
        self.walk(facts, &view.base.item(item).nodes, root, |part| view.omits(Omission::Part(item, part)));
        self.truths[root.index()]
    }

    /// When each condition at and under `root` is true, by the index of its node. The nodes need belong to no item.
    pub fn truths(&mut self, facts: &(impl Facts<L> + ?Sized), nodes: &Nodes, root: NodeId) -> &[L::Bit] {
        self.walk(facts, nodes, root, |_| false);
        &self.truths
    }

    /// The values of a value expression.
    pub fn values<'f>(
        &mut self,
        facts: &'f (impl Facts<L> + ?Sized),
        nodes: &Nodes,
        root: NodeId,
    ) -> Cow<'f, Column<L>> {
        self.walk(facts, nodes, root, |_| false).unwrap_or_default()
    }

    /// When one conjunct of a region is true.
    pub fn literal(&mut self, facts: &(impl Facts<L> + ?Sized), literal: &Literal) -> L::Bit {
        let member = self.logic.member(facts.column(literal.name), &literal.set);
        if literal.holds { member } else { !member }
    }

    /// Fills in the truth of each condition, and returns the values of the root if it is no condition.
    fn walk<'f>(
        &mut self,
        facts: &'f (impl Facts<L> + ?Sized),
        nodes: &Nodes,
        root: NodeId,
        is_omitted: impl Fn(NodeId) -> bool,
    ) -> Option<Cow<'f, Column<L>>> {
        let Self { logic, truths } = self;
        if truths.len() < nodes.len() {
            truths.resize(nodes.len(), L::FALSE);
        }
        let mut stack: Vec<Cow<'f, Column<L>>> = Vec::new();
        for (id, node) in nodes.subtree(root) {
            let mut apply = |logic: &mut L, function, arity: usize| {
                let operands = stack.split_off(stack.len() - arity);
                logic.apply(function, &operands.iter().map(Cow::as_ref).collect::<SmallVec<[_; 4]>>())
            };
            let truth = &mut |truth| truths[id.index()] = truth;
            match &node.expr {
                Expr::Bool(value) => truth(if *value { L::TRUE } else { L::FALSE }),
                Expr::Test(name, set) => truth(logic.test(*name, facts.column(*name), set)),
                Expr::Known(name) => truth(facts.column(*name).known(logic)),
                Expr::Certainty(name, comparison, bound) => {
                    truth(facts.column(*name).certainty(logic, *comparison, bound))
                }
                Expr::Holds(function, operands) => {
                    let results = apply(logic, function, operands.len());
                    truth(logic.member(&results, &ValueSet::TRUE));
                }
                Expr::Constant(value) => stack.push(Cow::Owned(Column::constant(value.clone()))),
                Expr::Name(name) => stack.push(Cow::Borrowed(facts.column(*name))),
                Expr::Apply(function, operands) => {
                    let results = apply(logic, function, operands.len());
                    stack.push(Cow::Owned(results));
                }
                Expr::Count(operands) => {
                    let bits: Vec<L::Bit> = operands.iter().map(|operand| truths[operand.index()]).collect();
                    stack.push(Cow::Owned(count(logic, &bits)));
                }
                Expr::Truth(operand) => {
                    let holds = truths[operand.index()];
                    let entries = vec![Entry::certain(Value::FALSE, !holds), Entry::certain(Value::TRUE, holds)];
                    stack.push(Cow::Owned(Column::new(logic, entries)));
                }
                expr => {
                    // An omitted part stays as the value that does not count, so that the others keep their places.
                    let neutral = if matches!(expr, Expr::And(_)) { L::TRUE } else { L::FALSE };
                    let operand = |part: NodeId| if is_omitted(part) { neutral } else { truths[part.index()] };
                    truths[id.index()] = connective(logic, expr, operand);
                }
            }
        }
        stack.pop()
    }
}

/// When a condition made of other conditions is true, given when they are. Anything else is false.
#[inline]
pub fn connective<L: Logic>(logic: &mut L, expr: &Expr, truth: impl Fn(NodeId) -> L::Bit) -> L::Bit {
    let operands = expr.operands().iter().map(|&operand| truth(operand));
    match *expr {
        Expr::And(_) | Expr::Compound { all: true, .. } => logic.all(operands),
        Expr::Or(_) | Expr::Compound { all: false, .. } => logic.any(operands),
        Expr::Not(operand) => !truth(operand),
        Expr::Implies([premise, consequence]) => logic.or(!truth(premise), truth(consequence)),
        Expr::Iff([left, right]) => !logic.xor(truth(left), truth(right)),
        Expr::Quantified(quantifier, bound, _) => {
            let (bits, bound) = (operands.collect::<SmallVec<[L::Bit; 6]>>(), bound as usize);
            let tally = Tally::new(logic, &bits, bound + usize::from(quantifier != Quantifier::AtLeast));
            match quantifier {
                Quantifier::AtLeast => tally.at_least(logic, bound),
                Quantifier::AtMost => !tally.at_least(logic, bound + 1),
                Quantifier::Exactly => tally.exactly(logic, bound),
            }
        }
        _ => L::FALSE,
    }
}

fn count<L: Logic>(logic: &mut L, bits: &[L::Bit]) -> Column<L> {
    let tally = Tally::new(logic, bits, bits.len());
    let entries = (0..=bits.len()).map(|count| Entry::certain(Value::from(count as i64), tally.exactly(logic, count)));
    let entries = entries.collect();
    Column::new(logic, entries)
}
