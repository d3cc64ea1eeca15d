//! The configurations that are suitable for a requirement: those that are ok and make it true.

use std::ops::ControlFlow;

use itertools::Itertools;
use num_bigint::BigUint;
use rulelens_logic::{Limits, Prover};
use rulelens_model::{Given, Item, ItemKind, NameId, NodeId, Nodes, RuleBase, Span};

use super::factor::{Operands, factors};
use super::space::{Space, guards};
use super::validity::{Answer, Finder, Row};
use super::{Refusal, count};

/// Nodes, and the root of a condition among them.
pub type Condition<'a> = (&'a Nodes, NodeId);

pub struct Configurator<'a> {
    pub(super) base: &'a RuleBase,
    pub(super) conflictable: Vec<NameId>,
    pub(super) limits: Limits<'a>,
}

/// The suitable configurations of one requirement.
pub struct Suitable<'a> {
    base: &'a RuleBase,
    space: Space,
    limits: Limits<'a>,
}

impl<'a> Configurator<'a> {
    pub fn new(base: &'a RuleBase, limits: Limits<'a>) -> Self {
        let may_conflict = base.names().any(|(name, _)| base.may_conflict(name));
        let conflictable = if may_conflict {
            rulelens_checks::conflictable(base, &Prover::new(base, limits), limits)
        } else {
            Vec::new()
        };
        Self { base, conflictable, limits }
    }

    /// All the conditions are required.
    pub fn suitable(&self, required: &[Condition]) -> Result<Suitable<'a>, Refusal> {
        let mut rules = self.base.clone();
        for (&(nodes, root), position) in required.iter().zip((0..u64::MAX).rev()) {
            rules.insert(Item::new(ItemKind::Constraint(root), nodes.clone(), Span::default()), position);
        }
        rules.commit();
        let cone = rules.upstream(guards(&rules, &self.conflictable));
        let factors = factors(&rules, Operands::Exact(&cone), self.limits)?;
        Ok(Suitable { base: self.base, space: Space::new(rules, factors, &self.conflictable)?, limits: self.limits })
    }
}

impl Suitable<'_> {
    /// The findings with endlessly many values, of which one stands for each range that the rules tell apart.
    pub fn endless_findings(&self) -> Vec<NameId> {
        let endless = self.space.factors.iter().filter(|factor| factor.levels.iter().any(|level| level.size.is_none()));
        endless.map(|factor| factor.name).dedup().collect()
    }

    pub fn count(&self) -> Result<BigUint, Refusal> {
        count::count(&self.space.formula, |factor, level| self.size(factor, level), self.limits)
    }

    /// Hands them out one by one, without keeping any.
    pub fn list(&self, mut visit: impl FnMut(Vec<Given>) -> ControlFlow<()>) -> Result<(), Refusal> {
        let formula = &self.space.formula;
        let mut solver = self.space.solver(self.limits);
        let mut finder = match Finder::new(formula, &mut solver, Vec::new(), 0) {
            Answer::Found(finder) => finder,
            Answer::Impossible => return Ok(()),
            Answer::Undecided => return Err(Refusal::Undecided),
        };
        // Depth first, and never into a dead end: a choice is made only once a valid row is known to have it.
        let (mut path, mut next) = (Vec::new(), 0);
        loop {
            let factor = path.len();
            if factor == formula.visible && self.spell_out(finder.example(), &mut visit).is_break() {
                return Ok(());
            }
            if factor == formula.visible || usize::from(next) == formula.sizes[factor] {
                let Some(last) = path.pop() else { return Ok(()) };
                finder.retract();
                next = formula.level(last) + 1;
                continue;
            }
            let choice = formula.choice(factor, next);
            next += 1;
            match finder.assume(choice) {
                Answer::Found(()) => {
                    path.push(choice);
                    next = 0;
                }
                Answer::Impossible => {}
                Answer::Undecided => return Err(Refusal::Undecided),
            }
        }
    }

    /// Every configuration that a row of levels stands for.
    fn spell_out(&self, row: &Row, visit: &mut impl FnMut(Vec<Given>) -> ControlFlow<()>) -> ControlFlow<()> {
        let factors = &self.space.factors;
        let mut offsets = vec![0; factors.len()];
        loop {
            visit(self.space.case_with(|factor| {
                let ty = &self.base.declaration(factors[factor].name)?.ty;
                factors[factor].levels[usize::from(row[factor])].nth(ty, offsets[factor])
            }))?;
            let has_more = |&factor: &usize| offsets[factor] + 1 < self.size(factor, row[factor]);
            let Some(factor) = (0..factors.len()).rfind(has_more) else { return ControlFlow::Continue(()) };
            offsets[factor] += 1;
            offsets[factor + 1..].fill(0);
        }
    }

    fn size(&self, factor: usize, level: u16) -> u64 {
        self.space.factors[factor].levels[usize::from(level)].size.unwrap_or(1)
    }
}
