//! The fewest findings to change in a case, so that a name is concluded.

use itertools::Itertools;
use rulelens_engine::{Evaluator, Logic, Tally, Words};
use rulelens_logic::{And, Bit, ConflictFree, Holds, Limits, Session, Verdict, Within};
use rulelens_model::{Given, ItemId, Literal, Vertex};

use super::Run;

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
        let rules = base.concluders(name).iter().map(|&rule| (self.fewest_changes(rule), session.ask(&Holds(rule))));
        let rules = rules.collect_vec();
        let mut tally = Tally::Unary(Vec::new());
        for count in 1..=changes.len() {
            let logic = &mut session.parts().0.logic;
            if count.is_power_of_two() {
                tally = Tally::new(logic, &changes, 2 * count);
            }
            let too_many = tally.at_least(logic, count + 1);
            // A solver is slow to count, and would have to for each of the rules.
            let too_far = rules.iter().filter(|(fewest, _)| *fewest > count).map(|(_, fires)| !*fires);
            let goals = [logic.all(too_far), goal, !too_many];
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

    /// A lower bound on the findings to change before a rule fires: those that fail a test which it demands outright.
    fn fewest_changes(&self, rule: ItemId) -> usize {
        let (item, mut evaluator) = (self.base.item(rule), Evaluator::<Words>::default());
        let failed =
            item.conjuncts().filter(|&node| !evaluator.truth(self.base.into(), &self.batch, rule, node).contains(0));
        let tested = failed.filter_map(|node| item.nodes.names(node).all_equal_value().ok());
        tested.filter(|&name| self.base.is_finding(name)).unique().count()
    }
}
