//! Why something cannot happen.

use itertools::Itertools;
use rulelens_model::ItemId;

use crate::circuit::Switches;
use crate::gates::Verdict;
use crate::inquiry::Inquiry;
use crate::question::Question;
use crate::refine::Refinement;
use crate::session::Setup;
use crate::window::Window;

impl Inquiry<'_> {
    /// A minimal set of rules and constraints that make the answer no, however the others fire or hold, as they stand
    /// in the source. The judged item is taken for granted. Empty unless the question is impossible.
    pub fn blame(&mut self, question: &impl Question) -> Vec<ItemId> {
        let window = match self.near_sessions(question) {
            Some((session, Verdict::Impossible)) => session.window,
            _ => self.refuting_window(question, usize::MAX).unwrap_or_else(|| self.window(usize::MAX)),
        };
        self.blame_within(window, question)
    }

    /// The window in which refinement rules the question out, if it does.
    pub(crate) fn refuting_window(&mut self, question: &impl Question, effort: usize) -> Option<Window> {
        let is_refuted = matches!(self.refine(question, effort), Refinement::Impossible);
        self.guided.as_ref().filter(|_| is_refuted).map(|(session, _)| session.window.clone())
    }

    pub(crate) fn blame_within(&mut self, window: Window, question: &impl Question) -> Vec<ItemId> {
        let (base, doubts_typos) = (self.view.base, self.doubts_typos);
        let switches = Some(Switches { exempt: self.judged, ..Switches::default() });
        let mut session = self.build(window, Setup { switches, ..Setup::default() });
        let goal = session.ask(question);
        let switches = session.evaluator.logic.switches.take().unwrap_or_default().items;
        // A reason in the rules themselves is more telling than one that needs constraints, and an earlier one than a later.
        let candidates = switches.into_iter().map(|(item, (obeys, _))| (item, obeys));
        let candidates =
            candidates.sorted_by_key(|(item, _)| (base.item(*item).constrains(), base.position(*item))).rev();
        let fixed = session.assuming(goal, doubts_typos);
        let blamed = session.gates().shrink(&fixed, candidates.collect()).unwrap_or_default();
        blamed.into_iter().map(|(item, _)| item).sorted_by_key(|&item| base.position(item)).collect()
    }
}
