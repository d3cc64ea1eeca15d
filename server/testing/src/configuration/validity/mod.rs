//! Which rows of levels are valid, in a form that can be asked millions of times.

mod domains;
mod finder;
mod flatten;
mod formula;
mod netlist;

pub use domains::Domains;
pub use finder::{Answer, Finder, Solver};
pub use formula::{Choice, Formula, Row, Term};
pub use netlist::{Netlist, Wire};
