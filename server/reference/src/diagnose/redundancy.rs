//! The one pass that removes rules, then conditions, then constraints, each from last to first.

use itertools::Itertools;

use super::Fault;
use crate::{Case, Cond, Evaluator, Outcome, Quantifier, RuleBase};

impl RuleBase {
    /// A copy without a redundant rule, condition or constraint. Rules and constraints keep their indices.
    ///
    /// # Panics
    /// On any other fault.
    pub fn without(&self, fault: &Fault) -> RuleBase {
        let mut rest = self.clone();
        match fault {
            Fault::RedundantRule(rule) => rest.rules[*rule].condition = Cond::Bool(false),
            Fault::RedundantConstraint(constraint) => rest.constraints[*constraint].condition = Cond::Bool(true),
            Fault::RedundantCondition(rule, path) => {
                let (parent, index) = (&path[..path.len() - 1], path[path.len() - 1]);
                match parent.iter().fold(&mut rest.rules[*rule].condition, |at, &step| &mut at.operands_mut()[step]) {
                    Cond::And(operands) | Cond::Or(operands) | Cond::Of(_, _, operands) => drop(operands.remove(index)),
                    other => panic!("nothing can be removed from {other:?}"),
                }
            }
            _ => panic!("{fault:?} removes nothing"),
        }
        rest
    }

    /// Whether taking away a rule, condition or constraint changes nothing, whatever the dangling tests come to.
    /// The dependencies and the dangling tests are those of `original`.
    pub fn can_spare(&self, fault: &Fault, original: &RuleBase, cases: &[Case]) -> bool {
        let rest = self.without(fault);
        let (Some(with), Some(without)) = (Evaluator::new(self), Evaluator::new(&rest)) else { return false };
        let constraints = match fault {
            Fault::RedundantRule(rule) | Fault::RedundantCondition(rule, _) => original.constraints_on(*rule),
            _ => Vec::new(),
        };
        let agree = |before: Outcome, after: Outcome| match fault {
            _ if !before.satisfies(&constraints) => true,
            Fault::RedundantRule(_) => before.conclusions() == after.conclusions(),
            Fault::RedundantCondition(rule, _) => before.fired[*rule] == after.fired[*rule],
            _ => before.status == after.status,
        };
        original.guesses().into_iter().all(|assumed| {
            cases.iter().all(|case| agree(with.run_assuming(case, &assumed), without.run_assuming(case, &assumed)))
        })
    }
}

pub(super) fn faults(base: &RuleBase, cases: &[Case], live: &[bool]) -> Vec<Fault> {
    let mut pass = Pass { original: base, cases, left: base.clone(), removed: Vec::new() };
    let live_rules = live.iter().positions(|&live| live).rev();
    let kept = live_rules.filter(|&rule| {
        // A dead rule that would take its turn does not make it redundant.
        let dead = (0..live.len()).filter(|&later| !live[later] && base.earlier_in_block(later).contains(&rule));
        let without_dead = dead.fold(pass.left.clone(), |left, later| left.without(&Fault::RedundantRule(later)));
        let fault = Fault::RedundantRule(rule);
        !(base.can_spare(&fault, base, cases) && without_dead.can_spare(&fault, base, cases) && pass.removes(fault))
    });
    let kept = kept.collect_vec();
    for rule in kept {
        pass.parts(rule, &[]);
    }
    let mut with_all_rules = base.clone();
    for fault in (0..base.constraints.len()).rev().map(Fault::RedundantConstraint) {
        if with_all_rules.can_spare(&fault, base, cases) && pass.removes(fault.clone()) {
            with_all_rules = with_all_rules.without(&fault);
        }
    }
    pass.removed
}

struct Pass<'a> {
    original: &'a RuleBase,
    cases: &'a [Case],
    left: RuleBase,
    removed: Vec<Fault>,
}

impl Pass<'_> {
    fn removes(&mut self, fault: Fault) -> bool {
        let can_go = self.left.can_spare(&fault, self.original, self.cases);
        if can_go {
            self.left = self.left.without(&fault);
            self.removed.push(fault);
        }
        can_go
    }

    /// Going from last to first keeps the indices of the parts still to come as they were in the text.
    fn parts(&mut self, rule: usize, path: &[usize]) {
        for index in (0..self.part(rule, path).operands().len()).rev() {
            let has_spare = match self.part(rule, path) {
                Cond::And(operands) | Cond::Or(operands) => operands.len() > 1,
                Cond::Of(Quantifier::AtLeast, n, operands) => operands.len() > *n.max(&1),
                _ => false,
            };
            let child = [path, &[index]].concat();
            if !(has_spare && self.removes(Fault::RedundantCondition(rule, child.clone()))) {
                self.parts(rule, &child);
            }
        }
    }

    fn part(&self, rule: usize, path: &[usize]) -> &Cond {
        path.iter().fold(&self.left.rules[rule].condition, |at, &step| &at.operands()[step])
    }
}
