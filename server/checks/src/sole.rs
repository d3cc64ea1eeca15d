//! Clears most of the rules for a name of redundancy at once, and so spares the solver a question for each.
//! It only ever finds that there is nothing to report.

use itertools::Itertools;
use rayon::prelude::*;
use rulelens_engine::{Column, Evaluator, Facts, Lanes, Overlay, Store, Words};
use rulelens_model::{Block, Expr, Item, ItemId, NameId, NodeId, RuleBase, Value, Vertex};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::context::Context;
use crate::crowd::is_large;
use crate::evident::{fitting, is_free};

/// Building a sieve costs about as much as evaluating all rules this often.
const FEW_BATCHES: usize = 3;

/// Those of the rules that, unless they are dead, are in some valid case the only one that fires for their name.
pub(crate) fn sole_concluders(context: Context, rules: &[ItemId]) -> FxHashSet<ItemId> {
    let Context { base, crowds, prover, .. } = context;
    let plain = rules.iter().filter_map(|&rule| Some((plainly_concluded(base, rule)?, rule)));
    let plain = plain.filter(|(name, _)| !base.dialect.unique.contains(name)).sorted_by_key(|(name, _)| *name);
    let mut sole = FxHashSet::default();
    for same_name in plain.as_slice().chunk_by(|one, other| one.0 == other.0) {
        let (name, mut rules) = (same_name[0].0, same_name.iter().map(|(_, rule)| *rule).collect_vec());
        let is_rule = |id: &ItemId| base.item(*id).as_rule().is_some();
        let (concluders, default): (Vec<_>, Vec<_>) = base.concluders(name).iter().copied().partition(is_rule);
        if let Some(&default) = default.first() {
            let value = |item| Item::constant(item, &item.conclusions()[0]);
            rules.retain(|&rule| value(base.item(default)).is_some_and(|other| value(base.item(rule)) != Some(other)));
        }
        let shared = Lanes::in_several(concluders.iter().map(|&rule| prover.signature(rule)));
        sole.extend(
            rules.extract_if(.., |rule| concluders.len() == 1 || !(prover.signature(*rule) & !shared).is_empty()),
        );
        let (mut indexed, mut others) = (Vec::new(), Vec::new());
        for rule in rules {
            let overlapping = crowds.focus(base, rule, |_| false).and_then(|mut focus| focus.concluders.remove(&name));
            match overlapping.map(|ids| ids.into_iter().filter(is_rule).collect_vec()) {
                Some(overlapping) if overlapping == [rule] => _ = sole.insert(rule),
                Some(overlapping) => indexed.push((rule, overlapping)),
                None => others.push(rule),
            }
        }
        // Following new cases through hypotheses is worth it only for many rules.
        let trials = (!indexed.is_empty() || !others.is_empty()).then(|| Trials::new(context, name, &concluders));
        if let Some(trials) = trials.filter(|trials| trials.is_direct || is_large(base, name)) {
            sole.extend(trials.clear(&indexed, &others));
        }
    }
    sole
}

/// Gives each rule a case made to fit it, in which all else is as plain as can be.
struct Trials<'a> {
    context: Context<'a>,
    name: NameId,
    concluders: &'a [ItemId],
    /// The free findings that the rules read.
    findings: Vec<NameId>,
    /// The rules test findings alone, as the rows of a table do, and have nothing between them and a change.
    is_direct: bool,
}

impl<'a> Trials<'a> {
    fn new(context: Context<'a>, name: NameId, concluders: &'a [ItemId]) -> Self {
        let base = context.base;
        let mut findings = concluders.iter().flat_map(|&id| base.item(id).reads()).collect::<FxHashSet<_>>();
        let is_direct = findings.iter().all(|&read| base.is_finding(read))
            && concluders.iter().all(|&id| base.item(id).follows().is_none());
        findings.retain(|&read| is_free(base, read));
        Self { context, name, concluders, findings: findings.into_iter().collect(), is_direct }
    }

    /// An indexed rule comes with all the rules that can fire with it.
    fn clear(&self, indexed: &[(ItemId, Vec<ItemId>)], others: &[ItemId]) -> Vec<ItemId> {
        let Context { base, prover, .. } = self.context;
        let size = prover.simulation().1.count().max(1);
        let sieve = (others.len() > FEW_BATCHES * size).then(|| Sieve::new(base, self.concluders));
        let of_indexed = indexed.par_chunks(size).flat_map_iter(|batch| {
            let rivals = batch.iter().flat_map(|(_, overlapping)| overlapping.iter().copied()).unique();
            self.fire_alone(&batch.iter().map(|(rule, _)| *rule).collect_vec(), |_| rivals.collect())
        });
        let of_others = others.par_chunks(size).flat_map_iter(|batch| {
            self.fire_alone(batch, |facts| sieve.as_ref().map_or_else(|| self.concluders.to_vec(), |it| it.sift(facts)))
        });
        of_indexed.chain(of_others).collect()
    }

    /// `rivals` gives all the rules that may fire in these cases.
    fn fire_alone(&self, rules: &[ItemId], rivals: impl FnOnce(&Overlay<Words>) -> Vec<ItemId>) -> Vec<ItemId> {
        let Context { base, prover, limits, .. } = self.context;
        let Some(facts) = self.cases_for(rules).filter(|_| !limits.is_cancelled()) else { return Vec::new() };
        let mut evaluator = Evaluator::<Words>::default();
        let mut fires = |rule| evaluator.outcome(base.into(), &facts, rule).holds;
        let twice = Lanes::in_several(rivals(&facts).into_iter().map(&mut fires));
        let cases = rules.iter().copied().zip(prover.simulation().1.iter());
        cases
            .filter(|&(rule, lane)| !twice.contains(lane) && fires(rule).contains(lane))
            .map(|(rule, _)| rule)
            .collect()
    }

    /// One rule to each valid lane of the pool.
    fn cases_for(&self, rules: &[ItemId]) -> Option<Overlay<'a, Words>> {
        let base = self.context.base;
        let (batch, valid) = self.context.prover.simulation();
        let plain = valid.iter().next()?;
        let mut wanted = FxHashMap::<NameId, Vec<(Value, Lanes)>>::default();
        for (&rule, lane) in rules.iter().zip(valid.iter()) {
            for (finding, value) in fitting(base, base.item(rule)) {
                wanted.entry(finding).or_default().push((value, Lanes::from_iter([lane])));
            }
        }
        let mut facts = Overlay::on(batch);
        for &finding in &self.findings {
            let own = wanted.remove(&finding).unwrap_or_default();
            let rest = own.iter().fold(Lanes::ALL, |rest, (_, lane)| rest & !*lane);
            let plain = batch.column(finding).in_lane(plain).map(|(value, _)| (value.clone(), rest));
            facts.set_column(finding, Column::from_masks(own.into_iter().chain(plain)));
        }
        if !self.is_direct {
            let (changed, horizon) =
                (self.findings.iter().copied().map(Vertex::Name), base.rank(Vertex::Name(self.name)));
            Evaluator::<Words>::default().propagate(base.into(), &mut facts, changed, |it| base.rank(it) < horizon);
        }
        Some(facts)
    }
}

/// Tells which rules may fire from the tests that they demand outright, each of which it evaluates only once.
struct Sieve<'a> {
    base: &'a RuleBase,
    /// Where each distinct test first stands.
    tests: Vec<(ItemId, NodeId)>,
    /// Each rule with the places of its tests.
    rules: Vec<(ItemId, SmallVec<[u32; 4]>)>,
}

impl<'a> Sieve<'a> {
    fn new(base: &'a RuleBase, rules: &[ItemId]) -> Self {
        let (mut tests, mut places) = (Vec::new(), FxHashMap::default());
        let demands = |&rule: &ItemId| {
            let item = base.item(rule);
            let places = item.conjuncts().filter_map(|node| {
                let inner = if let Expr::Not(inner) = &item.nodes[node].expr { Some(inner) } else { None };
                let Expr::Test(name, set) = &item.nodes[*inner.unwrap_or(&node)].expr else { return None };
                Some(*places.entry((*name, set, inner.is_some())).or_insert_with(|| {
                    tests.push((rule, node));
                    tests.len() as u32 - 1
                }))
            });
            (rule, places.collect())
        };
        let rules = rules.iter().map(demands).collect();
        Self { base, tests, rules }
    }

    fn sift(&self, facts: &Overlay<Words>) -> Vec<ItemId> {
        let mut evaluator = Evaluator::<Words>::default();
        let truths = self.tests.iter().map(|&(rule, node)| evaluator.truth(self.base.into(), facts, rule, node));
        let truths = truths.collect_vec();
        let may_fire = |tests: &[u32]| !tests.iter().fold(Lanes::ALL, |all, &it| all & truths[it as usize]).is_empty();
        self.rules.iter().filter(|(_, tests)| may_fire(tests)).map(|(rule, _)| *rule).collect()
    }
}

/// The first name that a rule outside any block or cycle gives a constant.
fn plainly_concluded(base: &RuleBase, id: ItemId) -> Option<NameId> {
    let item = base.item(id);
    let first = item.as_rule().filter(|rule| rule.block == Block::Outside)?.conclusions.first()?;
    (item.constant(first).is_some() && base.cycle(Vertex::Name(first.name)).is_none()).then_some(first.name)
}
