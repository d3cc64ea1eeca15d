//! Proving again all that the changes bear on, a chunk at a time.

use std::collections::VecDeque;

use itertools::Itertools;
use rayon::prelude::*;
use rulelens_engine::Omissions;
use rulelens_logic::{Limits, Validity};
use rulelens_model::{ItemId, NameId, Role, RuleBase, Vertex};

use super::{Pending, Stage, Verifier};
use crate::agenda::{Agenda, Group, Territory};
use crate::codes::{
    ambiguity, contradiction, dead_rule, failed_assertion, finding_values, missing_rule, redundant_rule,
    unreachable_class, unused_finding, useless_conclusion,
};
use crate::context::Context;
use crate::crowd::Crowds;
use crate::redundancy;
use crate::verdicts::{Filing, Topic, Verdicts};

const CHUNK: usize = 1024;

impl Verifier {
    pub(super) fn plan(&mut self, base: &RuleBase, limits: Limits) -> Option<Stage> {
        self.prover.prepare(base, u32::MAX, limits);
        let near_broken = redundant_rule::rules_before_broken(base);
        let Pending { sources, guarded, abandoned, revisited, .. } = &self.pending;
        let mut agenda = match self.validity {
            Some(Validity::Impossible(_)) => Agenda::default(),
            _ => {
                let rechecked = near_broken.iter().chain(&self.near_broken).map(|&rule| Vertex::Item(rule));
                let unfinished =
                    revisited.iter().copied().chain(rechecked).chain(abandoned.iter().flat_map(Agenda::unfinished));
                Agenda::new(base, sources, guarded, unfinished, limits)
            }
        };
        if limits.is_cancelled() {
            return None;
        }
        (self.pending, self.near_broken) = (Pending::default(), near_broken);
        agenda.untied.drain(..).for_each(|name| self.verdicts.file((Topic::Values(name), Vec::new())));
        let rules = agenda.groups.iter().flat_map(|group| group.rules.iter().copied()).collect_vec();
        self.equivalences.forget(&rules);
        for &rule in &rules {
            self.dead.remove(&rule);
            match self.prover.signature(rule).is_empty() {
                true => agenda.doubtful.push_back(rule),
                false => self.verdicts.file((Topic::Liveness(rule), Vec::new())),
            }
        }
        agenda.doubtful.make_contiguous().sort_by_cached_key(|&rule| base.rank(Vertex::Item(rule)));
        (self.agenda, self.crowds) = (agenda, Crowds::around(base, rules));
        Some(Stage::Proofs)
    }

    pub(super) fn prove_some(&mut self, base: &RuleBase, limits: Limits) -> Option<Stage> {
        let context = self.context(base, limits);
        let Agenda { doubtful, groups, territories, .. } = &self.agenda;
        if let Some(&first) = doubtful.front() {
            let rank = |rule: ItemId| base.rank(Vertex::Item(rule));
            let layer =
                doubtful.iter().copied().take(CHUNK).take_while(|&rule| rank(rule) == rank(first)).collect_vec();
            let (roots, filings): (Vec<_>, Vec<_>) =
                layer.par_iter().map(|&rule| dead_rule::check(context, rule)).unzip();
            self.file(filings, limits)?;
            self.agenda.doubtful.drain(..layer.len());
            self.dead.extend(layer.into_iter().zip(roots).filter_map(|(rule, root)| Some((rule, root?))));
        } else if !groups.is_empty() {
            let filings = on_chunk(groups, |group| check_group(context, group));
            self.file(filings, limits)?;
            drop_chunk(&mut self.agenda.groups);
        } else if !territories.is_empty() {
            let filings = on_chunk(territories, |territory| check_territory(context, territory, &self.verdicts));
            self.file(filings, limits)?;
            drop_chunk(&mut self.agenda.territories);
        } else {
            let usage = || [unused_finding::check(base), useless_conclusion::check(base, limits)].concat();
            let ((alike, equivalences), usage) = rayon::join(|| ambiguity::check(context, &self.equivalences), usage);
            self.file([(Topic::Ambiguity, alike), (Topic::Usage, usage)], limits)?;
            (self.equivalences, self.agenda, self.crowds) = (equivalences, Agenda::default(), Crowds::default());
            return Some(Stage::Finished);
        }
        Some(Stage::Proofs)
    }
}

fn on_chunk<T: Sync>(queue: &VecDeque<T>, check: impl Fn(&T) -> Vec<Filing> + Send + Sync) -> Vec<Filing> {
    queue.par_iter().take(CHUNK).flat_map_iter(check).collect()
}

fn drop_chunk<T>(queue: &mut VecDeque<T>) {
    queue.drain(..CHUNK.min(queue.len()));
}

fn check_group(context: Context, group: &Group) -> Vec<Filing> {
    let values = |&name: &NameId| {
        let is_class = context.base.role(name) == Some(Role::Class);
        let mut found = if is_class { unreachable_class::check(context, name) } else { Vec::new() };
        missing_rule::check(context, name, &mut found);
        (Topic::Values(name), found)
    };
    let (mut filings, others) = rayon::join(
        || redundancy::of_rules(context, &group.rules, &mut Omissions::default()),
        || {
            let clashes = group.rules.par_iter().with_min_len(64).map(|&rule| contradiction::check(context, rule));
            clashes.chain(group.names.par_iter().with_min_len(64).map(values)).collect::<Vec<Filing>>()
        },
    );
    filings.extend(others);
    filings.extend(group.assertion.map(|assertion| failed_assertion::check(context, assertion)));
    filings
}

fn check_territory(context: Context, territory: &Territory, verdicts: &Verdicts) -> Vec<Filing> {
    let survey = context.survey(territory);
    let (redundancies, values) = rayon::join(
        || redundancy::of_territory(context, territory, &survey, verdicts),
        || finding_values::check(context, territory, &survey),
    );
    redundancies.into_iter().chain(values).collect()
}
