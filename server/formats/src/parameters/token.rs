//! The words of constraints, however a format spells them.

use rulelens_model::{Comparison, Number};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    /// Of whole numbers, dropping the remainder.
    Divide,
    Remainder,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Token {
    Parameter(String),
    /// A parameter if one has this name, and otherwise a value.
    Word(String),
    Text(String),
    Number(Number),
    /// It is past the limit on numbers.
    HugeNumber,
    Compare(Comparison),
    Arithmetic(Operator),
    And,
    Or,
    Not,
    Implies,
    If,
    Then,
    Else,
    In,
    Like,
    /// Whether a parameter is at a negative value, or at a positive one.
    IsNegative(bool),
    Open,
    Close,
    OpenSet,
    CloseSet,
    Comma,
    Unknown,
}
