//! All cases of a rule base, with representatives where a finding has too many values to list.

use std::collections::{BTreeMap, BTreeSet};
use std::iter::successors;

use itertools::Itertools;

use crate::{Cond, Declaration, Expr, Name, Number, Role, RuleBase, Type, Value};

/// The values of every finding: none where it is unknown, and any number for a set.
pub type Case = BTreeMap<Name, Vec<Value>>;

/// An `int` or `date` with at most this many values is listed in full.
const FEW: usize = 6;

impl RuleBase {
    /// Unless [`Self::is_opaque`], every case behaves like one of these. Valid or not.
    pub fn cases(&self) -> Vec<Case> {
        let findings = self.declared(Role::Finding);
        let choices = findings.clone().map(|finding| self.choices(finding)).multi_cartesian_product();
        choices.map(|choice| findings.clone().map(|finding| finding.name).zip(choice).collect()).collect()
    }

    /// What a case can give a finding.
    pub fn choices(&self, finding: &Declaration) -> Vec<Vec<Value>> {
        if let Type::Set(values) = &finding.ty {
            return values.iter().copied().powerset().collect();
        }
        let values = finding.ty.all_values().unwrap_or_else(|| self.representatives(finding));
        let unknown = (finding.optional && finding.default.is_none()).then(Vec::new);
        values.into_iter().map(|value| vec![value]).chain(unknown).collect()
    }

    /// Whether a finding that has only representatives is used other than by comparing it with constants.
    pub fn is_opaque(&self) -> bool {
        fn operands(expression: &Expr) -> Vec<Name> {
            match expression.expanded() {
                Expr::Name(name) => vec![name],
                Expr::Apply(_, inner) => inner.iter().flat_map(operands).collect(),
                _ => Vec::new(),
            }
        }
        let conditions = self.all_conditions().into_iter().map(|(_, condition)| condition);
        let compared = conditions.filter(|condition| with_constants(condition).is_none()).flat_map(Cond::sides);
        compared.chain(self.values().map(|(_, value)| value)).flat_map(operands).any(|name| {
            self.declared(Role::Finding).any(|finding| finding.name == name && finding.ty.all_values().is_none())
        })
    }

    /// Each constant that a finding is compared with, and one value from each gap around them.
    fn representatives(&self, finding: &Declaration) -> Vec<Value> {
        let tests = self.all_conditions().into_iter().filter_map(|(_, condition)| with_constants(condition));
        let constants: BTreeSet<Value> = tests.filter(|test| test.0 == finding.name).flat_map(|test| test.1).collect();
        let (low, high) = finding.ty.bounds();
        let anywhere = match finding.ty {
            Type::Text => Value::Text("anything else"),
            Type::Date(..) => Value::Date(jiff::civil::date(2000, 1, 1)),
            _ => Value::int(1),
        };
        let marks: BTreeSet<Value> = constants.iter().copied().chain(low).chain(high).chain([anywhere]).collect();
        let mut candidates = marks.clone();
        for (&below, &above) in marks.iter().tuple_windows() {
            if let (Value::Number(below), Value::Number(above)) = (below, above) {
                candidates.insert(Value::Number((below + above) / 2));
            }
        }
        candidates.extend(marks.iter().flat_map(|&mark| [step(mark, false), step(mark, true)]).flatten());
        let region = |value: &Value| match value {
            Value::Text(_) => constants.iter().map(|constant| value.eq(constant).cmp(&true)).collect_vec(),
            _ => constants.iter().map(|constant| value.cmp(constant)).collect_vec(),
        };
        candidates.into_iter().filter(|value| finding.ty.admits(*value)).unique_by(region).collect()
    }
}

impl Type {
    /// Every value, if there are few.
    pub fn all_values(&self) -> Option<Vec<Value>> {
        match self {
            Self::YesNo => Some(vec![Value::FALSE, Value::TRUE]),
            Self::Listed(values) | Self::Set(values) => Some(values.clone()),
            Self::Int(Some(low), Some(high)) | Self::Date(Some(low), Some(high)) => {
                let values = successors(Some(*low), |&value| step(value, true)).take_while(|value| value <= high);
                Some(values.take(FEW + 1).collect_vec()).filter(|values| values.len() <= FEW)
            }
            _ => None,
        }
    }

    pub fn admits(&self, value: Value) -> bool {
        let (low, high) = self.bounds();
        let is_of_kind = match (self, value) {
            (Self::Listed(values) | Self::Set(values), _) => values.contains(&value),
            (Self::Int(..), Value::Number(number)) => number.is_integer(),
            (Self::YesNo, Value::Bool(_)) | (Self::Number(..), Value::Number(_)) => true,
            (Self::Date(..), Value::Date(_)) | (Self::Text, Value::Text(_)) => true,
            _ => false,
        };
        is_of_kind && low.is_none_or(|low| low <= value) && high.is_none_or(|high| value <= high)
    }

    fn bounds(&self) -> (Option<Value>, Option<Value>) {
        match self {
            Self::Int(low, high) | Self::Number(low, high) | Self::Date(low, high) => (*low, *high),
            _ => (None, None),
        }
    }
}

/// The nearest whole number or day above or below.
fn step(value: Value, up: bool) -> Option<Value> {
    match (value, up) {
        (Value::Number(number), true) => Some(Value::Number(number.floor() + Number::from(1))),
        (Value::Number(number), false) => Some(Value::Number(number.ceil() - Number::from(1))),
        (Value::Date(date), true) => date.tomorrow().ok().map(Value::Date),
        (Value::Date(date), false) => date.yesterday().ok().map(Value::Date),
        _ => None,
    }
}

/// The name and the constants, if the condition compares one name with constants.
pub(crate) fn with_constants(condition: &Cond) -> Option<(Name, Vec<Value>)> {
    let sides = condition.sides().into_iter().map(Expr::expanded).collect_vec();
    match (condition, sides.as_slice()) {
        (_, [Expr::Name(name), Expr::Const(value)] | [Expr::Const(value), Expr::Name(name)]) => {
            Some((name, vec![*value]))
        }
        (Cond::In(_, values), [Expr::Name(name)]) => Some((name, values.clone())),
        (Cond::Chain(low, .., high) | Cond::InRange(_, low, high), [Expr::Name(name)]) => {
            Some((name, vec![*low, *high]))
        }
        _ => None,
    }
}
