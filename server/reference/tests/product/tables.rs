//! Tables with enough rows that the product indexes them and clears them in bulk.

use fastrand::Rng;
use rulelens_reference::{Claim, Conclusion, Cond, Declaration, Expr, Op, Role, Rule, RuleBase, Type, Value};

use crate::diagnostics::judge;
use crate::seeds::{SEEDS, compare_on};

const NUMBERS: [&str; 2] = ["width", "height"];
const HIGHEST: i128 = 7;
const GRADES: [Value; 3] = [Value::Text("low"), Value::Text("medium"), Value::Text("high")];

#[test]
fn every_fault_of_a_large_table_is_found_and_none_invented() {
    let codes = ["contradiction", "dead-rule", "redundant-rule", "redundant-condition", "missing-rule"];
    compare_on(SEEDS / 40, table, &codes, judge);
}

fn table(seed: u64) -> RuleBase {
    let rng = &mut Rng::with_seed(seed);
    let declare = |name, role, ty| Declaration { name, role, ty, optional: false, default: None };
    let range = || Type::Int(Some(Value::int(0)), Some(Value::int(HIGHEST)));
    let mut declarations = NUMBERS.map(|name| declare(name, Role::Finding, range())).to_vec();
    declarations.push(declare("urgent", Role::Finding, Type::YesNo));
    declarations.push(declare("grade", Role::Class, Type::Listed(GRADES.into())));
    let (block, grades) = ((rng.u8(..3) == 0).then_some(0), rng.usize(1..=GRADES.len()));
    let grade = |rng: &mut Rng| Conclusion { name: "grade", value: Expr::Const(GRADES[rng.usize(..grades)]), cf: None };
    let rules =
        (0..rng.usize(26..44)).map(|_| Rule { label: None, block, condition: row(rng), conclusions: vec![grade(rng)] });
    let rules = rules.collect();
    let defaults = Vec::from_iter((rng.u8(..4) == 0).then(|| grade(rng)));
    let constraint = (rng.u8(..4) == 0).then(|| Claim { label: None, condition: Cond::Not(Box::new(row(rng))) });
    RuleBase { declarations, rules, defaults, constraints: Vec::from_iter(constraint), assertions: Vec::new() }
}

fn row(rng: &mut Rng) -> Cond {
    let mut cells = Vec::from(NUMBERS.map(|name| {
        let (number, low) = (Expr::Name(name), rng.i128(0..=HIGHEST));
        let high = Value::int((low + rng.i128(0..3)).min(HIGHEST));
        match rng.u8(..10) {
            0 => Cond::Compare(number, Op::Lt, Expr::Const(Value::int(low))),
            1 => Cond::Compare(number, Op::Gt, Expr::Const(Value::int(low))),
            2 | 3 => Cond::Chain(Value::int(low - 1), Op::Lt, number, Op::Lt, Value::int(low + 2)),
            _ => Cond::InRange(number, Value::int(low), high),
        }
    }));
    match rng.u8(..3) {
        0 => cells.push(Cond::Is("urgent", true)),
        1 => cells.push(Cond::Not(Box::new(Cond::Is("urgent", true)))),
        _ => {}
    }
    Cond::And(cells)
}
