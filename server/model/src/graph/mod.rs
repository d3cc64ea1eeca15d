//! Barr's AND/OR graph.
//!
//! [`Parts`] and [`Values`] read it off the live rule base, so there is nothing to patch after an edit, and
//! [`PathCounts`] remembers what an edit leaves alone. [`Graph`] lays all of it out for the jobs that walk it often.

mod comparison;
mod count;
mod layout;
mod overlap;
mod parts;
mod paths;
mod values;

pub use comparison::{Combinations, TooManyCombinations};
pub use count::Count;
pub use layout::{Edge, Graph, Link, Point, PointId, Size};
pub use overlap::{MAX_OVERLAP_CLASSES, Overlap, overlaps};
pub use parts::{Part, Parts, Shape};
pub use paths::{PathCounts, Target};
pub use values::Values;
