use itertools::Itertools;
use rulelens_engine::{Evaluator, Facts, Focus, Logic, Omission, Omissions, Overlay, View};
use rulelens_logic::{And, Holds, Not, Question, Verdict};
use rulelens_model::{
    Block, Change, Code, Conclusion, Diagnostic, Item, ItemId, ItemKind, Message, Related, RuleBase, Vertex, message,
};

use super::undecided;
use crate::context::{Context, DeadRules, is_impossible};
use crate::crowd::{are_apart, bounds, is_large};
use crate::wording::{fix, on_item, related};

crate::page::define! {
    /// The rule can fire, but removing it changes no result: whenever it fires, other rules or a default give the same
    /// values with at least its certainty. The message says whether it is a duplicate of one rule, subsumed by a wider one,
    /// or covered by several together.
    ///
    /// Of two duplicates only the later is reported, and removing all that are reported is safe. `--fix` does that.
    ///
    /// ## Bad
    ///
    /// ```rulebase
    /// finding age: int 0..120
    /// finding student
    /// class discount
    /// rule young: if age < 26 then discount
    /// rule pupil: if student and age < 18 then discount
    /// ```
    ///
    /// ## Good
    ///
    /// ```rulebase
    /// finding age: int 0..120
    /// finding student
    /// class discount
    /// rule young: if age < 26 then discount
    /// rule studying: if student then discount
    /// ```
    PAGE
}

/// Leaving the rule out changes a value or its certainty.
struct Matters<'a> {
    rule: ItemId,
    /// What that could change directly, each after all that it depends on.
    reach: &'a [Vertex],
}

impl Question for Matters<'_> {
    fn ask<L: Logic>(&self, evaluator: &mut Evaluator<L>, view: View, facts: &dyn Facts<L>) -> L::Bit {
        let mut without = Overlay::on(facts);
        let mut differences = Vec::new();
        for vertex in self.reach {
            evaluator.settle(view.trying(Omission::Item(self.rule)), &mut without, *vertex);
            for name in view.base.members(vertex).iter().filter_map(|member| member.as_name()) {
                let (with, without) = (facts.column(name), without.column(name));
                differences
                    .extend([with.exceeds(&mut evaluator.logic, without), without.exceeds(&mut evaluator.logic, with)]);
            }
        }
        let differs = evaluator.logic.any(differences);
        evaluator.logic.and(facts.outcome(self.rule).holds, differs)
    }
}

pub(crate) fn check(context: Context, rule: ItemId, omitted: &mut Omissions, found: &mut Vec<Diagnostic>) {
    let Context { base, .. } = context;
    // Where no two rules may match together, a redundant one is reported as an overlap.
    if base.item(rule).conclusions().iter().any(|given| base.dialect.unique.contains(&given.name)) {
        return;
    }
    let focus = context.crowds.focus(base, rule, |_| false);
    let view = View::from(base).omitting(omitted).focused(focus.as_ref());
    let reach = reach(view, rule);
    if !reach.iter().all(|&vertex| context.is_tractable(vertex)) {
        return;
    }
    let question = Matters { rule, reach: &reach };
    let roots = reach.iter().copied().sorted_by_key(|&vertex| base.vertex_position(vertex)).collect_vec();
    let nothing = Omissions::default();
    let mut inquiry = context.inquire_of_redundancy(view, roots.clone(), rule);
    // Among very many rules for a name, one that stands in is far cheaper to find than a proof that involves them all.
    let is_on_cycle = reach.iter().any(|&vertex| base.cycle(vertex).is_some());
    let is_plain = !is_on_cycle && base.item(rule).as_rule().is_some_and(|rule| rule.block == Block::Outside);
    let is_crowded = focus.is_none() && base.item(rule).conclusions().iter().any(|given| is_large(base, given.name));
    let stand_in = (is_plain && is_crowded).then(|| one_stand_in(context, view, rule)).flatten();
    if stand_in.is_none()
        && !is_impossible(inquiry.possible(&question), found, || undecided::item(base, rule, "is needed"))
    {
        return;
    }
    // Of two duplicates in a block the later is dead, and that does not make the earlier redundant.
    let dead = reach.iter().filter_map(|vertex| vertex.as_item()).filter(|later| context.dead.contains_key(later));
    let dead = dead.filter(|&later| base.item(later).follows().is_some()).map(Omission::Item).collect_vec();
    if !dead.is_empty() {
        let omitted = omitted.iter().copied().chain(dead).collect();
        if context.inquire_of_redundancy(view.omitting(&omitted), roots.clone(), rule).possible(&question)
            != Verdict::Impossible
        {
            return;
        }
    }
    if may_preempt_broken_rule(base, rule) {
        return;
    }
    // An earlier removal can let a rule of a block, or a default, step in. The fix must be safe without that too.
    let mut others = reach.iter().filter_map(|vertex| vertex.as_name()).flat_map(|name| view.concluders(name));
    let can_step_in = |&other: &ItemId| base.item(other).as_rule().is_none_or(|rule| rule.block != Block::Outside);
    if !omitted.is_empty() && (is_on_cycle || others.any(can_step_in)) {
        inquiry = context.inquire_of_redundancy(view.omitting(&nothing), roots, rule);
        if inquiry.possible(&question) != Verdict::Impossible {
            return;
        }
    }
    let context = Context { dead: &DeadRules::default(), ..context };
    let grounds = stand_in
        .or_else(|| one_stand_in(context, view, rule))
        .unwrap_or_else(|| several_stand_ins(context, view, rule, inquiry.blame(&question)));
    found.push(report(base, rule, grounds));
    drop(inquiry);
    omitted.insert(Omission::Item(rule));
}

/// Whether one of the likeliest earlier rules stands in for a rule outside any block or cycle. It asks nothing of
/// the name, so it is quick however many rules that has.
pub(crate) fn glance(context: Context, rule: ItemId) -> Option<Diagnostic> {
    const LIKELIEST: usize = 16;
    let (base, item) = (context.base, context.base.item(rule));
    let name = item.conclusions().first().filter(|_| context.wants(Code::RedundantRule) && context.may_cut(rule))?.name;
    let earlier = base.concluders(name).iter().copied().take_while(|&other| other != rule);
    let own = bounds(base, item, |_| false);
    let likely = earlier.filter(|&other| {
        may_stand_in(context, other, rule) && !are_apart(&own, &bounds(base, base.item(other), |_| false))
    });
    let concluders = [(name, likely.take(LIKELIEST).collect())].into_iter().collect();
    let focus = Focus { concluders, ..Focus::default() };
    Some(report(base, rule, one_stand_in(context, View::from(base).focused(Some(&focus)), rule)?))
}

fn report(base: &RuleBase, rule: ItemId, (reason, related): (Message, Vec<Related>)) -> Diagnostic {
    let fixes = vec![fix("Remove the redundant rule", Change::RemoveItem(rule), true)];
    Diagnostic { related, fixes, ..on_item(base, Code::RedundantRule, rule, message![rule, reason]) }
}

/// Whether it gives all that the rule gives, and fires with it in every case of the pool.
fn may_stand_in(context: Context, other: ItemId, rule: ItemId) -> bool {
    let Context { base, prover, .. } = context;
    (prover.signature(rule) & !prover.signature(other)).is_empty()
        && base.item(other).as_rule().is_some()
        && gives_all(base.item(other), base.item(rule))
}

/// The rule, those after it in its block, and what all these conclude.
fn reach(view: View, rule: ItemId) -> Vec<Vertex> {
    let base = view.base;
    let rules = std::iter::successors(Some(rule), |&previous| view.follower(previous));
    let names = rules.clone().flat_map(|id| base.item(id).conclusions()).map(|given| Vertex::Name(given.name));
    let mut reach = rules.map(Vertex::Item).chain(names).map(|vertex| base.leader(vertex)).collect_vec();
    reach.sort_by_key(|&vertex| (base.rank(vertex), vertex));
    reach.dedup();
    reach
}

/// For each broken statement, the nearest rule of a block before it. No dependency ties the two, so whenever the
/// statement comes or goes, that block must be judged again.
pub(crate) fn rules_before_broken(base: &RuleBase) -> Vec<ItemId> {
    let broken = base.items_in_order(|item| matches!(item.kind, ItemKind::Broken(_)));
    if broken.is_empty() {
        return Vec::new();
    }
    let in_blocks = base.items_in_order(|item| item.as_rule().is_some_and(|rule| rule.block != Block::Outside));
    let before = |id| in_blocks[..in_blocks.partition_point(|&rule| base.position(rule) < base.position(id))].last();
    broken.into_iter().filter_map(before).copied().dedup().collect()
}

/// Whether a broken statement stands among the later rules of its block, or right after them.
fn may_preempt_broken_rule(base: &RuleBase, rule: ItemId) -> bool {
    if base.item(rule).as_rule().is_none_or(|rule| rule.block == Block::Outside) {
        return false;
    }
    let last = std::iter::successors(Some(rule), |&previous| base.follower(previous)).last().unwrap_or(rule);
    let later = || base.items().filter(|(id, _)| base.position(*id) > base.position(rule));
    let is_broken = |item: &Item| matches!(item.kind, ItemKind::Broken(_));
    let sound = later().filter(|(_, item)| !is_broken(item)).map(|(id, _)| base.position(id));
    let end = sound.filter(|&position| position > base.position(last)).min().unwrap_or(u64::MAX);
    later().any(|(id, item)| is_broken(item) && base.position(id) < end)
}

/// A single rule that fires whenever this one does, and gives all that it gives. A duplicate is preferred.
fn one_stand_in(context: Context, view: View, rule: ItemId) -> Option<(Message, Vec<Related>)> {
    let base = view.base;
    let item = base.item(rule);
    // What is said of the pair must be true of the rules as they are written.
    let nothing = Omissions::default();
    let written = view.omitting(&nothing);
    let inquire =
        |view, other| context.inquire_of_redundancy(view, vec![Vertex::Item(rule), Vertex::Item(other)], rule);
    let without = |one, other| And(Holds(one), Not(Holds(other)));
    let others = view.concluders(item.conclusions().first()?.name).iter().copied();
    let others = others
        .filter(|&other| other != rule && may_stand_in(context, other, rule) && !view.omits(Omission::Item(other)));
    let wider = others
        .filter(|&other| inquire(written, other).possible(&without(rule, other)) == Verdict::Impossible)
        .take(4)
        .collect_vec();
    // The focus holds only where this rule matches.
    let is_duplicate = |other: &ItemId| {
        gives_all(item, base.item(*other))
            && inquire(written.focused(None), *other).possible(&without(*other, rule)) == Verdict::Impossible
    };
    let (other, reason) = match wider.iter().copied().find(is_duplicate) {
        Some(other) => (other, message![" is a duplicate of ", other]),
        None => (*wider.first()?, message![" is subsumed by ", wider[0], ", which fires whenever it does"]),
    };
    let blamed =
        inquire(written, other).blame(&without(rule, other)).into_iter().filter(|&id| id != other).collect_vec();
    let stand_in = related(base, other, message![other, " already concludes this"]);
    Some((reason, [stand_in].into_iter().chain(context.reasons(&blamed)).collect()))
}

fn several_stand_ins(context: Context, view: View, rule: ItemId, blamed: Vec<ItemId>) -> (Message, Vec<Related>) {
    let base = view.base;
    let is_stand_in = |other: &ItemId| shares_name(base.item(rule), base.item(*other));
    let mut stand_ins = blamed.iter().copied().filter(is_stand_in).collect_vec();
    let others = base.item(rule).conclusions().iter().flat_map(|given| view.concluders(given.name)).copied();
    let others = others.filter(|&other| other != rule && !blamed.contains(&other)).unique();
    let (rules, defaults): (Vec<ItemId>, Vec<ItemId>) = others.partition(|&other| base.item(other).as_rule().is_some());
    // A rule that bears on the others may stand in unblamed: when it does not fire, that changes which of them do.
    let is_on_cycle = |given: &Conclusion| base.cycle(Vertex::Name(given.name)).is_some();
    let is_on_cycle = base.item(rule).conclusions().iter().any(is_on_cycle);
    let bears_on_others = |&other: &ItemId| {
        let item = base.item(other);
        let has_more_effects = item.conclusions().len() > 1 || base.follower(other).is_some();
        is_on_cycle || has_more_effects && conclusions_given(item, base.item(rule)).contains(&true)
    };
    let needs_its_own_result = stand_ins.is_empty() && base.cycle(Vertex::Item(rule)).is_some();
    stand_ins.extend(rules.into_iter().filter(bears_on_others).filter(|_| !needs_its_own_result));
    let may_step_in = |default: &Item| {
        let is_computed = |item: &Item| item.conclusions().iter().any(|given| item.constant(given).is_none());
        is_computed(default)
            || is_computed(base.item(rule))
            || conclusions_given(default, base.item(rule)).contains(&true)
    };
    stand_ins.extend(defaults.into_iter().filter(|&default| may_step_in(base.item(default))));
    let reason = match stand_ins.as_slice() {
        [] if needs_its_own_result => " is redundant: it concludes only what it already needs to fire".into(),
        [] => " is redundant: removing it changes no result".into(),
        _ => message![
            " is covered by ",
            Message::list(stand_ins.iter().copied()),
            if stand_ins.len() == 1 { ", which gives" } else { ", which between them give" },
            " the same result"
        ],
    };
    (reason, context.reasons(&stand_ins.into_iter().chain(blamed).unique().collect_vec()))
}

fn shares_name(one: &Item, other: &Item) -> bool {
    one.conclusions().iter().any(|given| other.conclusions().iter().any(|theirs| theirs.name == given.name))
}

fn gives_all(wider: &Item, rule: &Item) -> bool {
    conclusions_given(wider, rule).all(|is_given| is_given)
}

/// For each conclusion of `rule`, whether `wider` has one that is written alike and is as certain.
fn conclusions_given(wider: &Item, rule: &Item) -> impl Iterator<Item = bool> {
    rule.conclusions().iter().map(move |given| {
        let mut candidates = wider
            .conclusions()
            .iter()
            .filter(|theirs| theirs.name == given.name && theirs.certainty >= given.certainty);
        candidates.any(|theirs| wider.nodes.outline(theirs.value) == rule.nodes.outline(given.value))
    })
}
