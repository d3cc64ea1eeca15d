//! A plain brute-force model of the rule language, and random rule bases, for tests.
//!
//! It shares no code with the product, and prefers being obviously right to being fast.

mod ast;
mod cases;
mod dependencies;
mod diagnose;
mod evaluate;
mod generate;
mod paths;
mod print;
mod shrink;
mod value;

pub use ast::{Claim, Conclusion, Cond, Declaration, Expr, Name, Quantifier, Role, Rule, RuleBase, Statement, Type};
pub use cases::Case;
pub use dependencies::Cycle;
pub use diagnose::{Fault, diagnose};
pub use evaluate::{Evaluator, Fact, Facts, Outcome, Status};
pub use generate::{Options, generate};
pub use paths::Paths;
pub use print::{Printed, print};
pub use shrink::shrink;
pub use value::{Date, Function, Number, Op, Value};
