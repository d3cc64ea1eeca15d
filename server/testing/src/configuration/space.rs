//! The cases of a rule base as rows of levels.

use itertools::Itertools;
use rulelens_engine::{Column, Entry, Evaluator, Facts, Lanes, Logic, Overlay, Store, Words};
use rulelens_logic::{Bit, ConflictFree, Limits, Question, Session, Verdict};
use rulelens_model::{Declaration, Given, Item, Literal, NameId, RuleBase, Type, Value, ValueSet, Vertex};

use super::Refusal;
use super::factor::Factor;
use super::validity::{Answer, Choice, Formula, Netlist, Row, Solver, Wire};

pub struct Space {
    /// Its findings list the values of their levels, so that no arithmetic on them is opaque.
    base: RuleBase,
    /// Those of one finding stand together.
    pub factors: Vec<Factor>,
    /// A row is valid only if none of these has two values.
    conflictable: Vec<NameId>,
    pub formula: Formula,
}

/// The constraints and the names that must not conflict.
pub fn guards(base: &RuleBase, conflictable: &[NameId]) -> Vec<Vertex> {
    let constraints = base.items_in_order(Item::constrains).into_iter().map(Vertex::Item);
    constraints.chain(conflictable.iter().copied().map(Vertex::Name)).collect()
}

impl Space {
    pub fn new(mut base: RuleBase, factors: Vec<Factor>, conflictable: &[NameId]) -> Result<Self, Refusal> {
        for own in factors.chunk_by(|a, b| a.name == b.name) {
            let name = own[0].name;
            let Some(declared) = base.declaration(name).filter(|declared| declared.ty.listed().is_none()) else {
                continue;
            };
            let values = own.iter().flat_map(|factor| &factor.levels).filter_map(|level| level.value.clone());
            let listed = Declaration { ty: Type::Listed(values.collect()), ..declared.clone() };
            base.declare(name, Some(listed), base.name_position(name).0);
        }
        base.commit();
        let formula = record(&base, &factors, conflictable)?;
        Ok(Self { base, factors, conflictable: conflictable.to_vec(), formula })
    }

    pub fn solver<'a>(&'a self, limits: Limits<'a>) -> impl Solver {
        let base = &self.base;
        let constrained = || (0..self.factors.len()).filter(|&factor| self.formula.is_constrained(factor));
        let mut session = Session::closed(base.into(), &guards(base, &self.conflictable), limits);
        let is_ok = session.ask(&ConflictFree(&self.conflictable));
        let mut bits = vec![None; self.formula.choice_count()];
        let (evaluator, facts) = session.parts();
        for factor in constrained() {
            for (choice, level) in self.formula.choices(factor).zip(&self.factors[factor].levels) {
                let exactly = |value: &Value| Literal { set: ValueSet::one(value.clone()), ..level.range.clone() };
                let literal = level.value.as_ref().map_or_else(|| level.range.clone(), exactly);
                bits[choice as usize] = Some(evaluator.literal(facts, &literal));
            }
        }
        Prover { session, is_ok, bits, formula: &self.formula }
    }

    /// The case at these levels. `value` picks what a factor's level gives.
    pub fn case_with(&self, mut value: impl FnMut(usize) -> Option<Value>) -> Vec<Given> {
        let mut case: Vec<Given> = Vec::with_capacity(self.factors.len());
        for (index, factor) in self.factors.iter().enumerate() {
            match case.last_mut().filter(|given| given.name == factor.name) {
                Some(given) => given.values.extend(value(index)),
                None => case.push(Given { name: factor.name, values: value(index).into_iter().collect() }),
            }
        }
        case
    }

    pub fn case(&self, row: &[u16]) -> Vec<Given> {
        self.case_with(|factor| self.factors[factor].levels[usize::from(row[factor])].value.clone())
    }

    /// The levels of the cases in some lanes.
    pub fn rows(&self, facts: &impl Facts<Words>, lanes: Lanes) -> Vec<Row> {
        let mut rows = vec![Row::new(); Lanes::COUNT];
        lanes.iter().for_each(|lane| rows[lane] = vec![0; self.formula.sizes.len()]);
        let mut evaluator = Evaluator::<Words>::default();
        for (index, factor) in self.factors.iter().enumerate() {
            for (at, level) in (0..).zip(&factor.levels).skip(1) {
                (evaluator.literal(facts, &level.range) & lanes).iter().for_each(|lane| rows[lane][index] = at);
            }
        }
        rows.retain(|row| !row.is_empty());
        rows
    }

    /// Why there is no row at all.
    pub fn emptiness(&self) -> Refusal {
        let sampled = self.factors.iter().find(|it| it.is_sampled && self.base.is_guarded(Vertex::Name(it.name)));
        sampled.map_or(Refusal::NoValidCase, |factor| Refusal::NoValidSample(self.base.text(factor.name).to_string()))
    }
}

/// Runs the evaluator over all that validity depends on, and keeps what it did.
fn record(base: &RuleBase, factors: &[Factor], conflictable: &[NameId]) -> Result<Formula, Refusal> {
    let mut evaluator = Evaluator::new(Netlist::new(factors.iter().map(|factor| factor.levels.len()).collect()));
    let mut facts = Overlay::default();
    let guards = guards(base, conflictable);
    let cone = base.upstream(guards.iter().copied());
    let netlist = &mut evaluator.logic;
    for (name, own) in &factors.iter().enumerate().chunk_by(|(_, factor)| factor.name) {
        let mut entries = Vec::new();
        for (index, factor) in own {
            let values = factor.levels.iter().enumerate().filter_map(|(at, level)| Some((at, level.value.clone()?)));
            entries.extend(values.map(|(at, value)| Entry::certain(value, netlist.at(index, at))));
        }
        facts.set_column(name, Column::new(netlist, entries));
    }
    for vertex in cone.into_iter().filter(|&vertex| base.leader(vertex) == vertex).sorted_by_key(|&v| base.rank(v)) {
        evaluator.settle(base.into(), &mut facts, vertex);
    }
    let is_ok = ConflictFree(conflictable).ask(&mut evaluator, base.into(), &facts);
    let truths: Vec<Wire> = guards.iter().filter_map(|guard| Some(facts.outcome(guard.as_item()?).holds)).collect();
    let netlist = &mut evaluator.logic;
    let goal = netlist.all(truths.into_iter().chain([is_ok]));
    if netlist.has_overflowed { Err(Refusal::Arithmetic) } else { Ok(netlist.flatten(goal)) }
}

struct Prover<'a> {
    session: Session<'a>,
    is_ok: Bit,
    /// When each choice is made; `None` where no constraint cares.
    bits: Vec<Option<Bit>>,
    formula: &'a Formula,
}

impl Solver for Prover<'_> {
    fn solve(&mut self, wishes: &[(Choice, bool)]) -> Answer<Vec<Option<u16>>> {
        let wished = wishes.iter().filter_map(|&(choice, is_made)| Some(self.bits[choice as usize]?.is(is_made)));
        let goals = wished.chain([self.is_ok]).collect_vec();
        let is_made =
            |session: &Session, choice: Choice| self.bits[choice as usize].is_some_and(|bit| session.holds(bit));
        match self.session.solve(&goals) {
            Verdict::Possible => {
                let level = |factor| self.formula.choices(factor).position(|choice| is_made(&self.session, choice));
                Answer::Found((0..self.formula.visible).map(|factor| level(factor).map(|level| level as u16)).collect())
            }
            Verdict::Impossible => Answer::Impossible,
            Verdict::Undecided => Answer::Undecided,
        }
    }
}
