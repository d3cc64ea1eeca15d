//! The findings, hypotheses and classes of a random rule base.

use jiff::civil::date;

use super::Generator;
use crate::{Conclusion, Declaration, Expr, Name, Number, Role, Type, Value};

/// The findings get about this many combinations at most.
const CASES: usize = 120;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    YesNo,
    Listed,
    Set,
    /// Free text, or the words of an undeclared hypothesis: they have no order.
    Words,
    /// A number with few values.
    Amount,
    /// A number with many.
    Measure,
    /// A date with few values.
    Day,
    /// A date with many.
    Date,
}

#[derive(Clone, Debug)]
pub(super) struct Symbol {
    pub name: Name,
    pub role: Role,
    pub kind: Kind,
    /// What it is compared with or given, in order.
    pub constants: Vec<Value>,
    pub may_be_unknown: bool,
}

impl Symbol {
    /// What conditions may safely test, given all that concludes it. `None` if nothing does.
    pub fn as_concluded_by<'a>(&self, conclusions: impl Iterator<Item = &'a Conclusion>) -> Option<Self> {
        let given: Vec<&Expr> = conclusions.filter(|c| c.name == self.name).map(|c| &c.value).collect();
        let mut symbol = self.clone();
        if matches!(self.kind, Kind::YesNo | Kind::Words) {
            symbol.constants.retain(|&value| given.contains(&&Expr::Const(value)));
        }
        (!given.is_empty()).then_some(symbol)
    }
}

/// A name, its kind, its type unless it stays undeclared, and its constants.
type Shape = (Name, Kind, Option<Type>, Vec<Value>);

impl Generator {
    pub(super) fn declare_findings(&mut self) {
        let mut others = other_findings();
        self.rng.shuffle(&mut others);
        others.truncate(self.pick(&[0, 1, 1, 2, 2, 3]));
        if self.opaque && !others.iter().any(|shape| shape.1 == Kind::Measure) {
            others.insert(0, ("weight", Kind::Measure, Some(Type::Number(None, None)), ints(&[1, 3])));
        }
        let mut flags = ["rash", "cough", "joint pain", "größe", "𝒳ray"];
        self.rng.shuffle(&mut flags);
        let mut shapes: Vec<Shape> = flags[..self.rng.usize(2..=4)].iter().map(|name| yes_no(name, true)).collect();
        shapes.splice(2..2, others);
        let mut cases = 1;
        for shape in shapes {
            let optional = shape.1 != Kind::Set && self.chance(18);
            let values = match shape.1 {
                Kind::Set => 1 << shape.3.len(),
                Kind::Measure | Kind::Date => 2 * shape.3.len() + 1,
                Kind::Words => shape.3.len() + 1,
                _ => shape.3.len(),
            };
            if cases * (values + usize::from(optional)) <= CASES {
                cases *= values + usize::from(optional);
                let default = Some(self.pick(&shape.3)).filter(|_| shape.1 != Kind::Set && self.chance(12));
                let symbol = self.declare(shape, Role::Finding, optional, default);
                self.readable.push(symbol);
            }
        }
    }

    /// Hypotheses, then classes. The rules for each read those before it.
    pub(super) fn declare_targets(&mut self) -> Vec<Symbol> {
        let mut hypotheses = vec![
            yes_no("febrile", false),
            yes_no("at risk", false),
            yes_no("exposed", false),
            yes_no("frail", true),
            ("colour", Kind::Words, None, words(&["red", "green", "blue"])),
            ("points", Kind::Amount, None, ints(&[0, 1, 2, 4])),
            ("load", Kind::Amount, Some(Type::Number(None, None)), ints(&[-1, 1, 3])),
            listed("grade", &["low", "medium", "high"]),
        ];
        let mut classes = vec![
            yes_no("measles", true),
            yes_no("flu", true),
            yes_no("mumps", true),
            listed("risk", &["low", "medium", "high"]),
            listed("referral", &["ward", "gp"]),
            set("advice", &["rest", "fluids", "stay home"]),
            ("dose", Kind::Amount, Some(Type::Number(Some(Value::int(0)), Some(Value::int(3)))), ints(&[0, 1, 3])),
        ];
        self.rng.shuffle(&mut hypotheses);
        self.rng.shuffle(&mut classes);
        hypotheses.truncate(self.pick(&[0, 1, 1, 2, 2, 3]));
        classes.truncate(self.pick(&[1, 2, 2, 3]));
        let mut targets = Vec::new();
        for shape in hypotheses {
            targets.push(self.declare(shape, Role::Hypothesis, false, None));
        }
        for shape in classes {
            let optional = shape.1 == Kind::Listed && self.chance(30);
            targets.push(self.declare(shape, Role::Class, optional, None));
        }
        targets
    }

    fn declare(&mut self, shape: Shape, role: Role, optional: bool, default: Option<Value>) -> Symbol {
        let (name, kind, ty, constants) = shape;
        self.base.declarations.extend(ty.map(|ty| Declaration { name, role, ty, optional, default }));
        Symbol { name, role, kind, constants, may_be_unknown: optional || kind == Kind::Set || role != Role::Finding }
    }
}

fn other_findings() -> Vec<Shape> {
    let int = |whole| Some(Value::int(whole));
    let day = |year, month, day| Value::Date(date(year, month, day));
    let leap_days = vec![day(2024, 2, 28), day(2024, 2, 29), day(2024, 3, 1)];
    let fever = Value::Number(Number::new(77, 2));
    vec![
        listed("stage", &["early", "late"]),
        listed("severity", &["low", "medium", "high"]),
        listed("site", &["only"]),
        set("signs", &["spots", "itch"]),
        ("doors", Kind::Listed, Some(Type::Listed(ints(&[2, 3, 5]))), ints(&[2, 3, 5])),
        ("visits", Kind::Amount, Some(Type::Int(int(0), int(3))), ints(&[0, 1, 2, 3])),
        ("shift", Kind::Amount, Some(Type::Int(int(-1), int(1))), ints(&[-1, 0, 1])),
        ("siblings", Kind::Amount, Some(Type::Int(int(0), int(2))), ints(&[0, 1, 2])),
        ("age", Kind::Measure, Some(Type::Int(int(0), None)), ints(&[0, 17, 18])),
        ("temp", Kind::Measure, Some(Type::Number(int(30), int(45))), vec![fever, Value::int(45)]),
        ("titre", Kind::Measure, Some(Type::Number(None, None)), ints(&[3, 4])),
        ("onset", Kind::Day, Some(Type::Date(Some(leap_days[0]), Some(leap_days[2]))), leap_days),
        ("born", Kind::Date, Some(Type::Date(None, None)), vec![day(1999, 12, 31), day(2000, 1, 1)]),
        ("city", Kind::Words, Some(Type::Text), words(&["Oslo", "São Paulo"])),
    ]
}

fn yes_no(name: Name, declared: bool) -> Shape {
    (name, Kind::YesNo, declared.then_some(Type::YesNo), vec![Value::FALSE, Value::TRUE])
}

fn listed(name: Name, values: &[Name]) -> Shape {
    (name, Kind::Listed, Some(Type::Listed(words(values))), words(values))
}

fn set(name: Name, values: &[Name]) -> Shape {
    (name, Kind::Set, Some(Type::Set(words(values))), words(values))
}

fn words(words: &[Name]) -> Vec<Value> {
    words.iter().copied().map(Value::Text).collect()
}

fn ints(numbers: &[i128]) -> Vec<Value> {
    numbers.iter().copied().map(Value::int).collect()
}
