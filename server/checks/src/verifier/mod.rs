//! Keeps the diagnostics of one rule base up to date as it is edited.

mod edits;
mod proofs;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use rulelens_logic::{Budget, Limits, Prover, Validity};
use rulelens_model::{Block, Changes, Diagnostic, Fix, Given, ItemId, ItemKind, NameId, RuleBase, Vertex, Witness};
use rustc_hash::FxHashSet;

use crate::agenda::Agenda;
use crate::codes::{ambiguity, witness_test};
use crate::context::{Context, DeadRules};
use crate::crowd::Crowds;
use crate::verdicts::{Filing, Topic, Verdicts};

/// In a rule base with more items than this, the edited rules are reported on before the rest is checked.
const SMALL_BASE: usize = 1000;
/// Work goes on for about this long between two chances to publish. No verdict depends on it.
const SLICE: Duration = Duration::from_millis(40);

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
    /// As of the last agenda, rules whose blocks a broken statement may be part of.
    near_broken: Vec<ItemId>,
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
            // While a broken statement may conclude a name, the rules for it in blocks may not be reached.
            for item in before.as_deref().into_iter().chain(base.get(*id)) {
                let ItemKind::Broken(broken) = &item.kind else { continue };
                let rules = broken.concludes.iter().flat_map(|&name| base.concluders(name)).copied();
                let is_in_block = |id: &ItemId| base.item(*id).as_rule().is_some_and(|it| it.block != Block::Outside);
                pending.sources.extend(rules.filter(is_in_block).map(Vertex::Item));
            }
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
        self.shared_diagnostics(base).into_iter().map(Arc::unwrap_or_clone).collect()
    }

    /// The same, without copying them.
    pub fn shared_diagnostics(&self, base: &RuleBase) -> Vec<Arc<Diagnostic>> {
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
}
