//! Parts of the model as text of the rule language, which reads back with the same meaning.

use std::borrow::Cow;

use itertools::Itertools;
use rulelens_model::{
    Cut, Expr, Function, Given, Literal, NameId, NodeId, Nodes, Quantifier, RuleBase, Type, Value, ValueSet,
};

use crate::token::sets::NAMES;
use crate::token::{self, Kind};

/// Binds tighter than any operator.
const ATOM: u16 = u16::MAX;

/// An expression, and how tightly its outermost operator binds.
pub(crate) struct Printed {
    pub text: String,
    pub power: u16,
}

impl Printed {
    fn atom(text: impl Into<String>) -> Self {
        Self { text: text.into(), power: ATOM }
    }

    fn joined_by(operator: Kind, text: String) -> Self {
        Self { text, power: power(operator) }
    }

    /// Its text as the operand of something that needs this power.
    pub fn at(self, needed: u16) -> String {
        if self.power < needed { format!("({})", self.text) } else { self.text }
    }

    pub fn negated(self) -> Self {
        Self::joined_by(Kind::Not, format!("not {}", self.at(power(Kind::In) + 1)))
    }

    /// One operand stands for itself.
    pub fn join(operator: Kind, sign: &str, operands: impl IntoIterator<Item = Self>) -> Self {
        let mut operands = operands.into_iter().peekable();
        let Some(first) = operands.next() else { return Self::atom((operator == Kind::And).to_string()) };
        if operands.peek().is_none() {
            return first;
        }
        let groups_left = power(operator) > power(Kind::Dots);
        let mut text = first.at(power(operator) + u16::from(!groups_left));
        operands.for_each(|operand| text.extend([" ", sign, " ", &operand.at(power(operator) + 1)]));
        Self::joined_by(operator, text)
    }
}

pub(crate) fn power(operator: Kind) -> u16 {
    operator.power().unwrap_or(ATOM)
}

fn is_bare(text: &str) -> bool {
    let is_whole = |token: token::Token| token.extent.range() == (0..text.len());
    token::lex(text).next().is_some_and(|token| {
        is_whole(token)
            && NAMES.has(token.kind)
            && !matches!(token.kind, Kind::Backticked | Kind::Invalid | Kind::Nothing)
    })
}

/// In backticks if it needs them.
pub fn name(text: &str) -> Cow<'_, str> {
    if is_bare(text) { text.into() } else { format!("`{}`", text.replace('`', "'").replace(['\r', '\n'], " ")).into() }
}

/// What a name or value stands for, which may be written in backticks or quotes.
pub fn unquoted(written: &str) -> Cow<'_, str> {
    token::spelling(written)
}

pub fn quoted(text: &str) -> String {
    let escapes = [("\\", "\\\\"), ("\"", "\\\""), ("\n", "\\n"), ("\r", "\\r"), ("\t", "\\t")];
    format!("\"{}\"", escapes.into_iter().fold(text.to_string(), |text, (plain, escaped)| text.replace(plain, escaped)))
}

/// As it stands in a list of values.
pub(crate) fn listed(value: &Value) -> String {
    match value {
        Value::Text(text) if !is_bare(text) => quoted(text),
        _ => value.to_string(),
    }
}

pub(crate) fn constant(value: &Value) -> Printed {
    match value {
        Value::Text(text) => Printed::atom(quoted(text)),
        Value::Number(number) if number.decimal_places().is_none() => {
            Printed::joined_by(Kind::Slash, number.to_string())
        }
        _ => Printed::atom(value.to_string()),
    }
}

/// A value as it stands after `name =`.
pub fn value(base: &RuleBase, name: NameId, value: &Value) -> String {
    match base.declaration(name).map(|declaration| &declaration.ty) {
        Some(Type::Listed(values)) if values.contains(value) => listed(value),
        _ => constant(value).text,
    }
}

/// `x`, `not x` or `x = value`, as after `then` or `given`.
pub(crate) fn assignment(base: &RuleBase, target: NameId, values: &[Value]) -> String {
    let written = name(base.text(target));
    match values {
        [Value::Bool(true)] => written.into(),
        [Value::Bool(false)] => format!("not {written}"),
        [only] => format!("{written} = {}", value(base, target, only)),
        _ => format!("{written} = ({})", values.iter().map(|each| value(base, target, each)).join(", ")),
    }
}

/// What follows `given`.
pub fn given(base: &RuleBase, given: &[Given]) -> String {
    given.iter().map(|given| assignment(base, given.name, &given.values)).join(", ")
}

pub fn literal(base: &RuleBase, literal: &Literal) -> String {
    printed_literal(base, literal).text
}

pub(crate) fn printed_literal(base: &RuleBase, literal: &Literal) -> Printed {
    let test = test(base, literal.name, &literal.set);
    if literal.holds { test } else { test.negated() }
}

fn test(base: &RuleBase, tested: NameId, set: &ValueSet) -> Printed {
    let written = name(base.text(tested));
    let show = |shown: &Value| value(base, tested, shown);
    let compare = |sign: &str, right: String| Printed::joined_by(Kind::In, format!("{written} {sign} {right}"));
    let among = |values: &[&Value]| match values {
        [] => Printed::atom("false"),
        [Value::Bool(true)] => Printed::atom(&*written),
        [only] => compare("=", show(only)),
        _ => compare("in", format!("({})", values.iter().map(|each| show(each)).join(", "))),
    };
    if set.is_all() {
        return Printed::atom(format!("known {written}"));
    }
    if let Some(excluded) = set.complement().as_one() {
        return compare("!=", show(excluded));
    }
    if let Some(listed) = base.declaration(tested).and_then(|declaration| declaration.ty.listed()) {
        return among(&listed.iter().filter(|value| set.contains(value)).collect_vec());
    }
    let (intervals, gaps) = (set.intervals(), set.complement().intervals());
    if let Some(points) = points(&intervals) {
        return among(&points);
    }
    if let Some(points) = points(&gaps) {
        return Printed::join(Kind::And, "and", points.into_iter().map(|point| compare("!=", show(point))));
    }
    let less = |is_strict| if is_strict { "<" } else { "<=" };
    let parts = intervals.iter().map(|interval| match interval {
        (Some(low), Some(high)) if low.value == high.value => compare("=", show(&low.value)),
        (Some(low), Some(high)) if !low.above && high.above => {
            compare("in", format!("{}..{}", show(&low.value), show(&high.value)))
        }
        (Some(low), Some(high)) => {
            let upper = compare(less(!high.above), show(&high.value)).text;
            Printed::joined_by(Kind::In, format!("{} {} {upper}", show(&low.value), less(low.above)))
        }
        (Some(low), None) => compare(if low.above { ">" } else { ">=" }, show(&low.value)),
        (None, Some(high)) => compare(less(!high.above), show(&high.value)),
        (None, None) => Printed::atom(format!("known {written}")),
    });
    Printed::join(Kind::Or, "or", parts)
}

fn points(intervals: &[(Option<Cut>, Option<Cut>)]) -> Option<Vec<&Value>> {
    let point = |interval: &(Option<Cut>, Option<Cut>)| matches!(interval, (Some(a), Some(b)) if a.value == b.value);
    intervals.iter().all(point).then(|| intervals.iter().flat_map(|(low, _)| low).map(|cut| &cut.value).collect())
}

/// A condition or a value. What only another format can evaluate is shown as that format wrote it.
pub fn condition(base: &RuleBase, nodes: &Nodes, root: NodeId) -> String {
    let mut done: Vec<Printed> = Vec::new();
    for (_, node) in nodes.subtree(root) {
        let operands = done.split_off(done.len() - node.expr.operands().len());
        done.push(expression(base, &node.expr, operands));
    }
    done.pop().map(|printed| printed.text).unwrap_or_default()
}

fn expression(base: &RuleBase, expr: &Expr, operands: Vec<Printed>) -> Printed {
    let written = |id: &NameId| name(base.text(*id));
    match expr {
        Expr::Bool(truth) => Printed::atom(truth.to_string()),
        Expr::Test(tested, set) => test(base, *tested, set),
        Expr::Known(known) => Printed::atom(format!("known {}", written(known))),
        Expr::Certainty(concluded, comparison, number) => {
            Printed::joined_by(Kind::In, format!("cf({}) {} {number}", written(concluded), comparison.symbol()))
        }
        Expr::Constant(value) => constant(value),
        Expr::Name(read) => Printed::atom(written(read)),
        Expr::And(_) | Expr::Compound { all: true, .. } | Expr::Truth(_) => Printed::join(Kind::And, "and", operands),
        Expr::Or(_) | Expr::Compound { all: false, .. } => Printed::join(Kind::Or, "or", operands),
        Expr::Not(_) => Printed::join(Kind::And, "and", operands).negated(),
        Expr::Implies(_) => Printed::join(Kind::Implies, "implies", operands),
        Expr::Iff(_) => Printed::join(Kind::Iff, "iff", operands),
        Expr::Quantified(Quantifier::AtLeast, count, _) => call(&format!("{count} of "), operands),
        Expr::Quantified(Quantifier::AtMost, count, _) => call(&format!("at most {count} of "), operands),
        Expr::Quantified(Quantifier::Exactly, count, _) => call(&format!("exactly {count} of "), operands),
        Expr::Count(_) => call("count", operands),
        Expr::Holds(function, _) | Expr::Apply(function, _) => application(function, operands),
    }
}

fn call(head: &str, operands: Vec<Printed>) -> Printed {
    Printed::atom(format!("{head}({})", operands.into_iter().map(|operand| operand.text).join(", ")))
}

fn application(function: &Function, mut operands: Vec<Printed>) -> Printed {
    match function {
        Function::Add => Printed::join(Kind::Plus, "+", operands),
        Function::Subtract => Printed::join(Kind::Minus, "-", operands),
        Function::Multiply => Printed::join(Kind::Times, "*", operands),
        Function::Divide => Printed::join(Kind::Slash, "/", operands),
        Function::Negate => Printed::atom(format!("-{}", operands.swap_remove(0).at(ATOM))),
        Function::Compare(comparison) => Printed::join(Kind::In, comparison.symbol(), operands),
        Function::Between => {
            let mut texts = operands.into_iter().map(|operand| operand.at(power(Kind::Plus)));
            Printed::joined_by(Kind::In, format!("{} in {}", texts.next().unwrap_or_default(), texts.join("..")))
        }
        Function::Position(_) => operands.swap_remove(0),
        Function::Min => call("min", operands),
        Function::Max => call("max", operands),
        Function::Abs => call("abs", operands),
        Function::Round => call("round", operands),
        Function::Days => call("days", operands),
        Function::Years => call("years", operands),
        Function::Foreign(function) => Printed { text: function.identity().into(), power: 0 },
    }
}
