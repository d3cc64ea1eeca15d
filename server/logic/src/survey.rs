//! One solver that holds all of a large set of constraints, for the thousands of questions about it to share.

use itertools::Itertools;
use rulelens_engine::{Facts, Omission};
use rulelens_model::{ItemId, RuleBase, Vertex};

use crate::gates::{Bit, Limits, Taste, Verdict};
use crate::inquiry::Inquiry;
use crate::question::Question;
use crate::session::{Session, Setup};
use crate::window::Window;

/// How many nodes a survey's solver gets through in the time that refinement takes for one.
const ADVANTAGE: usize = 32;
/// Showing that a constraint is needed for the blame takes a whole model, so long lists are left as the proof has them.
const LARGEST_MINIMISED: usize = 4;

/// The constraints must read findings alone, and share none with any others. A survey of no constraints leaves every
/// question to its inquiry.
pub struct Survey<'a> {
    base: &'a RuleBase,
    /// As they stand in the source.
    constraints: Vec<ItemId>,
    /// How many nodes they have. Each answer takes a step for each.
    size: usize,
    limits: Limits<'a>,
    session: Option<Session<'a>>,
}

impl<'a> Survey<'a> {
    pub fn new(base: &'a RuleBase, constraints: &[ItemId], limits: Limits<'a>) -> Self {
        let constraints = constraints.iter().copied().sorted_by_cached_key(|&id| base.position(id)).collect_vec();
        let size = constraints.iter().map(|&id| base.item(id).nodes.len()).sum();
        Self { base, constraints, size, limits, session: None }
    }

    /// As [`Inquiry::possible`]. Refinement gets as much time as the survey would take, so at worst the better of the
    /// two ways takes twice its time.
    pub fn possible(&mut self, inquiry: &mut Inquiry, question: &impl Question) -> Verdict {
        if self.constraints.is_empty() {
            return inquiry.possible(question);
        }
        inquiry.nearby(question, self.size / ADVANTAGE).unwrap_or_else(|| {
            let (session, fixed, counted) = self.pose(inquiry, question);
            session.gates().solve(fixed.into_iter().chain(counted.into_iter().map(|(_, truth)| truth)))
        })
    }

    /// As [`Inquiry::blame`], but it takes the format's structure for granted.
    pub fn blame(&mut self, inquiry: &mut Inquiry, question: &impl Question) -> Vec<ItemId> {
        if self.constraints.is_empty() {
            return inquiry.blame(question);
        }
        if let Some(window) = inquiry.refuting_window(question, self.size / ADVANTAGE) {
            let blamed = inquiry.blame_within(window, question).into_iter();
            return blamed.filter(|id| !self.base.dialect.structural.contains(id)).collect();
        }
        let (session, fixed, mut counted) = self.pose(inquiry, question);
        counted.reverse();
        session
            .gates()
            .shrink_up_to(LARGEST_MINIMISED, &fixed, counted)
            .into_iter()
            .flatten()
            .rev()
            .map(|(id, _)| id)
            .collect()
    }

    /// The solver, what the question assumes, and when each constraint that counts is true.
    fn pose(
        &mut self,
        inquiry: &Inquiry,
        question: &impl Question,
    ) -> (&mut Session<'a>, [Bit; 3], Vec<(ItemId, Bit)>) {
        let (base, constraints, limits) = (self.base, &self.constraints, self.limits);
        let is_structure = |id: &ItemId| base.dialect.structural.contains(id);
        let mut session = self.session.take().unwrap_or_else(|| {
            let (view, roots) = (base.into(), constraints.iter().map(|&id| Vertex::Item(id)).collect_vec());
            let setup = Setup { taste: Taste::Habitual, ..Setup::default() };
            let mut session =
                Session::new(view, Window::around(view, &roots, 0, None), limits, setup, |id| is_structure(&id));
            let valid = session.valid;
            session.gates().require([valid]);
            session
        });
        let goal = session.ask(question);
        let counts =
            |id: &ItemId| !is_structure(id) && inquiry.judged != Some(*id) && !inquiry.view.omits(Omission::Item(*id));
        let counted =
            constraints.iter().copied().filter(counts).map(|id| (id, session.facts.outcome(id).holds)).collect();
        let fixed = session.assuming(goal, inquiry.doubts_typos);
        (self.session.insert(session), fixed, counted)
    }
}
