//! Why something cannot happen.

use itertools::Itertools;
use rulelens_model::ItemId;

use crate::circuit::Switches;
use crate::gates::{Bit, Verdict};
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
            _ => self.refuting_window(question).unwrap_or_else(|| self.window(usize::MAX)),
        };
        self.blame_within(window, question)
    }

    /// As [`Inquiry::blame`], but minimal among all that bears on the question, and not just among what is near it.
    pub fn blame_fully(&mut self, question: &impl Question) -> Vec<ItemId> {
        self.blame_within(self.window(usize::MAX), question)
    }

    /// The window in which refinement rules the question out, if it does.
    fn refuting_window(&mut self, question: &impl Question) -> Option<Window> {
        let is_refuted = matches!(self.refine(question), Refinement::Impossible);
        self.guided.as_ref().filter(|_| is_refuted).map(|(session, _)| session.window.clone())
    }

    pub(crate) fn blame_within(&mut self, window: Window, question: &impl Question) -> Vec<ItemId> {
        let (base, doubts_typos) = (self.view.base, self.doubts_typos);
        let switches = Some(Switches { exempt: self.judged, ..Switches::default() });
        let mut session = self.build(window, Setup { switches, ..Setup::default() });
        let goal = session.ask(question);
        let switches = session.evaluator.logic.switches.take().unwrap_or_default().items;
        let switches = switches.into_iter().map(|(item, (obeys, _))| (item, obeys));
        // An earlier statement is a more natural reason than a later one, so the later are the first to go.
        let switches = switches.sorted_by_key(|(item, _)| base.position(*item)).rev();
        let (constraints, rules): (Vec<_>, Vec<_>) = switches.partition(|(item, _)| base.item(*item).constrains());
        // First the fewest constraints that do it with all the rules, then the fewest rules that do it with those.
        let fixed = session.assuming(goal, doubts_typos);
        let with =
            |others: &[(ItemId, Bit)]| fixed.into_iter().chain(others.iter().map(|(_, obeys)| *obeys)).collect_vec();
        let constraints = session.gates().shrink(&with(&rules), constraints).unwrap_or_default();
        let rules = session.gates().shrink(&with(&constraints), rules).unwrap_or_default();
        constraints.into_iter().chain(rules).map(|(item, _)| item).sorted_by_key(|&item| base.position(item)).collect()
    }
}
