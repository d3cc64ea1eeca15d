//! Which rules are drawn. A neighbourhood costs what it holds, however large the rule base is.

use std::collections::VecDeque;

use itertools::Itertools;
use rulelens_model::{Item, ItemId, NameId, Role, RuleBase, suggestion};
use rustc_hash::FxHashSet;

use crate::Target;

/// What a neighbourhood is the neighbourhood of.
#[derive(Clone, Debug, Default)]
pub struct Focus {
    pub names: Vec<NameId>,
    /// It is drawn even where its names have too many rules to draw them all.
    pub rule: Option<ItemId>,
}

impl Focus {
    /// A name; a rule with what it concludes; or what any other statement tests.
    pub fn on(base: &RuleBase, target: Target) -> Option<Self> {
        let (mut names, rule) = match target {
            Target::Name(name) => (vec![name], None),
            Target::Item(id) | Target::Node(id, _) => match base.item(id).conclusions() {
                [] => (base.item(id).reads().unique().collect(), None),
                conclusions => (conclusions.iter().map(|it| it.name).unique().collect(), Some(id)),
            },
        };
        names.retain(|&name| has_node(base, name));
        (!names.is_empty()).then_some(Self { names, rule })
    }

    pub fn named(base: &RuleBase, texts: &[String]) -> Result<Self, String> {
        let find = |text: &String| {
            let is_used = |&name: &NameId| base.declaration(name).is_some() || !base.readers(name).is_empty();
            base.lookup(text).filter(is_used).ok_or_else(|| {
                let names = base.names().map(|(name, _)| &**base.text(name));
                format!("the rule base has no name `{text}`{}", suggestion(text, names))
            })
        };
        Ok(Self { names: texts.iter().map(find).try_collect()?, rule: None })
    }
}

pub struct Scope {
    /// Rules and defaults, as they stand in the source.
    pub(super) rules: Vec<ItemId>,
    /// Drawn with all their values, even if no rule mentions them.
    pub(super) names: Vec<NameId>,
    /// Some rules within reach were left out for want of room.
    pub is_cut: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Way {
    Upstream,
    Downstream,
}

impl Scope {
    pub fn whole(base: &RuleBase) -> Self {
        let names = [Role::Finding, Role::Class].into_iter().flat_map(|role| base.names_with_role(role)).collect();
        Self { rules: base.items_in_order(|item| is_drawn(base, item)), names, is_cut: false }
    }

    /// The whole graph if it has about `room` nodes or fewer, or else what is nearest to its first classes.
    pub fn overview(base: &RuleBase, room: usize) -> Self {
        let rules = base.items().map(|(_, item)| item).filter(|item| is_drawn(base, item));
        if rules.map(size).sum::<usize>() <= room && base.names().count() <= room {
            return Self::whole(base);
        }
        let names = base.names_with_role(Role::Class).into_iter().take(room.div_ceil(40)).collect();
        Self { is_cut: true, ..Self::around(base, &Focus { names, rule: None }, usize::MAX, room / 2) }
    }

    /// The rules up to `depth` steps before and after the focus, nearest first, until they make about `room` nodes.
    pub fn around(base: &RuleBase, focus: &Focus, depth: usize, mut room: usize) -> Self {
        let both_ways = |&name| [(name, Way::Upstream, 1), (name, Way::Downstream, 1)];
        let mut pending: VecDeque<_> = focus.names.iter().flat_map(both_ways).collect();
        let (mut rules, mut seen) = (FxHashSet::from_iter(focus.rule), FxHashSet::default());
        let mut is_cut = false;
        while let Some((name, way, step)) = pending.pop_front() {
            if step > depth || !seen.insert((name, way)) {
                continue;
            }
            // A name with thousands of rules must leave room for the others.
            let kept = if pending.is_empty() { 0 } else { room / 3 };
            for id in next_rules(base, name, way) {
                let item = base.item(id);
                if !rules.contains(&id) {
                    if room <= kept {
                        is_cut = true;
                        continue;
                    }
                    room = room.saturating_sub(size(item));
                    rules.insert(id);
                }
                match way {
                    Way::Upstream => pending.extend(item.reads().map(|name| (name, way, step + 1))),
                    Way::Downstream => pending.extend(item.conclusions().iter().map(|it| (it.name, way, step + 1))),
                }
            }
        }
        let rules = rules.into_iter().sorted_by_key(|&id| base.position(id)).collect();
        Self { rules, names: focus.names.clone(), is_cut }
    }
}

fn next_rules(base: &RuleBase, name: NameId, way: Way) -> Vec<ItemId> {
    match way {
        Way::Upstream => base.concluders(name).to_vec(),
        Way::Downstream => {
            let readers = base.readers(name).iter().copied().filter(|&id| is_drawn(base, base.item(id)));
            readers.sorted_by_key(|&id| base.position(id)).collect()
        }
    }
}

pub(super) fn is_drawn(base: &RuleBase, item: &Item) -> bool {
    item.conclusions().iter().any(|conclusion| has_node(base, conclusion.name))
}

/// A name that only serves a format's structure is drawn just where it links two rules.
pub(super) fn has_node(base: &RuleBase, name: NameId) -> bool {
    let is_rule = |&id: &ItemId| !base.item(id).conclusions().is_empty();
    !base.dialect.internal.contains(&name) || base.readers(name).iter().any(is_rule)
}

/// About as many as the nodes that it adds.
fn size(item: &Item) -> usize {
    item.nodes.len()
}
