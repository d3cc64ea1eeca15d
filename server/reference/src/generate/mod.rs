//! Small random rule bases that use all of the language, and are full of faults.

mod conditions;
mod names;

use fastrand::Rng;

use self::names::{Kind, Symbol};
use crate::{Claim, Conclusion, Cond, Expr, Number, Role, Rule, RuleBase, Value};

#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// Arithmetic on findings with too many values to list.
    pub opaque: bool,
    /// Tests of names that nothing concludes.
    pub dangling: bool,
    /// Cycles that have a meaning.
    pub cycles: bool,
    /// Cycles that have none, so that the rule base cannot be evaluated.
    pub illegal_cycles: bool,
}

impl Options {
    /// Everything that is decided exactly.
    pub const EXACT: Self = Self { opaque: false, dangling: true, cycles: true, illegal_cycles: true };
    /// No fault that stops an evaluation.
    pub const RUNNABLE: Self = Self { dangling: false, illegal_cycles: false, ..Self::EXACT };
}

/// The options say what may occur: each feature is absent from most rule bases.
pub fn generate(seed: u64, options: Options) -> RuleBase {
    let mut rng = Rng::with_seed(seed);
    loop {
        let dangling = options.dangling && rng.u8(..6) == 0;
        let mut generator = Generator { rng: rng.fork(), opaque: options.opaque, dangling, ..Generator::default() };
        generator.rule_base(options.cycles || options.illegal_cycles);
        let base = generator.base;
        // Most random cycles have no meaning, and leave nothing else to compare.
        let keeps_illegal = options.illegal_cycles && rng.u8(..4) == 0;
        if base.cycles().iter().all(|cycle| if cycle.has_meaning { options.cycles } else { keeps_illegal }) {
            return base;
        }
    }
}

#[derive(Default)]
struct Generator {
    rng: Rng,
    opaque: bool,
    dangling: bool,
    base: RuleBase,
    /// The findings, and the concluded names whose rules are written.
    readable: Vec<Symbol>,
    condition_lets: Vec<Cond>,
    let_count: usize,
}

impl Generator {
    fn rule_base(&mut self, cycles: bool) {
        self.declare_findings();
        let targets = self.declare_targets();
        let mut groups = Vec::new();
        for (level, target) in targets.iter().enumerate() {
            groups.extend(self.rules_for(target, &targets[level + 1..]));
            if self.chance(15) {
                let default = self.conclusion(target);
                self.base.defaults.push(default);
            }
            let conclusions = groups.iter().flatten().flat_map(|rule: &Rule| &rule.conclusions);
            self.readable.extend(target.as_concluded_by(conclusions.chain(&self.base.defaults)));
        }
        if cycles && self.chance(35) {
            for _ in 0..self.rng.usize(1..=2) {
                groups.push(vec![self.backward_rule(&targets)]);
            }
        }
        if self.chance(50) {
            self.rng.shuffle(&mut groups);
        }
        for (block, group) in groups.into_iter().enumerate() {
            let block = (group.len() > 1).then_some(block);
            for rule in group {
                let label = self.label("r", self.base.rules.len());
                self.base.rules.push(Rule { label, block, ..rule });
            }
        }
        self.claims();
    }

    /// Groups of rules; one with several is a `first` block.
    fn rules_for(&mut self, target: &Symbol, later: &[Symbol]) -> Vec<Vec<Rule>> {
        let count = self.pick(&[0, 1, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3]);
        let mut rules = Vec::new();
        for _ in 0..count {
            let depth = self.pick(&[0, 1, 1, 1, 2]);
            let (condition, mut conclusions) = (self.condition(depth), vec![self.conclusion(target)]);
            if self.chance(15) {
                let other = self.rng.choice(later).filter(|_| self.chance(85)).unwrap_or(target);
                conclusions.push(self.conclusion(other));
            }
            let rule = Rule { label: None, block: None, condition, conclusions };
            if self.chance(18) {
                rules.push(self.near_duplicate(&rule, target, later));
            }
            rules.push(rule);
        }
        let in_block = rules.len() > 1 && self.chance(if target.kind == Kind::YesNo { 15 } else { 50 });
        let mut block = if in_block { rules.split_off(self.rng.usize(..rules.len() - 1)) } else { Vec::new() };
        if let Some(last) = block.last_mut().filter(|_| self.chance(25)) {
            last.condition = Cond::Bool(true);
        }
        rules.into_iter().map(|rule| vec![rule]).chain(in_block.then_some(block)).collect()
    }

    fn near_duplicate(&mut self, rule: &Rule, target: &Symbol, later: &[Symbol]) -> Rule {
        let mut copy = rule.clone();
        match self.rng.u8(..8) {
            0 => {}
            1 => copy.condition.operands_mut().reverse(),
            2 => copy.condition = Cond::And(vec![copy.condition, self.condition(0)]),
            3 => copy.condition = Cond::Or(vec![self.condition(0), copy.condition]),
            4 => copy.conclusions[0].cf = Some(self.certainty()),
            5 => copy.conclusions = vec![self.conclusion(target)],
            _ => copy.conclusions = vec![self.conclusion(later.last().unwrap_or(target))],
        }
        copy
    }

    /// A rule that reads a concluded name of any level, and so may close a cycle.
    fn backward_rule(&mut self, targets: &[Symbol]) -> Rule {
        let target = self.pick(targets);
        let source = self.symbol(|symbol| symbol.role != Role::Finding).unwrap_or_else(|| self.readable[0].clone());
        let (test, other) = (self.test_of(&source), self.condition(0));
        let condition = match self.rng.u8(..4) {
            0 => test,
            1 => Cond::Or(vec![other, test]),
            _ => Cond::And(vec![test, other]),
        };
        Rule { label: None, block: None, condition, conclusions: vec![self.conclusion(&target)] }
    }

    fn conclusion(&mut self, target: &Symbol) -> Conclusion {
        let twin = self.symbol(|symbol| symbol.kind == Kind::Listed && symbol.constants == target.constants);
        let value = match (target.kind, twin) {
            (Kind::YesNo, _) => Expr::Const(Value::Bool(self.chance(82))),
            (Kind::Amount, _) if self.chance(45) => self.arithmetic(1),
            (Kind::Listed, Some(twin)) if self.chance(25) => Expr::Name(twin.name),
            _ => Expr::Const(self.pick(&target.constants)),
        };
        Conclusion { name: target.name, value, cf: self.chance(20).then(|| self.certainty()) }
    }

    fn claims(&mut self) {
        for index in 0..self.pick(&[0, 0, 0, 0, 1, 1, 1, 2, 2, 3]) {
            let earlier = self.rng.choice(&self.base.constraints).map(|earlier| earlier.condition.clone());
            let condition = match earlier {
                Some(earlier) if self.chance(15) => Cond::Or(vec![earlier, self.condition(0)]),
                _ if self.chance(50) => {
                    let readable = self.readable.clone();
                    self.readable.retain(|symbol| symbol.role == Role::Finding);
                    let condition = self.claim();
                    self.readable = readable;
                    condition
                }
                _ => self.claim(),
            };
            let label = self.label("valid", index);
            self.base.constraints.push(Claim { label, condition });
        }
        for index in 0..self.pick(&[0, 0, 0, 1, 1, 2]) {
            let claim = Claim { label: self.label("sure", index), condition: self.claim() };
            self.base.assertions.push(claim);
        }
    }

    /// A condition that tends to hold in most cases.
    fn claim(&mut self) -> Cond {
        let pair = [self.condition(0), self.condition(0)];
        match self.rng.u8(..10) {
            0..4 => Cond::Implies(pair.into()),
            4..6 => Cond::Not(Cond::And(pair.into()).into()),
            6 => Cond::Or(pair.into()),
            7 => self.condition(0),
            _ => self.condition(1),
        }
    }

    fn label(&mut self, stem: &str, index: usize) -> Option<String> {
        self.chance(55).then(|| format!("{stem}{index}"))
    }

    fn certainty(&mut self) -> Number {
        Number::new(self.pick(&[3, 6, 8, 10]), 10)
    }

    fn symbol(&mut self, wanted: impl Fn(&Symbol) -> bool) -> Option<Symbol> {
        let candidates: Vec<&Symbol> = self.readable.iter().filter(|symbol| wanted(symbol)).collect();
        self.rng.choice(candidates).cloned()
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    fn chance(&mut self, percent: u8) -> bool {
        self.rng.u8(..100) < percent
    }
}
