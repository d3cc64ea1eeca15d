//! The AND/OR graph as people see it: a [`Scope`] of it becomes a [`Drawing`], which is marked and then written out.

mod drawing;
mod marks;
mod palette;
mod scope;
mod svg;
mod text;

pub use drawing::{Drawing, Node};
pub use scope::{Focus, Scope};
