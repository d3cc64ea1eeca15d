//! Constraints as clauses over the levels of factors.

use std::ops::Range;
use std::sync::atomic::AtomicU32;

/// The level of each factor, the hidden ones last.
pub type Row = Vec<u16>;

/// One level of one visible factor. They are numbered factor by factor.
pub type Choice = u32;

/// That a factor is at one of some levels, all within one block of 64.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Term {
    pub factor: u32,
    pub block: u32,
    pub levels: u64,
}

impl Term {
    pub fn at(factor: usize, level: u16) -> Self {
        Self { factor: factor as u32, block: u32::from(level / 64), levels: 1 << (level % 64) }
    }

    #[inline]
    pub fn holds(&self, row: &[u16]) -> bool {
        self.covers(row[self.factor as usize])
    }

    #[inline]
    pub fn covers(&self, level: u16) -> bool {
        u32::from(level / 64) == self.block && self.levels >> (level % 64) & 1 == 1
    }
}

/// A term, as propagation needs it.
#[derive(Clone, Copy)]
pub struct Way {
    pub levels: u64,
    pub slot: u32,
    /// Its factor has no other slot.
    pub is_whole: bool,
}

/// A term of a clause.
#[derive(Clone, Copy)]
pub struct Occurrence {
    pub levels: u64,
    pub clause: u32,
    /// The clause's next term, which often settles it.
    pub next: Way,
}

pub struct Formula {
    /// The hidden factors come last. Each is a yes/no that follows from the factors before it.
    pub sizes: Vec<usize>,
    pub visible: usize,
    pub clauses: Vec<Vec<Term>>,
    /// A slot is one block of one factor.
    first_slots: Vec<usize>,
    /// For each slot.
    occurrences: Vec<Vec<Occurrence>>,
    /// For each clause its terms, and the place of one that could hold when last seen. That only saves time.
    pub(super) ways: Vec<(Box<[Way]>, AtomicU32)>,
    first_choices: Vec<Choice>,
    owners: Vec<u32>,
}

impl Formula {
    pub fn new(sizes: Vec<usize>, visible: usize, clauses: Vec<Vec<Term>>) -> Self {
        let first_slots = running_sums(sizes.iter().map(|size| size.div_ceil(64)));
        let mut occurrences = vec![Vec::new(); first_slots[sizes.len()]];
        let way = |&Term { factor, block, levels }: &Term| Way {
            levels,
            slot: first_slots[factor as usize] as u32 + block,
            is_whole: sizes[factor as usize] <= 64,
        };
        let ways: Vec<(Box<[Way]>, _)> =
            clauses.iter().map(|terms| (terms.iter().map(way).collect(), AtomicU32::new(0))).collect();
        for (clause, (ways, _)) in (0..).zip(&ways) {
            for (way, &next) in ways.iter().zip(ways.iter().cycle().skip(1)) {
                occurrences[way.slot as usize].push(Occurrence { levels: way.levels, clause, next });
            }
        }
        let first_choices = running_sums(sizes[..visible].iter().copied()).into_iter().map(|sum| sum as u32).collect();
        let owners = (0..visible).flat_map(|factor| std::iter::repeat_n(factor as u32, sizes[factor])).collect();
        Self { sizes, visible, clauses, first_slots, occurrences, ways, first_choices, owners }
    }

    #[inline]
    pub fn slots(&self, factor: usize) -> Range<usize> {
        self.first_slots[factor]..self.first_slots[factor + 1]
    }

    #[inline]
    pub fn slot(&self, term: &Term) -> usize {
        self.first_slots[term.factor as usize] + term.block as usize
    }

    #[inline]
    pub fn occurrences(&self, slot: usize) -> &[Occurrence] {
        &self.occurrences[slot]
    }

    pub fn is_constrained(&self, factor: usize) -> bool {
        self.slots(factor).any(|slot| !self.occurrences[slot].is_empty())
    }

    pub fn choice_count(&self) -> usize {
        self.owners.len()
    }

    #[inline]
    pub fn choices(&self, factor: usize) -> Range<Choice> {
        self.first_choices[factor]..self.first_choices[factor + 1]
    }

    #[inline]
    pub fn choice(&self, factor: usize, level: u16) -> Choice {
        self.first_choices[factor] + Choice::from(level)
    }

    #[inline]
    pub fn factor(&self, choice: Choice) -> usize {
        self.owners[choice as usize] as usize
    }

    #[inline]
    pub fn level(&self, choice: Choice) -> u16 {
        (choice - self.first_choices[self.factor(choice)]) as u16
    }

    #[inline]
    pub fn has(&self, row: &[u16], choice: Choice) -> bool {
        let factor = self.factor(choice);
        self.choice(factor, row[factor]) == choice
    }

    pub fn term(&self, choice: Choice) -> Term {
        Term::at(self.factor(choice), self.level(choice))
    }
}

/// The levels of one block of a factor of this size.
pub fn all_levels(size: usize, block: usize) -> u64 {
    u64::MAX >> (64 - (size - block * 64).min(64))
}

fn running_sums(sizes: impl Iterator<Item = usize>) -> Vec<usize> {
    let sums = sizes.scan(0, |sum, size| {
        *sum += size;
        Some(*sum)
    });
    [0].into_iter().chain(sums).collect()
}
