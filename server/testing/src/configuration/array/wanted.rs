//! One bit for each uncovered tuple that ends in one factor.
//!
//! A line holds the tuples that differ only in their first choice, so a row is compared with 64 of them at a time.

use super::tuple::{Family, Tuple};
use crate::configuration::bits;
use crate::configuration::validity::{Choice, Formula};

/// What is known to be impossible among pairs of choices.
pub struct Clashes {
    /// For each choice, those that it rules out; empty where there are none.
    sets: Vec<Vec<u64>>,
}

impl Clashes {
    pub fn new(choices: usize) -> Self {
        Self { sets: vec![Vec::new(); choices] }
    }

    /// Only earlier choices are ever looked up.
    pub fn insert(&mut self, a: Choice, b: Choice) {
        let (earlier, later) = (a.min(b) as usize, a.max(b) as usize);
        self.sets[later].resize(later / 64 + 1, 0);
        bits::insert(&mut self.sets[later], earlier);
    }

    /// The choices below `limit` that go with this one.
    fn narrow(&self, choices: &[u64], choice: Choice, limit: usize) -> Vec<u64> {
        let mut left = choices[..limit.div_ceil(64)].to_vec();
        left.iter_mut().zip(&self.sets[choice as usize]).for_each(|(left, clashing)| *left &= !clashing);
        if let Some(last) = left.last_mut().filter(|_| !limit.is_multiple_of(64)) {
            *last &= (1 << (limit % 64)) - 1;
        }
        left
    }
}

/// Where a line starts, and how many words it has.
pub type Line = (usize, usize);

pub struct Wanted<'a> {
    formula: &'a Formula,
    family: &'a Family,
    /// For each count of middle choices, less one, what the last of them adds to where its line starts.
    offsets: Vec<Vec<usize>>,
    /// For each factor of the family, the words that each of its levels takes as the last choice.
    spans: Vec<usize>,
    /// For each choice, the words of a line in which it comes second.
    widths: Vec<usize>,
    last: usize,
    span: usize,
    words: Vec<u64>,
    /// Set at the start of a line that is known to be all covered. Most soon are, and are then passed over.
    is_done: Vec<bool>,
}

impl<'a> Wanted<'a> {
    /// The family's strength is at least 2.
    pub fn new(formula: &'a Formula, family: &'a Family) -> Self {
        let mut spans: Vec<usize> = family.factors.iter().map(|&factor| width(formula, factor)).collect();
        let mut offsets = Vec::new();
        for _ in 2..family.strength {
            let (mut starts, mut sum) = (vec![0; formula.choice_count()], 0);
            for (&factor, span) in family.factors.iter().zip(&mut spans) {
                let each = std::mem::replace(span, sum);
                for choice in formula.choices(factor) {
                    starts[choice as usize] = sum;
                    sum += each;
                }
            }
            offsets.push(starts);
        }
        let widths = (0..formula.choice_count() as Choice).map(|it| width(formula, formula.factor(it))).collect();
        Self { formula, family, offsets, spans, widths, last: 0, span: 0, words: Vec::new(), is_done: Vec::new() }
    }

    /// Starts on the tuples of possible choices that end in the family's factor at `place`, and counts them.
    pub fn reset(&mut self, place: usize, possible: &[u64], clashes: &Clashes) -> u64 {
        (self.last, self.span) = (self.family.factors[place], self.spans[place]);
        self.words.clear();
        self.words.resize(self.span * self.formula.sizes[self.last], 0);
        self.is_done.clear();
        self.is_done.resize(self.words.len() + 1, false);
        for (level, choice) in self.formula.choices(self.last).enumerate() {
            if bits::contains(possible, choice as usize) {
                self.fill(level * self.span, self.offsets.len(), choice, possible, clashes);
            }
        }
        bits::count(&self.words)
    }

    fn fill(&mut self, start: usize, depth: usize, choice: Choice, possible: &[u64], clashes: &Clashes) {
        let limit = self.formula.choices(self.formula.factor(choice)).start as usize;
        let possible = clashes.narrow(possible, choice, limit);
        let Some(depth) = depth.checked_sub(1) else {
            return self.words[start..start + possible.len()].copy_from_slice(&possible);
        };
        for earlier in bits::members(&possible) {
            self.fill(start + self.offsets[depth][earlier], depth, earlier as Choice, &possible, clashes);
        }
    }

    /// The lines that a row's choices lead to.
    pub fn lines(&self, choices: &[u64], lines: &mut Vec<Line>) {
        lines.clear();
        if self.offsets.is_empty() {
            return lines.push((0, self.span));
        }
        let limit = self.formula.choices(self.last).start as usize;
        self.descend(0, self.offsets.len() - 1, choices, limit, lines);
    }

    /// Through the choices below `limit`.
    fn descend(&self, start: usize, depth: usize, choices: &[u64], limit: usize, lines: &mut Vec<Line>) {
        let offsets = &self.offsets[depth];
        for (index, &word) in choices[..limit.div_ceil(64)].iter().enumerate() {
            let mut left = word & u64::MAX >> (64 - (limit - index * 64).min(64));
            while left != 0 {
                let choice = index * 64 + left.trailing_zeros() as usize;
                left &= left - 1;
                match depth {
                    0 => lines.push((start + offsets[choice], self.widths[choice])),
                    _ => self.descend(start + offsets[choice], depth - 1, choices, choice, lines),
                }
            }
        }
    }

    /// How many tuples a row would cover at this level of the last factor.
    pub fn gain(&self, lines: &[Line], choices: &[u64], level: u16) -> u64 {
        let (first, mut gain) = (usize::from(level) * self.span, 0);
        for &(start, width) in lines {
            if !self.is_done[first + start] {
                let (line, choices) = (&self.words[first + start..][..width], &choices[..width]);
                if line.iter().zip(choices).fold(0, |any, (wanted, made)| any | wanted & made) != 0 {
                    gain +=
                        line.iter().zip(choices).map(|(wanted, made)| (wanted & made).count_ones()).sum::<u32>() as u64;
                }
            }
        }
        gain
    }

    pub fn cover(&mut self, lines: &[Line], choices: &[u64], level: u16) {
        let first = usize::from(level) * self.span;
        for &(start, width) in lines {
            if !self.is_done[first + start] {
                let mut left = 0;
                for (wanted, made) in self.words[first + start..][..width].iter_mut().zip(choices) {
                    *wanted &= !made;
                    left |= *wanted;
                }
                self.is_done[first + start] = left == 0 && width > 0;
            }
        }
    }

    pub fn count(&self) -> u64 {
        bits::count(&self.words)
    }

    /// The words that hold uncovered tuples.
    pub fn open_words(&self) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.words.len()).filter(|&word| self.words[word] != 0)
    }

    /// Takes out the first uncovered tuple of a word from the bit `from` on, going round.
    pub fn take(&mut self, word: usize, from: u32) -> Option<Tuple> {
        let bit = (bits::ones(self.words[word].rotate_right(from)).next()? as u32 + from) % 64;
        self.words[word] &= !(1 << bit);
        let mut tuple = Tuple::default().with(self.formula.choice(self.last, (word / self.span) as u16));
        let mut rest = word % self.span;
        for offsets in self.offsets.iter().rev() {
            let first = |factor: usize| offsets[self.formula.choices(factor).start as usize];
            let factor = self.family.factors[self.family.factors.partition_point(|&factor| first(factor) <= rest) - 1];
            let choices = self.formula.choices(factor);
            let starts = &offsets[choices.start as usize..choices.end as usize];
            let level = starts.partition_point(|&start| start <= rest) - 1;
            rest -= starts[level];
            tuple = tuple.with(choices.start + level as Choice);
        }
        Some(tuple.with(rest as Choice * 64 + bit))
    }

    /// Takes out, from the line of the tuple that was taken from the word, those that start with these choices, or
    /// else all. Says how many there were.
    pub fn strike(&mut self, word: usize, tuple: &[Choice], firsts: Option<&[Choice]>) -> u64 {
        let [.., second, first] = *tuple else { return 0 };
        let line = &mut self.words[word - first as usize / 64..][..self.widths[second as usize]];
        let (before, limit) = (bits::count(line), line.len() * 64);
        match firsts {
            Some(firsts) => {
                firsts.iter().map(|&it| it as usize).filter(|&it| it < limit).for_each(|it| bits::remove(line, it))
            }
            None => line.fill(0),
        }
        before - bits::count(line)
    }
}

/// The words that hold the choices of all earlier factors.
fn width(formula: &Formula, factor: usize) -> usize {
    (formula.choices(factor).start as usize).div_ceil(64)
}
