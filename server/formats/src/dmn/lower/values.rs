//! The values of resolved expressions: as rules where the model can say them, and otherwise as FEEL to evaluate.

use itertools::Itertools;
use rulelens_model::{Block, Conclusion, Item, ItemId, ItemKind, NameId, Nodes, Number, Role, Rule, Span, Value};

use super::Lowering;
use super::conditions::in_utc;
use super::foreign::{Operands, foreign};
use super::term::Term;
use crate::dmn::feel::{self, Expr, Kind, Operator, Val};

pub fn conclusion(nodes: &mut Nodes, name: NameId, value: &Term, span: Span) -> Conclusion {
    Conclusion { name, value: value.push(nodes, span), certainty: Number::ONE, span }
}

fn is_unknown(expr: &Expr) -> bool {
    expr.parts().any(|part| matches!(part, Expr::Unknown(_)))
}

impl Lowering<'_> {
    /// The name that holds an expression's value. Equal expressions share one.
    pub(super) fn name(&mut self, expr: &Expr) -> NameId {
        if let Expr::Operand(name, _) = expr { *name } else { self.name_as(expr, expr.to_string()) }
    }

    pub(super) fn name_as(&mut self, expr: &Expr, spelling: String) -> NameId {
        if let Some(&name) = self.named.get(&spelling) {
            return name;
        }
        let name = if is_unknown(expr) && !matches!(expr, Expr::If(..) | Expr::And(_) | Expr::Or(_) | Expr::Not(_)) {
            self.stand_in(&spelling)
        } else {
            let name = self.fresh(&spelling);
            self.declare(name, Role::Hypothesis, self.kind_of(expr), None);
            self.conclude(name, expr);
            name
        };
        self.named.insert(spelling, name);
        name
    }

    /// A name for the values of another that are of one kind, with moments in UTC.
    pub(super) fn derived(&mut self, source: NameId, kind: Kind) -> NameId {
        let spelling = format!("{} as a {}", self.lowered.base.text(source), kind.name());
        if let Some(&name) = self.named.get(&spelling) {
            return name;
        }
        let name = self.fresh(&spelling);
        self.declare(name, Role::Hypothesis, Some(kind), None);
        let narrow = move |it: Operands| Ok(Some(in_utc(&it[0].into())).filter(|it| it.kind() == Some(kind)).into());
        let value = Term::Apply(foreign(kind.name().into(), narrow), vec![Term::Name(source)]);
        self.rule(name, &Term::Bool(true), &value, Block::Outside);
        self.named.insert(spelling, name);
        name
    }

    /// Adds the rules that give the name the expression's value.
    pub(super) fn conclude(&mut self, name: NameId, expr: &Expr) {
        if let Expr::If(arms, last) = expr {
            let arms = arms.iter().map(|[condition, result]| (self.condition(condition, true), result)).collect_vec();
            let mut block = Block::Opens;
            for (condition, result) in arms.into_iter().chain((!last.is_null()).then_some((Term::Bool(true), &**last)))
            {
                let value = self.value_for(name, result);
                block = Block::Follows(self.rule(name, &condition, &value, block));
            }
        } else if expr.is_condition()
            && let (Some(holds), Some(fails)) = (self.exact(expr, true), self.exact(expr, false))
        {
            for (truth, condition) in [(true, holds), (false, fails)] {
                self.rule(name, &condition, &Term::Constant(Value::Bool(truth)), Block::Outside);
            }
        } else {
            let is_plain = matches!(expr, Expr::Operand(..) | Expr::Literal(_)) || is_unknown(expr);
            let value = if is_plain { self.value_for(name, expr) } else { self.evaluated(expr) };
            self.rule(name, &Term::Bool(true), &value, Block::Outside);
        }
    }

    /// The value of an expression that is given to a name.
    pub(super) fn value_for(&mut self, name: NameId, expr: &Expr) -> Term {
        let value = self.value(expr);
        if let Term::Name(source) = value {
            self.evidence.alias(name, source);
        }
        value
    }

    pub(super) fn value(&mut self, expr: &Expr) -> Term {
        match expr.as_literal().and_then(Val::to_model) {
            Some(constant) => Term::Constant(constant),
            None if matches!(expr, Expr::Operand(..) | Expr::If(..)) || expr.is_condition() || is_unknown(expr) => {
                Term::Name(self.name(expr))
            }
            None => self.evaluated(expr),
        }
    }

    pub(super) fn rule(&mut self, name: NameId, condition: &Term, value: &Term, block: Block) -> ItemId {
        let (mut nodes, span) = (Nodes::default(), self.scope.span);
        let condition = condition.push(&mut nodes, span);
        let conclusions = [conclusion(&mut nodes, name, value, span)].into();
        let rule = Item::new(ItemKind::Rule(Rule { condition, conclusions, block }), nodes, span);
        self.insert(Item { label: Some(self.scope.subject.clone()), ..rule }, true)
    }

    pub(super) fn default(&mut self, name: NameId, value: &Term, span: Span) {
        let mut nodes = Nodes::default();
        let default = Item::new(ItemKind::Default(conclusion(&mut nodes, name, value, span)), nodes, span);
        self.insert(Item { label: Some(format!("{} (default)", self.scope.subject).into()), ..default }, true);
    }

    fn evaluated(&mut self, expr: &Expr) -> Term {
        let operands =
            expr.parts().filter_map(|part| if let Expr::Operand(name, _) = part { Some(*name) } else { None });
        let names = operands.unique().collect_vec();
        let untyped = names.iter().copied().filter(|&name| self.is_untyped(name)).collect_vec();
        self.lowered.doubtful.extend(untyped);
        let (operands, expr) = (names.iter().copied().map(Term::Name).collect(), expr.clone());
        let identity = expr.to_string();
        let call = move |values: Operands| {
            feel::evaluate(&expr, &|name| names.iter().position(|&own| own == name).and_then(|it| values[it]).into())
        };
        Term::Apply(foreign(identity, call), operands)
    }

    /// The kind of its value wherever that is not null, if its form shows it.
    pub(super) fn kind_of(&self, expr: &Expr) -> Option<Kind> {
        match expr {
            _ if expr.is_condition() => Some(Kind::Boolean),
            Expr::Literal(value) => value.kind(),
            Expr::Operand(name, _) => self.kinds.get(name).copied(),
            Expr::Builtin(builtin, _) => builtin.result,
            Expr::Negate(operand) => self.kind_of(operand),
            Expr::If(arms, last) => self.common_kind(arms.iter().map(|[_, result]| result).chain([&**last])),
            Expr::List(_) | Expr::Loop(..) => Some(Kind::List),
            Expr::Record(..) | Expr::Context(_, None) => Some(Kind::Context),
            Expr::Path(whole, member) => {
                let has_parts = self.kind_of(whole).is_some_and(|kind| !matches!(kind, Kind::List | Kind::Context));
                (has_parts && &**member != "time offset").then_some(Kind::Number)
            }
            Expr::Arithmetic(operator, pair) => match (operator, self.kind_of(&pair[0]), self.kind_of(&pair[1])) {
                (Operator::Power, ..) | (_, Some(Kind::Number), Some(Kind::Number)) => Some(Kind::Number),
                (Operator::Add | Operator::Subtract, Some(kind @ (Kind::Number | Kind::Text)), _)
                | (Operator::Add | Operator::Subtract, _, Some(kind @ (Kind::Number | Kind::Text))) => Some(kind),
                _ => None,
            },
            _ => None,
        }
    }

    pub(super) fn common_kind<'e>(&self, values: impl Iterator<Item = &'e Expr>) -> Option<Kind> {
        values.filter(|value| !value.is_null()).map(|value| self.kind_of(value)).all_equal_value().ok().flatten()
    }
}
