//! What a format says about its rules that the rule language has no words for.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Code, Combining, ItemId, NameId};

#[derive(Clone, Debug, Default)]
pub struct Dialect {
    /// Checks that mean nothing in this format.
    pub silenced: Vec<Code>,
    /// Names that must have a value in every valid case, whatever their role and type.
    pub exhaustive: FxHashSet<NameId>,
    /// Names of which no two rules may fire together, even with equal values.
    pub unique: FxHashSet<NameId>,
    /// Yes/no findings that are declared to be a free choice wherever another, their parent, is true.
    pub optional_under: FxHashMap<NameId, NameId>,
    /// Rules and constraints that stand for the format's structure. They may be blamed, but are never judged.
    pub structural: FxHashSet<ItemId>,
    /// Present in a model that is only parameters and constraints.
    pub combining: Option<Combining>,
    /// Optional findings that a case may leave out, but that proofs and generated cases take to have a value.
    pub presumed_known: FxHashSet<NameId>,
    /// The conclusions of a rule are one result, so a rule has one contradiction however many of them differ.
    pub rules_clash_whole: bool,
    /// Another engine reports the firings by name, so rules that mean the same may still differ in their figures.
    pub rules_are_traced: bool,
    /// Names that only serve the format's structure, and are left out of the results that users see.
    pub internal: FxHashSet<NameId>,
}
