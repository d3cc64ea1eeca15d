//! What PICT and ACTS models share: parameters with listed values, groups of them, and constraints.

mod lower;
mod model;
mod parse;
mod token;

pub use model::ParameterModel;
pub(crate) use model::{Builder, Entry, Kind, Piece};
pub(crate) use token::{Operator, Token};
