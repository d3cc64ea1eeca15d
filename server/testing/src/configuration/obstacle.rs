//! Why no configuration is suitable.

use itertools::Itertools;
use rulelens_engine::{Omission, Omissions, View};
use rulelens_logic::{Bit, ConflictFree, Session, Verdict};
use rulelens_model::{Id, Item, ItemId, NameId, RuleBase, Vertex};

use super::space::guards;
use super::{Condition, Configurator};

/// How often the solver is asked in the search for a smaller set.
const MAX_QUESTIONS: usize = 2_000;

/// Requirements and constraints that together leave no configuration, though each is needed for that.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Obstacle {
    /// In words.
    pub requirements: Vec<String>,
    pub constraints: Vec<ItemId>,
    /// These would get two values.
    pub conflicts: Vec<NameId>,
    /// No set with fewer members does it.
    pub is_smallest: bool,
}

impl Obstacle {
    /// One phrase for each member.
    pub fn reasons(&self, base: &RuleBase, mention: impl Fn(ItemId) -> String) -> Vec<String> {
        let constraint = |&id: &ItemId| {
            let item = base.item(id);
            format!(
                "{}: {}",
                mention(id),
                item.condition().map(|root| base.describe(&item.nodes, root)).unwrap_or_default()
            )
        };
        (self.requirements.iter().map(|requirement| format!("the requirement `{requirement}`")))
            .chain(self.constraints.iter().map(constraint))
            .chain(
                self.conflicts.iter().map(|&name| format!("that the rules give `{}` only one value", base.text(name))),
            )
            .collect()
    }
}

enum Demand<'a> {
    Requirement(Condition<'a>),
    Constraint(ItemId),
    NoConflict(NameId),
}

impl Configurator<'_> {
    /// `None` unless it is proved that nothing suits.
    pub fn obstacle(&self, required: &[Condition]) -> Option<Obstacle> {
        let base = self.base;
        let constraints = base.items_in_order(Item::constrains);
        let parts = required.iter().flat_map(|&(nodes, root)| nodes.conjuncts(root).map(move |part| (nodes, part)));
        let demands = (parts.map(Demand::Requirement))
            .chain(constraints.iter().copied().map(Demand::Constraint))
            .chain(self.conflictable.iter().copied().map(Demand::NoConflict))
            .collect_vec();

        // With the constraints left out of the solver's idea of validity, each can be demanded or not.
        let omissions: Omissions = constraints.iter().copied().map(Omission::Item).collect();
        let read = required.iter().flat_map(|&(nodes, root)| nodes.names(root));
        let read = read.chain(constraints.iter().flat_map(|&id| base.item(id).reads())).map(Vertex::Name);
        let roots = read.chain(guards(base, &self.conflictable)).collect_vec();
        let mut session = Session::closed(View::from(base).omitting(&omissions), &roots, self.limits);
        let mut bit = |demand: &Demand| {
            let (nodes, root) = match *demand {
                Demand::NoConflict(name) => return Some(session.ask(&ConflictFree(&[name]))),
                Demand::Requirement(condition) => condition,
                Demand::Constraint(id) => (&base.item(id).nodes, base.item(id).condition()?),
            };
            let (evaluator, facts) = session.parts();
            Some(evaluator.truths(facts, nodes, root)[root.index()])
        };
        let bits = demands.iter().map(|demand| bit(demand).unwrap_or(Bit::TRUE)).collect_vec();

        let mut search = Search { session, bits, questions: 0 };
        let mut chosen = search.minimal()?;
        search.questions = 0;
        let smaller = (1..chosen.len()).find_map(|size| search.within(&mut Vec::new(), size));
        chosen = smaller.unwrap_or(chosen);
        let mut obstacle = Obstacle { is_smallest: search.questions <= MAX_QUESTIONS, ..Obstacle::default() };
        for index in chosen.into_iter().sorted() {
            match demands[index] {
                Demand::Requirement((nodes, root)) => obstacle.requirements.push(base.describe(nodes, root)),
                Demand::Constraint(id) => obstacle.constraints.push(id),
                Demand::NoConflict(name) => obstacle.conflicts.push(name),
            }
        }
        Some(obstacle)
    }
}

struct Search<'a> {
    session: Session<'a>,
    bits: Vec<Bit>,
    questions: usize,
}

impl Search<'_> {
    fn solve(&mut self, demands: impl Iterator<Item = usize>) -> Verdict {
        self.questions += 1;
        self.session.solve(&demands.map(|index| self.bits[index]).collect_vec())
    }

    /// Finds the last demand that is needed by halving, then the last before that, and so on.
    fn minimal(&mut self) -> Option<Vec<usize>> {
        let (mut needed, mut left) = (Vec::new(), (0..self.bits.len()).collect_vec());
        (self.solve(left.iter().copied()) == Verdict::Impossible).then_some(())?;
        loop {
            let enough =
                left.partition_point(|&end| self.solve(needed.iter().copied().chain(0..end)) != Verdict::Impossible);
            let Some(last) = enough.checked_sub(1) else { return Some(needed) };
            needed.push(last);
            left.truncate(last);
        }
    }

    /// Any impossible set that has the chosen demands must also have one that their case fails.
    fn within(&mut self, chosen: &mut Vec<usize>, size: usize) -> Option<Vec<usize>> {
        match (self.questions <= MAX_QUESTIONS).then(|| self.solve(chosen.iter().copied()))? {
            Verdict::Impossible => return Some(chosen.clone()),
            Verdict::Undecided => self.questions += MAX_QUESTIONS,
            Verdict::Possible => {}
        }
        let failed = self.bits.iter().positions(|&bit| !self.session.holds(bit)).collect_vec();
        let has_room = chosen.len() < size;
        failed.into_iter().filter(|_| has_room).find_map(|index| {
            chosen.push(index);
            let found = self.within(chosen, size);
            chosen.pop();
            found
        })
    }
}
