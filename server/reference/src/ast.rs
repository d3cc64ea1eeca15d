//! The syntax tree of a rule base.

use crate::{Function, Number, Op, Value};

/// A name as it reads without backticks.
pub type Name = &'static str;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct RuleBase {
    /// A hypothesis needs none.
    pub declarations: Vec<Declaration>,
    pub rules: Vec<Rule>,
    /// Of hypotheses and classes, at most one each. That of a finding is in its declaration.
    pub defaults: Vec<Conclusion>,
    pub constraints: Vec<Claim>,
    pub assertions: Vec<Claim>,
}

/// An index into one of the lists of a [`RuleBase`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Statement {
    Declaration(usize),
    Rule(usize),
    Default(usize),
    Constraint(usize),
    Assertion(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Finding,
    Hypothesis,
    Class,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    YesNo,
    Listed(Vec<Value>),
    Set(Vec<Value>),
    Int(Option<Value>, Option<Value>),
    Number(Option<Value>, Option<Value>),
    Date(Option<Value>, Option<Value>),
    Text,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Declaration {
    pub name: Name,
    pub role: Role,
    pub ty: Type,
    pub optional: bool,
    /// Only for a finding.
    pub default: Option<Value>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    pub label: Option<String>,
    /// The rules of one `first` block are adjacent, and have the same number here.
    pub block: Option<usize>,
    pub condition: Cond,
    pub conclusions: Vec<Conclusion>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Conclusion {
    pub name: Name,
    pub value: Expr,
    pub cf: Option<Number>,
}

/// A constraint or an assertion.
#[derive(Clone, Debug, PartialEq)]
pub struct Claim {
    pub label: Option<String>,
    pub condition: Cond,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantifier {
    AtLeast,
    AtMost,
    Exactly,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Cond {
    Bool(bool),
    /// `x`, or `x = false`.
    Is(Name, bool),
    Compare(Expr, Op, Expr),
    /// `low <= x < high`.
    Chain(Value, Op, Expr, Op, Value),
    In(Expr, Vec<Value>),
    InRange(Expr, Value, Value),
    Known(Name),
    Cf(Name, Op, Number),
    Of(Quantifier, usize, Vec<Cond>),
    Not(Box<Cond>),
    And(Vec<Cond>),
    Or(Vec<Cond>),
    Implies(Box<[Cond; 2]>),
    Iff(Box<[Cond; 2]>),
    /// A use of a `let`, with what it stands for.
    Let(Name, Box<Cond>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    Const(Value),
    Name(Name),
    Apply(Function, Vec<Expr>),
    Count(Vec<Cond>),
    /// A use of a `let`, with what it stands for.
    Let(Name, Box<Expr>),
}

impl RuleBase {
    pub fn declaration(&self, name: &str) -> Option<&Declaration> {
        self.declarations.iter().find(|declaration| declaration.name == name)
    }

    pub fn role(&self, name: Name) -> Role {
        self.declaration(name).map_or(Role::Hypothesis, |declaration| declaration.role)
    }

    pub fn declared(&self, role: Role) -> impl Iterator<Item = &Declaration> + Clone {
        self.declarations.iter().filter(move |declaration| declaration.role == role)
    }

    pub fn is_set(&self, name: Name) -> bool {
        matches!(self.declaration(name), Some(Declaration { ty: Type::Set(_), .. }))
    }

    /// Those of all rules and defaults.
    pub fn conclusions(&self) -> impl Iterator<Item = &Conclusion> + Clone {
        self.rules.iter().flat_map(|rule| &rule.conclusions).chain(&self.defaults)
    }

    /// The rules before this one in its `first` block.
    pub fn earlier_in_block(&self, rule: usize) -> impl Iterator<Item = usize> {
        let block = self.rules[rule].block;
        (0..rule).filter(move |&earlier| block.is_some() && self.rules[earlier].block == block)
    }

    /// Every condition at any depth, also inside `let`, `count` and computed values, with its statement.
    pub fn all_conditions(&self) -> Vec<(Statement, &Cond)> {
        let rules = self.rules.iter().enumerate().map(|(i, rule)| (Statement::Rule(i), &rule.condition));
        let constraints = self.constraints.iter().enumerate().map(|(i, c)| (Statement::Constraint(i), &c.condition));
        let assertions = self.assertions.iter().enumerate().map(|(i, a)| (Statement::Assertion(i), &a.condition));
        let counted = self.values().flat_map(|(at, value)| value.counted().into_iter().map(move |cond| (at, cond)));
        let roots = rules.chain(constraints).chain(assertions).chain(counted);
        roots.flat_map(|(at, root)| root.descendants().into_iter().map(move |cond| (at, cond))).collect()
    }

    /// The value of every conclusion, with its statement.
    pub fn values(&self) -> impl Iterator<Item = (Statement, &Expr)> {
        let rules = self.rules.iter().enumerate();
        let of_rules = rules.flat_map(|(i, rule)| rule.conclusions.iter().map(move |c| (Statement::Rule(i), &c.value)));
        of_rules.chain(self.defaults.iter().enumerate().map(|(i, default)| (Statement::Default(i), &default.value)))
    }
}

impl Cond {
    /// The conditions that a connective joins. A `let` has none: it is written as one word.
    pub fn operands(&self) -> &[Cond] {
        match self {
            Self::Of(_, _, operands) | Self::And(operands) | Self::Or(operands) => operands,
            Self::Implies(pair) | Self::Iff(pair) => &pair[..],
            Self::Not(operand) => std::slice::from_ref(operand),
            _ => &[],
        }
    }

    pub fn operands_mut(&mut self) -> &mut [Cond] {
        match self {
            Self::Of(_, _, operands) | Self::And(operands) | Self::Or(operands) => operands,
            Self::Implies(pair) | Self::Iff(pair) => &mut pair[..],
            Self::Not(operand) => std::slice::from_mut(operand),
            _ => &mut [],
        }
    }

    /// The expressions that a comparison compares.
    pub fn sides(&self) -> Vec<&Expr> {
        match self {
            Self::Compare(left, _, right) => vec![left, right],
            Self::Chain(_, _, side, _, _) | Self::In(side, _) | Self::InRange(side, _, _) => vec![side],
            _ => Vec::new(),
        }
    }

    /// Itself and every condition under it, also inside `let` and `count`.
    pub fn descendants(&self) -> Vec<&Cond> {
        let children = match self {
            Self::Let(_, body) => vec![&**body],
            _ => self.operands().iter().chain(self.sides().into_iter().flat_map(Expr::counted)).collect(),
        };
        [self].into_iter().chain(children.into_iter().flat_map(Cond::descendants)).collect()
    }

    /// Every name that it reads, with repeats.
    pub fn names(&self) -> Vec<Name> {
        match self {
            Self::Is(name, _) | Self::Known(name) | Self::Cf(name, ..) => vec![name],
            Self::Let(_, body) => body.names(),
            _ => {
                let compared = self.sides().into_iter().flat_map(Expr::names);
                self.operands().iter().flat_map(Cond::names).chain(compared).collect()
            }
        }
    }
}

impl Expr {
    /// What it is once any `let` around it is expanded.
    pub fn expanded(&self) -> &Expr {
        match self {
            Self::Let(_, body) => body.expanded(),
            _ => self,
        }
    }

    /// The operands of its outermost `count`s.
    pub fn counted(&self) -> Vec<&Cond> {
        match self {
            Self::Const(_) | Self::Name(_) => Vec::new(),
            Self::Apply(_, operands) => operands.iter().flat_map(Expr::counted).collect(),
            Self::Count(conditions) => conditions.iter().collect(),
            Self::Let(_, body) => body.counted(),
        }
    }

    /// Every name that it reads, with repeats.
    pub fn names(&self) -> Vec<Name> {
        match self {
            Self::Const(_) => Vec::new(),
            Self::Name(name) => vec![name],
            Self::Apply(_, operands) => operands.iter().flat_map(Expr::names).collect(),
            Self::Count(conditions) => conditions.iter().flat_map(Cond::names).collect(),
            Self::Let(_, body) => body.names(),
        }
    }
}
