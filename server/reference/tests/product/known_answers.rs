//! The model itself, on rule bases whose answers are known.

use rulelens_reference::{Claim, Conclusion, Cond, Declaration, Expr, Fault, Name, Op, Paths, Role, Rule, RuleBase};
use rulelens_reference::{Type, Value, diagnose};

fn is(name: Name) -> Cond {
    Cond::Is(name, true)
}

fn base(findings: &[Name], rules: Vec<(Cond, Name)>) -> RuleBase {
    let declare = |name, role| Declaration { name, role, ty: Type::YesNo, optional: false, default: None };
    let findings = findings.iter().map(|name| declare(name, Role::Finding));
    let rule = |(condition, name)| {
        let conclusions = vec![Conclusion { name, value: Expr::Const(Value::TRUE), cf: None }];
        Rule { label: None, block: None, condition, conclusions }
    };
    RuleBase {
        declarations: findings.chain([declare("goal", Role::Class)]).collect(),
        rules: rules.into_iter().map(rule).collect(),
        ..RuleBase::default()
    }
}

#[test]
fn three_paths_to_a_hypothesis_and_two_to_an_or_make_five() {
    let rules = vec![
        (Cond::And(vec![is("a"), is("b")]), "sub"),
        (is("c"), "sub"),
        (is("d"), "sub"),
        (is("sub"), "goal"),
        (Cond::Or(vec![is("e"), is("f")]), "goal"),
    ];
    let base = base(&["a", "b", "c", "d", "e", "f"], rules);
    assert_eq!(Paths::new(&base).total(), Some(5));
    assert_eq!(diagnose(&base), [].into());
}

#[test]
fn of_a_condition_and_a_constraint_that_cover_each_other_one_goes() {
    let mut base = base(&["a", "b"], vec![(Cond::Or(vec![is("a"), is("b")]), "bad"), (Cond::Bool(true), "goal")]);
    base.constraints = ["bad", "b"].map(|name| Claim { label: None, condition: Cond::Not(is(name).into()) }).into();
    let dead = |name| Fault::DeadValue(name, Value::TRUE);
    assert_eq!(diagnose(&base), [Fault::RedundantCondition(0, vec![1]), dead("a"), dead("b")].into());
}

#[test]
fn a_rule_that_only_its_own_cycle_could_start_is_dead() {
    let faults = diagnose(&base(&["a"], vec![(Cond::And(vec![is("a"), is("goal")]), "goal")]));
    assert_eq!(Vec::from_iter(faults.iter().map(Fault::code)), ["cycle", "dead-rule", "unreachable-class"]);
}

#[test]
fn only_a_number_lies_between_three_and_four() {
    let compare = |op, bound| Cond::Compare(Expr::Name("x"), op, Expr::Const(Value::int(bound)));
    let mut base = base(&["x"], vec![(Cond::And(vec![compare(Op::Gt, 3), compare(Op::Lt, 4)]), "goal")]);
    base.declarations[0].ty = Type::Number(None, None);
    assert_eq!(diagnose(&base), [].into());
    base.declarations[0].ty = Type::Int(None, None);
    assert_eq!(diagnose(&base), [Fault::DeadRule(0), Fault::UnreachableClass("goal", None)].into());
}
