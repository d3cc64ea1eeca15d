//! Expressions. Boxed expressions and table cells take the same form as written FEEL.

use std::sync::Arc;

use rulelens_model::{Comparison, NameId, Span, Text};

use super::{Builtin, Kind, Policy, Val};
use crate::dmn::table::Table;

/// What a cell calls the value of its column.
pub const INPUT: &str = "?";

#[derive(Clone)]
pub enum Expr {
    Literal(Val),
    Name(Text),
    Path(Box<Expr>, Text),
    Filter(Box<[Expr; 2]>),
    Call(Box<Expr>, Vec<(Option<Text>, Expr)>),
    Negate(Box<Expr>),
    Arithmetic(Operator, Box<[Expr; 2]>),
    Compare(Comparison, Box<[Expr; 2]>),
    /// The first is the second, or a member of it. Where only the second is yes/no, that is the answer.
    Matches(Box<[Expr; 2]>),
    And(Vec<Expr>),
    Or(Vec<Expr>),
    Not(Box<Expr>),
    InstanceOf(Box<Expr>, Text),
    /// Conditions with their results, and the result when none is true.
    If(Vec<[Expr; 2]>, Box<Expr>),
    Loop(Loop, Vec<(Text, Expr)>, Box<Expr>),
    /// The whole numbers that `for i in a..b` goes through.
    Steps(Box<[Expr; 2]>),
    List(Vec<Expr>),
    /// The values that compare so with each end.
    Range(Vec<(Comparison, Expr)>),
    /// Each entry sees those before it. Without a result, the entries are the value.
    Context(Vec<Entry>, Option<Box<Expr>>),
    Function(Arc<Lambda>),
    Table(Arc<Table>),
    /// A table's result, from the list of its rows' outputs (null for a row that does not match) and its default.
    Hits(Arc<Policy>, Box<[Expr; 2]>),
    /// Text that is not FEEL, or that calls something which is not in the model.
    Unknown(Text),

    // What names resolve to.
    Builtin(&'static Builtin, Vec<Expr>),
    /// A name of the rule base.
    Operand(NameId, Text),
    /// A path into the data that a case gives, before it is known how far the path goes.
    Input(Text),
    /// Members that stand for one value, which is null when they all are if the flag says so.
    Record(Vec<(Text, Expr)>, bool),
    /// A member of the item being filtered, if it has one of this name.
    MemberOr(Text, Box<Expr>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Loop {
    For,
    Some,
    Every,
}

#[derive(Clone)]
pub struct Entry {
    pub name: Text,
    /// Only an entry of a boxed context has a place of its own.
    pub span: Option<Span>,
    pub value: Expr,
}

#[derive(Clone)]
pub struct Lambda {
    /// By which it may call itself.
    pub name: Option<Text>,
    pub parameters: Vec<Text>,
    pub body: Expr,
}

/// Lists the operands once, for shared and for mutable access.
macro_rules! operands {
    ($expr:expr, $iter:ident, $lambda:expr, $($borrow:tt)+) => {
        match $expr {
            Expr::Literal(_) | Expr::Name(_) | Expr::Table(_) | Expr::Unknown(_) => Vec::new(),
            Expr::Operand(..) | Expr::Input(_) => Vec::new(),
            Expr::Path(one, _) | Expr::InstanceOf(one, _) | Expr::MemberOr(_, one) => vec![$($borrow)+ **one],
            Expr::Negate(one) | Expr::Not(one) => vec![$($borrow)+ **one],
            Expr::Filter(pair) | Expr::Matches(pair) | Expr::Steps(pair) => pair.$iter().collect(),
            Expr::Arithmetic(_, pair) | Expr::Compare(_, pair) | Expr::Hits(_, pair) => pair.$iter().collect(),
            Expr::And(all) | Expr::Or(all) | Expr::List(all) | Expr::Builtin(_, all) => all.$iter().collect(),
            Expr::Call(callee, all) => [$($borrow)+ **callee].into_iter().chain(all.$iter().map(|(_, it)| it)).collect(),
            Expr::If(arms, last) => arms.$iter().flatten().chain([$($borrow)+ **last]).collect(),
            Expr::Loop(_, all, body) => all.$iter().map(|(_, it)| it).chain([$($borrow)+ **body]).collect(),
            Expr::Range(ends) => ends.$iter().map(|(_, end)| end).collect(),
            Expr::Record(members, _) => members.$iter().map(|(_, member)| member).collect(),
            Expr::Context(entries, result) => {
                let values = entries.$iter().map(|entry| $($borrow)+ entry.value);
                values.chain(result.$iter().map(|result| $($borrow)+ **result)).collect()
            }
            Expr::Function(lambda) => vec![$($borrow)+ $lambda(lambda).body],
        }
    };
}

impl Expr {
    pub const NULL: Self = Self::Literal(Val::Null);

    pub fn compare(comparison: Comparison, left: Self, right: Self) -> Self {
        Self::Compare(comparison, Box::new([left, right]))
    }

    /// `result`, in which `name` stands for `value`.
    pub fn with(name: Text, value: Self, result: Self) -> Self {
        Self::Context(vec![Entry { name, span: None, value }], Some(Box::new(result)))
    }

    pub fn operands(&self) -> Vec<&Self> {
        operands!(self, iter, Arc::as_ref, &)
    }

    pub fn operands_mut(&mut self) -> Vec<&mut Self> {
        operands!(self, iter_mut, Arc::make_mut, &mut)
    }

    /// Itself and all that it is made of, from left to right. A table counts as one part.
    pub fn parts(&self) -> impl Iterator<Item = &Self> {
        let (mut first, mut pending) = (Some(self), Vec::new());
        std::iter::from_fn(move || {
            let next = first.take().or_else(|| pending.pop())?;
            pending.extend(next.operands().into_iter().rev());
            Some(next)
        })
    }

    pub fn mentions(&self, name: &str) -> bool {
        self.parts().any(|part| matches!(part, Self::Name(own) if **own == *name))
    }

    /// The name, if it is a cell's test that consists of just one.
    pub fn lone_word(&self) -> Option<&Text> {
        match self {
            Self::Matches(pair) if let [Self::Name(input), Self::Name(word)] = &**pair => {
                (**input == *INPUT).then_some(word)
            }
            _ => None,
        }
    }

    pub fn as_table(&self) -> Option<&Arc<Table>> {
        if let Self::Table(table) = self { Some(table) } else { None }
    }

    pub fn as_literal(&self) -> Option<&Val> {
        match self {
            Self::Literal(value) => Some(value),
            _ => None,
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Literal(Val::Null))
    }

    /// Whether its form alone shows that it is true, false or null.
    pub fn is_condition(&self) -> bool {
        match self {
            Self::Compare(..) | Self::Matches(_) | Self::And(_) | Self::Or(_) | Self::Not(_) => true,
            Self::InstanceOf(..) | Self::Loop(Loop::Some | Loop::Every, ..) => true,
            Self::Builtin(builtin, _) => builtin.result == Some(Kind::Boolean),
            Self::Call(callee, _) => {
                matches!(&**callee, Self::Name(name) if Builtin::named(name).is_some_and(|it| it.result == Some(Kind::Boolean)))
            }
            _ => false,
        }
    }
}
