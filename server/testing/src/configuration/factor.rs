//! Findings as factors with a few levels each.

use itertools::Itertools;
use rulelens_engine::{Facts, Lanes};
use rulelens_logic::{Limits, Prover, from_ordinal, ordinal, representative};
use rulelens_model::{Cut, Declaration, Expr, Literal, NameId, Number, Role, RuleBase, Type, Value, ValueSet, Vertex};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Refusal;

/// A finding, or one possible member of a finding that is a set.
#[derive(Clone, Debug)]
pub struct Factor {
    pub name: NameId,
    pub levels: Vec<Level>,
    /// It takes part in arithmetic, so the values of a level need not all behave alike.
    pub is_sampled: bool,
}

#[derive(Clone, Debug)]
pub struct Level {
    /// The cases that are at this level.
    pub range: Literal,
    /// What a generated case holds there.
    pub value: Option<Value>,
    /// How many values it stands for; `None` for endlessly many.
    pub size: Option<u64>,
}

/// What is done with a number or date that takes part in arithmetic.
#[derive(Clone, Copy)]
pub enum Operands<'a> {
    /// A few values will do.
    Sampled,
    /// Each value counts, if the arithmetic is in one of these.
    Exact(&'a [Vertex]),
}

/// As the findings stand in the source.
pub fn factors(base: &RuleBase, operands: Operands, limits: Limits) -> Result<Vec<Factor>, Refusal> {
    let (items, most_listed) = match operands {
        Operands::Sampled => {
            (base.items_in_order(|item| item.condition().is_some() || !item.conclusions().is_empty()), 16)
        }
        Operands::Exact(cone) => (cone.iter().filter_map(|vertex| vertex.as_item()).collect(), 2001),
    };
    let is_unlisted = |name| base.is_finding(name) && base.declaration(name).is_some_and(|it| it.ty.listed().is_none());
    let (mut tests, mut computed) = (FxHashMap::<NameId, FxHashSet<&ValueSet>>::default(), FxHashSet::default());
    for (_, node) in items.iter().flat_map(|&id| base.item(id).nodes.iter()) {
        match &node.expr {
            Expr::Test(name, set) if is_unlisted(*name) => drop(tests.entry(*name).or_default().insert(set)),
            Expr::Name(name) if is_unlisted(*name) => drop(computed.insert(*name)),
            _ => {}
        }
    }
    let mut samples = None;
    let mut factors = Vec::new();
    for name in base.names_with_role(Role::Finding) {
        let Some(declaration) = base.declaration(name) else { continue };
        let (ty, mut is_sampled) = (&declaration.ty, false);
        let tests = tests.remove(&name).unwrap_or_default();
        let few = size(ty, &ValueSet::all()).filter(|&size| computed.contains(&name) && size <= most_listed);
        let levels = match (ty.listed(), few) {
            (Some(values), _) => values.iter().map(|value| Level::of(name, value.clone())).collect(),
            (None, Some(count)) => {
                let values = (0..count).filter_map(|offset| step(ty.bounds().0?, offset));
                values.map(|value| Level::of(name, value)).collect()
            }
            (None, None) if !computed.contains(&name) => ranges(name, ty, &tests, &[]),
            (None, None) if matches!(operands, Operands::Exact(_)) => {
                return Err(Refusal::Uncountable(base.text(name).to_string()));
            }
            (None, None) => {
                is_sampled = true;
                let samples = samples.get_or_insert_with(|| sample(base, &computed, limits));
                ranges(name, ty, &tests, &samples[&name])
            }
        };
        factors.extend(with_absence(name, declaration, levels).into_iter().map(|levels| Factor {
            name,
            levels,
            is_sampled,
        }));
    }
    match factors.iter().find(|factor| factor.levels.len() > usize::from(u16::MAX)) {
        Some(factor) => Err(Refusal::TooManyLevels(base.text(factor.name).to_string())),
        None if factors.is_empty() => {
            Err(Refusal::NothingToCombine(if base.dialect.combining.is_some() { "parameters" } else { "findings" }))
        }
        None => Ok(factors),
    }
}

impl Level {
    fn of(name: NameId, value: Value) -> Self {
        Self {
            range: Literal { name, set: ValueSet::one(value.clone()), holds: true },
            value: Some(value),
            size: Some(1),
        }
    }

    fn without(name: NameId, set: ValueSet) -> Self {
        Self { range: Literal { name, set, holds: false }, value: None, size: Some(1) }
    }

    /// One of the values that it stands for.
    pub fn nth(&self, ty: &Type, offset: u64) -> Option<Value> {
        match self.size {
            None | Some(1) => self.value.clone(),
            Some(_) => step(&ends(ty, &self.range.set)?.0, offset),
        }
    }
}

/// The levels of each factor that the finding makes.
fn with_absence(name: NameId, declaration: &Declaration, mut levels: Vec<Level>) -> Vec<Vec<Level>> {
    if declaration.is_set {
        let member = |level: Level| {
            vec![
                Level::without(name, level.range.set.clone()),
                Level { size: level.size.filter(|&size| size == 1), ..level },
            ]
        };
        return levels.into_iter().map(member).collect();
    }
    levels.extend(declaration.may_be_unknown().then(|| Level::without(name, ValueSet::all())));
    vec![levels]
}

/// One level for each stretch between the boundaries that are tested. Each sample starts a stretch too.
fn ranges(name: NameId, ty: &Type, tests: &FxHashSet<&ValueSet>, samples: &[Value]) -> Vec<Level> {
    let is_named = |set: &&ValueSet| set.is_finite() || set.complement().is_finite();
    let tested = tests.iter().flat_map(|set| set.intervals()).flat_map(|(low, high)| [low, high]).flatten();
    let cuts = tested.chain(samples.iter().cloned().map(Cut::below)).sorted().dedup().collect_vec();
    let sets = if *ty == Type::Text && tests.iter().all(is_named) {
        // Text has no order worth testing: there are the words that are named, and all others.
        let words = cuts.into_iter().map(|cut| cut.value).dedup().collect_vec();
        words.iter().cloned().map(ValueSet::one).chain([ValueSet::of(words.clone()).complement()]).collect_vec()
    } else {
        let edges = [None].into_iter().chain(cuts.into_iter().map(Some)).chain([None]);
        edges.tuple_windows().map(|(low, high)| ValueSet::between(low, high)).collect()
    };
    let level = |set: ValueSet| {
        let value = samples.iter().find(|sample| set.contains(sample)).cloned().or_else(|| representative(ty, &set))?;
        Some(Level { value: Some(value), size: size(ty, &set), range: Literal { name, set, holds: true } })
    };
    sets.into_iter().filter_map(level).collect()
}

/// The values of these findings in a few valid cases, between which what depends on them both holds and fails.
fn sample(base: &RuleBase, findings: &FxHashSet<NameId>, limits: Limits) -> FxHashMap<NameId, Vec<Value>> {
    const MOST_CASES: usize = 6;
    let prover = Prover::new(base, limits);
    let (batch, valid) = prover.simulation();
    let affected = base.downstream(findings.iter().copied().map(Vertex::Name));
    let items = affected.into_iter().filter_map(Vertex::as_item).filter(|&id| base.item(id).condition().is_some());
    let sides = items.sorted_by_key(|&id| base.position(id)).flat_map(|id| [batch.fires(id), !batch.fires(id)]);
    let mut chosen = Lanes::NONE;
    for side in sides.chain([Lanes::ALL]) {
        if (side & chosen).is_empty() && chosen.count() < MOST_CASES {
            chosen |= (side & valid).iter().take(1).collect();
        }
    }
    let values = |name: NameId| {
        let sampled = batch.column(name).entries().iter().filter(|entry| !(entry.when & chosen).is_empty());
        let (min, max) = base.declaration(name).map_or((None, None), |declaration| declaration.ty.bounds());
        sampled.map(|entry| &entry.term).chain(min).chain(max).cloned().collect()
    };
    findings.iter().map(|&name| (name, values(name))).collect()
}

/// The first and last value of a whole-number or date type in one interval.
fn ends(ty: &Type, set: &ValueSet) -> Option<(Value, Value)> {
    let (low, high) = set.intervals().into_iter().exactly_one().ok()?;
    let first = low.and_then(|cut| {
        let place = ordinal(&cut.value)?;
        from_ordinal(&cut.value, &if cut.above { &place.floor() + &Number::ONE } else { place.ceil() })
    });
    let last = high.and_then(|cut| {
        let place = ordinal(&cut.value)?;
        from_ordinal(&cut.value, &if cut.above { place.floor() } else { &place.ceil() - &Number::ONE })
    });
    let (min, max) = ty.bounds();
    let ends = (first.into_iter().chain(min.cloned()).max()?, last.into_iter().chain(max.cloned()).min()?);
    (matches!(ty, Type::Int(..) | Type::Date(..)) || ends.0 == ends.1 && min == max).then_some(ends)
}

fn size(ty: &Type, set: &ValueSet) -> Option<u64> {
    if set.as_one().is_some() {
        return Some(1);
    }
    let (first, last) = ends(ty, set)?;
    u64::try_from((&ordinal(&last)? - &ordinal(&first)?).to_i64()?).ok().map(|span| span + 1)
}

fn step(from: &Value, offset: u64) -> Option<Value> {
    from_ordinal(from, &(&ordinal(from)? + &Number::from(i64::try_from(offset).ok()?)))
}
