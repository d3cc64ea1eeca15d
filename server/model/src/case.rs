//! Cases, and descriptions of parts of the space of cases.

use itertools::Itertools;
use smallvec::SmallVec;

use crate::{Cut, Message, NameId, RuleBase, Type, Value, ValueSet};

/// What a case gives one finding: no value when it is unknown, several only for a set.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Given {
    pub name: NameId,
    pub values: SmallVec<[Value; 1]>,
}

/// A case that shows a fault.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Witness {
    /// The findings that bring the fault about.
    pub decisive: Vec<Given>,
    /// What must be true of far-off conclusions as well, where the findings behind those would be too many to name.
    pub provided: Vec<Literal>,
    /// Values for other findings that were solved with them. The prover extends all this to a whole case.
    pub incidental: Vec<Given>,
}

/// One conjunct of a region: one of the name's values is in the set, or none is.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Literal {
    pub name: NameId,
    pub set: ValueSet,
    pub holds: bool,
}

impl Given {
    pub fn one(name: NameId, value: Value) -> Self {
        Self { name, values: SmallVec::from_buf([value]) }
    }

    /// Literals that hold when the finding has exactly these values.
    pub fn literals(&self, base: &RuleBase) -> Vec<Literal> {
        let literal = |set, holds| Literal { name: self.name, set, holds };
        let held = self.values.iter().map(|value| literal(ValueSet::one(value.clone()), true));
        let others =
            (self.values.is_empty() || base.is_set(self.name)).then(|| ValueSet::of(self.values.clone()).complement());
        held.chain(others.map(|others| literal(others, false))).collect()
    }

    /// For a message: `age = 17`, `not student`, `titre is unknown`.
    pub fn describe(&self, base: &RuleBase) -> String {
        let name = base.text(self.name);
        match self.values.as_slice() {
            [] if base.is_set(self.name) => format!("{name} is empty"),
            [] => format!("{name} is unknown"),
            [Value::Bool(true)] => name.to_string(),
            [Value::Bool(false)] if !base.may_be_unknown(self.name) => format!("not {name}"),
            [value] => format!("{name} = {}", base.quote(self.name, value)),
            values => format!("{name} = ({})", values.iter().map(|value| base.quote(self.name, value)).join(", ")),
        }
    }
}

impl Literal {
    /// For a message: `age 18..20`, `stage in (early, late)`, `not student`.
    pub fn describe(&self, base: &RuleBase) -> String {
        let name = base.text(self.name);
        if self.set.is_all() {
            return format!("{name} is {}", if self.holds { "known" } else { "unknown" });
        }
        let listed = base.declaration(self.name).and_then(|declaration| declaration.ty.listed());
        let test = match (self.set.as_one(), listed) {
            (Some(Value::Bool(true)), _) => return format!("{}{name}", if self.holds { "" } else { "not " }),
            (Some(value), _) => format!("{name} = {}", base.quote(self.name, value)),
            (None, Some(listed)) => {
                format!("{name} in ({})", listed.iter().filter(|value| self.set.contains(value)).join(", "))
            }
            (None, None) => self.describe_intervals(base),
        };
        if self.holds { test } else { format!("not ({test})") }
    }

    fn describe_intervals(&self, base: &RuleBase) -> String {
        let name = base.text(self.name);
        let quote = |cut: &Cut| base.quote(self.name, &cut.value);
        let excluded = self.set.complement();
        if excluded.is_finite() && excluded.intervals().len() > 2 {
            let values = Message::list_text(excluded.intervals().iter().flat_map(|(low, _)| low).map(quote));
            return format!("{name} is none of ({values})");
        }
        if excluded.is_finite() {
            return excluded
                .intervals()
                .iter()
                .flat_map(|(low, _)| low)
                .map(|cut| format!("{name} != {}", quote(cut)))
                .join(" and ");
        }
        let less = |strict: bool| if strict { "<" } else { "<=" };
        let parts = self.set.intervals().into_iter().map(|interval| match interval {
            (Some(low), Some(high)) if low.value == high.value => format!("{name} = {}", quote(&low)),
            (Some(low), Some(high)) if !low.above && high.above => format!("{name} {}..{}", quote(&low), quote(&high)),
            (Some(low), Some(high)) => {
                format!("{} {} {name} {} {}", quote(&low), less(low.above), less(!high.above), quote(&high))
            }
            (Some(low), None) => format!("{name} {} {}", if low.above { ">" } else { ">=" }, quote(&low)),
            (None, Some(high)) => format!("{name} {} {}", less(!high.above), quote(&high)),
            (None, None) => format!("{name} is known"),
        });
        match parts.exactly_one() {
            Ok(only) => only,
            Err(mut several) => format!("({})", several.join(" or ")),
        }
    }
}

impl RuleBase {
    /// A value of `name` for a message: free text is quoted, listed words are not.
    pub fn quote(&self, name: NameId, value: &Value) -> String {
        match (value, self.declaration(name).map(|declaration| &declaration.ty)) {
            (Value::Text(text), Some(Type::Text)) => format!("{text:?}"),
            _ => value.to_string(),
        }
    }

    /// One value of a name, as a subject or in a message: `measles`, `risk = high`.
    pub fn describe_value(&self, name: NameId, value: &Value) -> String {
        match value {
            Value::Bool(true) => self.text(name).to_string(),
            _ => format!("{} = {}", self.text(name), self.quote(name, value)),
        }
    }
}
