//! A first array, built one factor at a time: each row takes the level that covers most, and the tuples that are left
//! go into undecided cells or new rows. Only one factor's tuples are in memory at once.

use itertools::Itertools;

use super::drafts::Drafts;
use super::tuple::{Family, Tuple};
use super::wanted::{Clashes, Line, Wanted};
use super::{Census, Fixed, Watch};
use crate::configuration::bits;
use crate::configuration::validity::{Answer, Choice, Finder, Formula, Row, Term};

/// After so many rows could not be mended to hold a tuple, it is asked whether any can; after so many more, it gets
/// a new row.
const DOUBT: usize = 2;
const PATIENCE: usize = 200;
/// Tuples are placed in random order when more than so many are left over for each row.
const CROWD: u64 = 2;

pub struct Start {
    pub rows: Vec<Row>,
    pub census: Census,
    /// No array has fewer rows.
    pub floor: usize,
}

pub struct Greedy<'a, 's, 'f> {
    formula: &'a Formula,
    finder: &'f mut Finder<'a, 's>,
    clashes: Clashes,
    drafts: Drafts<'a>,
    census: Census,
    lines: Vec<Line>,
}

impl<'a, 's, 'f> Greedy<'a, 's, 'f> {
    pub fn new(finder: &'f mut Finder<'a, 's>) -> Self {
        let formula = finder.formula;
        rule_out_dead_choices(finder);
        let mut clashes = Clashes::new(formula.choice_count());
        for choice in 0..formula.choice_count() as Choice {
            let others = finder.excluded_by(&[choice]).into_iter().flatten();
            let others = others.filter(|&other| formula.factor(other) != formula.factor(choice));
            others.for_each(|other| clashes.insert(choice, other));
        }
        Self { formula, finder, clashes, drafts: Drafts::new(formula), census: Census::default(), lines: Vec::new() }
    }

    /// The rows to add to the whole ones that are fixed; `None` if cancelled.
    pub fn build(mut self, families: &[Family], fixed: &Fixed, watch: &Watch) -> Option<Start> {
        let formula = self.formula;
        let strong = families.iter().filter(|family| family.strength > 2).flat_map(|family| &family.factors);
        let factors = strong.copied().filter(|&factor| formula.is_constrained(factor)).sorted().dedup().collect_vec();
        // One impossible pair, once found, rules out every tuple that holds it.
        self.cover(&Family { factors, strength: 2 }, &[], watch)?;
        (self.drafts, self.census) = (Drafts::new(formula), Census::default());

        let choices =
            |row: &Row| (0..formula.visible).map(|factor| formula.choice(factor, row[factor]) as usize).collect_vec();
        let kept = fixed.whole.iter().map(|row| bits::set_of(formula.choice_count(), choices(row))).collect_vec();
        for (choices, row) in &fixed.partial {
            self.add(row.clone(), choices);
        }
        let mut floor = fixed.partial.len();
        for family in families.iter().sorted_by_key(|family| std::cmp::Reverse(family.strength)) {
            floor = floor.max(self.cover(family, &kept, watch)?);
        }
        Some(Start { rows: self.drafts.all.into_iter().map(|draft| draft.row).collect(), census: self.census, floor })
    }

    /// Returns how many rows the tuples of its first few factors need, one each.
    fn cover(&mut self, family: &Family, kept: &[Vec<u64>], watch: &Watch) -> Option<usize> {
        let mut possible = family.choices(self.formula);
        for choice in bits::members(&possible.clone()) {
            if !self.finder.root.allows(&self.formula.term(choice as Choice)) {
                bits::remove(&mut possible, choice);
            }
        }
        let mut wanted = Wanted::new(self.formula, family);
        let (before, mut floor) = (self.census.uncovered, None);
        for (place, &factor) in family.factors.iter().enumerate().skip(family.strength - 1) {
            watch.proceed(place, family.factors.len())?;
            if family.strength == 1 {
                self.cover_levels(factor, kept);
            } else {
                let count = wanted.reset(place, &possible, &self.clashes);
                kept.iter().for_each(|made| mark(&mut wanted, &mut self.lines, self.formula, factor, made, &possible));
                let left = if kept.is_empty() { count } else { wanted.count() };
                self.census.covered += count - left;
                self.census.uncovered += left;
                self.widen(&mut wanted, factor, &possible);
                // Placed in their order, many leftovers make a staircase: a row for each factor, not for each doubling.
                let may_climb = family.strength > 2 && place >= family.strength;
                let is_shuffled = may_climb && wanted.count() > CROWD * self.drafts.all.len() as u64;
                self.place_all(&mut wanted, is_shuffled, factor, &possible, watch)?;
            }
            floor.get_or_insert((self.census.uncovered - before) as usize);
        }
        Some(floor.unwrap_or(0))
    }

    fn cover_levels(&mut self, factor: usize, kept: &[Vec<u64>]) {
        for choice in self.formula.choices(factor) {
            if kept.iter().any(|made| bits::contains(made, choice as usize)) {
                self.census.covered += 1;
                continue;
            }
            self.census.uncovered += 1;
            if !self.drafts.all.iter().any(|draft| bits::contains(&draft.made, choice as usize)) {
                self.place(Tuple::default().with(choice));
            }
        }
    }

    /// Gives each row the level of the factor that covers most, unless none covers anything.
    fn widen(&mut self, wanted: &mut Wanted, factor: usize, possible: &[u64]) {
        let formula = self.formula;
        let is_settled = |made: &[u64]| formula.choices(factor).any(|choice| bits::contains(made, choice as usize));
        let (settled, open): (Vec<_>, Vec<_>) =
            (0..self.drafts.all.len()).partition(|&index| is_settled(&self.drafts.all[index].made));
        for index in settled {
            mark(wanted, &mut self.lines, formula, factor, &self.drafts.all[index].made, possible);
        }
        let mut uses = vec![0; formula.sizes[factor]];
        for index in open {
            let made = within(&self.drafts.all[index].made, possible);
            wanted.lines(&made, &mut self.lines);
            let levels =
                (0..uses.len() as u16).filter(|&level| self.drafts.is_open_to(index, formula.choice(factor, level)));
            let gains =
                levels.map(|level| (wanted.gain(&self.lines, &made, level), level)).filter(|(gain, _)| *gain > 0);
            let ranked = gains.sorted_by_cached_key(|&(gain, level)| {
                (std::cmp::Reverse(gain), uses[usize::from(level)], self.finder.rng.u32(..))
            });
            for (_, level) in ranked {
                match self.drafts.commit(index, &[formula.choice(factor, level)], &mut self.finder.rng) {
                    None => continue,
                    Some(1) => wanted.cover(&self.lines, &made, level),
                    Some(_) => mark(wanted, &mut self.lines, formula, factor, &self.drafts.all[index].made, possible),
                }
                uses[usize::from(level)] += 1;
                break;
            }
        }
    }

    /// Finds a row for each tuple that is still wanted; `None` if cancelled.
    fn place_all(
        &mut self,
        wanted: &mut Wanted,
        is_shuffled: bool,
        factor: usize,
        possible: &[u64],
        watch: &Watch,
    ) -> Option<()> {
        let mut words = wanted.open_words().rev().collect_vec();
        while let Some(last) = words.len().checked_sub(1) {
            let rng = &mut self.finder.rng;
            let (next, bit) = if is_shuffled { (rng.usize(..=last), rng.u32(..64)) } else { (last, 0) };
            let Some(tuple) = wanted.take(words[next], bit) else {
                words.swap_remove(next);
                continue;
            };
            if !self.finder.is_plausible(&tuple) {
                self.refute(tuple);
                // What rules out one tuple tends to rule out many of its line.
                let excluded = self.finder.excluded_by(&tuple[..tuple.len() - 1]);
                self.census.uncovered -= wanted.strike(words[next], &tuple, excluded.as_deref());
            } else if let Some(index) = self.place(tuple) {
                mark(wanted, &mut self.lines, self.formula, factor, &self.drafts.all[index].made, possible);
            }
            watch.is_wanted().then_some(())?;
        }
        Some(())
    }

    /// Returns the row that now holds the tuple, unless none can.
    fn place(&mut self, tuple: Tuple) -> Option<usize> {
        let mut from = 0;
        for attempt in 0..PATIENCE {
            let Some(index) = self.drafts.next_open_to(&tuple, from) else { break };
            if self.drafts.commit(index, &tuple, &mut self.finder.rng).is_some() {
                return Some(self.note(tuple, index));
            }
            if attempt == DOUBT && matches!(self.finder.find(&tuple), Answer::Impossible) {
                return self.refute(tuple);
            }
            from = index + 1;
        }
        let row = match self.finder.find(&tuple) {
            Answer::Found(row) => row.clone(),
            Answer::Impossible => return self.refute(tuple),
            Answer::Undecided => {
                self.census.uncovered -= 1;
                self.census.undecided += 1;
                return None;
            }
        };
        let index = self.add(row, &tuple);
        Some(self.note(tuple, index))
    }

    /// Adds a valid row, committed to those of its choices.
    fn add(&mut self, mut row: Row, choices: &[Choice]) -> usize {
        // Cells that stay undecided cover most by chance when they vary.
        for factor in (0..self.formula.visible).filter(|&factor| !self.formula.is_constrained(factor)) {
            let level = self.finder.rng.usize(..self.formula.sizes[factor]) as u16;
            if self.finder.root.allows(&Term::at(factor, level)) {
                row[factor] = level;
            }
        }
        choices.iter().for_each(|&choice| row[self.formula.factor(choice)] = self.formula.level(choice));
        let index = self.drafts.add(row, &self.finder.root);
        self.drafts.commit(index, choices, &mut self.finder.rng);
        index
    }

    fn note(&mut self, tuple: Tuple, index: usize) -> usize {
        const EXAMPLES: usize = 5;
        if self.census.examples.len() < EXAMPLES {
            self.census.examples.push(tuple.to_vec());
        }
        index
    }

    fn refute(&mut self, tuple: Tuple) -> Option<usize> {
        self.census.uncovered -= 1;
        if let [a, b] = *tuple {
            self.clashes.insert(a, b);
        }
        None
    }
}

fn rule_out_dead_choices(finder: &mut Finder) {
    let formula = finder.formula;
    for factor in (0..formula.visible).filter(|&factor| formula.is_constrained(factor)) {
        for choice in formula.choices(factor) {
            if matches!(finder.find(&[choice]), Answer::Impossible) {
                finder.rule_out(choice);
            }
        }
    }
}

fn within(made: &[u64], possible: &[u64]) -> Vec<u64> {
    made.iter().zip(possible).map(|(made, possible)| made & possible).collect()
}

/// Crosses off what a row covers.
fn mark(wanted: &mut Wanted, lines: &mut Vec<Line>, formula: &Formula, factor: usize, made: &[u64], possible: &[u64]) {
    if let Some(level) = formula.choices(factor).position(|choice| bits::contains(made, choice as usize)) {
        let made = within(made, possible);
        wanted.lines(&made, lines);
        wanted.cover(lines, &made, level as u16);
    }
}
