use std::hash::BuildHasher;

use itertools::Itertools;
use rayon::prelude::*;
use rulelens_engine::{Evaluator, Facts, Logic, View};
use rulelens_logic::{Holds, Question, Validity, Verdict};
use rulelens_model::{Code, Diagnostic, IdMap, ItemId, Message, NameId, Role, RuleBase, Vertex, message};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::undecided;
use crate::context::{Context, is_impossible};
use crate::crowd::bounds;
use crate::evident::is_free_choice;
use crate::wording::{conclusion_of, on_item, related};

crate::page::define! {
    /// Two rules fire in exactly the same cases and conclude different classes, so nothing can tell those classes apart by
    /// these rules. If both classes are meant, one rule can conclude both. A rule that builds on the other's
    /// conclusion is a step in a chain, and is not reported.
    ///
    /// ## Bad
    ///
    /// ```rulebase
    /// finding fever, rash, cough
    /// class measles, rubella
    /// if fever and rash then measles
    /// if rash and fever then rubella
    /// ```
    ///
    /// ## Good
    ///
    /// ```rulebase
    /// finding fever, rash, cough
    /// class measles, rubella
    /// if fever and rash and cough then measles
    /// if fever and rash and not cough then rubella
    /// ```
    PAGE
}

/// Where simulation leaves more rules than this alike, only those that test the same names in the same ranges are
/// compared.
const MOST_COMPARED: usize = 24;

/// Whether each pair that was compared is equivalent. It holds until either rule is checked again.
#[derive(Default)]
pub(crate) struct Equivalences(FxHashMap<Pair, Verdict>);

type Pair = (ItemId, ItemId);

impl Equivalences {
    pub(crate) fn forget(&mut self, rules: &[ItemId]) {
        if !self.0.is_empty() {
            let mut is_changed = IdMap::<ItemId, bool>::default();
            rules.iter().for_each(|&rule| is_changed[rule] = true);
            self.0.retain(|&(one, other), _| !is_changed[one] && !is_changed[other]);
        }
    }
}

/// One fires and the other does not.
struct Differ(ItemId, ItemId);

impl Question for Differ {
    fn ask<L: Logic>(&self, evaluator: &mut Evaluator<L>, _: View, facts: &dyn Facts<L>) -> L::Bit {
        evaluator.logic.xor(facts.outcome(self.0).holds, facts.outcome(self.1).holds)
    }
}

pub(crate) fn check(context: Context, known: &Equivalences) -> (Vec<Diagnostic>, Equivalences) {
    let Context { base, prover, .. } = context;
    let classes = base.names().filter(|(_, declared)| declared.role == Role::Class && context.wants(Code::Ambiguity));
    let rules = classes.flat_map(|(class, _)| {
        base.concluders(class).iter().map(move |&rule| (FxBuildHasher.hash_one(prover.signature(rule)), rule, class))
    });
    let rules = rules.sorted_unstable().collect_vec();
    let rules = if matches!(prover.validity(), Validity::Impossible(_)) { &[] } else { rules.as_slice() };
    let mut groups = Vec::new();
    for alike in rules.chunk_by(|a, b| a.0 == b.0).filter(|alike| !alike.iter().map(|(.., class)| class).all_equal()) {
        let is_live = |&rule: &ItemId| {
            base.item(rule).as_rule().is_some() && context.judges(rule) && !context.dead.contains_key(&rule)
        };
        let alike =
            alike.iter().map(|(_, rule, _)| *rule).dedup().filter(is_live).sorted_by_key(|&rule| base.position(rule));
        let is_many = alike.len() > MOST_COMPARED;
        let key = |&rule: &ItemId| is_many.then(|| FxBuildHasher.hash_one(outline(base, rule)));
        groups.extend(alike.into_group_map_by(key).into_values());
    }
    let each = groups.iter().flat_map(|rules| (1..rules.len()).map(|index| (rules[index], &rules[..index])));
    let each = each.collect_vec().into_par_iter().filter(|_| !context.limits.is_cancelled());
    let (found, compared): (Vec<_>, Vec<_>) =
        each.map(|(rule, earlier)| compare(context, known, rule, earlier)).unzip();
    (found.into_iter().flatten().collect(), Equivalences(compared.into_iter().flatten().collect()))
}

/// Compares a rule with earlier ones that are alike.
fn compare(
    context: Context,
    known: &Equivalences,
    rule: ItemId,
    earlier: &[ItemId],
) -> (Vec<Diagnostic>, Vec<(Pair, Verdict)>) {
    let (base, mut found) = (context.base, Vec::new());
    let others = earlier.iter().copied().take(MOST_COMPARED);
    let others = others.filter(|&other| !classes_of(base, other).any(|class| classes_of(base, rule).contains(&class)));
    let verdict = |other| known.0.get(&(rule, other)).copied().unwrap_or_else(|| differ(context, rule, other));
    let compared = others.map(|other| ((rule, other), verdict(other))).collect_vec();
    let undecided = || undecided::item(base, rule, "fires just when another does");
    let twins = compared.iter().filter(|(_, verdict)| is_impossible(*verdict, &mut found, undecided));
    let twins = twins.map(|((_, other), _)| *other).collect_vec();
    found.extend(report(base, rule, &twins));
    (found, compared)
}

/// Rules that fire in no valid case count as different, and so do two of which one leads to the other.
fn differ(context: Context, rule: ItemId, other: ItemId) -> Verdict {
    let base = context.base;
    let is_free = |id| base.item(id).follows().is_none() && is_free_choice(base, base.item(id));
    let tested = |id| base.inputs(Vertex::Item(id)).into_iter().sorted();
    let are_plainly_different = !tested(rule).eq(tested(other)) && is_free(rule) && is_free(other);
    if are_plainly_different || depends(base, rule, other) || depends(base, other, rule) {
        return Verdict::Possible;
    }
    let mut inquiry = context.inquire(context.base, vec![Vertex::Item(rule), Vertex::Item(other)]);
    let fires = inquiry.possible(&Holds(rule));
    if fires == Verdict::Impossible {
        Verdict::Possible
    } else {
        inquiry.doubting_typos().possible(&Differ(rule, other))
    }
}

fn depends(base: &RuleBase, rule: ItemId, on: ItemId) -> bool {
    let lowest = base.rank(Vertex::Item(on));
    let inputs = |vertex| base.inputs(vertex).into_iter().filter(move |&input| base.rank(input) >= lowest);
    RuleBase::reach([Vertex::Item(rule)], inputs).contains(&Vertex::Item(on))
}

fn outline(base: &RuleBase, rule: ItemId) -> (Vec<Vertex>, Vec<(NameId, u64, u64)>) {
    let ranges = bounds(base, base.item(rule), |_| false)
        .into_iter()
        .map(|(name, (low, high))| (name, low.to_bits(), high.to_bits()));
    (base.inputs(Vertex::Item(rule)).into_iter().sorted().dedup().collect(), ranges.sorted().collect())
}

fn classes_of(base: &RuleBase, rule: ItemId) -> impl Iterator<Item = NameId> {
    base.item(rule).conclusions().iter().map(|given| given.name).filter(|&name| base.role(name) == Some(Role::Class))
}

fn report(base: &RuleBase, rule: ItemId, twins: &[ItemId]) -> Option<Diagnostic> {
    let concluded =
        |id| Message::list(classes_of(base, id).unique().map(|class| conclusion_of(base, base.item(id), class)));
    let twin = *twins.first()?;
    let message = message![
        rule,
        " and ",
        twin,
        " fire in the same cases, but one concludes ",
        concluded(rule),
        " and the other ",
        concluded(twin)
    ];
    let related =
        twins.iter().map(|&twin| related(base, twin, message![twin, " concludes ", concluded(twin)])).collect();
    Some(Diagnostic { related, ..on_item(base, Code::Ambiguity, rule, message) })
}
