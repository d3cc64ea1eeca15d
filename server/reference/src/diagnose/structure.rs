//! Faults that show without running a case.

use itertools::Itertools;

use super::Fault;
use crate::cases::with_constants;
use crate::{Cond, Expr, Name, Op, Role, RuleBase, Statement, Value};

impl RuleBase {
    /// The tests `Cond::Is` of a name that nothing concludes, or for a `false` that nothing concludes.
    pub fn dangling_tests(&self) -> Vec<(Statement, Name, bool)> {
        let dangles = |name, truth: bool| {
            let mut values = self.conclusions().filter(|conclusion| conclusion.name == name);
            self.role(name) != Role::Finding && !values.any(|c| truth || c.value == Expr::Const(Value::FALSE))
        };
        let tests = self.all_conditions().into_iter().filter_map(|(statement, condition)| match condition {
            Cond::Is(name, truth) => Some((statement, *name, *truth)),
            _ => None,
        });
        tests.filter(|&(_, name, truth)| dangles(name, truth)).collect()
    }

    /// Each set of dangling tests that might be true once the typos are put right.
    pub fn guesses(&self) -> Vec<Vec<(Name, bool)>> {
        self.dangling_tests().into_iter().map(|(_, name, truth)| (name, truth)).unique().powerset().collect()
    }

    /// Every name that a condition or a computed value reads, with repeats.
    pub fn read_names(&self) -> Vec<Name> {
        let tested = self.all_conditions().into_iter().flat_map(|(_, condition)| condition.names());
        tested.chain(self.values().flat_map(|(_, value)| value.names())).collect()
    }
}

pub(super) fn faults(base: &RuleBase) -> Vec<Fault> {
    let read = base.read_names();
    let dangling = base.dangling_tests().into_iter().map(|(_, name, _)| Fault::DanglingCondition(name));
    let unused = base.declared(Role::Finding).map(|finding| finding.name).filter(|name| !read.contains(name));
    let cycles = base.cycles().into_iter().map(Fault::Cycle);
    dangling.chain(cycles).chain(unused.map(Fault::UnusedFinding)).chain(useless_conclusions(base)).collect()
}

fn useless_conclusions(base: &RuleBase) -> Vec<Fault> {
    let claimed = base.constraints.iter().chain(&base.assertions).flat_map(|claim| claim.condition.names());
    let useful = base.with_sources(base.declared(Role::Class).map(|class| class.name).chain(claimed));
    let fault = |name: Name, value: &Expr| match value {
        _ if !useful.contains(name) => Some(Fault::UselessConclusion(name, None)),
        Expr::Const(word @ Value::Text(_)) if base.declaration(name).is_none() && !is_tested(base, name, *word) => {
            Some(Fault::UselessConclusion(name, Some(*word)))
        }
        _ => None,
    };
    let declared = base.declared(Role::Hypothesis).map(|hypothesis| fault(hypothesis.name, &Expr::Const(Value::TRUE)));
    base.conclusions().map(|conclusion| fault(conclusion.name, &conclusion.value)).chain(declared).flatten().collect()
}

/// Whether some test of the name is true of this word.
fn is_tested(base: &RuleBase, name: Name, word: Value) -> bool {
    base.all_conditions().into_iter().any(|(_, condition)| match (condition, with_constants(condition)) {
        (Cond::Known(tested) | Cond::Cf(tested, ..), _) => *tested == name,
        (Cond::Compare(_, Op::Ne, _), Some((tested, _))) => tested == name,
        (_, Some((tested, words))) => tested == name && words.contains(&word),
        _ => false,
    })
}
