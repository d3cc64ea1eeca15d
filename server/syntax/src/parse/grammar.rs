//! The grammar of one statement.

use chumsky::pratt::{infix, left, postfix, prefix, right};
use chumsky::prelude::{Parser, choice, recursive};
use rulelens_model::{Quantifier, Role};

use super::primitives::*;
use crate::token::sets::*;
use crate::token::{Kind, Kinds};
use crate::tree::{Form, List, Ref, Shape, TypeForm};

pub(super) const SIGN_POWER: u16 = 10;

pub(super) type Labelled = (Option<Ref>, Form);

pub(super) fn statement<'a>() -> Rule<'a, Labelled> {
    let expression = expression();
    let assignment = assignment(expression.clone());
    let label = one_of(NAMES).map_with(|_, parsed| node(Shape::Label, parsed));
    let heading = |keyword| token(keyword).ignore_then(label.or_not()).then_ignore(token(Kind::Colon)).boxed();
    let clause = |keyword| token(keyword).ignore_then(expression.clone()).boxed();
    let path = |keyword| token(keyword).ignore_then(token(Kind::Text).map_with(|_, parsed| node(Shape::Path, parsed)));

    let certainty = token(Kind::Cf).ignore_then(constant());
    let conclusion = assignment.clone().then(certainty.or_not()).map_with(|(assignment, certainty), parsed| {
        certainty.map_or(assignment, |certainty| node(Shape::Certain(assignment, certainty), parsed))
    });
    let conclusion = conclusion.boxed();
    let rule = clause(Kind::If).then_ignore(token(Kind::Then)).then(separated(conclusion.clone(), Kind::Comma, 1));
    let rule = rule.map(|(condition, conclusions)| Form::Rule { condition, conclusions }).boxed();

    let suitability = clause(Kind::Require).then(clause(Kind::Suits));
    let case = token(Kind::Given).ignore_then(separated(assignment, Kind::Comma, 1)).or_not();
    let case = case.then(clause(Kind::Expect).or_not());
    let test = choice([
        suitability.map(|(require, suits)| Form::Suitability { require, suits }).boxed(),
        case.map(|(given, expect)| Form::Test { given: given.unwrap_or_default(), expect }).boxed(),
    ]);

    let definition = token(Kind::Let).ignore_then(leaf(NAMES)).then(clause(Kind::Equal));
    let default = token(Kind::Default).ignore_then(conclusion);
    let unlabelled = choice([
        rule.clone(),
        declaration(),
        definition.map(|(name, value)| Form::Let { name, value }).boxed(),
        default.map_with(|only, parsed: &mut Parsed<'a, '_>| Form::Default(parsed.state().list([only]))).boxed(),
        path(Kind::Import).map(Form::Import).boxed(),
        path(Kind::Cases).map(Form::Cases).boxed(),
        token(Kind::First).then(token(Kind::OpenBrace)).to(Form::OpenBlock).boxed(),
        token(Kind::CloseBrace).to(Form::CloseBlock).boxed(),
    ]);
    let labelled = |keyword, body: Rule<'a, Form>| heading(keyword).then(body).boxed();
    choice([
        labelled(Kind::Rule, rule),
        unlabelled.map(|form| (None, form)).boxed(),
        labelled(Kind::Constraint, expression.clone().map(Form::Constraint).boxed()),
        labelled(Kind::Assert, expression.clone().map(Form::Assertion).boxed()),
        labelled(Kind::Requirement, separated(expression.clone(), Kind::Bar, 1).map(Form::Requirement).boxed()),
        labelled(Kind::Test, test.boxed()),
    ])
    .boxed()
}

/// What follows `given` or `expect`, on its own.
pub(super) fn fragment<'a>(keyword: Kind) -> Rule<'a, Labelled> {
    match keyword {
        Kind::Given => {
            let given = separated(assignment(expression()), Kind::Comma, 0);
            given.map(|given| (None, Form::Test { given, expect: None })).boxed()
        }
        _ => expression().map(|condition| (None, Form::Assertion(condition))).boxed(),
    }
}

fn declaration<'a>() -> Rule<'a, Form> {
    let bound = constant_of(Kinds::of(&[Kind::Number, Kind::Date]));
    let range = bound.clone().or_not().then_ignore(token(Kind::Dots)).then(bound.or_not());
    let named = one_of(TYPES).then_ignore(not_before(Kinds::of(&[Kind::Bar])));
    let named = named.then(range.map_with(|(low, high), parsed| range_node(low, high, parsed)).or_not());
    let values = choice([
        named.map(|(keyword, range)| TypeForm::Named(keyword, range)).boxed(),
        separated(constant(), Kind::Bar, 1).map(TypeForm::Listed).boxed(),
    ]);
    let ty = token(Kind::Colon).ignore_then(token(Kind::Set).then(token(Kind::Of)).or_not()).then(values);
    let head = token(Kind::Optional).or_not().then(one_of(ROLES));
    let declaration = head.then(separated(leaf(NAMES).boxed(), Kind::Comma, 1)).then(ty.boxed().or_not());
    declaration
        .map(|(((optional, role), names), ty)| {
            let (set, ty) = ty.unwrap_or((None, TypeForm::YesNo));
            Form::Declaration { role: role_of(role), optional: optional.is_some(), names, is_set: set.is_some(), ty }
        })
        .boxed()
}

pub(super) fn role_of(keyword: Kind) -> Role {
    match keyword {
        Kind::Class => Role::Class,
        Kind::Hypothesis => Role::Hypothesis,
        _ => Role::Finding,
    }
}

fn constant<'a>() -> Rule<'a, Ref> {
    constant_of(NAMES.and(LITERALS))
}

fn constant_of<'a>(kinds: Kinds) -> Rule<'a, Ref> {
    let negative = token(Kind::Minus).ignore_then(leaf(Kinds::of(&[Kind::Number])));
    leaf(kinds).or(negative.map_with(|number, parsed| node(Shape::Prefix(Kind::Minus, number), parsed))).boxed()
}

/// `x`, `not x` or `x = value`.
fn assignment<'a>(expression: Rule<'a, Ref>) -> Rule<'a, Ref> {
    let plain =
        leaf(NAMES).then(token(Kind::Equal).ignore_then(expression).or_not()).map_with(|(name, value), parsed| {
            let value = value.unwrap_or_else(|| node(Shape::Bool(true), parsed));
            node(Shape::Assign(name, value), parsed)
        });
    let negated = token(Kind::Not).ignore_then(leaf(NAMES)).map_with(|name, parsed| {
        let value = node(Shape::Bool(false), parsed);
        node(Shape::Assign(name, value), parsed)
    });
    plain.or(negated).boxed()
}

fn range_node(low: Option<Ref>, high: Option<Ref>, parsed: &mut Parsed<'_, '_>) -> Ref {
    let [low, high] = [low, high].map(|bound| bound.unwrap_or_else(|| node(Shape::Unbounded, parsed)));
    node(Shape::Infix(Kind::Dots, low, high), parsed)
}

/// Conditions and values share one grammar, and lowering tells them apart.
fn expression<'a>() -> Rule<'a, Ref> {
    recursive(|expression| {
        let members = separated(expression.boxed(), Kind::Comma, 0);
        let list = members.delimited_by(token(Kind::Open), token(Kind::Close).or(give_up())).boxed();
        let power = |kind: Kind| kind.power().unwrap_or(SIGN_POWER);
        let binary = |associativity, kinds| {
            infix(associativity, one_of(kinds), |left, operator, right, parsed: &mut Parsed<'a, '_>| {
                node(Shape::Infix(operator, left, right), parsed)
            })
        };
        let leftward = |kinds: &[Kind]| binary(left(power(kinds[0])), Kinds::of(kinds));
        let unary = |power, kind| {
            prefix(power, token(kind), |operator, operand, parsed: &mut Parsed<'a, '_>| match operator {
                Kind::Dots => range_node(None, Some(operand), parsed),
                _ => node(Shape::Prefix(operator, operand), parsed),
            })
        };
        let open_end = token(Kind::Dots).then(not_before(OPERAND_STARTS));
        operand(list).pratt((
            leftward(&[Kind::And]),
            binary(left(power(Kind::In)), RELATIONS),
            leftward(&[Kind::Or]),
            leftward(&[Kind::Plus, Kind::Minus]),
            leftward(&[Kind::Times, Kind::Slash]),
            leftward(&[Kind::Dots]),
            binary(right(power(Kind::Implies)), Kinds::of(&[Kind::Implies])),
            leftward(&[Kind::Iff]),
            unary(power(Kind::Not), Kind::Not),
            unary(SIGN_POWER, Kind::Minus),
            unary(power(Kind::Dots), Kind::Dots),
            postfix(power(Kind::Dots), open_end, |low, _, parsed: &mut Parsed<'a, '_>| {
                range_node(Some(low), None, parsed)
            }),
        ))
    })
    .boxed()
}

fn operand<'a>(list: Rule<'a, List>) -> Rule<'a, Ref> {
    let parentheses = list.clone().map_with(|list, parsed| node(Shape::Parentheses(list), parsed)).boxed();
    let quantifier =
        token(Kind::Exactly).or(token(Kind::At).ignore_then(one_of(Kinds::of(&[Kind::Most, Kind::Least]))));
    let number = leaf(Kinds::of(&[Kind::Number])).then_ignore(token(Kind::Of));
    let quantified = quantifier.or_not().then(number).then(parentheses.clone());
    let quantified = quantified.map_with(|((quantifier, number), members), parsed| {
        let quantifier = match quantifier {
            Some(Kind::Exactly) => Quantifier::Exactly,
            Some(Kind::Most) => Quantifier::AtMost,
            _ => Quantifier::AtLeast,
        };
        node(Shape::Of(quantifier, number, members), parsed)
    });
    let call =
        one_of(FUNCTIONS).then(list).map_with(|(function, list), parsed| node(Shape::Call(function, list), parsed));
    let known = token(Kind::Known).ignore_then(leaf(NAMES).or(parentheses.clone()));
    let known = known.map_with(|name, parsed| node(Shape::Prefix(Kind::Known, name), parsed));
    let rarer =
        choice([quantified.boxed(), parentheses, call.boxed(), known.boxed(), leaf(NAMES.and(LITERALS)).boxed()]);
    leaf(Kinds::of(&[Kind::Word])).or(rarer).boxed()
}
