//! Why something cannot happen.

use itertools::Itertools;
use rulelens_model::ItemId;

use crate::circuit::Switches;
use crate::gates::Verdict;
use crate::inquiry::Inquiry;
use crate::question::Question;
use crate::refine::Refinement;
use crate::session::Setup;

impl Inquiry<'_> {
    /// A minimal set of rules and constraints that make the answer no, however the others fire or hold, as they stand
    /// in the source. The judged item is taken for granted. Empty unless the question is impossible.
    pub fn blame(&mut self, question: &impl Question) -> Vec<ItemId> {
        let base = self.view.base;
        let doubts_typos = self.doubts_typos;
        let window = match self.near_sessions(question) {
            Some((session, Verdict::Impossible)) => session.window,
            _ if let Refinement::Impossible = self.refine(question, usize::MAX)
                && let Some((session, _)) = &self.guided =>
            {
                session.window.clone()
            }
            _ => self.window(usize::MAX),
        };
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
