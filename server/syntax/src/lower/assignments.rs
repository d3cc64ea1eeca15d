//! Conclusions, and what tests give findings.

use rulelens_model::{Code, Conclusion, Given, NameId, Number, Role, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::terms::{Operand, Term};
use super::{Lowerer, Outcome, Stop};
use crate::fault::{Advice, Fault};
use crate::names::{Meaning, Profile, Sort};
use crate::print;
use crate::token::Kind;
use crate::tree::{Assignment, List, Ref, Shape};

impl Lowerer<'_> {
    pub(super) fn target(&self, assignment: Assignment) -> Outcome<NameId> {
        self.word(assignment.name).ok_or(Stop::Silent)
    }

    pub(super) fn conclusion(&mut self, assignment: Assignment) -> Outcome<Conclusion> {
        let name = self.target(assignment)?;
        match self.profile(name) {
            None => {
                return Err(self.mistyped(assignment.name, "is defined by `let`, so no rule can conclude it").into());
            }
            Some(profile) if profile.role == Role::Finding => {
                let complaint = "is a finding: cases give it its value, and no rule can conclude it";
                return Err(self.mistyped(assignment.name, complaint).into());
            }
            Some(_) => {}
        }
        let operand = self.assigned(name, assignment, assignment.value)?;
        let certainty = assignment.certainty.map_or(Ok(Number::ONE), |node| self.certainty_factor(node))?;
        let value = self.value(&operand)?;
        Ok(Conclusion { name, value: self.emit(value)?, certainty, span: self.span(assignment.extent) })
    }

    fn certainty_factor(&mut self, node: Ref) -> Outcome<Number> {
        match self.operand(node, None)?.term {
            Term::Constant(Value::Number(number)) if (Number::ZERO..=Number::ONE).contains(&number) => Ok(number),
            _ => Err(self.mistyped(node, "is not a certainty, which is a number from 0 to 1").into()),
        }
    }

    /// A value that is checked against the type of the name that gets it.
    fn assigned(&mut self, name: NameId, assignment: Assignment, value: Ref) -> Outcome<Operand> {
        let operand = self.operand(value, Some(name))?;
        let Some(profile) = self.profile(name) else { return Ok(operand) };
        let is_bare = self.statement[value].extent.start <= self.statement[assignment.name].extent.start;
        let written = print::name(self.scope.base.text(name));
        let fault = match (&operand.term, self.sort(&operand).zip(profile.sort)) {
            (Term::Constant(value), _) if profile.admits(value) => return Ok(operand),
            (Term::Constant(_), _) if is_bare => {
                self.mistyped(assignment.name, format!("is not yes/no. Give it a value, as in `{written} = …`"))
            }
            (Term::Constant(value), _) => self.not_a_value(name, operand.node, &value.to_string()),
            (_, Some((Sort::YesNo, held))) if held != Sort::YesNo && self.is_conjunction(value) => {
                self.mistyped(value, "is a condition. To say several things, separate them with commas")
            }
            (_, Some((given, held))) if given != held => {
                self.mistyped(value, format!("is {}, but `{written}` is {}", given.describe(), held.describe()))
            }
            _ => return Ok(operand),
        };
        Err(fault.unless_imported(!profile.is_declared || self.is_inferred(&operand)).into())
    }

    fn is_conjunction(&self, node: Ref) -> bool {
        matches!(self.statement[node].shape, Shape::Infix(Kind::And, ..))
    }

    pub(super) fn assigned_constant(&mut self, name: NameId, assignment: Assignment, value: Ref) -> Outcome<Value> {
        match self.assigned(name, assignment, value)?.term {
            Term::Constant(value) => Ok(value),
            Term::Name(word) if self.profile(word).is_none() => {
                Err(self.not_a_value(name, value, self.scope.base.text(word)).unless_imported(true).into())
            }
            _ if self.is_conjunction(value) => {
                Err(self.mistyped(value, "is a condition. Use commas, not `and`").into())
            }
            _ => Err(self.mistyped(value, "is not a fixed value, which a finding needs").into()),
        }
    }

    pub(super) fn given(&mut self, list: List) -> Outcome<Vec<Given>> {
        let statement = self.statement;
        let mut given: Vec<Given> = Vec::new();
        let mut places = FxHashMap::default();
        for assignment in statement.assignments(list) {
            let name = self.target(assignment)?;
            let is_set = self.finding(name, assignment.name)?.is_set;
            let nodes = statement.members(&assignment.value);
            let may_be_empty = self.profile(name).is_some_and(|profile| profile.optional);
            if !is_set && nodes.len() != 1 && !(nodes.is_empty() && may_be_empty) {
                return Err(self.mistyped(assignment.name, "takes exactly one value").into());
            }
            let place = *places.entry(name).or_insert(given.len());
            if place == given.len() {
                given.push(Given { name, values: SmallVec::new() });
            } else if !is_set {
                return Err(
                    Fault { code: Code::DuplicateName, ..self.mistyped(assignment.name, "is given twice") }.into()
                );
            }
            for &node in nodes {
                let value = self.assigned_constant(name, assignment, node)?;
                if !given[place].values.contains(&value) {
                    given[place].values.push(value);
                }
            }
        }
        Ok(given)
    }

    fn finding(&self, name: NameId, node: Ref) -> Outcome<&Profile> {
        let fault = match self.scope.names.meaning(name) {
            Meaning::Name(profile) if profile.ty.is_none() => return Err(Stop::Silent),
            Meaning::Name(profile) if profile.role == Role::Finding => return Ok(profile),
            Meaning::Name(profile) => {
                self.mistyped(node, format!("is a {}, and only findings are given", profile.role))
            }
            Meaning::Let => self.mistyped(node, "is defined by `let`, and only findings are given"),
            Meaning::Nothing => {
                let advice = Advice::NearestFinding(self.scope.base.text(name).clone());
                Fault { advice, ..self.mistyped(node, "is not a finding").unless_imported(true) }
            }
        };
        Err(fault.into())
    }
}
