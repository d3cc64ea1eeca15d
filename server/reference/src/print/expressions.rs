//! Writes conditions and expressions, with the parentheses that their nesting needs.

use super::{Definition, Printer};
use crate::{Cond, Expr, Function, Op, Quantifier, Value};

const IFF: u8 = 0;
const IMPLIES: u8 = 1;
const OR: u8 = 2;
const AND: u8 = 3;
const NOT: u8 = 4;
const ATOM: u8 = 5;

impl<'a> Printer<'a> {
    /// Writes parentheses if it binds less tightly than `needed`.
    pub(super) fn condition(&mut self, condition: &'a Cond, needed: u8) {
        let binding = match condition {
            Cond::Iff(_) => IFF,
            Cond::Implies(_) => IMPLIES,
            Cond::Or(_) => OR,
            Cond::And(_) => AND,
            Cond::Not(_) => NOT,
            _ => ATOM,
        };
        let enclosed = binding < needed || self.sometimes(15);
        if enclosed {
            self.word("(");
        }
        self.space();
        let start = self.out.text.len();
        self.bare_condition(condition);
        if let Some(part) = self.part.clone() {
            self.out.parts.insert(part, start..self.out.text.len());
        }
        if enclosed {
            self.push(")");
        }
    }

    fn bare_condition(&mut self, condition: &'a Cond) {
        match condition {
            Cond::Bool(truth) => self.value(Value::Bool(*truth)),
            Cond::Is(name, truth) => {
                self.name(name);
                if !truth || self.sometimes(12) {
                    self.op(Op::Eq);
                    self.value(Value::Bool(*truth));
                }
            }
            Cond::Compare(left, op, right) => {
                self.expression(left, 0);
                self.op(*op);
                self.expression(right, 0);
            }
            Cond::Chain(low, first, middle, second, high) => {
                self.value(*low);
                self.op(*first);
                self.expression(middle, 0);
                self.op(*second);
                self.value(*high);
            }
            Cond::In(side, values) => {
                self.expression(side, 0);
                self.keyword("in");
                self.word("(");
                self.separated(values, |printer, value| printer.value(*value));
                self.push(")");
            }
            Cond::InRange(side, low, high) => {
                self.expression(side, 0);
                self.keyword("in");
                self.word(&format!("{low}..{high}"));
            }
            Cond::Known(name) => {
                self.keyword("known");
                self.name(name);
            }
            Cond::Cf(name, op, bound) => {
                self.call("cf", |printer| printer.name(name));
                self.op(*op);
                self.value(Value::Number(*bound));
            }
            Cond::Of(quantifier, n, operands) => {
                match quantifier {
                    Quantifier::AtLeast => {}
                    Quantifier::AtMost => self.keyword("at most"),
                    Quantifier::Exactly => self.keyword("exactly"),
                }
                self.word(&n.to_string());
                self.keyword("of");
                self.word("(");
                self.operands(operands, ",", |_| IFF);
                self.push(")");
            }
            Cond::Not(_) => {
                self.keyword("not");
                self.operands(condition.operands(), "", |_| NOT);
            }
            Cond::And(operands) => self.operands(operands, "and", |_| NOT),
            Cond::Or(operands) => self.operands(operands, "or", |_| AND),
            Cond::Implies(pair) => self.operands(&pair[..], "implies", |index| [OR, IMPLIES][index]),
            Cond::Iff(pair) => self.operands(&pair[..], "iff", |_| IMPLIES),
            Cond::Let(name, body) => {
                self.lets.entry(name).or_insert(Some(Definition::Condition(body)));
                self.name(name);
            }
        }
    }

    fn operands(&mut self, operands: &'a [Cond], separator: &str, needed: impl Fn(usize) -> u8) {
        let parent = self.part.clone();
        for (index, operand) in operands.iter().enumerate() {
            match separator {
                _ if index == 0 => {}
                "," => self.push(separator),
                _ => self.keyword(separator),
            }
            self.part = parent.as_ref().map(|(rule, path)| (*rule, [path, &[index][..]].concat()));
            self.condition(operand, needed(index));
        }
        self.part = parent;
    }

    /// Sums bind at 0 and products at 1.
    pub(super) fn expression(&mut self, expression: &'a Expr, needed: u8) {
        match expression {
            Expr::Const(value) => self.value(*value),
            Expr::Name(name) => self.name(name),
            Expr::Apply(Function::Add, operands) => self.infix(operands, "+", 0, needed),
            Expr::Apply(Function::Subtract, operands) => self.infix(operands, "-", 0, needed),
            Expr::Apply(Function::Multiply, operands) => self.infix(operands, "*", 1, needed),
            Expr::Apply(Function::Divide, operands) => self.infix(operands, "/", 1, needed),
            Expr::Apply(function, operands) => self.call(&format!("{function:?}").to_lowercase(), |printer| {
                printer.separated(operands, |printer, operand| printer.expression(operand, 0));
            }),
            Expr::Count(conditions) => {
                let part = self.part.take();
                self.call("count", |printer| printer.operands(conditions, ",", |_| IFF));
                self.part = part;
            }
            Expr::Let(name, body) => {
                self.lets.entry(name).or_insert(Some(Definition::Value(body)));
                self.name(name);
            }
        }
    }

    fn infix(&mut self, operands: &'a [Expr], symbol: &str, binding: u8, needed: u8) {
        if binding < needed {
            self.word("(");
        }
        self.expression(&operands[0], binding);
        self.word(symbol);
        self.expression(&operands[1], binding + 1);
        if binding < needed {
            self.push(")");
        }
    }

    fn call(&mut self, function: &str, arguments: impl FnOnce(&mut Self)) {
        self.keyword(function);
        self.push("(");
        arguments(self);
        self.push(")");
    }

    fn op(&mut self, op: Op) {
        self.word(match op {
            Op::Eq => "=",
            Op::Ne => "!=",
            Op::Lt => "<",
            Op::Le => "<=",
            Op::Gt => ">",
            Op::Ge => ">=",
        });
    }
}
