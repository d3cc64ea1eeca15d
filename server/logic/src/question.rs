//! Questions about cases, written once for the evaluator and the solver alike.

use rulelens_engine::{Evaluator, Facts, Logic, View};
use rulelens_model::{ItemId, Literal, NameId};

pub trait Question {
    /// In which cases the answer is yes.
    fn ask<L: Logic>(&self, evaluator: &mut Evaluator<L>, view: View, facts: &dyn Facts<L>) -> L::Bit;
}

/// A rule fires, or a constraint or assertion is true.
pub struct Holds(pub ItemId);

/// Every literal is true.
pub struct Within<'a>(pub &'a [Literal]);

/// None of these names has two values.
pub struct ConflictFree<'a>(pub &'a [NameId]);

pub struct Not<Q>(pub Q);

pub struct And<A, B>(pub A, pub B);

impl Question for Holds {
    fn ask<L: Logic>(&self, _: &mut Evaluator<L>, _: View, facts: &dyn Facts<L>) -> L::Bit {
        facts.outcome(self.0).holds
    }
}

impl Question for Within<'_> {
    fn ask<L: Logic>(&self, evaluator: &mut Evaluator<L>, _: View, facts: &dyn Facts<L>) -> L::Bit {
        let truths: Vec<L::Bit> = self.0.iter().map(|literal| evaluator.literal(facts, literal)).collect();
        evaluator.logic.all(truths)
    }
}

impl Question for ConflictFree<'_> {
    fn ask<L: Logic>(&self, evaluator: &mut Evaluator<L>, _: View, facts: &dyn Facts<L>) -> L::Bit {
        let conflicts: Vec<L::Bit> =
            self.0.iter().map(|&name| facts.column(name).conflicts(&mut evaluator.logic)).collect();
        !evaluator.logic.any(conflicts)
    }
}

impl<Q: Question> Question for Not<Q> {
    fn ask<L: Logic>(&self, evaluator: &mut Evaluator<L>, view: View, facts: &dyn Facts<L>) -> L::Bit {
        !self.0.ask(evaluator, view, facts)
    }
}

impl<A: Question, B: Question> Question for And<A, B> {
    fn ask<L: Logic>(&self, evaluator: &mut Evaluator<L>, view: View, facts: &dyn Facts<L>) -> L::Bit {
        let first = self.0.ask(evaluator, view, facts);
        if first == L::FALSE {
            return L::FALSE;
        }
        let second = self.1.ask(evaluator, view, facts);
        evaluator.logic.and(first, second)
    }
}

impl<Q: Question> Question for &Q {
    fn ask<L: Logic>(&self, evaluator: &mut Evaluator<L>, view: View, facts: &dyn Facts<L>) -> L::Bit {
        Q::ask(self, evaluator, view, facts)
    }
}
