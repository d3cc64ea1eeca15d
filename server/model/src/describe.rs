//! Conditions in words for a message, whatever format they came from.

use itertools::Itertools;

use crate::{Expr, Function, Literal, NodeId, Nodes, Quantifier, RuleBase, Value};

/// Longer descriptions are cut short.
const LONGEST: usize = 120;

impl RuleBase {
    pub fn describe(&self, nodes: &Nodes, root: NodeId) -> String {
        // Each text comes with whether it needs parentheses as an operand.
        let mut stack: Vec<(String, bool)> = Vec::new();
        for (_, node) in nodes.subtree(root) {
            let operands = stack.split_off(stack.len() - node.expr.operands().len());
            let list = || operands.iter().map(|(text, _)| text).join(", ");
            let enclosed =
                |(text, is_loose): &(String, bool)| if *is_loose { format!("({text})") } else { text.clone() };
            let infix = |operator: &str| (operands.iter().map(enclosed).join(&format!(" {operator} ")), true);
            let call = |function: &str| (format!("{function}({})", list()), false);
            let (mut text, is_loose) = match &node.expr {
                Expr::Bool(value) => (value.to_string(), false),
                Expr::Test(name, set) => (Literal { name: *name, set: set.clone(), holds: true }.describe(self), false),
                Expr::Known(name) => (format!("known {}", self.text(*name)), false),
                Expr::Certainty(name, comparison, bound) => {
                    (format!("cf({}) {} {bound}", self.text(*name), comparison.symbol()), false)
                }
                Expr::And(_) | Expr::Compound { all: true, .. } => infix("and"),
                Expr::Or(_) | Expr::Compound { all: false, .. } => infix("or"),
                Expr::Not(_) => (format!("not {}", infix("").0), false),
                Expr::Implies(_) => infix("implies"),
                Expr::Iff(_) => infix("iff"),
                Expr::Quantified(Quantifier::AtLeast, bound, _) => call(&format!("{bound} of ")),
                Expr::Quantified(Quantifier::AtMost, bound, _) => call(&format!("at most {bound} of ")),
                Expr::Quantified(Quantifier::Exactly, bound, _) => call(&format!("exactly {bound} of ")),
                Expr::Constant(Value::Text(text)) => (format!("{text:?}"), false),
                Expr::Constant(value) => (value.to_string(), false),
                Expr::Name(name) => (self.text(*name).to_string(), false),
                Expr::Count(_) => call("count"),
                Expr::Truth(_) => (list(), true),
                Expr::Holds(function, _) | Expr::Apply(function, _) => match function {
                    Function::Add => infix("+"),
                    Function::Subtract => infix("-"),
                    Function::Multiply => infix("*"),
                    Function::Divide => infix("/"),
                    Function::Negate => (format!("-{}", infix("").0), false),
                    Function::Min => call("min"),
                    Function::Max => call("max"),
                    Function::Abs => call("abs"),
                    Function::Round => call("round"),
                    Function::Days => call("days"),
                    Function::Years => call("years"),
                    Function::Compare(comparison) => {
                        (operands.iter().map(|(text, _)| text).join(&format!(" {} ", comparison.symbol())), false)
                    }
                    Function::Between => {
                        (format!("{} in {}", operands[0].0, operands[1..].iter().map(enclosed).join("..")), false)
                    }
                    Function::Position(_) => (list(), false),
                    Function::Foreign(function) => (function.identity().to_string(), true),
                },
            };
            if text.len() > LONGEST {
                text.truncate(text.floor_char_boundary(LONGEST));
                text.push('…');
            }
            stack.push((text, is_loose));
        }
        stack.pop().map(|(text, _)| text).unwrap_or_default()
    }
}
