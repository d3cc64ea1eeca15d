//! A live rule base, with all that has been proved about it so far.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use itertools::Itertools;
use parking_lot::Mutex;
use rulelens_checks::{Progress, Verifier};
use rulelens_logic::Prover;
use rulelens_model::{Diagnostic, Fix, Given, ItemId, Witness};

use crate::located::Located;
use crate::{Disk, Model, Settings, coverage};

pub struct Project {
    pub coverage: coverage::State,
    model: Model,
    settings: Arc<Settings>,
    is_edited: bool,
    is_new: AtomicBool,
    /// Held for as long as a slice of proofs takes.
    proofs: Mutex<Proofs>,
    /// A copy of what the verifier has found, so that readers need not wait for it.
    findings: Mutex<Findings>,
    /// As of a stamp.
    located: Mutex<(u64, Arc<Located>)>,
}

struct Proofs {
    verifier: Verifier,
    /// Stays set if the verifier panics, which leaves its state unusable.
    is_midway: bool,
}

#[derive(Default)]
struct Findings {
    verdicts: Arc<Vec<Arc<Diagnostic>>>,
    /// The verifier's count of changes when the verdicts were copied.
    copied_at: Option<u64>,
    is_finished: bool,
    has_ever_finished: bool,
    stamp: u64,
}

impl Findings {
    fn restamp(&mut self) {
        static CLOCK: AtomicU64 = AtomicU64::new(1);
        self.stamp = CLOCK.fetch_add(1, Ordering::Relaxed);
    }
}

impl Proofs {
    fn new(model: &Model, settings: &Settings) -> Self {
        let mut verifier = Verifier::new(settings.budget);
        verifier.absorb_all(model.base());
        Self { verifier, is_midway: false }
    }
}

impl Project {
    pub fn new(model: Model, settings: Arc<Settings>) -> Self {
        let mut coverage = coverage::State::default();
        coverage.absorb(&model, None);
        let proofs = Mutex::new(Proofs::new(&model, &settings));
        let (is_new, findings, located) = (AtomicBool::new(true), Mutex::default(), Mutex::default());
        let mut project = Self { coverage, model, settings, is_edited: false, is_new, proofs, findings, located };
        project.restamp();
        project
    }

    pub fn model(&self) -> &Model {
        &self.model
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// What the checks have found in this rule base alone. While proofs are under way, some may be of an earlier text.
    pub fn verdicts(&self) -> Arc<Vec<Arc<Diagnostic>>> {
        self.findings.lock().verdicts.clone()
    }

    /// True only for the first call.
    pub fn take_is_new(&self) -> bool {
        self.is_new.swap(false, Ordering::Relaxed)
    }

    pub fn is_finished(&self) -> bool {
        self.findings.lock().is_finished
    }

    /// Does the next slice of the checks, or as much of it as comes before `cancel` is set.
    pub fn advance(&self, cancel: &AtomicBool) {
        let mut proofs = self.proofs.lock();
        if std::mem::replace(&mut proofs.is_midway, true) {
            self.findings.lock().is_finished = true;
            return;
        }
        let progress = proofs.verifier.advance(self.model.base(), cancel);
        let revision = Some(proofs.verifier.revision());
        let is_news = progress != Progress::Cancelled && self.findings.lock().copied_at != revision;
        let verdicts = is_news.then(|| self.refined(proofs.verifier.shared_diagnostics(self.model.base())));
        proofs.is_midway = false;

        let mut findings = self.findings.lock();
        if let Some(verdicts) = verdicts {
            (findings.verdicts, findings.copied_at) = (Arc::new(verdicts), revision);
            findings.restamp();
        }
        findings.is_finished = progress == Progress::Finished;
        if findings.is_finished && !std::mem::replace(&mut findings.has_ever_finished, true) {
            findings.restamp();
        }
    }

    /// Waits for the slice of proofs that is under way.
    pub fn whole_case(&self, witness: &Witness) -> Option<Vec<Given>> {
        self.proofs.lock().verifier.whole_case(self.model.base(), witness)
    }

    /// Puts a question to the prover, unless the checks still need it.
    pub fn ask<T>(&self, question: impl FnOnce(&Prover) -> T) -> Option<T> {
        let proofs = self.proofs.try_lock().filter(|proofs| self.is_finished() && !proofs.is_midway)?;
        Some(question(proofs.verifier.prover()))
    }

    /// None for a verdict that may speak of statements that have changed since. Waits like [`Self::whole_case`].
    pub(crate) fn fixes(&self, diagnostic: &Diagnostic) -> Vec<Fix> {
        let is_current = self.findings.lock().copied_at.is_some();
        if is_current { self.proofs.lock().verifier.fixes(self.model.base(), diagnostic) } else { Vec::new() }
    }

    /// Starts the checks again, never to call these items or their parts redundant.
    pub(crate) fn restart_keeping(&mut self, items: impl IntoIterator<Item = ItemId>) {
        let mut proofs = Proofs::new(&self.model, &self.settings);
        proofs.verifier.keep(items);
        (self.proofs, self.findings) = (Mutex::new(proofs), Mutex::default());
        self.restamp();
    }

    /// In the format's own terms, in which two verdicts may come out as one.
    fn refined(&self, verdicts: Vec<Arc<Diagnostic>>) -> Vec<Arc<Diagnostic>> {
        if self.model.program().is_some() {
            return verdicts;
        }
        let refined =
            verdicts.into_iter().filter_map(|verdict| self.model.source().refine(Arc::unwrap_or_clone(verdict)));
        refined.unique_by(|it| (it.code, it.span, self.model.render(&it.message))).map(Arc::new).collect()
    }

    pub(crate) fn located(&self) -> Arc<Located> {
        let (stamp, (cached_at, cached)) = (self.stamp(), self.located.lock().clone());
        if cached_at == stamp {
            return cached;
        }
        let fresh = Arc::new(Located::of(self));
        *self.located.lock() = (stamp, fresh.clone());
        fresh
    }

    pub(crate) fn has_ever_finished(&self) -> bool {
        self.findings.lock().has_ever_finished
    }

    /// Grows whenever its diagnostics may have changed. Of two projects, the one that changed last has the higher.
    pub(crate) fn stamp(&self) -> u64 {
        self.findings.lock().stamp
    }

    pub(crate) fn restamp(&mut self) {
        self.findings.get_mut().restamp();
    }

    pub(crate) fn is_edited(&self) -> bool {
        self.is_edited
    }

    /// The model must not be read again before the next update.
    pub(crate) fn model_mut(&mut self) -> &mut Model {
        self.is_edited = true;
        &mut self.model
    }

    pub(crate) fn update(&mut self, disk: &dyn Disk) {
        let changes = self.model.update(disk);
        let (proofs, findings) = (self.proofs.get_mut(), self.findings.get_mut());
        match &changes {
            Some(changes) if !proofs.is_midway => proofs.verifier.absorb(self.model.base(), changes),
            _ => (*proofs, *findings) = (Proofs::new(&self.model, &self.settings), Findings::default()),
        }
        (findings.is_finished, findings.copied_at) = (false, None);
        findings.restamp();
        self.coverage.absorb(&self.model, changes.as_ref());
        self.is_edited = false;
    }
}
