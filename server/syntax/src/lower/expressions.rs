//! Connectives and arithmetic. Nodes are read operands first, so nothing recurses.

use itertools::Itertools;
use rulelens_model::{Expr, Function, NameId, Number, Role, Value};
use smallvec::SmallVec;

use super::constants::constant;
use super::drafts::DraftId;
use super::terms::{Operand, Term};
use super::{Lowerer, Outcome, Stop};
use crate::names::Sort;
use crate::token::Kind;
use crate::tree::{Ref, Shape};

impl Lowerer<'_> {
    pub(super) fn read_terms(&mut self) -> Outcome<()> {
        for node in 0..self.statement.nodes.len() as Ref {
            let term = self.term(node)?;
            self.terms.push(term);
        }
        Ok(())
    }

    fn term(&mut self, node: Ref) -> Outcome<Term> {
        let statement = self.statement;
        let condition = match statement[node].shape {
            Shape::Word => {
                return self.scope.lookup(statement, node).map(Term::Word).ok_or(Stop::Silent);
            }
            Shape::Number | Shape::Date | Shape::Text | Shape::Bool(_) => {
                return Ok(Term::Constant(constant(statement, node)?));
            }
            Shape::Prefix(Kind::Not, operand) => Expr::Not(self.condition(operand)?),
            Shape::Prefix(Kind::Known, name) => Expr::Known(self.named(name, "`known`")?),
            Shape::Prefix(_, operand) => return self.apply(Function::Negate, &[operand], node),
            Shape::Infix(operator, left, right) => return self.infix(operator, left, right, node),
            Shape::Call(function, operands) => return self.call(function, statement.list(operands), node),
            Shape::Of(quantifier, number, members) => {
                let count = statement.source(number).parse().map_err(|_| self.mistyped(number, "is not a count"))?;
                Expr::Quantified(quantifier, count, self.conditions(statement.members(&members), node)?)
            }
            _ => return Ok(Term::Structure),
        };
        Ok(Term::Condition(self.push(condition, node)))
    }

    fn infix(&mut self, operator: Kind, left: Ref, right: Ref, node: Ref) -> Outcome<Term> {
        let function = match operator {
            Kind::Dots => return Ok(Term::Structure),
            Kind::Plus => Function::Add,
            Kind::Minus => Function::Subtract,
            Kind::Times => Function::Multiply,
            Kind::Slash => Function::Divide,
            Kind::And | Kind::Or | Kind::Implies | Kind::Iff => return self.connect(operator, left, right, node),
            Kind::In => return self.membership(left, right, node).map(Term::Condition),
            _ => return self.chain(operator, left, right, node).map(Term::Condition),
        };
        self.apply(function, &[left, right], node)
    }

    fn connect(&mut self, operator: Kind, left: Ref, right: Ref, node: Ref) -> Outcome<Term> {
        let pair = [self.condition(left)?, self.condition(right)?];
        let expr = match operator {
            Kind::Implies => Expr::Implies(pair),
            Kind::Iff => Expr::Iff(pair),
            _ if matches!(self.statement[left].shape, Shape::Infix(inner, ..) if inner == operator) => {
                self.drafts.append(pair[0], pair[1], self.statement[node].extent);
                return Ok(Term::Condition(pair[0]));
            }
            Kind::And => Expr::And(pair.into_iter().collect()),
            _ => Expr::Or(pair.into_iter().collect()),
        };
        Ok(Term::Condition(self.push(expr, node)))
    }

    fn conditions(&mut self, members: &[Ref], node: Ref) -> Outcome<SmallVec<[DraftId; 4]>> {
        if members.is_empty() {
            return Err(self.mistyped(node, "lists no conditions").into());
        }
        members.iter().map(|&member| self.condition(member)).collect()
    }

    fn named(&mut self, node: Ref, user: &str) -> Outcome<NameId> {
        match self.operand(node, None)?.term {
            Term::Name(name) => Ok(name),
            _ => Err(self.mistyped(node, format!("is not a finding, hypothesis or class, which {user} needs")).into()),
        }
    }

    fn call(&mut self, function: Kind, operands: &[Ref], node: Ref) -> Outcome<Term> {
        let function = match (function, operands.len()) {
            (Kind::Count, _) => {
                let count = Expr::Count(self.conditions(operands, node)?);
                return Ok(Term::Computed(self.push(count, node), Some(Sort::Number)));
            }
            (Kind::Cf, 1) => return self.certainty(operands[0]),
            (Kind::Min, 1..) => Function::Min,
            (Kind::Max, 1..) => Function::Max,
            (Kind::Abs, 1) => Function::Abs,
            (Kind::Round, 1 | 2) => Function::Round,
            (Kind::Days, 2) => Function::Days,
            (Kind::Years, 2) => Function::Years,
            _ => {
                let needed = match function {
                    Kind::Cf => "one name",
                    Kind::Abs => "one number",
                    Kind::Round => "a number, and perhaps how many decimal places to keep",
                    Kind::Days | Kind::Years => "two dates",
                    _ => "some numbers or dates",
                };
                return Err(self.mistyped(node, format!("needs {needed}")).into());
            }
        };
        self.apply(function, operands, node)
    }

    fn certainty(&mut self, node: Ref) -> Outcome<Term> {
        let name = self.named(node, "`cf`")?;
        if self.profile(name).is_some_and(|profile| profile.role == Role::Finding && profile.ty.is_some()) {
            return Err(self.mistyped(node, "is a finding. Only what rules conclude has a certainty").into());
        }
        Ok(Term::Certainty(name))
    }

    fn apply(&mut self, function: Function, nodes: &[Ref], node: Ref) -> Outcome<Term> {
        let operands: SmallVec<[Operand; 2]> = nodes.iter().map(|&node| self.operand(node, None)).try_collect()?;
        let (needed, result) = match function {
            Function::Days | Function::Years => (Sort::Date, Some(Sort::Number)),
            Function::Min | Function::Max => match operands.iter().find_map(|operand| self.sort(operand)) {
                Some(Sort::Date) => (Sort::Date, Some(Sort::Date)),
                known => (Sort::Number, known.and(Some(Sort::Number))),
            },
            _ => (Sort::Number, Some(Sort::Number)),
        };
        for operand in &operands {
            if let Some(sort) = self.sort(operand).filter(|&sort| sort != needed) {
                let hint = match sort {
                    Sort::Date => ". Use `days(from, to)` or `years(from, to)`",
                    Sort::YesNo => ". Use `count(…)` to count conditions",
                    _ => "",
                };
                let complaint = format!("is {}, where {} is needed{hint}", sort.describe(), needed.describe());
                return Err(self.mistyped(operand.node, complaint).unless_imported(self.is_inferred(operand)).into());
            }
        }
        let constants: SmallVec<[Option<&Value>; 2]> =
            operands.iter().map(|it| if let Term::Constant(value) = &it.term { Some(value) } else { None }).collect();
        if !constants.contains(&None) {
            let too_large = |_| self.mistyped(node, format!("has more than {} digits", Number::MAX_DIGITS));
            if let Some(value) = function.apply(&constants).map_err(too_large)? {
                return Ok(Term::Constant(value));
            }
        }
        let drafts = operands.iter().map(|operand| self.value(operand)).try_collect()?;
        Ok(Term::Computed(self.push(Expr::Apply(function, drafts), node), result))
    }
}
