//! The logic of the prover: a truth value is a literal in a SAT solver.
//!
//! Whatever is not encoded exactly is left free, so the circuit can do all that a real case can. What it cannot do is
//! thereby proved impossible; what it can do still has to be replayed.

use rulelens_engine::{Column, Entry, Logic};
use rulelens_model::{Block, Comparison, Declaration, Function, ItemId, NameId, RuleBase, Value, ValueSet};
use rustc_hash::FxHashMap;

use crate::functions::Functions;
use crate::gates::{Bit, Gates};
use crate::scale::Scale;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Term {
    Value(Value),
    Symbol(usize),
}

impl From<Value> for Term {
    fn from(value: Value) -> Self {
        Self::Value(value)
    }
}

pub(crate) enum Symbol {
    /// The value of a number, date or text finding.
    Finding(NameId, Scale),
    /// One value that a function computes, which is related to its operands no further.
    Computed(Scale),
    /// Any number of values of which nothing is known, with the answer to each test of them so far.
    Open { tests: Vec<(ValueSet, Bit)>, preferred: Vec<Value> },
}

pub struct Circuit<'a> {
    pub(crate) base: &'a RuleBase,
    pub(crate) gates: Gates<'a>,
    pub(crate) symbols: Vec<Symbol>,
    pub(crate) functions: Functions,
    /// Where this is true, a dangling condition may be too.
    pub(crate) typos: Bit,
    /// Whether a broken statement or a cycle without meaning has a say in anything here.
    pub(crate) is_in_doubt: bool,
    /// The switches that make each item obey its condition, when the circuit is built to find which are to blame.
    pub(crate) switches: Option<Switches>,
    doubts: FxHashMap<NameId, Entry<Self>>,
    false_typos: FxHashMap<NameId, Bit>,
    unpreempted: FxHashMap<ItemId, Bit>,
}

#[derive(Default)]
pub(crate) struct Switches {
    /// It obeys whatever happens.
    pub(crate) exempt: Option<ItemId>,
    /// Each item's switch, and what it does when switched off.
    pub(crate) items: FxHashMap<ItemId, (Bit, Bit)>,
}

impl<'a> Circuit<'a> {
    pub(crate) fn new(base: &'a RuleBase, mut gates: Gates<'a>, switches: Option<Switches>) -> Self {
        let typos = gates.fresh();
        let (symbols, functions, doubts, false_typos, unpreempted) = Default::default();
        Self { base, gates, symbols, functions, typos, is_in_doubt: false, switches, doubts, false_typos, unpreempted }
    }

    /// Whatever a case may give the finding.
    pub(crate) fn finding(&mut self, name: NameId, declaration: &Declaration, preferred: Vec<Value>) -> Column<Self> {
        let is_sometimes_unknown = self.base.may_be_unknown(name) && !declaration.is_set;
        let known = if is_sometimes_unknown { self.gates.preferring(!preferred.is_empty()) } else { Bit::TRUE };
        let entries = match declaration.ty.listed() {
            Some(values) if declaration.is_set => {
                let each = values.iter().map(|value| (value, self.gates.preferring(preferred.contains(value))));
                each.map(|(value, when)| Entry::certain(value.clone(), when)).collect()
            }
            Some(values) => {
                // A ladder: each rung is "a later value than this one".
                let preferred = values.iter().position(|value| preferred.contains(value)).unwrap_or(0);
                let mut reached = known;
                let rungs = values.iter().enumerate().map(|(index, value)| {
                    let is_last = index + 1 == values.len();
                    let passed = if is_last { Bit::FALSE } else { self.gates.preferring(index < preferred) };
                    self.gates.require([!passed, reached]);
                    let when = self.gates.all([std::mem::replace(&mut reached, passed), !passed]);
                    Entry::certain(value.clone(), when)
                });
                rungs.collect()
            }
            None if declaration.is_set => vec![self.open_entry(preferred)],
            None => {
                let scale = Scale::new(declaration.ty.clone(), preferred.into_iter().next());
                vec![Entry::certain(self.symbol(Symbol::Finding(name, scale)), known)]
            }
        };
        Column::new(self, entries)
    }

    /// Values that may be there or not, and may be anything.
    pub(crate) fn open_entry(&mut self, preferred: Vec<Value>) -> Entry<Self> {
        let when = self.gates.preferring(!preferred.is_empty());
        Entry::certain(self.symbol(Symbol::Open { tests: Vec::new(), preferred }), when)
    }

    /// Makes an open column answer each test that it was put to as the real one does.
    pub(crate) fn identify(&mut self, open: &Column<Self>, real: &Column<Self>) {
        let tests = open.entries().iter().flat_map(|entry| self.tests_of(&entry.term));
        for set in tests.map(|(set, _)| set.clone()).collect::<Vec<_>>() {
            let (supposed, answer) = (self.member(open, &set), self.member(real, &set));
            self.gates.equate(supposed, answer);
        }
        let (supposed, known) = (open.known(self), real.known(self));
        self.gates.equate(supposed, known);
    }

    /// The tests that an open term was put to, with their answers.
    pub(crate) fn tests_of(&self, term: &Term) -> &[(ValueSet, Bit)] {
        match term {
            Term::Symbol(index) if let Symbol::Open { tests, .. } = &self.symbols[*index] => tests,
            _ => &[],
        }
    }

    pub(crate) fn symbol(&mut self, symbol: Symbol) -> Term {
        self.symbols.push(symbol);
        Term::Symbol(self.symbols.len() - 1)
    }

    pub(crate) fn is_open(&self, term: &Term) -> bool {
        matches!(term, Term::Symbol(index) if matches!(self.symbols[*index], Symbol::Open { .. }))
    }

    pub(crate) fn scale(&self, term: &Term) -> Option<&Scale> {
        match term {
            Term::Symbol(index) => match &self.symbols[*index] {
                Symbol::Finding(_, scale) | Symbol::Computed(scale) => Some(scale),
                Symbol::Open { .. } => None,
            },
            Term::Value(_) => None,
        }
    }

    pub(crate) fn term_in(&mut self, term: &Term, set: &ValueSet) -> Bit {
        let index = match term {
            Term::Value(value) => return Bit::TRUE.is(set.contains(value)),
            Term::Symbol(index) => *index,
        };
        match &mut self.symbols[index] {
            Symbol::Finding(_, scale) => scale.member(&mut self.gates, set),
            Symbol::Computed(scale) => {
                let member = scale.member(&mut self.gates, set);
                self.functions.guess(member)
            }
            Symbol::Open { tests, preferred } => {
                tests.iter().find(|(tested, _)| tested == set).map(|(_, bit)| *bit).unwrap_or_else(|| {
                    let answer = self.gates.preferring(preferred.iter().any(|value| set.contains(value)));
                    tests.push((set.clone(), answer));
                    answer
                })
            }
        }
    }

    /// Whether a broken rule may stand before this one in its block.
    fn may_be_preempted(&self, item: ItemId) -> bool {
        let in_block = self.base.item(item).as_rule().filter(|rule| rule.block != Block::Outside);
        in_block.is_some_and(|rule| {
            rule.conclusions.iter().all(|given| !self.base.broken_concluders(given.name).is_empty())
        })
    }
}

impl Logic for Circuit<'_> {
    type Bit = Bit;
    type Term = Term;

    const TRUE: Bit = Bit::TRUE;
    const FALSE: Bit = Bit::FALSE;

    fn and(&mut self, a: Bit, b: Bit) -> Bit {
        self.gates.all([a, b])
    }

    fn all(&mut self, bits: impl IntoIterator<Item = Bit>) -> Bit {
        self.gates.all(bits)
    }

    fn xor(&mut self, a: Bit, b: Bit) -> Bit {
        self.gates.xor(a, b)
    }

    fn as_value(term: &Term) -> Option<&Value> {
        match term {
            Term::Value(value) => Some(value),
            Term::Symbol(_) => None,
        }
    }

    fn member(&mut self, column: &Column<Self>, set: &ValueSet) -> Bit {
        let mut ways = smallvec::SmallVec::<[Bit; 4]>::new();
        for entry in column.entries() {
            match self.term_in(&entry.term, set) {
                Bit::FALSE => {}
                is_in => ways.push(self.and(entry.when, is_in)),
            }
        }
        self.any(ways)
    }

    fn test(&mut self, name: NameId, column: &Column<Self>, set: &ValueSet) -> Bit {
        let member = self.member(column, set);
        if !self.base.awaits_false_in_vain(name, set) {
            return member;
        }
        let meant = *self.false_typos.entry(name).or_insert_with(|| self.gates.fresh());
        self.and(self.typos, meant)
    }

    fn equal(&mut self, a: &Term, b: &Term) -> Bit {
        if a == b { Bit::TRUE } else { self.compare(Comparison::Equal, a, b) }
    }

    fn differ(&mut self, a: &Term, b: &Term) -> Bit {
        if self.is_open(a) || self.is_open(b) { self.gates.fresh() } else { !self.equal(a, b) }
    }

    fn apply(&mut self, function: &Function, operands: &[&Column<Self>]) -> Column<Self> {
        self.apply_function(function, operands)
    }

    fn doubt(&mut self, name: NameId) -> Option<Entry<Self>> {
        let is_dangling = self.base.is_dangling(name);
        if !is_dangling && self.base.broken_concluders(name).is_empty() {
            return None;
        }
        if !self.doubts.contains_key(&name) {
            let mut entry = self.open_entry(Vec::new());
            if is_dangling {
                entry.when = self.and(self.typos, entry.when);
            }
            self.is_in_doubt |= !is_dangling;
            self.doubts.insert(name, entry);
        }
        self.doubts.get(&name).cloned()
    }

    fn doubtful_certainty(&mut self, column: &Column<Self>) -> Option<(Bit, Bit)> {
        let open: Vec<Bit> =
            column.entries().iter().filter(|entry| self.is_open(&entry.term)).map(|e| e.when).collect();
        (!open.is_empty()).then(|| (self.any(open), self.gates.fresh()))
    }

    fn bind(&mut self, item: ItemId, mut truth: Bit) -> Bit {
        if self.may_be_preempted(item) {
            self.is_in_doubt = true;
            let is_reached = *self.unpreempted.entry(item).or_insert_with(|| self.gates.fresh());
            truth = self.and(truth, is_reached);
        }
        let Some(switches) = self.switches.as_mut().filter(|switches| switches.exempt != Some(item)) else {
            return truth;
        };
        let (obeys, otherwise) =
            *switches.items.entry(item).or_insert_with(|| (self.gates.fresh(), self.gates.fresh()));
        self.choose(obeys, truth, otherwise)
    }
}
