//! Random conditions and arithmetic over the names that can be read so far.

use jiff::civil::date;

use super::Generator;
use super::names::{Kind, Symbol};
use crate::{Cond, Expr, Function, Name, Number, Op, Quantifier, Role, Value};

const LETS: [Name; 4] = ["limit", "usual", "spare room", "marked"];
const TYPOS: [Name; 2] = ["rahs", "unheard_of"];

impl Generator {
    pub(super) fn condition(&mut self, depth: usize) -> Cond {
        if depth == 0 {
            let leaf = self.leaf();
            return if self.chance(20) { Cond::Not(leaf.into()) } else { leaf };
        }
        let count = self.pick(&[2, 2, 2, 3]);
        let mut operands: Vec<Cond> = (0..count).map(|_| self.operand(depth)).collect();
        let n = self.rng.usize(1..=count);
        let condition = match self.rng.u8(..100) {
            0..45 => Cond::And(operands),
            45..68 => Cond::Or(operands),
            68..80 => {
                operands.push(self.operand(depth));
                Cond::Of(Quantifier::AtLeast, n, operands)
            }
            80..84 => Cond::Of(Quantifier::AtMost, n - 1, operands),
            84..88 => Cond::Of(Quantifier::Exactly, n, operands),
            88..92 => Cond::Implies([operands.remove(0), operands.remove(0)].into()),
            92..95 => Cond::Iff([operands.remove(0), operands.remove(0)].into()),
            95..98 => Cond::Not(Cond::And(operands).into()),
            _ => Cond::Not(Cond::Or(operands).into()),
        };
        let Some(name) = self.let_name(6) else { return condition };
        let named = Cond::Let(name, condition.into());
        self.condition_lets.push(named.clone());
        named
    }

    fn operand(&mut self, depth: usize) -> Cond {
        let depth = self.rng.usize(..depth);
        self.condition(depth)
    }

    fn leaf(&mut self) -> Cond {
        match self.rng.u8(..100) {
            0 => Cond::Bool(self.chance(60)),
            1..9 if self.dangling => Cond::Is(self.pick(&TYPOS), true),
            9..15 if !self.condition_lets.is_empty() => self.pick(&self.condition_lets.clone()),
            15..22 => self.comparison(),
            22..36 if self.opaque => self.comparison(),
            _ => {
                let concluded = self.chance(35).then(|| self.symbol(|symbol| symbol.role != Role::Finding)).flatten();
                let symbol = concluded.unwrap_or_else(|| self.pick(&self.readable.clone()));
                self.test_of(&symbol)
            }
        }
    }

    pub(super) fn test_of(&mut self, symbol: &Symbol) -> Cond {
        if symbol.role != Role::Finding && self.chance(12) {
            let op = if self.chance(50) { Op::Ge } else { self.pick(&Op::ALL) };
            return Cond::Cf(symbol.name, op, self.certainty());
        }
        if self.chance(if symbol.may_be_unknown { 12 } else { 1 }) {
            return Cond::Known(symbol.name);
        }
        if symbol.kind == Kind::YesNo {
            let may_test_false = self.dangling || symbol.constants.contains(&Value::FALSE);
            return Cond::Is(symbol.name, !(may_test_false && self.chance(15)));
        }
        let side = Expr::Name(symbol.name);
        let mut indices = [0, 0].map(|_| self.rng.usize(..symbol.constants.len()));
        let one = symbol.constants[indices[0]];
        indices.sort_unstable();
        let [low, high] = indices.map(|index| symbol.constants[index]);
        let is_ordered = !matches!(symbol.kind, Kind::Set | Kind::Words);
        let is_word = matches!(symbol.kind, Kind::Listed | Kind::Set | Kind::Words);
        let op = match is_ordered {
            true if !is_word || self.chance(50) => self.pick(&Op::ALL),
            _ => self.pick(&[Op::Eq, Op::Eq, Op::Eq, Op::Ne]),
        };
        let twin = self.symbol(|other| other.name != symbol.name && other.constants == symbol.constants);
        match (self.rng.u8(..10), twin) {
            (0, _) => Cond::In(side, if low == high { vec![low] } else { vec![high, low] }),
            (1, _) if !is_word => Cond::InRange(side, low, high),
            (2, _) if is_ordered && low != high => {
                Cond::Chain(low, self.pick(&[Op::Le, Op::Lt]), side, self.pick(&[Op::Le, Op::Lt]), high)
            }
            (3, _) => Cond::Compare(Expr::Const(one), op, side),
            (4, _) if !is_word => Cond::Compare(side, op, self.perhaps_named(Expr::Const(one), 60)),
            (5 | 6, Some(twin)) if symbol.kind == Kind::Listed => Cond::Compare(side, op, Expr::Name(twin.name)),
            _ => Cond::Compare(side, op, Expr::Const(one)),
        }
    }

    fn comparison(&mut self) -> Cond {
        let depth = self.pick(&[1, 1, 2]);
        let left = self.arithmetic(depth);
        match self.rng.u8(..10) {
            0 => Cond::InRange(left, Value::int(1), Value::int(2)),
            1 => Cond::Chain(Value::int(0), Op::Lt, left, Op::Le, Value::int(2)),
            2 => Cond::In(left, vec![Value::int(0), Value::int(2)]),
            3 | 4 => Cond::Compare(left, self.pick(&Op::ALL), self.arithmetic(0)),
            _ => Cond::Compare(left, self.pick(&Op::ALL), self.small_number()),
        }
    }

    /// A number that depends on the case.
    pub(super) fn arithmetic(&mut self, depth: usize) -> Expr {
        use Function::*;
        if depth == 0 || self.chance(20) {
            return self.quantity();
        }
        let function = self.pick(&[Add, Add, Subtract, Subtract, Multiply, Divide, Min, Max, Abs, Round]);
        let mut operands = vec![self.arithmetic(depth - 1)];
        match function {
            Abs => operands = vec![Expr::Apply(Subtract, vec![operands.remove(0), self.small_number()])],
            Round => operands = vec![Expr::Apply(Divide, vec![operands.remove(0), Expr::Const(Value::int(2))])],
            _ if self.chance(50) => operands.push(self.arithmetic(depth - 1)),
            _ => operands.push(self.small_number()),
        }
        if function != Divide {
            self.rng.shuffle(&mut operands);
        }
        self.perhaps_named(Expr::Apply(function, operands), 10)
    }

    fn quantity(&mut self) -> Expr {
        let wide = self.opaque && self.chance(70);
        let kinds = if wide { [Kind::Measure, Kind::Date] } else { [Kind::Amount, Kind::Day] };
        match self.symbol(|symbol| kinds.contains(&symbol.kind)).filter(|_| self.chance(85)) {
            Some(symbol) if symbol.kind == kinds[0] => Expr::Name(symbol.name),
            Some(symbol) => {
                let (function, from) =
                    self.pick(&[(Function::Days, date(2024, 2, 28)), (Function::Years, date(2023, 3, 1))]);
                Expr::Apply(function, vec![Expr::Const(Value::Date(from)), Expr::Name(symbol.name)])
            }
            None => {
                let counted = self.rng.choose_multiple(self.readable.clone(), 3);
                Expr::Count(counted.iter().map(|symbol| self.test_of(symbol)).collect())
            }
        }
    }

    fn small_number(&mut self) -> Expr {
        Expr::Const(Value::Number(Number::new(self.pick(&[-2, 1, 2, 2, 3, 4, 4, 6]), 2)))
    }

    fn perhaps_named(&mut self, expression: Expr, percent: u8) -> Expr {
        match self.let_name(percent) {
            Some(name) => Expr::Let(name, expression.into()),
            None => expression,
        }
    }

    fn let_name(&mut self, percent: u8) -> Option<Name> {
        let name = LETS.get(self.let_count).filter(|_| self.chance(percent))?;
        self.let_count += 1;
        Some(name)
    }
}
