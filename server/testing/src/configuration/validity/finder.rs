//! Finding a valid row that makes some choices: by mending a known one, and failing that with the solver.

use fastrand::Rng;

use super::{Choice, Domains, Formula, Row, Term};

pub enum Answer<T> {
    Found(T),
    Impossible,
    Undecided,
}

impl<T> Answer<T> {
    fn map<U>(self, convert: impl FnOnce(T) -> U) -> Answer<U> {
        match self {
            Self::Found(found) => Answer::Found(convert(found)),
            Self::Impossible => Answer::Impossible,
            Self::Undecided => Answer::Undecided,
        }
    }
}

pub trait Solver {
    /// The levels of the constrained, visible factors in a valid case that makes, or avoids, each of the choices.
    fn solve(&mut self, wishes: &[(Choice, bool)]) -> Answer<Vec<Option<u16>>>;
}

pub struct Finder<'a, 's> {
    pub formula: &'a Formula,
    /// What holds of every row. Between uses its trail has only what is assumed.
    pub root: Domains<'a>,
    pub rng: Rng,
    solver: &'s mut dyn Solver,
    standing: Vec<(Choice, bool)>,
    /// Where the trail stood before each choice that is assumed for now. Those end `standing`.
    marks: Vec<usize>,
    /// The row found last.
    example: Row,
}

impl<'a, 's> Finder<'a, 's> {
    /// Every row will meet the `standing` wishes.
    pub fn new(
        formula: &'a Formula,
        solver: &'s mut dyn Solver,
        standing: Vec<(Choice, bool)>,
        seed: u64,
    ) -> Answer<Self> {
        let Some(mut root) = Domains::new(formula) else { return Answer::Impossible };
        let meet = |&(choice, is_made): &(Choice, bool)| match is_made {
            true => root.require([formula.term(choice)]),
            false => root.forbid(formula.term(choice)),
        };
        if !standing.iter().all(meet) {
            return Answer::Impossible;
        }
        root.trail.clear();
        let mut finder =
            Self { formula, root, rng: Rng::with_seed(seed), solver, standing, marks: Vec::new(), example: Row::new() };
        finder.solve(&[]).map(drop).map(|()| finder)
    }

    pub fn example(&self) -> &Row {
        &self.example
    }

    /// Whether the clauses leave room for the choices at first sight.
    pub fn is_plausible(&mut self, choices: &[Choice]) -> bool {
        let mark = self.root.trail.len();
        let is_plausible = self.root.require(choices.iter().map(|&choice| self.formula.term(choice)));
        self.root.undo(mark);
        is_plausible
    }

    /// The choices that the clauses rule out at first sight beside these; `None` if they rule out these themselves.
    pub fn excluded_by(&mut self, choices: &[Choice]) -> Option<Vec<Choice>> {
        let (formula, mark) = (self.formula, self.root.trail.len());
        self.root.require(choices.iter().map(|&choice| formula.term(choice))).then(|| {
            let steps = self.root.trail[mark..].iter().filter(|step| step.factor < formula.visible);
            let lost = steps.flat_map(|step| self.root.lost(step).map(|level| formula.choice(step.factor, level)));
            let lost = lost.collect();
            self.root.undo(mark);
            lost
        })
    }

    pub fn find(&mut self, choices: &[Choice]) -> Answer<&Row> {
        const ATTEMPTS: usize = 3;
        if choices.iter().all(|&choice| self.formula.has(&self.example, choice)) {
            return Answer::Found(&self.example);
        }
        let mark = self.root.trail.len();
        if !self.root.require(choices.iter().map(|&choice| self.formula.term(choice))) {
            return Answer::Impossible;
        }
        let mut changes = Vec::new();
        let is_mended = (0..ATTEMPTS).any(|_| self.root.mend(&mut self.example, &mut changes, &mut self.rng));
        self.root.undo(mark);
        if is_mended { Answer::Found(&self.example) } else { self.solve(choices) }
    }

    /// If a row has the choice, every row from now on will, until it is retracted.
    pub fn assume(&mut self, choice: Choice) -> Answer<()> {
        self.find(&[choice]).map(drop).map(|()| {
            self.marks.push(self.root.trail.len());
            self.standing.push((choice, true));
            self.root.require([self.formula.term(choice)]);
        })
    }

    pub fn retract(&mut self) {
        if let Some(mark) = self.marks.pop() {
            self.standing.pop();
            self.root.undo(mark);
        }
    }

    /// Notes that no valid row makes a choice. Nothing may be assumed.
    pub fn rule_out(&mut self, choice: Choice) {
        self.root.forbid(self.formula.term(choice));
        self.root.trail.clear();
    }

    fn solve(&mut self, choices: &[Choice]) -> Answer<&Row> {
        let wishes: Vec<_> =
            choices.iter().map(|&choice| (choice, true)).chain(self.standing.iter().copied()).collect();
        let visible = match self.solver.solve(&wishes) {
            Answer::Found(visible) => visible,
            Answer::Impossible => return Answer::Impossible,
            Answer::Undecided => return Answer::Undecided,
        };
        // The clauses come from the evaluator, so this also replays the solver's case.
        let mark = self.root.trail.len();
        let solved = visible.iter().enumerate().filter_map(|(factor, level)| Some(Term::at(factor, (*level)?)));
        let is_valid = self.root.require(solved.chain(choices.iter().map(|&choice| self.formula.term(choice))));
        let row: Option<Row> = (0..self.formula.sizes.len()).map(|factor| self.root.levels(factor).next()).collect();
        self.root.undo(mark);
        let Some(row) = row.filter(|_| is_valid) else { return Answer::Undecided };
        self.example = row;
        Answer::Found(&self.example)
    }
}
