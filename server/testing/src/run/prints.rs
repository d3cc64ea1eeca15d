//! Fingerprints of what statements mean, whatever their place and layout, together with all that they depend on.

use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};

use itertools::Itertools;
use rulelens_model::{Changes, Conclusion, Expectation, Expr, IdMap, Item, ItemKind, NameId, NodeId, RuleBase, Vertex};
use rustc_hash::FxHashMap;

pub type Print = u64;

/// Stands for every print that a run has never seen. What depends on one has it too, so after the first keystroke
/// in a rule the later ones change no print, and cost nothing.
const UNSEEN: Print = 0;

#[derive(Clone, Default)]
pub struct Prints {
    of: IdMap<Vertex, Print>,
    /// How many vertices have each print.
    holders: FxHashMap<Print, u32>,
    constraints: FxHashMap<Vertex, Print>,
}

impl Prints {
    /// `is_seen` says whether a run knows a print.
    pub fn new(base: &RuleBase, is_seen: impl Fn(Print) -> bool) -> Self {
        let mut prints = Self::default();
        let mut leaders: Vec<Vertex> = base.vertices().filter(|&vertex| base.leader(vertex) == vertex).collect();
        leaders.sort_by_cached_key(|&leader| base.rank(leader));
        let mut digest = Digest::default();
        for leader in leaders {
            prints.work_out(base, leader, &mut digest, &is_seen);
        }
        prints
    }

    pub fn update(&mut self, base: &RuleBase, changes: &Changes, is_seen: impl Fn(Print) -> bool) {
        let entry = |vertex| (base.rank(vertex), base.leader(vertex));
        let mut queue: BTreeSet<_> = changes.sources.iter().chain(&changes.recycled).copied().map(entry).collect();
        // A name that comes or goes may have no print either way, yet changes what its readers mean.
        queue.extend(changes.declarations.iter().flat_map(|&name| base.outputs(Vertex::Name(name))).map(entry));
        let mut digest = Digest::default();
        while let Some((_, leader)) = queue.pop_first() {
            if self.work_out(base, leader, &mut digest, &is_seen) {
                let outputs = base.members(&leader).iter().flat_map(|&member| base.outputs(member));
                queue.extend(outputs.map(entry).filter(|&(_, next)| next != leader));
            }
        }
    }

    /// `None` if it, or something that it depends on, is not as the run saw it.
    pub fn of(&self, vertex: Vertex) -> Option<Print> {
        Some(self.of[vertex]).filter(|&print| print != UNSEEN)
    }

    /// Whether something in the rule base has this print now.
    pub fn has(&self, print: Print) -> bool {
        self.holders.contains_key(&print)
    }

    /// The prints of the constraints, ascending.
    pub fn of_constraints(&self) -> Vec<Print> {
        self.constraints.values().copied().sorted_unstable().collect()
    }

    /// Says whether any print changed.
    fn work_out(
        &mut self,
        base: &RuleBase,
        leader: Vertex,
        digest: &mut Digest,
        is_seen: impl Fn(Print) -> bool,
    ) -> bool {
        let members = base.members(&leader);
        let inputs = members.iter().flat_map(|&member| base.inputs(member));
        let outside = inputs.filter(|&input| base.leader(input) != leader && exists(base, input));
        // Sums, so that the order of rules does not count.
        let mut shared = outside.into_iter().try_fold(0, |sum: Print, input| Some(sum.wrapping_add(self.of(input)?)));
        if members.len() > 1 {
            shared =
                shared.map(|sum| members.iter().fold(sum, |sum, &it| sum.wrapping_add(digest.vertex(base, it, 0))));
        }
        let mut has_changed = false;
        for &member in members {
            let print = shared.filter(|_| exists(base, member)).map(|shared| digest.vertex(base, member, shared));
            has_changed |= self.set(base, member, print.filter(|&print| is_seen(print)).unwrap_or(UNSEEN));
        }
        has_changed
    }

    fn set(&mut self, base: &RuleBase, vertex: Vertex, print: Print) -> bool {
        self.constraints.remove(&vertex);
        if vertex.as_item().and_then(|id| base.get(id)).is_some_and(Item::constrains) {
            self.constraints.insert(vertex, print);
        }
        let before = std::mem::replace(&mut self.of[vertex], print);
        if print != UNSEEN {
            *self.holders.entry(print).or_default() += 1;
        }
        if let Some(holders) = self.holders.get_mut(&before) {
            *holders -= 1;
            if *holders == 0 {
                self.holders.remove(&before);
            }
        }
        before != print
    }
}

fn exists(base: &RuleBase, vertex: Vertex) -> bool {
    match vertex {
        Vertex::Name(name) => base.declaration(name).is_some(),
        Vertex::Item(id) => base.get(id).is_some(),
    }
}

/// What an edited rule may still be known by, most telling first: its name, its own text, its condition, its conclusions.
pub(super) fn traits(base: &RuleBase, item: &Item) -> [Option<u32>; 4] {
    let mut digest = Digest::default();
    item.label.hash(&mut digest);
    let label = digest.take();
    item.condition().into_iter().for_each(|condition| digest.expression(base, item, condition));
    let condition = digest.take();
    item.conclusions().iter().for_each(|conclusion| digest.conclusion(base, item, conclusion));
    let conclusions = digest.take();
    let traits = [
        item.label.as_ref().map(|_| label),
        Some(condition ^ conclusions),
        item.condition().map(|_| condition),
        Some(conclusions),
    ];
    traits.map(|print| print.map(|print| print as u32))
}

#[derive(Default)]
struct Digest(Vec<u8>);

impl Hasher for Digest {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        xxhash_rust::xxh3::xxh3_64(&self.0)
    }
}

impl Digest {
    fn take(&mut self) -> Print {
        let print = self.finish();
        self.0.clear();
        print
    }

    fn vertex(&mut self, base: &RuleBase, vertex: Vertex, dependencies: Print) -> Print {
        dependencies.hash(self);
        match vertex {
            Vertex::Name(name) => self.name(base, name),
            Vertex::Item(id) => self.item(base, base.item(id)),
        }
        self.take()
    }

    fn name(&mut self, base: &RuleBase, name: NameId) {
        let meaning = base.declaration(name).map(|it| (it.role, &it.ty, it.optional, it.is_set, &it.default));
        (base.text(name), meaning).hash(self);
    }

    fn item(&mut self, base: &RuleBase, item: &Item) {
        (item.noun(), item.follows().is_some()).hash(self);
        item.label.iter().filter(|_| base.dialect.rules_are_traced).for_each(|label| label.hash(self));
        item.condition().into_iter().for_each(|condition| self.expression(base, item, condition));
        item.conclusions().iter().for_each(|conclusion| self.conclusion(base, item, conclusion));
        match &item.kind {
            ItemKind::Test(test) => {
                (&item.label, std::mem::discriminant(&test.expectation)).hash(self);
                for given in &test.given {
                    self.name(base, given.name);
                    given.values.hash(self);
                }
                if let Expectation::Holds(condition) = test.expectation {
                    self.expression(base, item, condition);
                }
            }
            ItemKind::Suitability { require, suits } => {
                item.label.hash(self);
                suits.iter().chain([require]).for_each(|&condition| self.expression(base, item, condition));
            }
            ItemKind::Cases(path) => path.hash(self),
            _ => {}
        }
    }

    fn conclusion(&mut self, base: &RuleBase, item: &Item, conclusion: &Conclusion) {
        (base.text(conclusion.name), &conclusion.certainty).hash(self);
        self.expression(base, item, conclusion.value);
    }

    fn expression(&mut self, base: &RuleBase, item: &Item, root: NodeId) {
        for (_, node) in item.nodes.subtree(root) {
            let expr = &node.expr;
            (std::mem::discriminant(expr), expr.operands().len(), expr.name().map(|name| base.text(name))).hash(self);
            match expr {
                Expr::Bool(flag) | Expr::Compound { all: flag, .. } => flag.hash(self),
                Expr::Test(_, set) => set.hash(self),
                Expr::Certainty(_, comparison, bound) => (comparison, bound).hash(self),
                Expr::Holds(function, _) | Expr::Apply(function, _) => function.hash(self),
                Expr::Quantified(quantifier, bound, _) => (quantifier, bound).hash(self),
                Expr::Constant(value) => value.hash(self),
                _ => {}
            }
        }
    }
}
