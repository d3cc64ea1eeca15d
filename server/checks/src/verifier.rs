//! Keeps the diagnostics of one rule base up to date as it is edited.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use itertools::Itertools;
use rayon::prelude::*;
use rulelens_engine::Omissions;
use rulelens_logic::{Budget, Limits, Prover, Validity};
use rulelens_model::{Changes, Diagnostic, Fix, Given, ItemId, NameId, Role, RuleBase, Vertex, Witness};
use rustc_hash::FxHashSet;

use crate::agenda::{Agenda, Group, Territory};
use crate::codes::{
    ambiguity, contradiction, cycle, dangling_condition, dead_rule, failed_assertion, finding_values, missing_rule,
    no_valid_case, unreachable_class, unused_finding, useless_conclusion, witness_test,
};
use crate::context::{Context, DeadRules};
use crate::crowd::{Crowds, is_large};
use crate::redundancy;
use crate::verdicts::{Filing, Topic, Verdicts};

/// In a rule base with more items than this, the edited rules are reported on before the rest is checked.
const SMALL_BASE: usize = 1000;
/// How many edited rules, and how many of their neighbours, get that head start.
const PREVIEWED: usize = 24;
/// Work goes on for about this long between two chances to publish. No verdict depends on it.
const SLICE: Duration = Duration::from_millis(40);
const CHUNK: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    Finished,
    More,
    Cancelled,
}

/// What has changed since the agenda was drawn up.
#[derive(Default)]
struct Pending {
    sources: Vec<Vertex>,
    guarded: Vec<Vertex>,
    /// Agendas that a change interrupted.
    abandoned: Vec<Agenda>,
    /// What to check again though its values are as they were.
    revisited: Vec<Vertex>,
    /// What has changed since the last look at the edited statements.
    fresh: Vec<Vertex>,
    /// Names that may since have come into use, or gone out of it.
    renamed: Vec<NameId>,
    has_new_cycles: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Stage {
    Edits,
    Planning,
    Proofs,
    #[default]
    Finished,
}

#[derive(Default)]
pub struct Verifier {
    budget: Budget,
    prover: Prover,
    verdicts: Verdicts,
    dead: DeadRules,
    kept: FxHashSet<ItemId>,
    equivalences: ambiguity::Equivalences,
    stage: Stage,
    pending: Pending,
    agenda: Agenda,
    crowds: Crowds,
    /// As of the last look at the edits.
    validity: Option<Validity>,
}

impl Verifier {
    pub fn new(budget: Budget) -> Self {
        Self { budget, ..Self::default() }
    }

    /// Takes in a rule base that it has not seen before.
    pub fn absorb_all(&mut self, base: &RuleBase) {
        *self = Self { verdicts: Verdicts::after(self.revision()), ..Self::new(self.budget) };
        self.absorb(base, &base.as_changes());
    }

    /// Never calls these items or their parts redundant, for a bulk fix that has to leave them in place.
    /// It follows [`Verifier::absorb_all`], and comes before the first [`Verifier::advance`].
    pub fn keep(&mut self, items: impl IntoIterator<Item = ItemId>) {
        self.kept.extend(items);
    }

    /// Notes one commit. Every commit must be absorbed, at once.
    pub fn absorb(&mut self, base: &RuleBase, changes: &Changes) {
        self.prover.absorb(base, changes);
        self.verdicts.forget(base, changes);
        let pending = &mut self.pending;
        for (id, before) in &changes.items {
            self.dead.remove(id);
            pending.revisited.extend(before.as_ref().and_then(|item| item.follows()).map(Vertex::Item));
        }
        let moved = changes.declarations.iter().filter(|&&name| !self.verdicts.on(Topic::Values(name)).is_empty());
        pending.revisited.extend(moved.map(|&name| Vertex::Name(name)));
        pending.sources.extend(changes.sources.iter().chain(&changes.recycled));
        pending.fresh.extend(&changes.sources);
        let is_on_the_brink = |name: &NameId| base.concluders(*name).len() <= changes.items.len();
        pending.renamed.extend(
            changes
                .sources
                .iter()
                .filter_map(|source| source.as_name())
                .filter(is_on_the_brink)
                .chain(changes.declarations.iter().copied()),
        );
        pending.guarded.extend(&changes.guarded);
        pending.has_new_cycles |= !changes.recycled.is_empty();
        if self.stage == Stage::Proofs {
            pending.abandoned.push(std::mem::take(&mut self.agenda));
        }
        self.stage = Stage::Edits;
    }

    /// Does some of what is left, the edited statements first. Cancelled work is taken up again by a later call.
    pub fn advance(&mut self, base: &RuleBase, cancel: &AtomicBool) -> Progress {
        let limits = Limits { budget: self.budget, cancel };
        let is_small = base.items().nth(SMALL_BASE).is_none();
        let started = Instant::now();
        loop {
            let stage = self.stage;
            let next = match stage {
                Stage::Edits => self.look_at_edits(base, limits, is_small),
                Stage::Planning => self.plan(base, limits),
                Stage::Proofs => self.prove_some(base, limits),
                Stage::Finished => return Progress::Finished,
            };
            let Some(next) = next else { return Progress::Cancelled };
            self.stage = next;
            if next != Stage::Finished && (started.elapsed() > SLICE || (stage == Stage::Edits && !is_small)) {
                return Progress::More;
            }
        }
    }

    /// Grows whenever the diagnostics change.
    pub fn revision(&self) -> u64 {
        self.verdicts.revision
    }

    /// In no particular order. Until [`Progress::Finished`], some may date from before the last edits.
    pub fn diagnostics(&self, base: &RuleBase) -> Vec<Diagnostic> {
        let all = self.verdicts.all(!matches!(self.validity, Some(Validity::Impossible(_))));
        all.filter(|diagnostic| !base.dialect.silenced.contains(&diagnostic.code)).cloned().collect()
    }

    /// A valid case with a value for every finding, which shows what the witness shows.
    pub fn whole_case(&self, base: &RuleBase, witness: &Witness) -> Option<Vec<Given>> {
        self.prover.whole_case(base, witness, Limits { budget: self.budget, cancel: &AtomicBool::new(false) })
    }

    /// The diagnostic's own fixes, and one that turns its witness into a test.
    pub fn fixes(&self, base: &RuleBase, diagnostic: &Diagnostic) -> Vec<Fix> {
        let case = diagnostic.witness.as_ref().and_then(|witness| self.whole_case(base, witness));
        diagnostic.fixes.iter().cloned().chain(case.map(|case| witness_test::fix(base, diagnostic, case))).collect()
    }

    /// Ready for questions once [`Progress::Finished`].
    pub fn prover(&self) -> &Prover {
        &self.prover
    }

    fn context<'a>(&'a self, base: &'a RuleBase, limits: Limits<'a>) -> Context<'a> {
        Context { base, prover: &self.prover, limits, crowds: &self.crowds, dead: &self.dead, kept: &self.kept }
    }

    /// Files what was found, unless it was cut short.
    fn file(&mut self, filings: impl IntoIterator<Item = Filing>, limits: Limits) -> Option<()> {
        (!limits.is_cancelled()).then(|| filings.into_iter().for_each(|filing| self.verdicts.file(filing)))
    }

    fn look_at_edits(&mut self, base: &RuleBase, limits: Limits, is_small: bool) -> Option<Stage> {
        let suspects =
            dangling_condition::suspects(base, &self.pending.fresh, &self.pending.renamed, self.verdicts.dangling());
        let filings: Vec<Filing> = suspects.into_par_iter().map(|item| dangling_condition::check(base, item)).collect();
        self.file(filings, limits)?;
        if std::mem::take(&mut self.pending.has_new_cycles) {
            self.verdicts.file((Topic::Cycles, base.cycles().map(|found| cycle::check(base, found)).collect()));
        }
        let previewed = if is_small { Vec::new() } else { self.neighbourhood(base) };
        let reached =
            previewed.iter().flat_map(|&rule| base.outputs(Vertex::Item(rule)).into_iter().chain([Vertex::Item(rule)]));
        let horizon = reached.map(|vertex| base.rank(vertex)).max().unwrap_or(0);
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

    /// The edited rules, the rules for the same names, and those that test these names, as far as they are few.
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
        let crowds = Crowds::around(base, rules.iter().copied());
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
        filings.extend(redundancy::of_rules(context, &rules, &mut Omissions::default()));
        self.file(filings, limits)
    }

    fn plan(&mut self, base: &RuleBase, limits: Limits) -> Option<Stage> {
        self.prover.prepare(base, u32::MAX, limits);
        let Pending { sources, guarded, abandoned, revisited, .. } = &self.pending;
        let mut agenda = match self.validity {
            Some(Validity::Impossible(_)) => Agenda::default(),
            _ => {
                let unfinished = revisited.iter().copied().chain(abandoned.iter().flat_map(Agenda::unfinished));
                Agenda::new(base, sources, guarded, unfinished, limits)
            }
        };
        if limits.is_cancelled() {
            return None;
        }
        self.pending = Pending::default();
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

    fn prove_some(&mut self, base: &RuleBase, limits: Limits) -> Option<Stage> {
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
    let (redundancies, values) = rayon::join(
        || redundancy::of_territory(context, territory, verdicts),
        || finding_values::check(context, territory),
    );
    redundancies.into_iter().chain(values).collect()
}
