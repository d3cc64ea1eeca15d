//! The first look after an edit, which costs only what the edit touches.

use std::cmp::Reverse;

use itertools::Itertools;
use rayon::prelude::*;
use rulelens_engine::Omissions;
use rulelens_logic::{Limits, Validity};
use rulelens_model::{Block, ItemId, Rule, RuleBase, Vertex};

use super::{Stage, Verifier};
use crate::codes::{contradiction, cycle, dangling_condition, dead_rule, no_valid_case, redundant_rule};
use crate::context::{Context, DeadRules};
use crate::crowd::{Crowds, is_large};
use crate::redundancy;
use crate::verdicts::{Filing, Topic};

/// How many edited rules, and how many of their neighbours, get a head start.
const PREVIEWED: usize = 24;

impl Verifier {
    pub(super) fn look_at_edits(&mut self, base: &RuleBase, limits: Limits, is_small: bool) -> Option<Stage> {
        let suspects =
            dangling_condition::suspects(base, &self.pending.fresh, &self.pending.renamed, self.verdicts.dangling());
        let filings: Vec<Filing> = suspects.into_par_iter().map(|item| dangling_condition::check(base, item)).collect();
        self.file(filings, limits)?;
        if std::mem::take(&mut self.pending.has_new_cycles) {
            self.verdicts.file((Topic::Cycles, base.cycles().flat_map(|found| cycle::check(base, found)).collect()));
        }
        let previewed = if is_small { Vec::new() } else { self.neighbourhood(base) };
        let horizon = |&rule: &ItemId| {
            let highest = base.outputs(Vertex::Item(rule)).into_iter().map(|output| base.rank(output)).max();
            highest.unwrap_or(0) - u32::from(is_in_throng(base, rule))
        };
        let horizon = previewed.iter().map(horizon).max().unwrap_or(0);
        self.prover.prepare(base, horizon, limits);
        self.note_validity(base, limits)?;
        if !matches!(self.validity, Some(Validity::Impossible(_))) && !previewed.is_empty() {
            self.preview(base, previewed, limits)?;
        }
        (self.pending.fresh, self.pending.renamed) = (Vec::new(), Vec::new());
        Some(Stage::Planning)
    }

    fn note_validity(&mut self, base: &RuleBase, limits: Limits) -> Option<()> {
        let validity = self.prover.validity();
        self.file([(Topic::Validity, no_valid_case::check(self.context(base, limits)))], limits)?;
        let kind = |validity: Validity| std::mem::discriminant(&validity);
        if self.validity.replace(validity).is_some_and(|before| kind(before) != kind(validity)) {
            self.pending.revisited.extend(base.vertices());
            self.verdicts.revision += 1;
        }
        Some(())
    }

    /// The edited rules and the rules for the same names, as far as they are few.
    fn neighbourhood(&self, base: &RuleBase) -> Vec<ItemId> {
        let fresh = &self.pending.fresh;
        if fresh.len() > PREVIEWED {
            return Vec::new();
        }
        let names = || fresh.iter().filter_map(|vertex| vertex.as_name());
        let edited = fresh.iter().filter_map(|vertex| vertex.as_item());
        let at_fault = |rule: &ItemId| {
            [Topic::Liveness, Topic::Clashes, Topic::Redundancy]
                .iter()
                .any(|topic| !self.verdicts.on(topic(*rule)).is_empty())
        };
        let siblings = names()
            .flat_map(|name| base.concluders(name).iter().filter(move |rule| !is_large(base, name) || at_fault(rule)));
        let rules =
            edited.chain(siblings.copied()).filter(|&id| base.get(id).is_some_and(|item| item.as_rule().is_some()));
        rules.unique().take(2 * PREVIEWED).collect()
    }

    /// The full check follows and has the last word, so this one need not wait for the verdicts around it.
    fn preview(&mut self, base: &RuleBase, mut rules: Vec<ItemId>, limits: Limits) -> Option<()> {
        let crowds = Crowds::around(base, rules.iter().copied().filter(|&rule| !is_in_throng(base, rule)));
        let overlapping = rules.iter().filter_map(|&rule| crowds.focus(base, rule, |_| false));
        let overlapping =
            overlapping.flat_map(|focus| focus.concluders.into_values().flatten()).take(PREVIEWED).collect_vec();
        rules.extend(overlapping.into_iter().filter(|&id| base.item(id).as_rule().is_some()));
        rules.sort_by_key(|&rule| Reverse(base.position(rule)));
        rules.dedup();
        let mut dead = DeadRules::default();
        let context = Context { crowds: &crowds, dead: &dead, ..self.context(base, limits) };
        let (roots, mut filings): (Vec<_>, Vec<_>) = rules.iter().map(|&rule| dead_rule::check(context, rule)).unzip();
        dead.extend(rules.iter().zip(roots).filter_map(|(&rule, root)| Some((rule, root?))));
        let context = Context { crowds: &crowds, dead: &dead, ..self.context(base, limits) };
        filings.extend(rules.iter().map(|&rule| contradiction::check(context, rule)));
        let (glanced, judged): (Vec<_>, Vec<_>) = rules.into_iter().partition(|&rule| is_in_throng(base, rule));
        let glance = |rule| Some((Topic::Redundancy(rule), vec![redundant_rule::glance(context, rule)?]));
        filings.extend(glanced.into_iter().filter_map(glance));
        filings.extend(redundancy::of_rules(context, &judged, &mut Omissions::default()));
        self.file(filings, limits)
    }
}

/// Whether it is a plain rule for one name that has so many others that they can wait for the full check.
fn is_in_throng(base: &RuleBase, id: ItemId) -> bool {
    const THRONG: usize = 4096;
    let Some(Rule { conclusions, block: Block::Outside, .. }) = base.item(id).as_rule() else { return false };
    matches!(conclusions.as_slice(), [only] if base.concluders(only.name).len() > THRONG
        && base.cycle(Vertex::Name(only.name)).is_none()
        && !base.dialect.unique.contains(&only.name))
}
