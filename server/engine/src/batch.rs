//! Running whole cases through a whole rule base.

use std::fmt;

use itertools::Itertools;
use rulelens_model::{Excess, Given, IdMap, Item, ItemId, NameId, Role, RuleBase, Value, Vertex};

use crate::{Column, Evaluator, Facts, Lanes, Outcome, Store, View, Words};

/// The order in which to evaluate a rule base. It holds until the next commit.
pub struct Schedule {
    steps: Vec<Vertex>,
    findings: Vec<NameId>,
    constraints: Vec<ItemId>,
}

impl Schedule {
    pub fn new(base: &RuleBase) -> Self {
        let is_step = |vertex: &Vertex| match *vertex {
            Vertex::Name(name) => !base.is_finding(name),
            Vertex::Item(item) => base.item(item).condition().is_some(),
        };
        let steps = base.vertices().filter(is_step).filter(|&vertex| base.leader(vertex) == vertex);
        Self {
            steps: steps.sorted_by_cached_key(|&vertex| base.rank(vertex)).collect(),
            findings: base.names_with_role(Role::Finding),
            constraints: base.items_in_order(Item::constrains),
        }
    }

    /// As they stand in the source.
    pub fn findings(&self) -> &[NameId] {
        &self.findings
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Status {
    Ok,
    Conflict,
    Invalid,
}

impl Status {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Conflict => "conflict",
            Self::Invalid => "invalid",
        }
    }
}

/// Each lane is in exactly one of these.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Statuses {
    pub ok: Lanes,
    pub conflict: Lanes,
    pub invalid: Lanes,
    pub overflowed: Overflows,
}

/// The cases that have no result, by the limit that they outgrew.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Overflows([Lanes; Excess::ALL.len()]);

impl Overflows {
    pub fn add(&mut self, excess: Excess, lanes: Lanes) {
        self.0[excess as usize] |= lanes;
    }

    pub fn lanes(&self) -> Lanes {
        self.0.iter().fold(Lanes::NONE, |all, &lanes| all | lanes)
    }

    /// Of a lane that has no result.
    pub fn refusal(&self, lane: usize) -> Refusal {
        let excess = Excess::ALL.into_iter().find(|&excess| self.0[excess as usize].contains(lane));
        Refusal::Overflow(excess.unwrap_or(Excess::Values))
    }
}

impl Statuses {
    pub fn new(valid: Lanes, conflict: Lanes, overflowed: Overflows) -> Self {
        let (valid, invalid) = (valid & !overflowed.lanes(), !valid & !overflowed.lanes());
        Self { ok: valid & !conflict, conflict: valid & conflict, invalid, overflowed }
    }

    pub fn of(&self, lane: usize) -> Result<Status, Refusal> {
        let statuses = [(self.ok, Status::Ok), (self.conflict, Status::Conflict), (self.invalid, Status::Invalid)];
        let status = statuses.iter().find(|(lanes, _)| lanes.contains(lane));
        status.map(|(_, status)| *status).ok_or_else(|| self.overflowed.refusal(lane))
    }
}

/// Why a case has no result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Refusal {
    NoFinding(String),
    Missing(String),
    SeveralValues(String),
    BadValue { finding: String, value: Value, expected: String },
    Overflow(Excess),
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoFinding(name) => write!(f, "`{name}` is not a finding, so a case cannot give it a value"),
            Self::Missing(finding) => write!(f, "`{finding}` needs a value: it is not optional and has no default"),
            Self::SeveralValues(finding) => write!(f, "`{finding}` is given several values, but is not a set"),
            Self::BadValue { finding, value, expected } => {
                write!(f, "`{finding}` cannot be `{value}`: it is {expected}")
            }
            Self::Overflow(excess) => excess.fmt(f),
        }
    }
}

impl std::error::Error for Refusal {}

/// Up to [`Lanes::COUNT`] cases, and all that follows from them. Set every finding, then [`Batch::run`].
#[derive(Clone, Default)]
pub struct Batch {
    columns: IdMap<NameId, Column<Words>>,
    outcomes: IdMap<ItemId, Outcome<Lanes>>,
}

impl Batch {
    /// Puts case `i` in lane `i`, filling in what it leaves out. Returns the lanes whose cases are refused.
    pub fn load<Case: AsRef<[Given]>>(
        &mut self,
        base: &RuleBase,
        schedule: &Schedule,
        cases: &[Case],
    ) -> Vec<(usize, Refusal)> {
        assert!(cases.len() <= Lanes::COUNT, "a batch holds at most {} cases", Lanes::COUNT);
        let mut refusals = Vec::new();
        let mut loaded = IdMap::<NameId, (Lanes, Vec<(Value, Lanes)>)>::default();
        for (lane, case) in cases.iter().enumerate() {
            for given in case.as_ref() {
                let (mentioned, values) = &mut loaded[given.name];
                refusals.extend(refuse(base, given, mentioned.contains(lane)).map(|refusal| (lane, refusal)));
                if !given.values.is_empty() {
                    mentioned.insert(lane);
                }
                for value in &given.values {
                    // Most findings have a few values, so merging here saves keeping and sorting one for each case.
                    match values.iter_mut().take(8).find(|(other, _)| other == value) {
                        Some((_, lanes)) => lanes.insert(lane),
                        None => values.push((value.clone(), Lanes::from_iter([lane]))),
                    }
                }
            }
        }
        let mut refused: Lanes = refusals.iter().map(|(lane, _)| *lane).collect();
        for &finding in &schedule.findings {
            let (mentioned, mut values) = std::mem::take(&mut loaded[finding]);
            let left_out = Lanes::first(cases.len()) & !mentioned & !refused;
            match base.declaration(finding).and_then(|declaration| declaration.values_when_left_out()) {
                Some(defaults) => values.extend(defaults.iter().map(|value| (value.clone(), left_out))),
                None => {
                    refusals
                        .extend(left_out.iter().map(|lane| (lane, Refusal::Missing(base.text(finding).to_string()))));
                    refused |= left_out;
                }
            }
            self.set_column(finding, Column::from_masks(values));
        }
        refusals.sort_by_key(|(lane, _)| *lane);
        refusals.dedup_by_key(|(lane, _)| *lane);
        refusals
    }

    /// Lanes that hold no case get a status too; mask them out.
    pub fn run<'a>(&mut self, rules: impl Into<View<'a>>, schedule: &Schedule) -> Statuses {
        let view = rules.into();
        let mut evaluator = Evaluator::<Words>::default();
        let mut conflict = Lanes::NONE;
        for &step in &schedule.steps {
            evaluator.settle(view, self, step);
            for name in view.base.members(&step).iter().filter_map(|member| member.as_name()) {
                if self.column(name).entries().len() > 1 && !view.base.is_set(name) {
                    conflict |= self.column(name).conflicts(&mut evaluator.logic);
                }
            }
        }
        let checked = schedule.constraints.iter().filter(|&&id| view.base.item(id).condition().is_some());
        let valid = checked.fold(Lanes::ALL, |valid, &id| valid & self.fires(id));
        Statuses::new(valid, conflict, evaluator.logic.overflowed)
    }

    /// When a rule fires, or a constraint or assertion holds.
    pub fn fires(&self, item: ItemId) -> Lanes {
        self.outcomes[item].holds
    }
}

fn refuse(base: &RuleBase, given: &Given, is_repeat: bool) -> Option<Refusal> {
    let finding = || base.text(given.name).to_string();
    let Some(declaration) = base.declaration(given.name).filter(|declaration| declaration.role == Role::Finding) else {
        return Some(Refusal::NoFinding(finding()));
    };
    if !declaration.is_set && given.values.len() + usize::from(is_repeat) > 1 {
        return Some(Refusal::SeveralValues(finding()));
    }
    let value = given.values.iter().find(|value| !declaration.ty.admits(value))?.clone();
    Some(Refusal::BadValue { finding: finding(), value, expected: declaration.ty.to_string() })
}

impl Facts<Words> for Batch {
    #[inline]
    fn column(&self, name: NameId) -> &Column<Words> {
        &self.columns[name]
    }

    #[inline]
    fn outcome(&self, item: ItemId) -> Outcome<Lanes> {
        self.outcomes[item]
    }
}

impl Store<Words> for Batch {
    #[inline]
    fn set_column(&mut self, name: NameId, column: Column<Words>) {
        self.columns[name] = column;
    }

    #[inline]
    fn set_outcome(&mut self, item: ItemId, outcome: Outcome<Lanes>) {
        self.outcomes[item] = outcome;
    }
}
