//! The rows of the tables that an array extends. They may leave findings open, as PICT's seed rows do.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use rulelens_engine::Lanes;
use rulelens_model::{Declaration, Given, Role, RuleBase, Vertex};
use rustc_hash::{FxHashMap, FxHashSet};

use super::validity::{Choice, Row};
use super::{Plan, Refusal};
use crate::suite::{Cases, case_in_lane};

pub struct Seed {
    table: PathBuf,
    number: u64,
    /// An open finding stands in it without a value.
    case: Vec<Given>,
    state: State,
}

enum State {
    Valid,
    Invalid,
    /// With the choices that it does make.
    Partial(Vec<Choice>),
}

/// What there is to say of one row of a table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remark {
    pub table: PathBuf,
    pub text: String,
}

impl Seed {
    /// `None` if it is whole.
    pub fn choices(&self) -> Option<&[Choice]> {
        if let State::Partial(choices) = &self.state { Some(choices) } else { None }
    }
}

/// The same rule base, but any finding may be left out.
pub fn loosened(base: &RuleBase) -> RuleBase {
    let mut loose = base.clone();
    for name in base.names_with_role(Role::Finding) {
        if let Some(declared) = base.declaration(name).filter(|declared| declared.values_when_left_out().is_none()) {
            loose.declare(name, Some(Declaration { optional: true, ..declared.clone() }), base.name_position(name).0);
        }
    }
    loose.commit();
    loose
}

impl Plan<'_> {
    /// One for each accepted case of a batch that was run on the loosened rule base, and the lanes of the whole ones.
    pub(super) fn seeds(&self, cases: &Cases, table: &Path, numbers: &[u64]) -> Result<(Vec<Seed>, Lanes), Refusal> {
        let (base, space) = (self.base, &self.space);
        let (findings, counted) = (base.names_with_role(Role::Finding), self.counted(&cases.statuses));
        let (mut seeds, mut whole) = (Vec::new(), cases.accepted());
        for (lane, row) in cases.accepted().iter().zip(space.rows(cases.batch, cases.accepted())) {
            let case = case_in_lane(base, cases.batch, &findings, lane);
            let open: FxHashSet<_> = case.iter().filter(|given| is_open(base, given)).map(|given| given.name).collect();
            let state = if open.is_empty() {
                if counted.contains(lane) { State::Valid } else { State::Invalid }
            } else {
                whole &= !Lanes::from_iter([lane]);
                let given = space.factors.iter().positions(|factor| !open.contains(&factor.name)).collect_vec();
                if let Some(name) = given.iter().find_map(|&factor| self.inexact(&case, &row, factor)) {
                    let cause =
                        format!("`{name}` takes part in arithmetic, so a row with this value of it must be whole");
                    return Err(Refusal::Table(table.into(), format!("row {}: {cause}", numbers[lane])));
                }
                State::Partial(given.into_iter().map(|factor| space.formula.choice(factor, row[factor])).collect())
            };
            seeds.push(Seed { table: table.into(), number: numbers[lane], case, state });
        }
        Ok((seeds, whole))
    }

    /// The factor's name, if the constraints may treat the case's value otherwise than the one that its level has.
    fn inexact(&self, case: &[Given], row: &Row, factor: usize) -> Option<&str> {
        let (own, level) = (&self.space.factors[factor], usize::from(row[factor]));
        let is_other =
            |given: &Given| given.name == own.name && given.values.first() != own.levels[level].value.as_ref();
        let matters = own.is_sampled && !self.request.includes_invalid && self.base.is_guarded(Vertex::Name(own.name));
        (matters && case.iter().any(is_other)).then(|| &**self.base.text(own.name))
    }

    /// The cases of the seeds. `completed` has a row for each partial one that some valid case agrees with.
    pub(super) fn keep(&self, seeds: &[Seed], completed: &FxHashMap<usize, Row>) -> (Vec<Vec<Given>>, Vec<Remark>) {
        let (mut cases, mut remarks) = (Vec::new(), Vec::new());
        for (place, seed) in seeds.iter().enumerate() {
            let mut remark = |words| {
                remarks.push(Remark { table: seed.table.clone(), text: format!("row {} {words}", seed.number) });
            };
            match (&seed.state, completed.get(&place)) {
                (State::Valid, _) => cases.push(seed.case.clone()),
                (State::Invalid, _) => {
                    remark("breaks a constraint: it is kept, but covers nothing");
                    cases.push(seed.case.clone());
                }
                (State::Partial(_), None) => remark("is left out: no valid row was found that has its values"),
                (State::Partial(_), Some(row)) => {
                    let chosen = self.space.case(row).into_iter().map(|given| (given.name, given));
                    let chosen: FxHashMap<_, _> = chosen.collect();
                    let fill = |given| if is_open(self.base, given) { &chosen[&given.name] } else { given };
                    cases.push(seed.case.iter().map(fill).cloned().collect());
                }
            }
        }
        (cases, remarks)
    }
}

fn is_open(base: &RuleBase, given: &Given) -> bool {
    given.values.is_empty() && base.declaration(given.name).is_some_and(|it| it.values_when_left_out().is_none())
}
