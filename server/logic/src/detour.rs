//! Solving by detours from one known model.
//!
//! A general solver assigns every variable for every answer. Here all that a question leaves alone keeps its value from
//! the model, so an answer costs only what it changes. The search backjumps but keeps no lemmas, and gives up on what
//! is hard.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::gates::{Bit, Clause};

const MOST_DEAD_ENDS: usize = 5_000;

/// Clauses, premises that each question may switch off, and a model of them all.
pub(crate) struct Terrain {
    clauses: Vec<Clause>,
    /// The clauses that hold each bit.
    occurrences: Vec<SmallVec<[u32; 4]>>,
    /// By variable, as are the rest.
    model: Vec<bool>,
    /// The premises that each force it on their own, in order.
    pins: Vec<SmallVec<[u32; 2]>>,
    /// A guess at how much trouble it is to change.
    inertia: Vec<u32>,
}

pub(crate) enum Answer {
    Possible,
    /// With the premises that the proof uses, in order.
    Impossible(Vec<u32>),
    TooHard,
}

impl Terrain {
    pub(crate) fn new(clauses: Vec<Clause>, model: Vec<bool>, premises: &[Bit]) -> Self {
        let mut occurrences = vec![SmallVec::new(); 2 * model.len()];
        for (clause, index) in clauses.iter().zip(0..) {
            clause.iter().for_each(|bit| occurrences[bit.index()].push(index));
        }
        let held = model.iter().enumerate().map(|(variable, &truth)| Bit::of(variable).is(truth));
        let inertia = held.map(|bit| occurrences[bit.index()].len() as u32).collect();
        let pins = vec![SmallVec::new(); model.len()];
        let mut terrain = Self { clauses, occurrences, model, pins, inertia };
        for (&premise, index) in premises.iter().zip(0..) {
            terrain.forced_by(&[premise]).into_iter().for_each(|bit| terrain.pins[bit.variable()].push(index));
        }
        terrain.forced_by(premises).into_iter().for_each(|bit| terrain.inertia[bit.variable()] = u32::MAX);
        terrain
    }

    /// The bits, and what unit propagation makes of them.
    fn forced_by(&self, bits: &[Bit]) -> FxHashSet<Bit> {
        let mut forced = FxHashSet::from_iter(bits.iter().copied());
        let mut pending = bits.to_vec();
        while let Some(bit) = pending.pop() {
            for &clause in &self.occurrences[(!bit).index()] {
                let mut open = self.clauses[clause as usize].iter().filter(|&&other| !forced.contains(&!other));
                if let (Some(&only), None) = (open.next(), open.next()) {
                    pending.extend(forced.insert(only).then_some(only));
                }
            }
        }
        forced
    }
}

enum Cause {
    Goal,
    Choice(Mark),
    Clause(u32),
    /// The opposite choice led to a dead end.
    DeadEnd(Box<Grounds>),
}

/// What a dead end rests on.
#[derive(Default)]
struct Grounds {
    /// Places in the trail, in order.
    choices: Vec<u32>,
    premises: Vec<u32>,
}

/// How far the search had come.
#[derive(Clone, Copy, Default)]
struct Mark {
    steps: usize,
    broken: usize,
    mended: usize,
}

/// Of a clause that is not met.
enum Prospect {
    Forces(Bit),
    /// The bit is the best of several ways to meet it.
    Offers(Bit),
    Hopeless,
}

/// One thread's searches of a terrain. No answer depends on the questions before it.
pub(crate) struct Detour<'a> {
    terrain: &'a Terrain,
    truths: Vec<bool>,
    /// Each assigned variable's place in the trail.
    places: Vec<Option<u32>>,
    trail: Vec<(Bit, Cause)>,
    propagated: usize,
    /// Clauses that await a choice, and how many of them have been seen to.
    broken: Vec<u32>,
    mended: usize,
}

impl<'a> Detour<'a> {
    pub(crate) fn new(terrain: &'a Terrain) -> Self {
        let (truths, places) = (terrain.model.clone(), vec![None; terrain.model.len()]);
        Self { terrain, truths, places, trail: Vec::new(), propagated: 0, broken: Vec::new(), mended: 0 }
    }

    pub(crate) fn solve(&mut self, goals: &[Bit], is_on: &impl Fn(u32) -> bool) -> Answer {
        self.undo(Mark::default());
        for &goal in goals {
            if !self.is_fixed(goal, is_on) {
                self.assign(goal, Cause::Goal);
            } else if !self.holds(goal) {
                return Answer::Impossible(self.grounds(&[goal], is_on).premises);
            }
        }
        for _ in 0..MOST_DEAD_ENDS {
            let Some(clause) = self.advance(is_on) else { return Answer::Possible };
            let mut grounds = self.grounds(&self.terrain.clauses[clause as usize], is_on);
            let Some(&(wrong, Cause::Choice(mark))) = grounds.choices.pop().map(|last| &self.trail[last as usize])
            else {
                return Answer::Impossible(grounds.premises);
            };
            self.undo(mark);
            self.assign(!wrong, Cause::DeadEnd(grounds.into()));
        }
        Answer::TooHard
    }

    /// Mends clauses until all are met, or returns one that cannot be.
    fn advance(&mut self, is_on: &impl Fn(u32) -> bool) -> Option<u32> {
        loop {
            if let Some(hopeless) = self.propagate(is_on) {
                return Some(hopeless);
            }
            let clause = *self.broken.get(self.mended)?;
            match self.prospect(clause, is_on) {
                None => {}
                Some(Prospect::Forces(bit)) => self.assign(bit, Cause::Clause(clause)),
                Some(Prospect::Offers(bit)) => {
                    let mark = Mark { steps: self.trail.len(), broken: self.broken.len(), mended: self.mended };
                    self.assign(bit, Cause::Choice(mark));
                }
                Some(Prospect::Hopeless) => return Some(clause),
            }
            self.mended += 1;
        }
    }

    fn propagate(&mut self, is_on: &impl Fn(u32) -> bool) -> Option<u32> {
        while let Some(&(bit, _)) = self.trail.get(self.propagated) {
            self.propagated += 1;
            // Only a departure from the model can break a clause.
            if self.terrain.model[bit.variable()] == bit.is_positive() {
                continue;
            }
            for &clause in &self.terrain.occurrences[(!bit).index()] {
                match self.prospect(clause, is_on) {
                    None => {}
                    Some(Prospect::Forces(bit)) => self.assign(bit, Cause::Clause(clause)),
                    Some(Prospect::Offers(_)) => self.broken.push(clause),
                    Some(Prospect::Hopeless) => return Some(clause),
                }
            }
        }
        None
    }

    /// `None` if the clause is met.
    fn prospect(&self, clause: u32, is_on: &impl Fn(u32) -> bool) -> Option<Prospect> {
        let bits = self.terrain.clauses[clause as usize].as_slice();
        if bits.iter().any(|&bit| self.holds(bit)) {
            return None;
        }
        let mut prospect = Prospect::Hopeless;
        for &bit in bits.iter().filter(|&&bit| !self.is_fixed(bit, is_on)) {
            prospect = match prospect {
                Prospect::Hopeless => Prospect::Forces(bit),
                Prospect::Forces(other) | Prospect::Offers(other) => {
                    Prospect::Offers(std::cmp::min_by_key(bit, other, |bit| self.terrain.inertia[bit.variable()]))
                }
            };
        }
        Some(prospect)
    }

    /// Why all these bits are false.
    fn grounds(&self, bits: &[Bit], is_on: &impl Fn(u32) -> bool) -> Grounds {
        let mut grounds = Grounds::default();
        let mut pending = bits.to_vec();
        let mut seen = FxHashSet::default();
        while let Some(bit) = pending.pop() {
            if !seen.insert(bit.variable()) {
                continue;
            }
            let Some(place) = self.places[bit.variable()] else {
                grounds.premises.extend(self.pin(bit, is_on));
                continue;
            };
            match &self.trail[place as usize].1 {
                Cause::Goal => {}
                Cause::Choice(_) => grounds.choices.push(place),
                Cause::Clause(clause) => pending.extend(&self.terrain.clauses[*clause as usize]),
                Cause::DeadEnd(earlier) => {
                    grounds.choices.extend(&earlier.choices);
                    grounds.premises.extend(&earlier.premises);
                }
            }
        }
        for list in [&mut grounds.choices, &mut grounds.premises] {
            list.sort_unstable();
            list.dedup();
        }
        grounds
    }

    fn assign(&mut self, bit: Bit, cause: Cause) {
        self.truths[bit.variable()] = bit.is_positive();
        self.places[bit.variable()] = Some(self.trail.len() as u32);
        self.trail.push((bit, cause));
    }

    fn undo(&mut self, mark: Mark) {
        for variable in self.trail.drain(mark.steps..).map(|(bit, _)| bit.variable()) {
            (self.truths[variable], self.places[variable]) = (self.terrain.model[variable], None);
        }
        self.broken.truncate(mark.broken);
        (self.propagated, self.mended) = (mark.steps, mark.mended);
    }

    fn holds(&self, bit: Bit) -> bool {
        self.truths[bit.variable()] == bit.is_positive()
    }

    fn is_fixed(&self, bit: Bit, is_on: &impl Fn(u32) -> bool) -> bool {
        self.places[bit.variable()].is_some() || self.pin(bit, is_on).is_some()
    }

    fn pin(&self, bit: Bit, is_on: &impl Fn(u32) -> bool) -> Option<u32> {
        self.terrain.pins[bit.variable()].iter().copied().find(|&premise| is_on(premise))
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;
    use itertools::Itertools;

    use super::*;

    const VARIABLES: usize = 10;

    #[test]
    fn answers_agree_with_trying_every_assignment() {
        let mut impossible = 0;
        for seed in 0..300 {
            let mut rng = Rng::with_seed(seed);
            let holds = |assignment: u32, bit: &Bit| (assignment >> bit.variable() & 1 == 1) == bit.is_positive();
            let (known, mut picker) = (rng.u32(..1 << VARIABLES), rng.fork());
            let mut bits = std::iter::repeat_with(|| Bit::of(picker.usize(..VARIABLES)).is(picker.bool()));
            let clauses = (0..30).map(|_| bits.by_ref().take(rng.usize(2..5)).collect::<Clause>());
            let clauses = clauses.filter(|clause| clause.iter().any(|bit| holds(known, bit))).collect_vec();
            let premises = bits.by_ref().filter(|bit| holds(known, bit)).take(4).collect_vec();
            let can_be = |wanted: Vec<Bit>| {
                (0..1 << VARIABLES).any(|tried| {
                    wanted.iter().all(|bit| holds(tried, bit))
                        && clauses.iter().all(|clause| clause.iter().any(|bit| holds(tried, bit)))
                })
            };
            let model = (0..VARIABLES).map(|variable| holds(known, &Bit::of(variable))).collect();
            let terrain = Terrain::new(clauses.clone(), model, &premises);
            let mut detour = Detour::new(&terrain);
            for _ in 0..10 {
                let (goals, on) = (bits.by_ref().take(2).collect_vec(), (0..4).filter(|_| rng.bool()).collect_vec());
                let with = |some: &[u32]| some.iter().map(|&it| premises[it as usize]).chain(goals.clone()).collect();
                match detour.solve(&goals, &|premise| on.contains(&premise)) {
                    Answer::Possible => assert!(can_be(with(&on)), "seed {seed}"),
                    Answer::Impossible(used) => {
                        assert!(used.iter().all(|it| on.contains(it)) && !can_be(with(&used)), "seed {seed}");
                        impossible += 1;
                    }
                    Answer::TooHard => panic!("seed {seed} is too small to be hard"),
                }
            }
        }
        assert!((500..2500).contains(&impossible), "{impossible} of 3,000 questions are impossible");
    }
}
