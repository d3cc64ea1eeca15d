//! Cuts a rule base down to what a failure needs.

use crate::cases::with_constants;
use crate::{Cond, Expr, Role, RuleBase, Value};

/// A rule base from which no single cut leaves one that still fails.
pub fn shrink(mut base: RuleBase, still_fails: impl Fn(&RuleBase) -> bool) -> RuleBase {
    while let Some(smaller) = cuts(&base).into_iter().find(|smaller| is_well_formed(smaller) && still_fails(smaller)) {
        base = smaller;
    }
    base
}

/// Whether it keeps to what the generator makes: only plain yes/no tests dangle.
fn is_well_formed(base: &RuleBase) -> bool {
    let has_source = |name| base.role(name) == Role::Finding || base.conclusions().any(|c| c.name == name);
    let is_given = |name, word| base.conclusions().any(|c| c.name == name && c.value == Expr::Const(word));
    let is_sound = |condition: &Cond| match (condition, with_constants(condition)) {
        (_, Some((name, values))) if base.declaration(name).is_none() && matches!(values[0], Value::Text(_)) => {
            values.into_iter().all(|word| is_given(name, word))
        }
        (Cond::Known(name) | Cond::Cf(name, ..), _) => has_source(name),
        _ => condition.sides().into_iter().flat_map(Expr::names).all(has_source),
    };
    base.all_conditions().into_iter().all(|(_, condition)| is_sound(condition))
        && base.values().flat_map(|(_, value)| value.names()).all(has_source)
}

fn cuts(base: &RuleBase) -> Vec<RuleBase> {
    let mut cuts = Vec::new();
    let mut cut = |change: &dyn Fn(&mut RuleBase)| {
        let mut smaller = base.clone();
        change(&mut smaller);
        if smaller != *base {
            cuts.push(smaller);
        }
    };
    (0..base.rules.len()).for_each(|i| cut(&|base| drop(base.rules.remove(i))));
    (0..base.defaults.len()).for_each(|i| cut(&|base| drop(base.defaults.remove(i))));
    (0..base.constraints.len()).for_each(|i| cut(&|base| drop(base.constraints.remove(i))));
    (0..base.assertions.len()).for_each(|i| cut(&|base| drop(base.assertions.remove(i))));
    let used: Vec<_> = base.read_names().into_iter().chain(base.conclusions().map(|c| c.name)).collect();
    for (i, declaration) in base.declarations.iter().enumerate() {
        if !used.contains(&declaration.name) {
            cut(&|base| drop(base.declarations.remove(i)));
        }
        cut(&|base| base.declarations[i].optional = false);
        cut(&|base| base.declarations[i].default = None);
    }
    cut(&|base| base.rules.iter_mut().for_each(|rule| rule.block = None));
    for (i, rule) in base.rules.iter().enumerate() {
        simpler(&rule.condition).iter().for_each(|new| cut(&|base| base.rules[i].condition = new.clone()));
        for j in 0..rule.conclusions.len() {
            if rule.conclusions.len() > 1 {
                cut(&|base| drop(base.rules[i].conclusions.remove(j)));
            }
            cut(&|base| base.rules[i].conclusions[j].cf = None);
        }
    }
    for (i, constraint) in base.constraints.iter().enumerate() {
        simpler(&constraint.condition).iter().for_each(|new| cut(&|base| base.constraints[i].condition = new.clone()));
    }
    for (i, assertion) in base.assertions.iter().enumerate() {
        simpler(&assertion.condition).iter().for_each(|new| cut(&|base| base.assertions[i].condition = new.clone()));
    }
    cuts
}

fn simpler(condition: &Cond) -> Vec<Cond> {
    let operands = condition.operands();
    let mut found = match condition {
        Cond::Bool(_) => Vec::new(),
        Cond::Let(_, body) => vec![Cond::Bool(true), (**body).clone()],
        _ => [Cond::Bool(true)].iter().chain(operands).cloned().collect(),
    };
    for (index, operand) in operands.iter().enumerate() {
        let mut fewer = condition.clone();
        if let Cond::And(rest) | Cond::Or(rest) = &mut fewer
            && rest.len() > 2
        {
            rest.remove(index);
            found.push(fewer);
        }
        found.extend(simpler(operand).into_iter().map(|new| {
            let mut changed = condition.clone();
            changed.operands_mut()[index] = new;
            changed
        }));
    }
    found
}
