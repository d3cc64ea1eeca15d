//! The levels that are left to each factor, and mending a valid row so that it keeps to them.
//!
//! This is quick and incomplete. What it rules out is impossible, and a row that it mends is valid; when it fails to
//! mend one, only the solver can tell whether there is any.

use std::sync::atomic::Ordering::Relaxed;

use fastrand::Rng;

use super::formula::{Formula, Occurrence, Term, Way, all_levels};
use crate::configuration::bits;

#[derive(Clone, Copy)]
pub struct Narrowing {
    pub factor: usize,
    pub slot: usize,
    pub before: u64,
}

#[derive(Clone)]
pub struct Domains<'a> {
    formula: &'a Formula,
    slots: Vec<u64>,
    /// What can be undone, oldest first.
    pub trail: Vec<Narrowing>,
    /// How many clauses have been looked at.
    pub work: u64,
}

impl<'a> Domains<'a> {
    /// `None` if the clauses plainly allow nothing.
    pub fn new(formula: &'a Formula) -> Option<Self> {
        let blocks = |&size: &usize| (0..size.div_ceil(64)).map(move |block| all_levels(size, block));
        let slots = formula.sizes.iter().flat_map(blocks).collect();
        let mut domains = Self { formula, slots, trail: Vec::new(), work: 0 };
        let is_possible = (0..formula.clauses.len()).all(|clause| domains.enforce(clause)) && domains.propagate(0);
        domains.trail = Vec::new();
        is_possible.then_some(domains)
    }

    #[inline]
    pub fn allows(&self, term: &Term) -> bool {
        self.slots[self.formula.slot(term)] & term.levels != 0
    }

    pub fn levels(&self, factor: usize) -> impl Iterator<Item = u16> {
        bits::members(&self.slots[self.formula.slots(factor)]).map(|level| level as u16)
    }

    pub fn only_level(&self, factor: usize) -> Option<u16> {
        let mut levels = self.levels(factor);
        levels.next().filter(|_| levels.next().is_none())
    }

    /// The levels that one step took away, and maybe some that later steps did.
    pub fn lost(&self, step: &Narrowing) -> impl Iterator<Item = u16> + use<> {
        let first = (step.slot - self.formula.slots(step.factor).start) * 64;
        bits::ones(step.before & !self.slots[step.slot]).map(move |bit| (first + bit) as u16)
    }

    /// Keeps to the terms and draws the consequences. If that is impossible, nothing changes.
    pub fn require(&mut self, terms: impl IntoIterator<Item = Term>) -> bool {
        let mark = self.trail.len();
        let is_possible = terms.into_iter().all(|term| self.restrict(&term)) && self.propagate(mark);
        if !is_possible {
            self.undo(mark);
        }
        is_possible
    }

    /// The opposite of [`Domains::require`].
    pub fn forbid(&mut self, term: Term) -> bool {
        let (mark, factor) = (self.trail.len(), term.factor as usize);
        self.keep(factor, self.formula.slot(&term), !term.levels);
        let is_possible = self.levels(factor).next().is_some() && self.propagate(mark);
        if !is_possible {
            self.undo(mark);
        }
        is_possible
    }

    pub fn undo(&mut self, mark: usize) {
        self.trail.drain(mark..).rev().for_each(|step| self.slots[step.slot] = step.before);
    }

    /// Changes a row that was valid before the steps on the trail, in few places, so that it is valid after them.
    /// `changes` gets each changed factor with its former level. On failure the row is as it was.
    pub fn mend(&mut self, row: &mut [u16], changes: &mut Vec<(usize, u16)>, rng: &mut Rng) -> bool {
        let mark = self.trail.len();
        changes.clear();
        let is_mended = self.try_mending(row, changes, rng);
        self.undo(mark);
        if !is_mended {
            changes.drain(..).for_each(|(factor, level)| row[factor] = level);
        }
        is_mended
    }

    /// A factor that changes is pinned to its new level, so this ends.
    fn try_mending(&mut self, row: &mut [u16], changes: &mut Vec<(usize, u16)>, rng: &mut Rng) -> bool {
        let formula = self.formula;
        let (mut followed, mut checked, mut occurrence) = (0, 0, 0);
        loop {
            while let Some(&Narrowing { factor, .. }) = self.trail.get(followed) {
                followed += 1;
                self.work += 1;
                if !self.allows(&Term::at(factor, row[factor])) {
                    let Some(level) = self.pin(factor, rng) else { return false };
                    changes.push((factor, std::mem::replace(&mut row[factor], level)));
                }
            }
            let Some(&(factor, former)) = changes.get(checked) else { return true };
            let former = Term::at(factor, former);
            let rest = &formula.occurrences(formula.slot(&former))[occurrence..];
            let is_broken = |&Occurrence { levels, clause, .. }: &Occurrence| {
                levels & former.levels != 0 && !formula.clauses[clause as usize].iter().any(|term| term.holds(row))
            };
            let broken = rest.iter().position(is_broken);
            self.work += broken.unwrap_or(rest.len()) as u64;
            let Some(offset) = broken else {
                (checked, occurrence) = (checked + 1, 0);
                continue;
            };
            occurrence += offset;
            let clause = &formula.clauses[rest[offset].clause as usize];
            let (last, first) = clause.split_at(rng.usize(..clause.len()));
            let way = first.iter().chain(last).find(|term| self.allows(term));
            if !way.is_some_and(|&term| self.require([term]) || self.forbid(term)) {
                return false;
            }
        }
    }

    /// Narrows a factor to one level.
    fn pin(&mut self, factor: usize, rng: &mut Rng) -> Option<u16> {
        loop {
            let count = self.levels(factor).count();
            let level = self.levels(factor).nth(if count > 1 { rng.usize(..count) } else { 0 })?;
            if count == 1 || self.require([Term::at(factor, level)]) {
                return Some(level);
            }
            self.forbid(Term::at(factor, level)).then_some(())?;
        }
    }

    fn restrict(&mut self, term: &Term) -> bool {
        let (factor, own) = (term.factor as usize, self.formula.slot(term));
        for slot in self.formula.slots(factor) {
            self.keep(factor, slot, if slot == own { term.levels } else { 0 });
        }
        self.slots[own] != 0
    }

    #[inline]
    fn keep(&mut self, factor: usize, slot: usize, levels: u64) {
        let before = self.slots[slot];
        if before & !levels != 0 {
            self.slots[slot] = before & levels;
            self.trail.push(Narrowing { factor, slot, before });
        }
    }

    fn propagate(&mut self, mut done: usize) -> bool {
        let formula = self.formula;
        while let Some(&Narrowing { slot, before, .. }) = self.trail.get(done) {
            done += 1;
            let now = self.slots[slot];
            self.work += formula.occurrences(slot).len() as u64;
            for &Occurrence { levels, clause, next } in formula.occurrences(slot) {
                if levels & now == 0 && levels & before != 0 && !self.is_certain(next) && !self.enforce(clause as usize)
                {
                    return false;
                }
            }
        }
        true
    }

    #[inline]
    fn is_certain(&self, way: Way) -> bool {
        way.is_whole && self.slots[way.slot as usize] & !way.levels == 0
    }

    /// Where a clause has one way left to hold, takes it.
    #[inline]
    fn enforce(&mut self, clause: usize) -> bool {
        let formula = self.formula;
        let (ways, hint) = &formula.ways[clause];
        let (mut place, mut only) = (hint.load(Relaxed) as usize, None);
        for _ in 0..ways.len() {
            let way = ways[place];
            if self.slots[way.slot as usize] & way.levels != 0 {
                if self.is_certain(way) {
                    hint.store(place as u32, Relaxed);
                    return true;
                } else if let Some(first) = only.replace(place) {
                    hint.store(first as u32, Relaxed);
                    return true;
                }
            }
            place = if place + 1 == ways.len() { 0 } else { place + 1 };
        }
        only.is_some_and(|place| self.restrict(&formula.clauses[clause][place]))
    }
}
