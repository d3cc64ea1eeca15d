//! A feature model as a rule base: each feature is a yes/no finding, and all else is constraints.

mod aggregate;
mod builtin;
mod constraint;
mod resolve;
mod tree;

use itertools::Itertools;
use rulelens_model::{Code, Diagnostic, Expr, Item, ItemId, NameId, RuleBase, ValueSet};
use rustc_hash::{FxHashMap, FxHashSet};

use super::compose::Composition;

/// A feature that no constraint mentions is in order, and one that every product has is shown in hover only.
const NO_FAULT: [Code; 2] = [Code::UnusedFinding, Code::ForcedValue];
const RESTING_ON_THE_TREE: [Code; 4] =
    [Code::DeadValue, Code::FalseOptional, Code::NoValidCase, Code::RedundantConstraint];

pub struct Lowered {
    pub base: RuleBase,
    pub errors: Vec<Diagnostic>,
    /// The constraints that stand on lines of their own.
    pub removable: FxHashSet<ItemId>,
}

struct Lowering<'a> {
    whole: &'a Composition,
    base: RuleBase,
    /// By the index of the feature.
    names: Vec<NameId>,
    by_name: FxHashMap<&'a str, usize>,
    /// The features that have each attribute.
    holders: FxHashMap<&'a str, Vec<usize>>,
    errors: Vec<Diagnostic>,
    removable: FxHashSet<ItemId>,
    item_count: u64,
    /// The attributes that `sum` and `avg` have been written out to.
    summands: usize,
    is_tree_broken: bool,
}

pub fn lower(whole: &Composition) -> Lowered {
    let mut lowering = Lowering {
        whole,
        base: RuleBase::default(),
        names: Vec::new(),
        by_name: FxHashMap::default(),
        holders: FxHashMap::default(),
        errors: whole.errors.clone(),
        removable: FxHashSet::default(),
        item_count: 0,
        summands: 0,
        is_tree_broken: whole.is_tree_broken,
    };
    lowering.declare_features();
    let uses = whole.instances.iter().counts_by(|instance| instance.document);
    let written = whole.instances.iter().rev().flat_map(|instance| {
        whole.documents[instance.document].constraints.iter().map(move |constraint| (instance, constraint))
    });
    let mut items = written.clone().map(|(instance, it)| lowering.constraint(it, &instance.prefix)).collect_vec();
    // The refusal does not wait for proofs about the sums that came before it.
    if lowering.summands > aggregate::MAX_SUMMANDS {
        items.clear();
    }
    for (item, (instance, constraint)) in items.into_iter().zip(written) {
        let id = lowering.insert(item);
        // What is redundant in one use of a file may be needed in another.
        if uses[&instance.document] > 1 {
            lowering.base.dialect.structural.insert(id);
        } else if !constraint.is_attribute {
            lowering.removable.insert(id);
        }
    }
    // The tree comes last so that the written constraints lead every list of what is to blame.
    lowering.add_tree();
    let Lowering { mut base, errors, removable, is_tree_broken, .. } = lowering;
    base.dialect.silenced.extend(NO_FAULT);
    base.dialect.silenced.extend(RESTING_ON_THE_TREE.iter().filter(|_| is_tree_broken));
    base.commit();
    Lowered { base, errors: errors.into_iter().unique_by(|error| (error.code, error.span)).collect(), removable }
}

impl Lowering<'_> {
    fn insert(&mut self, item: Item) -> ItemId {
        self.item_count += 1;
        self.base.insert(item, self.item_count)
    }

    fn selected(&self, feature: usize) -> Expr {
        Expr::Test(self.names[feature], ValueSet::TRUE)
    }
}
