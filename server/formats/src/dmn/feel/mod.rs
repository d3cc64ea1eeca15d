//! FEEL, the expression language of DMN: its syntax and its meaning. Nothing here reaches outside its operands.

mod arithmetic;
mod ast;
mod builtins;
mod decimal;
mod machine;
mod parser;
mod policy;
mod print;
mod scanner;
mod unary_tests;
mod value;

pub use ast::{Entry, Expr, INPUT, Lambda, Loop, Operator};
pub use builtins::Builtin;
pub use machine::evaluate;
pub use parser::{MAX_DEPTH, parse};
pub use policy::{Aggregation, HitPolicy, Policy};
pub use scanner::{Names, first_word, normalize};
pub use unary_tests::parse_tests;
pub use value::{Kind, Val};
