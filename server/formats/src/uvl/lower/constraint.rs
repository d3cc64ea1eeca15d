//! Written constraints.

use std::sync::Arc;

use rulelens_model::{Broken, Comparison, Expr, Function, Item, ItemKind, NodeId, Nodes, Span, Type, Value, ValueSet};
use smallvec::SmallVec;

use super::Lowering;
use super::resolve::{Referent, Unusable};
use crate::uvl::document::{Builtin, Constraint, Reference, Term};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Sort {
    Condition,
    Number,
    Text,
}

type Operand = (NodeId, Sort);

impl Lowering<'_> {
    pub(super) fn constraint(&mut self, constraint: &Constraint, prefix: &str) -> Item {
        let mut nodes = Nodes::default();
        if let Ok(root) = self.formula(&constraint.terms, prefix, &mut nodes) {
            return Item::new(ItemKind::Constraint(root), nodes, constraint.span);
        }
        let mut reads = Vec::new();
        for (term, _) in &constraint.terms {
            let (Term::Selected(reference) | Term::ValueOf(reference)) = term else { continue };
            match self.feature_named(prefix, &reference.text) {
                Some(feature) => reads.push(self.names[feature]),
                // Lowering stopped at the first unknown name, and each deserves its error.
                None if is_truth_value(reference) => {}
                None => drop(self.resolve(reference, prefix)),
            }
        }
        let broken = Broken { concludes: Vec::new(), reads, constrains: true };
        Item::new(ItemKind::Broken(broken), Nodes::default(), constraint.span)
    }

    fn formula(&mut self, mut terms: &[(Term, Span)], prefix: &str, nodes: &mut Nodes) -> Result<NodeId, Unusable> {
        let mut stack: Vec<Operand> = Vec::new();
        while let [(term, span), rest @ ..] = terms {
            if let Some((test, span)) = self.test_of_value(terms, prefix) {
                stack.push((nodes.push(test, span), Sort::Condition));
                terms = &terms[3..];
                continue;
            }
            let operand = match term {
                Term::Selected(reference) => (nodes.push(self.condition(reference, prefix)?, *span), Sort::Condition),
                Term::ValueOf(reference) => self.value(reference, prefix, nodes)?,
                Term::Constant(value) => (nodes.push(Expr::Constant(value.clone()), *span), sort_of(value)),
                Term::Aggregate(kind, arguments) => {
                    (self.aggregate((*kind, arguments, *span), prefix, nodes)?, Sort::Number)
                }
                _ => {
                    let (expr, sort) = operation(term, &mut stack).map_err(|fault| self.type_error(*span, fault))?;
                    (nodes.push(expr, *span), sort)
                }
            };
            stack.push(operand);
            terms = rest;
        }
        stack.pop().map(|(root, _)| root).ok_or(Unusable)
    }

    /// The first three terms as one test, if they compare a typed feature with a constant.
    fn test_of_value(&self, terms: &[(Term, Span)], prefix: &str) -> Option<(Expr, Span)> {
        let [(left, _), (right, _), (Term::Apply(Function::Compare(comparison)), span), ..] = terms else {
            return None;
        };
        let (reference, comparison, constant) = match (left, right) {
            (Term::ValueOf(reference), Term::Constant(constant)) => (reference, *comparison, constant),
            (Term::Constant(constant), Term::ValueOf(reference)) => (reference, comparison.mirrored(), constant),
            _ => return None,
        };
        let (name, sort) = self.value_name(self.feature_named(prefix, &reference.text)?)?;
        let set = ValueSet::comparing(comparison, constant.clone());
        compare(comparison, sort, sort_of(constant)).ok().map(|()| (Expr::Test(name, set), *span))
    }

    fn value_name(&self, feature: usize) -> Option<(rulelens_model::NameId, Sort)> {
        let feature = &self.whole.features[feature];
        let sort = if *feature.ty.as_ref()? == Type::Text { Sort::Text } else { Sort::Number };
        Some((self.base.lookup(&format!("{}.value", feature.name.text))?, sort))
    }

    fn condition(&mut self, reference: &Reference, prefix: &str) -> Result<Expr, Unusable> {
        if is_truth_value(reference) && self.feature_named(prefix, &reference.text).is_none() {
            return Ok(Expr::Bool(reference.text == "true"));
        }
        match self.resolve(reference, prefix)? {
            Referent::Feature(feature) | Referent::Attribute(feature, Value::Bool(true)) => Ok(self.selected(feature)),
            Referent::Attribute(_, Value::Bool(false)) => Ok(Expr::Bool(false)),
            Referent::Attribute(..) => {
                let message = format!("`{}` is neither true nor false; compare it with something", reference.text);
                Err(self.type_error(reference.span, message))
            }
        }
    }

    fn value(&mut self, reference: &Reference, prefix: &str, nodes: &mut Nodes) -> Result<Operand, Unusable> {
        let span = reference.span;
        let referent = if is_truth_value(reference) { None } else { Some(self.resolve(reference, prefix)?) };
        let operand = match referent {
            Some(Referent::Feature(feature)) => {
                self.value_name(feature).map(|(name, sort)| (nodes.push(Expr::Name(name), span), sort))
            }
            Some(Referent::Attribute(feature, amount @ Value::Number(_))) => {
                Some((self.while_selected(feature, amount, span, nodes), Sort::Number))
            }
            Some(Referent::Attribute(_, text @ Value::Text(_))) => {
                Some((nodes.push(Expr::Constant(text.clone()), span), Sort::Text))
            }
            Some(Referent::Attribute(..)) | None => None,
        };
        operand.ok_or_else(|| {
            let message =
                format!("`{}` is Boolean, so it goes with `!`, `&`, `|`, `=>` and `<=>` only", reference.text);
            self.type_error(span, message)
        })
    }
}

/// Takes the operands of an operator off the stack.
fn operation(term: &Term, stack: &mut Vec<Operand>) -> Result<(Expr, Sort), &'static str> {
    let arity = match term {
        Term::Not | Term::Call(_) => 1,
        Term::And(arity) | Term::Or(arity) => *arity,
        _ => 2,
    };
    let (operands, sorts): (SmallVec<[NodeId; 4]>, SmallVec<[Sort; 4]>) = stack.drain(stack.len() - arity..).unzip();
    let is_numeric = sorts.iter().all(|&sort| sort == Sort::Number);
    Ok(match term {
        Term::Call(Builtin::Length) if is_numeric => return Err("`len` takes a string, not a number"),
        Term::Call(builtin) if is_numeric || *builtin == Builtin::Length => {
            (Expr::Apply(Function::Foreign(Arc::new(*builtin)), operands), Sort::Number)
        }
        Term::Apply(function @ Function::Compare(comparison)) => {
            compare(*comparison, sorts[0], sorts[1])?;
            (Expr::Holds(function.clone(), operands), Sort::Condition)
        }
        Term::Apply(function) if is_numeric => (Expr::Apply(function.clone(), operands), Sort::Number),
        Term::Not => (Expr::Not(operands[0]), Sort::Condition),
        Term::And(_) => (Expr::And(operands), Sort::Condition),
        Term::Or(_) => (Expr::Or(operands), Sort::Condition),
        Term::Implies => (Expr::Implies([operands[0], operands[1]]), Sort::Condition),
        Term::Iff => (Expr::Iff([operands[0], operands[1]]), Sort::Condition),
        _ => return Err("arithmetic takes numbers, not strings"),
    })
}

fn compare(comparison: Comparison, left: Sort, right: Sort) -> Result<(), &'static str> {
    match comparison {
        _ if left != right => Err("this compares a string with a number"),
        Comparison::Equal | Comparison::NotEqual => Ok(()),
        _ if left == Sort::Text => Err("strings are compared with `==` and `!=` only"),
        _ => Ok(()),
    }
}

fn sort_of(constant: &Value) -> Sort {
    if constant.as_number().is_some() { Sort::Number } else { Sort::Text }
}

fn is_truth_value(reference: &Reference) -> bool {
    matches!(reference.text.as_str(), "true" | "false")
}
