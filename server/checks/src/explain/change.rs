//! The fewest findings to change in a case, so that a name is concluded.

use itertools::Itertools;
use rulelens_engine::Tally;
use rulelens_logic::{And, Bit, ConflictFree, Holds, Limits, Session, Verdict, Within};
use rulelens_model::{Given, Literal, Vertex};

use super::Run;
use crate::crowd::is_large;

impl Run<'_> {
    /// The change, and that in words or why there is none.
    pub(super) fn smallest_change(&self, wanted: Literal, limits: Limits) -> (Option<Vec<Given>>, Option<String>) {
        let base = self.base;
        let name = wanted.name;
        let (wanted, single) = ([wanted], Vec::from_iter((!base.is_set(name)).then_some(name)));
        let question = And(Within(&wanted), ConflictFree(&single));
        let mut session = Session::closed(base.into(), &[Vertex::Name(name)], limits);
        let goal = session.ask(&question);
        let findings = session.findings().to_vec();
        let changes: Vec<Bit> =
            findings.iter().map(|&finding| !session.ask(&Within(&self.given(finding).literals(base)))).collect();
        let mut advice = match session.solve(&[goal]) {
            Verdict::Impossible => return (None, Some("No valid case concludes it without a conflict.".into())),
            Verdict::Undecided => "The proof budget ran out before a case that concludes it was found.",
            Verdict::Possible => "No case that concludes it was found: it rests on opaque conditions.",
        };
        let crowd = base.concluders(name).iter().filter(|_| is_large(base, name));
        let crowd = crowd.map(|&rule| session.ask(&Holds(rule))).collect_vec();
        for count in 1..=changes.len() {
            let logic = &mut session.parts().0.logic;
            let too_many = Tally::new(logic, &changes, count + 1).at_least(logic, count + 1);
            // Of very many rules, each is ruled out at a glance, but the solver is slow to go through them all.
            let too_far =
                crowd.iter().copied().take_while(|&fires| session.solve(&[!too_many, fires]) == Verdict::Impossible);
            let goals = [goal, !too_many].into_iter().chain(too_far.map(|fires| !fires)).collect_vec();
            let (verdict, case) = session.example(&question, &goals);
            if let Some(case) = case {
                let changed = case.into_iter().filter(|given| *given != self.given(given.name)).collect_vec();
                let phrase = |given: &Given| format!("`{}`", given.describe(base));
                let advice =
                    format!("The smallest change that concludes it: {}.", changed.iter().map(phrase).join(" and "));
                return (Some(changed), Some(advice));
            }
            if verdict == Verdict::Undecided {
                advice = "The proof budget ran out before the smallest change was found.";
                break;
            }
        }
        (None, Some(advice.into()))
    }
}
