//! Comparisons and `in`. Those of a name with constants become tests of a set of values.

use itertools::Itertools;
use rulelens_model::{Comparison, Expr, Function, NameId, Type, Value, ValueSet};

use super::drafts::DraftId;
use super::terms::{Operand, Term};
use super::{Lowerer, Outcome};
use crate::fault::Fault;
use crate::names::{Meaning, Sort};
use crate::token::Kind;
use crate::token::sets::COMPARISONS;
use crate::tree::{Ref, Shape};

impl Lowerer<'_> {
    pub(super) fn chain(&mut self, operator: Kind, left: Ref, right: Ref, node: Ref) -> Outcome<DraftId> {
        let comparison = match operator {
            Kind::Equal => Comparison::Equal,
            Kind::NotEqual => Comparison::NotEqual,
            Kind::Less => Comparison::Less,
            Kind::LessOrEqual => Comparison::LessOrEqual,
            Kind::Greater => Comparison::Greater,
            _ => Comparison::GreaterOrEqual,
        };
        let statement = self.statement;
        let link = |node: Ref| match statement[node].shape {
            Shape::Infix(operator, left, right) if COMPARISONS.has(operator) => Some((left, right)),
            _ => None,
        };
        let Some((start, middle)) = link(left) else { return self.compare(left, comparison, right, node) };
        let (earlier, last) = (self.condition(left)?, self.compare(middle, comparison, right, node)?);
        if link(start).is_some() {
            self.drafts.append(earlier, last, statement[node].extent);
            return Ok(earlier);
        }
        Ok(self.push(Expr::Compound { all: true, parts: [earlier, last].into_iter().collect() }, node))
    }

    pub(super) fn membership(&mut self, subject: Ref, list: Ref, node: Ref) -> Outcome<DraftId> {
        let statement = self.statement;
        let parts = statement.members(&list).iter().map(|&member| match statement[statement.bare(member)].shape {
            Shape::Infix(Kind::Dots, low, high) => self.within(subject, low, high, node),
            _ => self.compare(subject, Comparison::Equal, member, node),
        });
        let parts: Vec<DraftId> = parts.try_collect()?;
        let expr = match (&parts[..], self.tests_of_one_name(&parts)) {
            ([], _) => return Err(self.mistyped(list, "lists no values").into()),
            ([only], _) => return Ok(*only),
            (_, Some((name, sets))) => Expr::Test(name, ValueSet::union(sets)),
            (_, None) => Expr::Compound { all: false, parts: parts.into() },
        };
        Ok(self.push(expr, node))
    }

    fn within(&mut self, subject: Ref, low: Ref, high: Ref, node: Ref) -> Outcome<DraftId> {
        let statement = self.statement;
        let bounds = [(Comparison::GreaterOrEqual, low), (Comparison::LessOrEqual, high)];
        let bounds = bounds.into_iter().filter(|&(_, bound)| statement[bound].shape != Shape::Unbounded);
        let parts: Vec<DraftId> = bounds.map(|(side, bound)| self.compare(subject, side, bound, node)).try_collect()?;
        if let [only] = parts[..] {
            return Ok(only);
        }
        let operand = self.operand(subject, None)?;
        let expr = match (self.tests_of_one_name(&parts), &operand.term, self.sort(&operand)) {
            (Some((name, sets)), ..) => Expr::Test(name, sets[0].intersection(&sets[1])),
            (_, Term::Name(_) | Term::Computed(..), Some(Sort::Number | Sort::Date)) => {
                let operands = [operand, self.operand(low, None)?, self.operand(high, None)?];
                Expr::Holds(Function::Between, operands.iter().map(|operand| self.value(operand)).try_collect()?)
            }
            _ => Expr::Compound { all: true, parts: parts.into() },
        };
        Ok(self.push(expr, node))
    }

    fn tests_of_one_name(&self, parts: &[DraftId]) -> Option<(NameId, Vec<ValueSet>)> {
        let name = self.drafts.expr(*parts.first()?)?.name()?;
        let sets = parts.iter().map(|&part| match self.drafts.expr(part)? {
            Expr::Test(tested, set) if *tested == name => Some(set.clone()),
            _ => None,
        });
        Some((name, sets.collect::<Option<_>>()?))
    }

    fn compare(&mut self, left: Ref, comparison: Comparison, right: Ref, node: Ref) -> Outcome<DraftId> {
        let [left, right] = self.sides(left, right)?;
        let simple = match (&left.term, &right.term) {
            (_, Term::Constant(value)) => self.with_constant(&left, comparison, value, right.node)?,
            (Term::Constant(value), _) => self.with_constant(&right, comparison.mirrored(), value, left.node)?,
            _ => None,
        };
        let expr = simple.map_or_else(|| self.in_general(&left, comparison, &right, node), Ok)?;
        Ok(self.push(expr, node))
    }

    /// Decides which side, if either, is a bare value of the other.
    fn sides(&mut self, left: Ref, right: Ref) -> Outcome<[Operand; 2]> {
        let (left_name, right_name) = (self.alias(left), self.alias(right));
        let lists = |name, node| {
            [self.word(node), self.alias(node)].into_iter().any(|word| self.listed_value(name, word).is_some())
        };
        let is_nothing = |name: Option<NameId>| name.map(|name| *self.scope.names.meaning(name) == Meaning::Nothing);
        let left_is_value = (lists(right_name, left) && !lists(left_name, right))
            || (is_nothing(left_name), is_nothing(right_name)) == (Some(true), Some(false));
        let (beside_left, beside_right) = if left_is_value { (right_name, None) } else { (None, left_name) };
        Ok([self.operand(left, beside_left)?, self.operand(right, beside_right)?])
    }

    fn with_constant(
        &self,
        subject: &Operand,
        comparison: Comparison,
        value: &Value,
        node: Ref,
    ) -> Outcome<Option<Expr>> {
        let name = match (&subject.term, value) {
            (Term::Certainty(name), Value::Number(number)) => {
                return Ok(Some(Expr::Certainty(*name, comparison, number.clone())));
            }
            (Term::Name(name), _) => *name,
            _ => return Ok(None),
        };
        let test = |set| Ok(Some(Expr::Test(name, set)));
        let (is_ordering, sort) = (is_ordering(comparison), Sort::of(value));
        let Some(profile) = self.profile(name).filter(|profile| profile.ty.is_some()) else {
            // The order of words is in a declaration that cannot be read.
            return if is_ordering && sort == Sort::Words {
                Ok(None)
            } else {
                test(ValueSet::comparing(comparison, value.clone()))
            };
        };
        let is_measured = matches!(profile.sort, Some(Sort::Number | Sort::Date)) && profile.sort == Some(sort);
        if !(profile.admits(value) || is_measured && (is_ordering || profile.listed().is_none())) {
            return Err(self.not_a_value(name, node, &value.to_string()).into());
        }
        match (profile.listed(), profile.place_of(value)) {
            _ if !is_ordering || is_measured || profile.ty == Some(Type::Text) => {
                test(ValueSet::comparing(comparison, value.clone()))
            }
            (Some(values), Some(place)) => {
                let kept = values.iter().enumerate().filter(|(index, _)| comparison.holds(index.cmp(&place)));
                test(ValueSet::of(kept.map(|(_, value)| value.clone())))
            }
            _ => Err(self.unordered(subject).into()),
        }
    }

    fn in_general(&mut self, left: &Operand, comparison: Comparison, right: &Operand, node: Ref) -> Outcome<Expr> {
        let mut drafts = [self.value(left)?, self.value(right)?];
        let profile = |operand: &Operand| if let Term::Name(name) = operand.term { self.profile(name) } else { None };
        let lists = [left, right].map(|operand| profile(operand).and_then(|profile| profile.listed()));
        let is_text = |operand: &Operand| profile(operand).is_none_or(|profile| profile.ty == Some(Type::Text));
        match (self.sort(left), self.sort(right), lists) {
            (Some(one), Some(other), _) if one != other => {
                let (left_text, right_text) = (self.show(left.node), self.show(right.node));
                let (one, other) = (one.describe(), other.describe());
                let message = format!("{left_text} is {one} and {right_text} is {other}, so they cannot be compared");
                let fault = Fault::mistyped(self.statement[node].extent, message);
                return Err(fault.unless_imported(self.is_inferred(left) || self.is_inferred(right)).into());
            }
            _ if !is_ordering(comparison) => {}
            (Some(Sort::Words), _, [Some(values), Some(others)]) if values == others => {
                drafts = [(drafts[0], left), (drafts[1], right)].map(|(draft, operand)| {
                    self.push(
                        Expr::Apply(Function::Position(values.clone()), [draft].into_iter().collect()),
                        operand.node,
                    )
                });
            }
            (Some(Sort::Words), Some(_), [Some(_), _] | [_, Some(_)]) => {
                let complaint = "compares values that are not from one list, so they have no order";
                let is_inferred = self.is_inferred(left) || self.is_inferred(right);
                return Err(self.mistyped(node, complaint).unless_imported(is_inferred).into());
            }
            (Some(Sort::Words), Some(_), _) if !is_text(right) => return Err(self.unordered(right).into()),
            (Some(Sort::Words), Some(_), _) if !is_text(left) => return Err(self.unordered(left).into()),
            (Some(Sort::YesNo), ..) => return Err(self.unordered(left).into()),
            _ => {}
        }
        Ok(match (&left.term, &right.term) {
            (Term::Constant(left), Term::Constant(right)) => Expr::Bool(comparison.holds(left.cmp(right))),
            _ => Expr::Holds(Function::Compare(comparison), drafts.into_iter().collect()),
        })
    }

    fn unordered(&self, operand: &Operand) -> Fault {
        let complaint = match self.sort(operand) {
            Some(Sort::YesNo) => "is yes/no, which has no order",
            _ => {
                "has values without an order. Declare it with its values in order, as in `hypothesis level: low | high`"
            }
        };
        self.mistyped(operand.node, complaint).unless_imported(self.is_inferred(operand))
    }
}

fn is_ordering(comparison: Comparison) -> bool {
    !matches!(comparison, Comparison::Equal | Comparison::NotEqual)
}
