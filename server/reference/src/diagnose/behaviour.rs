//! Faults that show in the outcomes of all cases.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::Fault;
use crate::{Declaration, Evaluator, Name, Outcome, Role, RuleBase, Statement, Status, Type, Value};

impl RuleBase {
    /// The constraints that do not depend on a rule: it is judged over the cases that they allow.
    pub fn constraints_on(&self, rule: usize) -> Vec<usize> {
        self.constraints.iter().positions(|constraint| !self.depends_on_rule(&constraint.condition, rule)).collect()
    }
}

impl Outcome<'_> {
    pub fn satisfies(&self, constraints: &[usize]) -> bool {
        constraints.iter().all(|&constraint| self.satisfied[constraint])
    }

    /// Each later rule, earlier or same rule, and name that the two give different values.
    pub fn disagreements(&self, base: &RuleBase) -> BTreeSet<(usize, usize, Name)> {
        let pairs = self.facts.all.iter().tuple_combinations();
        let clashes = pairs.filter(|(a, b)| a.name == b.name && a.value != b.value && !base.is_set(a.name));
        clashes
            .filter_map(|(a, b)| match (a.source?, b.source?) {
                (Statement::Rule(one), Statement::Rule(other)) => Some((one.max(other), one.min(other), a.name)),
                _ => None,
            })
            .collect()
    }
}

pub(super) struct Behaviour<'a> {
    base: &'a RuleBase,
    pub valid: Vec<&'a Outcome<'a>>,
    /// For each rule, whether it can fire.
    pub live: Vec<bool>,
}

impl<'a> Behaviour<'a> {
    pub fn new(base: &'a RuleBase, outcomes: &'a [Outcome<'a>]) -> Self {
        let can_fire = |rule| {
            let constraints = base.constraints_on(rule);
            outcomes.iter().any(|outcome| outcome.fired[rule] && outcome.satisfies(&constraints))
        };
        let valid = outcomes.iter().filter(|outcome| outcome.status != Status::Invalid).collect();
        Self { base, valid, live: (0..base.rules.len()).map(can_fire).collect() }
    }

    pub fn faults(&self) -> Vec<Fault> {
        let base = self.base;
        let mut faults = Vec::new();
        let disagreements = self.valid.iter().flat_map(|outcome| outcome.disagreements(base));
        faults.extend(disagreements.map(|(later, _, name)| Fault::Contradiction(later, name)));

        let dangling = base.dangling_tests();
        let dangles = |rule| dangling.iter().any(|test| test.0 == Statement::Rule(rule));
        faults.extend(self.live.iter().positions(|live| !live).filter(|&rule| !dangles(rule)).map(Fault::DeadRule));

        let pairs = (0..base.rules.len()).tuple_combinations();
        faults.extend(pairs.filter(|&(a, b)| self.are_ambiguous(a, b)).map(|(_, later)| Fault::Ambiguity(later)));

        let failed = base.assertions.iter().positions(|claim| self.ever(|case| !case.facts.holds(&claim.condition)));
        faults.extend(failed.map(Fault::FailedAssertion));

        for class in base.declared(Role::Class) {
            faults.extend(self.unreachable(class));
            let is_due = matches!(class.ty, Type::Listed(_)) && !class.optional;
            if is_due && self.ever(|case| case.facts.of(class.name).next().is_none()) {
                faults.push(Fault::MissingRule(class.name));
            }
        }
        faults.extend(base.declared(Role::Finding).flat_map(|finding| self.restricted_values(finding)));
        faults
    }

    fn ever(&self, is_so: impl Fn(&Outcome) -> bool) -> bool {
        self.valid.iter().any(|outcome| is_so(outcome))
    }

    fn are_ambiguous(&self, one: usize, other: usize) -> bool {
        let [first, second] = [one, other].map(|rule| {
            let names = self.base.rules[rule].conclusions.iter().map(|conclusion| conclusion.name);
            names.filter(|name| self.base.role(name) == Role::Class).collect::<BTreeSet<_>>()
        });
        let differ = !first.is_empty() && !second.is_empty() && first.is_disjoint(&second);
        let follows = |rule: usize, source: usize| {
            let mut deciding = self.base.earlier_in_block(rule).chain([rule]);
            deciding.any(|rule| self.base.depends_on_rule(&self.base.rules[rule].condition, source))
        };
        // One rule that merely passes on what the other concluded is a chain, not a second opinion.
        differ
            && !follows(one, other)
            && !follows(other, one)
            && self.ever(|case| case.fired[one])
            && self.fire_together(one, other)
    }

    /// In every valid case, whatever the dangling tests come to.
    fn fire_together(&self, one: usize, other: usize) -> bool {
        let Some(evaluator) = Evaluator::new(self.base) else { return false };
        self.base.guesses().iter().cartesian_product(&self.base.cases()).all(|(assumed, case)| {
            let outcome = evaluator.run_assuming(case, assumed);
            outcome.status == Status::Invalid || outcome.fired[one] == outcome.fired[other]
        })
    }

    fn unreachable(&self, class: &Declaration) -> Vec<Fault> {
        let name = class.name;
        match &class.ty {
            _ if !self.ever(|case| case.facts.of(name).any(|fact| fact.value != Value::FALSE)) => {
                vec![Fault::UnreachableClass(name, None)]
            }
            Type::Listed(values) | Type::Set(values) => {
                let missing = values.iter().filter(|&&value| !self.ever(|case| case.facts.has(name, value)));
                missing.map(|&value| Fault::UnreachableClass(name, Some(value))).collect()
            }
            _ => Vec::new(),
        }
    }

    fn restricted_values(&self, finding: &Declaration) -> Vec<Fault> {
        let name = finding.name;
        let fault = |&value: &Value| {
            if !self.ever(|case| case.facts.has(name, value)) {
                Some(Fault::DeadValue(name, value))
            } else {
                (!self.ever(|case| !case.facts.has(name, value))).then_some(Fault::ForcedValue(name, value))
            }
        };
        match &finding.ty {
            Type::YesNo => {
                let never_false = fault(&Value::FALSE).filter(|fault| matches!(fault, Fault::DeadValue(..)));
                fault(&Value::TRUE).or(never_false).into_iter().collect()
            }
            Type::Listed(values) | Type::Set(values) if self.base.choices(finding).len() > 1 => {
                values.iter().filter_map(fault).collect()
            }
            _ => Vec::new(),
        }
    }
}
