//! What a model for combinatorial testing says about how its findings are to be combined.

use rustc_hash::FxHashMap;

use crate::{NameId, Text};

#[derive(Clone, Debug, Default)]
pub struct Combining {
    pub groups: Vec<Group>,
    /// For each finding, one entry for each of its listed values, in their order.
    pub values: FxHashMap<NameId, Vec<ValueNotes>>,
}

/// Findings that are combined at a higher strength than the rest.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Group {
    pub findings: Vec<NameId>,
    pub strength: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ValueNotes {
    /// As the model writes it, then its aliases. Generated rows take them in turn, and a table may hold any.
    pub spellings: Vec<Text>,
    /// How strongly it is preferred where the choice does not matter.
    pub weight: u32,
    /// The system under test should reject it, which hides whatever else its row holds.
    pub is_negative: bool,
}
