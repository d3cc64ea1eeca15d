//! Rows that are still being decided. Each keeps a valid case that agrees with all that it is committed to.

use fastrand::Rng;

use crate::configuration::bits;
use crate::configuration::validity::{Choice, Domains, Formula, Row};

pub struct Draft<'a> {
    pub row: Row,
    /// The choices that it is committed to, or that those imply.
    pub made: Vec<u64>,
    domains: Domains<'a>,
}

pub struct Drafts<'a> {
    formula: &'a Formula,
    pub all: Vec<Draft<'a>>,
    /// For each choice, the drafts that have not ruled it out.
    open_to: Vec<Vec<u64>>,
    changes: Vec<(usize, u16)>,
}

impl<'a> Drafts<'a> {
    pub fn new(formula: &'a Formula) -> Self {
        Self { formula, all: Vec::new(), open_to: vec![Vec::new(); formula.choice_count()], changes: Vec::new() }
    }

    /// Adds a valid row that is committed to nothing.
    pub fn add(&mut self, row: Row, root: &Domains<'a>) -> usize {
        let (formula, index) = (self.formula, self.all.len());
        if index.is_multiple_of(64) {
            self.open_to.iter_mut().for_each(|drafts| drafts.push(0));
        }
        let mut made = bits::set_of(formula.choice_count(), []);
        for factor in 0..formula.visible {
            for level in root.levels(factor) {
                bits::insert(&mut self.open_to[formula.choice(factor, level) as usize], index);
            }
            if let Some(level) = root.only_level(factor) {
                bits::insert(&mut made, formula.choice(factor, level) as usize);
            }
        }
        self.all.push(Draft { row, made, domains: root.clone() });
        index
    }

    pub fn is_open_to(&self, index: usize, choice: Choice) -> bool {
        bits::contains(&self.open_to[choice as usize], index)
    }

    /// The first draft from `from` on that has ruled out none of the choices.
    pub fn next_open_to(&self, choices: &[Choice], from: usize) -> Option<usize> {
        (from / 64..self.all.len().div_ceil(64)).find_map(|word| {
            let later = if word == from / 64 { u64::MAX << (from % 64) } else { u64::MAX };
            let open = choices.iter().fold(later, |open, &choice| open & self.open_to[choice as usize][word]);
            bits::ones(open).next().map(|bit| word * 64 + bit)
        })
    }

    /// Commits a draft to the choices if its case can be mended to make them. Says how many choices that settled.
    pub fn commit(&mut self, index: usize, choices: &[Choice], rng: &mut Rng) -> Option<usize> {
        let formula = self.formula;
        let Draft { row, made, domains } = &mut self.all[index];
        let terms = choices.iter().map(|&choice| formula.term(choice));
        if !domains.require(terms) || !domains.mend(row, &mut self.changes, rng) {
            domains.undo(0);
            return None;
        }
        let mut settled = 0;
        for step in std::mem::take(&mut domains.trail).iter().filter(|step| step.factor < formula.visible) {
            for level in domains.lost(step) {
                bits::remove(&mut self.open_to[formula.choice(step.factor, level) as usize], index);
            }
            if let Some(level) = domains.only_level(step.factor) {
                bits::insert(made, formula.choice(step.factor, level) as usize);
                settled += 1;
            }
        }
        Some(settled)
    }
}
