//! From the tree of a constraint to the model. A test of one parameter becomes the set of its values that pass.

use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;
use rulelens_model::{
    Broken, Code, Comparison, Expr, Function, Item, ItemKind, NodeId, Nodes, Number, Value, ValueSet, suggestion,
};

use super::compare::{Compare, is_like, order};
use super::model::{Builder, Entry, Kind, Parameter, span};
use super::parse::{Form, Mistake, Spanned, Tree, parse};
use super::{Operator, Token};

impl Builder {
    /// `bytes` is all of the constraint, with what ends it.
    pub fn constrain(&mut self, tokens: &[Spanned], bytes: Range<usize>) {
        let mut lowering = Lowering { model: self, nodes: Nodes::default(), strays: Vec::new() };
        let tree = parse(tokens).map_err(|mistake| (Code::SyntaxError, mistake));
        let root = tree.and_then(|tree| lowering.condition(&tree).map_err(|mistake| (Code::TypeError, mistake)));
        let Lowering { nodes, strays, .. } = lowering;
        let item = match root {
            Ok(root) => Item::new(ItemKind::Constraint(root), nodes, span(&bytes)),
            Err((code, mistake)) => {
                self.report(code, mistake);
                let reads = tokens.iter().filter_map(|(token, _)| match token {
                    Token::Parameter(name) | Token::Word(name) => Some(self.parameter(name)?.name),
                    _ => None,
                });
                let broken = Broken { reads: reads.collect(), constrains: true, ..Broken::default() };
                Item::new(ItemKind::Broken(broken), Nodes::default(), span(&bytes))
            }
        };
        let is_doubtful = !strays.is_empty();
        strays.into_iter().unique().for_each(|stray| self.warn(Code::DanglingCondition, stray));
        let id = self.base.insert(item, bytes.start as u64);
        // No redundancy may rest on a typo.
        self.base.dialect.structural.extend(is_doubtful.then_some(id));
    }
}

struct Lowering<'a> {
    model: &'a Builder,
    nodes: Nodes,
    /// Values that their parameter does not have.
    strays: Vec<Mistake>,
}

impl<'a> Lowering<'a> {
    fn condition(&mut self, tree: &Tree) -> Result<NodeId, Mistake> {
        let expr = match &tree.form {
            Form::Not(operand) => Expr::Not(self.condition(operand)?),
            Form::And(parts) => Expr::And(parts.iter().map(|part| self.condition(part)).try_collect()?),
            Form::Or(parts) => Expr::Or(parts.iter().map(|part| self.condition(part)).try_collect()?),
            Form::Implies(pair) => Expr::Implies([self.condition(&pair[0])?, self.condition(&pair[1])?]),
            Form::Either(parts) => {
                let then = Expr::Implies([self.condition(&parts[0])?, self.condition(&parts[1])?]);
                let then = self.push(then, tree);
                let otherwise =
                    Expr::Or([self.condition(&parts[0])?, self.condition(&parts[2])?].into_iter().collect());
                Expr::And([then, self.push(otherwise, tree)].into_iter().collect())
            }
            Form::Compare(comparison, sides) => self.comparison(*comparison, &sides[0], &sides[1])?,
            Form::In(subject, members) => {
                let parameter = self.demand_parameter(subject)?;
                let members: Vec<_> =
                    members.iter().map(|member| self.value_for(parameter, member, true)).try_collect()?;
                test(parameter, |_, value| members.iter().any(|member| self.order(value, member).is_eq()))
            }
            Form::Like(subject, pattern) => {
                let pattern = self.model.fold(pattern);
                test(self.demand_parameter(subject)?, |entry, _| is_like(&self.model.fold(&entry.name), &pattern))
            }
            Form::IsNegative(wanted, Some(subject)) => {
                test(self.demand_parameter(subject)?, |entry, _| entry.notes.is_negative == *wanted)
            }
            Form::IsNegative(wanted, None) => {
                let tests =
                    self.model.parameters.iter().map(|it| test(it, |entry, _| entry.notes.is_negative == *wanted));
                let parts = tests.map(|test| self.push(test, tree)).collect();
                Expr::Compound { all: !wanted, parts }
            }
            Form::Atom(Token::Word(word)) if let Some(truth) = truth(word) => Expr::Bool(truth),
            Form::Atom(_) | Form::Arithmetic(..) => match self.demand_parameter(tree)? {
                parameter if parameter.kind == Kind::Boolean => test(parameter, |_, value| *value == Value::TRUE),
                _ => return Err((tree.bytes.clone(), "this is not a condition: compare it with a value".into())),
            },
        };
        Ok(self.push(expr, tree))
    }

    fn comparison(&mut self, comparison: Comparison, left: &Tree, right: &Tree) -> Result<Expr, Mistake> {
        let is_atom = |tree: &Tree| matches!(tree.form, Form::Atom(_));
        let function = match (self.parameter(left)?, self.parameter(right)?) {
            (Some(parameter), None) if is_atom(right) => {
                let is_named = matches!(comparison, Comparison::Equal | Comparison::NotEqual);
                let other = self.value_for(parameter, right, is_named)?;
                return Ok(test(parameter, |_, value| comparison.holds(self.order(value, &other))));
            }
            (None, Some(_)) if is_atom(left) => return self.comparison(comparison.mirrored(), right, left),
            (Some(a), Some(b)) if a.kind != b.kind => {
                let message = format!("{} cannot be compared with {}", self.holding(a), self.holding(b));
                return Err((left.bytes.start..right.bytes.end, message));
            }
            (Some(a), Some(b)) => {
                let names = [self.push(Expr::Name(a.name), left), self.push(Expr::Name(b.name), right)];
                let (kind, ignores_case) = (a.kind, self.model.ignores_case);
                let compare =
                    Arc::new(Compare { comparison, kind, ignores_case, identity: self.words(a, comparison, b) });
                return Ok(Expr::Holds(Function::Foreign(compare), names.into_iter().collect()));
            }
            _ => Function::Compare(comparison),
        };
        Ok(Expr::Holds(function, [self.number(left)?, self.number(right)?].into_iter().collect()))
    }

    fn number(&mut self, tree: &Tree) -> Result<NodeId, Mistake> {
        let expr = match &tree.form {
            Form::Atom(Token::Number(number)) => Expr::Constant(Value::Number(number.clone())),
            Form::Arithmetic(operator, sides) => {
                let function = match operator {
                    Operator::Add => Function::Add,
                    Operator::Subtract => Function::Subtract,
                    Operator::Multiply => Function::Multiply,
                    Operator::Divide | Operator::Remainder => Function::Foreign(Arc::new(*operator)),
                };
                Expr::Apply(function, [self.number(&sides[0])?, self.number(&sides[1])?].into_iter().collect())
            }
            _ => match self.demand_parameter(tree)? {
                parameter if parameter.kind == Kind::Number => Expr::Name(parameter.name),
                parameter => return Err((tree.bytes.clone(), format!("{} is no number", self.holding(parameter)))),
            },
        };
        Ok(self.push(expr, tree))
    }

    fn parameter(&self, tree: &Tree) -> Result<Option<&'a Parameter>, Mistake> {
        match &tree.form {
            Form::Atom(Token::Parameter(name)) => self.model.resolve(name, tree.bytes.clone()).map(Some),
            Form::Atom(Token::Word(word)) => Ok(self.model.parameter(word)),
            _ => Ok(None),
        }
    }

    fn demand_parameter(&self, tree: &Tree) -> Result<&'a Parameter, Mistake> {
        match &tree.form {
            Form::Atom(Token::Parameter(name) | Token::Word(name)) => self.model.resolve(name, tree.bytes.clone()),
            _ => Err((tree.bytes.clone(), "expected a parameter here".into())),
        }
    }

    /// A constant as a value of the parameter's kind. If it `is_named`, the parameter ought to have it.
    fn value_for(&mut self, parameter: &Parameter, tree: &Tree, is_named: bool) -> Result<Value, Mistake> {
        let text = match &tree.form {
            Form::Atom(Token::Text(text) | Token::Word(text)) => text.clone(),
            Form::Atom(Token::Number(number)) => number.to_string(),
            _ => return Err((tree.bytes.clone(), "expected a value here".into())),
        };
        let value = match parameter.kind {
            Kind::Number => Number::parse(&text).map(Value::Number),
            Kind::Boolean => truth(&text).map(Value::Bool),
            // Text sorts 10 before 9, which is not what a bare number means.
            Kind::Text if !is_named && matches!(tree.form, Form::Atom(Token::Number(_))) => None,
            Kind::Text => Some(text.as_str().into()),
        };
        let mismatch = || (tree.bytes.clone(), format!("{} cannot be compared with `{text}`", self.holding(parameter)));
        let value = value.ok_or_else(mismatch)?;
        if is_named && !parameter.values.iter().any(|(_, own)| self.order(own, &value).is_eq()) {
            let has_alias =
                |entry: &&Entry| entry.notes.spellings.iter().any(|it| self.model.fold(it) == self.model.fold(&text));
            let hint = match parameter.entries.iter().find(has_alias) {
                Some(entry) => format!("; a constraint knows this value only as `{}`", entry.name),
                None => suggestion(&text, parameter.entries.iter().map(|entry| &*entry.name)),
            };
            let name = self.model.base.text(parameter.name);
            self.strays.push((tree.bytes.clone(), format!("`{name}` is never `{text}`{hint}")));
        }
        Ok(value)
    }

    fn order(&self, a: &Value, b: &Value) -> std::cmp::Ordering {
        order(a, b, self.model.ignores_case)
    }

    fn holding(&self, parameter: &Parameter) -> String {
        let kind = match parameter.kind {
            Kind::Text => "text",
            Kind::Number => "numbers",
            Kind::Boolean => "true or false",
        };
        format!("`{}`, which holds {kind},", self.model.base.text(parameter.name))
    }

    fn words(&self, a: &Parameter, comparison: Comparison, b: &Parameter) -> String {
        format!("{} {} {}", self.model.base.text(a.name), comparison.symbol(), self.model.base.text(b.name))
    }

    fn push(&mut self, expr: Expr, tree: &Tree) -> NodeId {
        self.nodes.push(expr, span(&tree.bytes))
    }
}

fn test(parameter: &Parameter, passes: impl Fn(&Entry, &Value) -> bool) -> Expr {
    let passing =
        parameter.entries.iter().zip(&parameter.values).filter(|(entry, (_, meaning))| passes(entry, meaning));
    Expr::Test(parameter.name, ValueSet::of(passing.map(|(_, (value, _))| value.clone())))
}

fn truth(word: &str) -> Option<bool> {
    word.to_ascii_lowercase().parse().ok()
}
