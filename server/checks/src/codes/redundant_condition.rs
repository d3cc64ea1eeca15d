use rulelens_engine::{Evaluator, Facts, Logic, Omission, Omissions, Overlay, View};
use rulelens_logic::{Inquiry, Question};
use rulelens_model::{Change, Code, Diagnostic, Expr, Item, ItemId, NodeId, Quantifier, Subject, Vertex, message};

use super::undecided;
use crate::context::{Context, is_impossible};
use crate::evident::is_free_choice;
use crate::wording::fix;

crate::page::define! {
    /// Removing this part of a condition changes nothing about when the rule fires, because the other parts, the rules
    /// before it or the constraints already settle it. Often another threshold or name was meant.
    ///
    /// Removing all the parts that are reported is safe, and `--fix` does that.
    ///
    /// ## Bad
    ///
    /// ```rulebase
    /// finding age: int 0..120
    /// class pension
    /// if age >= 18 then adult
    /// if adult and age >= 65 then pension
    /// ```
    ///
    /// ## Good
    ///
    /// ```rulebase
    /// finding age: int 0..120
    /// class pension
    /// if age >= 65 then pension
    /// ```
    PAGE
}

/// Leaving the part out changes whether the rule fires.
struct Decides(ItemId, NodeId);

impl Question for Decides {
    fn ask<L: Logic>(&self, evaluator: &mut Evaluator<L>, view: View, facts: &dyn Facts<L>) -> L::Bit {
        let Self(rule, part) = *self;
        let trial = view.trying(Omission::Part(rule, part));
        let without = if view.base.cycle(Vertex::Item(rule)).is_some() {
            let mut without = Overlay::on(facts);
            evaluator.settle(trial, &mut without, Vertex::Item(rule));
            without.outcome(rule)
        } else {
            evaluator.outcome(trial, facts, rule)
        };
        evaluator.logic.xor(facts.outcome(rule).holds, without.holds)
    }
}

pub(crate) fn check(context: Context, rule: ItemId, omitted: &mut Omissions, found: &mut Vec<Diagnostic>) {
    let item = context.base.item(rule);
    if item.follows().is_none() && is_free_choice(context.base, item) {
        return;
    }
    let mut pending = Vec::from_iter(item.condition().into_iter().flat_map(|root| parts_of(item, root)));
    let mut redundant = Vec::new();
    while let Some((part, diagnostic)) = next_redundant(context, rule, omitted, &mut pending, found) {
        omitted.insert(Omission::Part(rule, part));
        redundant.push((part, diagnostic));
    }
    // Each part was judged without those before it, so only removing them together is sure to be safe.
    let title = match redundant.len() {
        1 => "Remove the redundant condition".to_string(),
        count => format!("Remove the {count} redundant conditions of this rule"),
    };
    let removal = fix(title, Change::RemoveParts(rule, redundant.iter().rev().map(|(part, _)| *part).collect()), true);
    found
        .extend(redundant.into_iter().map(|(_, diagnostic)| Diagnostic { fixes: vec![removal.clone()], ..diagnostic }));
}

/// Each operand with its parent, the last on top.
fn parts_of(item: &Item, parent: NodeId) -> impl Iterator<Item = (NodeId, NodeId)> {
    let node = &item.nodes[parent];
    node.expr
        .operands()
        .iter()
        .filter(|&&part| node.expr.is_connective() && !item.nodes[part].inlined)
        .map(move |&part| (parent, part))
}

fn next_redundant(
    context: Context,
    rule: ItemId,
    omitted: &Omissions,
    pending: &mut Vec<(NodeId, NodeId)>,
    found: &mut Vec<Diagnostic>,
) -> Option<(NodeId, Diagnostic)> {
    let Context { base, .. } = context;
    let item = base.item(rule);
    let view = View::from(base).omitting(omitted);
    let is_omitted = |part| view.omits(Omission::Part(rule, part));
    let mut shared = inquire(context, view, rule);
    while let Some((parent, part)) = pending.pop().filter(|_| !context.limits.is_cancelled()) {
        let fewest = match item.nodes[parent].expr {
            Expr::And(_) | Expr::Or(_) => 1,
            Expr::Quantified(Quantifier::AtLeast, bound, _) => (bound as usize).max(1),
            _ => usize::MAX - 1,
        };
        if item.nodes[parent].expr.operands().iter().filter(|&&operand| !is_omitted(operand)).nth(fewest).is_some() {
            // In a large block, only the earlier rules that overlap the widened rule have a say.
            let focus =
                item.follows().and_then(|_| context.crowds.focus(base, rule, |node| node == part || is_omitted(node)));
            let mut judge = |inquiry: &mut Inquiry| {
                let verdict = inquiry.possible(&Decides(rule, part));
                is_impossible(verdict, found, || undecided::item(base, rule, "needs all its conditions"))
                    .then(|| inquiry.blame(&Decides(rule, part)))
            };
            let blamed = match &focus {
                Some(focus) => judge(&mut inquire(context, view.focused(Some(focus)), rule)),
                None => judge(&mut shared),
            };
            if let Some(blamed) = blamed {
                let text = format!("`{}` makes no difference to when ", base.describe(&item.nodes, part));
                let message = message![text, rule, " fires"];
                let diagnostic =
                    Diagnostic::new(Code::RedundantCondition, Subject::Item(rule), item.nodes[part].span, message);
                return Some((part, Diagnostic { related: context.reasons(&blamed), ..diagnostic }));
            }
        }
        pending.extend(parts_of(item, part));
    }
    None
}

fn inquire<'a>(context: Context<'a>, view: View<'a>, rule: ItemId) -> Inquiry<'a> {
    context.inquire_of_redundancy(view, vec![Vertex::Item(rule)], rule)
}
