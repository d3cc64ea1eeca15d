//! Arithmetic and comparisons in the circuit: exact over finitely many values, opaque beyond.

use rulelens_engine::{Column, Entry, Logic};
use rulelens_model::{Comparison, Function, NameId, Type, Value, ValueSet};
use rustc_hash::FxHashMap;

use crate::circuit::{Circuit, Symbol, Term};
use crate::gates::Bit;
use crate::scale::Scale;

/// An operation on more combinations of values than this is opaque.
pub const MAX_COMBINATIONS: usize = 20_000;

type Call = (Function, Vec<Option<Term>>);
type Application = (Function, Vec<Vec<(Term, Bit)>>);

/// Equal applications must give equal results even where the results are unknown, so all are remembered.
#[derive(Default)]
pub(crate) struct Functions {
    applied: FxHashMap<Application, (Vec<(Term, Bit)>, bool)>,
    computed: FxHashMap<Call, (Term, Bit)>,
    /// For two symbols, when the first is less and when it is greater.
    ordered: FxHashMap<(Term, Term), (Bit, Bit)>,
    /// One entry for each use of a truth that the solver may choose and a real case may not.
    pub(crate) guesses: Vec<Bit>,
    /// The findings that the guesses are about, and the constants that they meet.
    pub(crate) guessed_findings: Vec<NameId>,
    pub(crate) landmarks: Vec<Value>,
}

impl Functions {
    pub(crate) fn guess(&mut self, bit: Bit) -> Bit {
        self.guesses.push(bit);
        bit
    }
}

impl Circuit<'_> {
    pub(crate) fn apply_function(&mut self, function: &Function, operands: &[&Column<Self>]) -> Column<Self> {
        let outline = |column: &Column<Self>| column.entries().iter().map(|e| (e.term.clone(), e.when)).collect();
        let key = (function.clone(), operands.iter().map(|operand| outline(operand)).collect());
        if let Some((results, is_guessed)) = self.functions.applied.get(&key).cloned() {
            self.functions.guesses.extend(is_guessed.then_some(Bit::TRUE));
            return Column::new(self, results.into_iter().map(|(term, when)| Entry::certain(term, when)).collect());
        }
        let guesses = self.functions.guesses.len();
        let results = self.results(function, operands);
        let results = Column::new(self, results);
        self.functions.applied.insert(key, (outline(&results), self.functions.guesses.len() > guesses));
        results
    }

    fn results(&mut self, function: &Function, operands: &[&Column<Self>]) -> Vec<Entry<Self>> {
        let spelled_out = self.spell_out_operands(function, operands);
        let operands: Vec<&Column<Self>> =
            spelled_out.iter().zip(operands).map(|(new, old)| new.as_ref().unwrap_or(old)).collect();
        if !function.is_strict() && self.is_out_of_reach(&operands) {
            return vec![self.anything(Bit::TRUE)];
        }
        let combinations = self.combinations(function, &operands, Bit::TRUE, MAX_COMBINATIONS);
        let Some(combinations) = combinations else { return vec![self.anything(Bit::TRUE)] };
        let mut ways: FxHashMap<Term, Vec<Bit>> = FxHashMap::default();
        let mut open = Vec::new();
        for (terms, when) in combinations {
            let values: Option<Vec<Option<&Value>>> =
                terms.iter().map(|term| term.map_or(Some(None), |term| Self::as_value(term).map(Some))).collect();
            match (values.map(|values| function.apply(&values)), function, terms.as_slice()) {
                (Some(Ok(result)), ..) => {
                    result.into_iter().for_each(|value| ways.entry(value.into()).or_default().push(when))
                }
                (Some(Err(_)), ..) => open.push(when),
                _ if terms.iter().flatten().any(|term| self.is_open(term)) => open.push(when),
                (None, Function::Compare(comparison), [Some(a), Some(b)]) if self.are_comparable(a, b) => {
                    let holds = self.compare(*comparison, a, b);
                    self.either_way(&mut ways, when, holds);
                }
                (None, Function::Between, [Some(x), Some(a), Some(b)])
                    if self.are_comparable(x, a) && self.are_comparable(x, b) =>
                {
                    let sides =
                        [self.compare(Comparison::LessOrEqual, a, x), self.compare(Comparison::LessOrEqual, x, b)];
                    let holds = self.all(sides);
                    self.either_way(&mut ways, when, holds);
                }
                _ => {
                    let (term, defined) = self.computed(function, terms.iter().map(|term| term.cloned()).collect());
                    let when = self.and(when, defined);
                    ways.entry(term).or_default().push(when);
                }
            }
        }
        let mut ways: Vec<(Term, Vec<Bit>)> = ways.into_iter().collect();
        ways.sort();
        let mut results: Vec<_> = ways.into_iter().map(|(term, ways)| Entry::certain(term, self.any(ways))).collect();
        if !open.is_empty() {
            let when = self.any(open);
            results.push(self.anything(when));
        }
        results
    }

    /// Each operand that may lack a value doubles the combinations of a foreign function. With a symbol among them,
    /// going through many would only give as many unknown results.
    fn is_out_of_reach(&mut self, operands: &[&Column<Self>]) -> bool {
        const MOST_WITH_SYMBOLS: usize = 32;
        let is_finite = operands.iter().flat_map(|it| it.entries()).all(|entry| Self::as_value(&entry.term).is_some());
        let choices = operands.iter().map(|it| it.entries().len() + usize::from(it.known(self) != Bit::TRUE));
        choices.fold(1, usize::saturating_mul) > if is_finite { MAX_COMBINATIONS } else { MOST_WITH_SYMBOLS }
    }

    /// Lists each value of the finite findings among the operands, wherever that makes the operation exact.
    fn spell_out_operands(&mut self, function: &Function, operands: &[&Column<Self>]) -> Vec<Option<Column<Self>>> {
        let size = |operand: &&Column<Self>| -> Option<usize> {
            let term_size = |term: &Term| Self::as_value(term).map(|_| 1).or_else(|| self.scale(term)?.size());
            operand.entries().iter().try_fold(0, |sum: usize, entry| sum.checked_add(term_size(&entry.term)?))
        };
        let sizes: Vec<Option<usize>> = operands.iter().map(size).collect();
        // A comparison with plain values is exact as it stands, so its largest operand can stay a symbol.
        let is_comparison = matches!(function, Function::Compare(_) | Function::Between);
        let kept =
            (0..operands.len()).rev().max_by_key(|&index| sizes[index].unwrap_or(usize::MAX)).filter(|_| is_comparison);
        let mut others = sizes.iter().enumerate().filter(|(index, _)| Some(*index) != kept);
        let product = others.try_fold(1, |product: usize, (_, size)| product.checked_mul((*size)?));
        let is_exact = product.is_some_and(|product| product <= MAX_COMBINATIONS);
        let operands = operands.iter().enumerate();
        operands.map(|(index, operand)| (is_exact && Some(index) != kept).then(|| self.spell_out(operand))).collect()
    }

    fn spell_out(&mut self, column: &Column<Self>) -> Column<Self> {
        let mut entries = Vec::new();
        for entry in column.entries() {
            let Some(values) = self.scale(&entry.term).map(Scale::values) else {
                entries.push(entry.clone());
                continue;
            };
            for value in values {
                let is_it = self.term_in(&entry.term, &ValueSet::one(value.clone()));
                entries.push(Entry::certain(value, self.and(entry.when, is_it)));
            }
        }
        Column::new(self, entries)
    }

    pub(crate) fn compare(&mut self, comparison: Comparison, a: &Term, b: &Term) -> Bit {
        match (a, b) {
            (_, Term::Value(value)) => return self.term_in(a, &ValueSet::comparing(comparison, value.clone())),
            (Term::Value(_), _) => return self.compare(comparison.mirrored(), b, a),
            _ if a > b => return self.compare(comparison.mirrored(), b, a),
            _ if a == b => return Bit::TRUE.is(comparison.holds(std::cmp::Ordering::Equal)),
            _ => self.note_guessed([a, b]),
        }
        let (less, greater) = *self.functions.ordered.entry((a.clone(), b.clone())).or_insert_with(|| {
            let (less, greater) = (self.gates.fresh(), self.gates.fresh());
            self.gates.require([!less, !greater]);
            (less, greater)
        });
        let holds = match comparison {
            Comparison::Less => less,
            Comparison::Greater => greater,
            Comparison::LessOrEqual => !greater,
            Comparison::GreaterOrEqual => !less,
            Comparison::Equal => self.and(!less, !greater),
            Comparison::NotEqual => self.or(less, greater),
        };
        self.functions.guess(holds)
    }

    /// Values of different kinds have no order, so only then does exactly one of `<` and `>=` hold.
    fn are_comparable(&self, a: &Term, b: &Term) -> bool {
        let example = |term: &Term| match term {
            Term::Value(value) => Some(value.clone()),
            Term::Symbol(_) => crate::sample::plain_value(&self.scale(term).filter(|scale| scale.ty != Type::Any)?.ty),
        };
        example(a).zip(example(b)).is_some_and(|(a, b)| a.is_same_kind(&b))
    }

    fn either_way(&mut self, ways: &mut FxHashMap<Term, Vec<Bit>>, when: Bit, holds: Bit) {
        for truth in [true, false] {
            ways.entry(Value::Bool(truth).into()).or_default().push(self.and(when, holds.is(truth)));
        }
    }

    /// The unknown result of a function, and when it has one.
    fn computed(&mut self, function: &Function, operands: Vec<Option<Term>>) -> (Term, Bit) {
        let key = (function.clone(), operands);
        if let Some(known) = self.functions.computed.get(&key) {
            return known.clone();
        }
        let operands = || key.1.iter().flatten();
        self.note_guessed(operands());
        let is_number = |term: &Term| self.are_comparable(term, &Value::from(0).into());
        let is_arithmetic = function.is_strict() && operands().all(is_number);
        let ty = match function {
            Function::Compare(_) | Function::Between | Function::Foreign(_) => Type::Any,
            Function::Min | Function::Max if !is_arithmetic => Type::Any,
            _ => Type::Number(None, None),
        };
        let has_plain_divisor = matches!(key.1.get(1), Some(Some(Term::Value(divisor))) if *divisor != Value::from(0));
        let is_total = match function {
            Function::Days | Function::Years => {
                operands().all(|term| self.scale(term).is_none_or(|s| s.ty != Type::Any))
            }
            Function::Divide => is_arithmetic && has_plain_divisor,
            Function::Round => is_arithmetic && key.1.len() == 1,
            _ => is_arithmetic && function.is_total(),
        };
        let defined = if is_total { Bit::TRUE } else { self.gates.fresh() };
        let result = (self.symbol(Symbol::Computed(Scale::new(ty, None))), self.functions.guess(defined));
        self.functions.computed.insert(key, result.clone());
        result
    }

    fn anything(&mut self, within: Bit) -> Entry<Self> {
        let mut entry = self.open_entry(Vec::new());
        entry.when = self.and(within, entry.when);
        self.functions.guess(entry.when);
        entry
    }

    fn note_guessed<'t>(&mut self, terms: impl IntoIterator<Item = &'t Term>) {
        for term in terms {
            match term {
                Term::Value(value) => self.functions.landmarks.push(value.clone()),
                Term::Symbol(index) => {
                    if let Symbol::Finding(name, _) = self.symbols[*index] {
                        self.functions.guessed_findings.push(name);
                    }
                }
            }
        }
    }
}
