//! What the graph and the "try a case" panel show.

mod cases;
mod form;
pub mod graph;
mod trial;

pub use cases::{NamedCase, case_named, named_cases};
pub use form::{Entries, Field, Form, entries_of};
pub use trial::{Concluded, Trial};
