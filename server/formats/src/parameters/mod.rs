//! What PICT and ACTS models share: parameters with listed values, groups of them, and constraints.

mod compare;
mod lower;
mod model;
mod parse;
mod piece;
mod token;

pub use model::ParameterModel;
pub(crate) use model::{Builder, Entry, Kind};
pub(crate) use piece::Piece;
pub(crate) use token::{Operator, Token};
