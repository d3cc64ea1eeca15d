//! The format-neutral rule base of RuleLens. Every format lowers into it, and every analysis reads only it.

mod base;
mod case;
mod change;
mod dependencies;
mod diagnostic;
mod expr;
mod function;
pub mod graph;
mod guards;
mod ids;
mod item;
mod message;
mod name;
mod number;
mod order;
mod source;
mod spelling;
mod value;
mod value_set;

pub use base::{Changes, RuleBase};
pub use case::{Given, Literal, Witness};
pub use change::{Change, Fix, NewTest};
pub use dependencies::{Vertex, VertexSet};
pub use diagnostic::{Code, Diagnostic, Related, Severity, Subject};
pub use expr::{Expr, Node, Nodes, Quantifier};
pub use function::{Comparison, ForeignFunction, Function, NumberTooLarge};
pub use ids::{Id, IdMap, ItemId, NameId, NodeId};
pub use item::{Block, Broken, Conclusion, Expectation, Item, ItemKind, Rule, Test};
pub use message::{Message, Piece};
pub use name::{Declaration, Role, Type};
pub use number::Number;
pub use order::Cycle;
pub use source::{Place, Source, Span, TextEdit};
pub use spelling::nearest;
pub use value::{Date, Text, Value};
pub use value_set::{Cut, ValueSet};
