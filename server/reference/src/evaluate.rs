//! The meaning of a rule base, one case at a time.

use std::collections::BTreeMap;

use itertools::Itertools;

use crate::{Case, Conclusion, Cond, Expr, Name, Number, Op, Quantifier, RuleBase, Statement, Type, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Ok,
    Conflict,
    Invalid,
}

/// One value that one source gave to a name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fact {
    pub name: Name,
    pub value: Value,
    pub cf: Number,
    /// A rule or a default; `None` for the case itself.
    pub source: Option<Statement>,
}

/// What is known of a case, and what conditions and expressions come to in it.
#[derive(Clone, Debug)]
pub struct Facts<'a> {
    base: &'a RuleBase,
    /// Tests `Cond::Is` that count as true whatever the facts say.
    assumed: Vec<(Name, bool)>,
    pub all: Vec<Fact>,
}

#[derive(Clone, Debug)]
pub struct Outcome<'a> {
    pub status: Status,
    pub facts: Facts<'a>,
    /// For each rule.
    pub fired: Vec<bool>,
    /// For each constraint.
    pub satisfied: Vec<bool>,
}

pub struct Evaluator<'a> {
    base: &'a RuleBase,
    strata: Vec<Vec<Name>>,
}

impl<'a> Evaluator<'a> {
    /// `None` if a cycle has no meaning.
    pub fn new(base: &'a RuleBase) -> Option<Self> {
        Some(Self { base, strata: base.strata()? })
    }

    pub fn run(&self, case: &Case) -> Outcome<'a> {
        self.run_assuming(case, &[])
    }

    /// Runs a case as if some tests `Cond::Is` were true.
    pub fn run_assuming(&self, case: &Case, assumed: &[(Name, bool)]) -> Outcome<'a> {
        let base = self.base;
        let mut facts = Facts::given(base, case);
        facts.assumed = assumed.to_vec();
        for stratum in &self.strata {
            self.settle(stratum, &mut facts);
        }
        let fired = (0..base.rules.len()).map(|rule| facts.fires(rule)).collect();
        let satisfied = base.constraints.iter().map(|constraint| facts.holds(&constraint.condition)).collect_vec();
        let clash = |(a, b): (&Fact, &Fact)| a.name == b.name && a.value != b.value && !base.is_set(a.name);
        let status = if satisfied.contains(&false) {
            Status::Invalid
        } else if facts.all.iter().tuple_combinations().any(clash) {
            Status::Conflict
        } else {
            Status::Ok
        };
        Outcome { status, facts, fired, satisfied }
    }

    fn settle(&self, names: &[Name], facts: &mut Facts) {
        loop {
            let before = facts.all.len();
            for (index, rule) in self.base.rules.iter().enumerate() {
                for conclusion in &rule.conclusions {
                    if names.contains(&conclusion.name) && facts.fires(index) {
                        facts.conclude(conclusion, Statement::Rule(index));
                    }
                }
            }
            if facts.all.len() == before {
                break;
            }
        }
        for (index, default) in self.base.defaults.iter().enumerate() {
            if names.contains(&default.name) && facts.of(default.name).next().is_none() {
                facts.conclude(default, Statement::Default(index));
            }
        }
    }
}

impl Outcome<'_> {
    /// Every concluded value with its highest certainty. An invalid case has them too, though no result shows them.
    pub fn conclusions(&self) -> BTreeMap<(Name, Value), Number> {
        let mut highest = BTreeMap::new();
        for fact in self.facts.all.iter().filter(|fact| fact.source.is_some()) {
            let cf = highest.entry((fact.name, fact.value)).or_insert(fact.cf);
            *cf = fact.cf.max(*cf);
        }
        highest
    }
}

impl<'a> Facts<'a> {
    /// Just these values, with no rule fired.
    pub fn given(base: &'a RuleBase, case: &Case) -> Self {
        let fact = |name, value| Fact { name, value, cf: 1.into(), source: None };
        let all = case.iter().flat_map(|(&name, values)| values.iter().map(move |&value| fact(name, value))).collect();
        Self { base, assumed: Vec::new(), all }
    }

    pub fn of(&self, name: Name) -> impl Iterator<Item = &Fact> {
        self.all.iter().filter(move |fact| fact.name == name)
    }

    pub fn has(&self, name: Name, value: Value) -> bool {
        self.of(name).any(|fact| fact.value == value)
    }

    pub fn holds(&self, condition: &Cond) -> bool {
        let constant = |value: &Value| Expr::Const(*value);
        match condition {
            Cond::Bool(truth) => *truth,
            Cond::Is(name, truth) => self.has(name, Value::Bool(*truth)) || self.assumed.contains(&(name, *truth)),
            Cond::Compare(left, op, right) => self.compares(left, *op, right),
            Cond::Chain(low, first, middle, second, high) => {
                self.compares(&constant(low), *first, middle) && self.compares(middle, *second, &constant(high))
            }
            Cond::In(side, values) => self.values(side).iter().any(|value| values.contains(value)),
            Cond::InRange(side, low, high) => self.values(side).iter().any(|value| low <= value && value <= high),
            Cond::Known(name) => self.of(name).next().is_some(),
            Cond::Cf(name, op, bound) => {
                let highest = self.of(name).filter(|fact| fact.value != Value::FALSE).map(|fact| fact.cf).max();
                highest.is_some_and(|cf| op.holds(cf, *bound))
            }
            Cond::Of(Quantifier::AtLeast, n, operands) => self.count(operands) >= *n,
            Cond::Of(Quantifier::AtMost, n, operands) => self.count(operands) <= *n,
            Cond::Of(Quantifier::Exactly, n, operands) => self.count(operands) == *n,
            Cond::Not(operand) => !self.holds(operand),
            Cond::And(operands) => operands.iter().all(|operand| self.holds(operand)),
            Cond::Or(operands) => operands.iter().any(|operand| self.holds(operand)),
            Cond::Implies(pair) => !self.holds(&pair[0]) || self.holds(&pair[1]),
            Cond::Iff(pair) => self.holds(&pair[0]) == self.holds(&pair[1]),
            Cond::Let(_, body) => self.holds(body),
        }
    }

    /// None where it is unknown, several where an operand has several. May hold repeats.
    pub fn values(&self, expression: &Expr) -> Vec<Value> {
        match expression {
            Expr::Const(value) => vec![*value],
            Expr::Name(name) => self.of(name).map(|fact| fact.value).collect(),
            Expr::Apply(function, operands) => {
                let choices = operands.iter().map(|operand| self.values(operand)).multi_cartesian_product();
                choices.filter_map(|choice| function.apply(&choice)).sorted().dedup().collect()
            }
            Expr::Count(conditions) => vec![Value::int(self.count(conditions) as i128)],
            Expr::Let(_, body) => self.values(body),
        }
    }

    fn count(&self, conditions: &[Cond]) -> usize {
        conditions.iter().filter(|condition| self.holds(condition)).count()
    }

    fn compares(&self, left: &Expr, op: Op, right: &Expr) -> bool {
        // Listed values are ordered as they are listed.
        let list = [left, right].into_iter().find_map(|side| match side.expanded() {
            Expr::Name(name) => match &self.base.declaration(name)?.ty {
                Type::Listed(list) | Type::Set(list) => Some(list),
                _ => None,
            },
            _ => None,
        });
        let key = |value: Value| (list.and_then(|list| list.iter().position(|listed| *listed == value)), value);
        let (left, right) = (self.values(left), self.values(right));
        left.iter().any(|&left| right.iter().any(|&right| op.holds(key(left), key(right))))
    }

    fn fires(&self, rule: usize) -> bool {
        let matches = |rule: usize| self.holds(&self.base.rules[rule].condition);
        matches(rule) && !self.base.earlier_in_block(rule).any(matches)
    }

    fn conclude(&mut self, conclusion: &Conclusion, source: Statement) {
        for value in self.values(&conclusion.value) {
            let cf = conclusion.cf.unwrap_or(1.into());
            let fact = Fact { name: conclusion.name, value, cf, source: Some(source) };
            if !self.all.contains(&fact) {
                self.all.push(fact);
            }
        }
    }
}
