//! The shapes of rule base.

mod flat;
mod irregular;
mod layered;

use std::fmt;

use clap::ValueEnum;
use fastrand::Rng;

use crate::base::{Base, File};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Shape {
    /// Modules of 50 rules in three layers, each reading one hypothesis of the one before.
    Modules,
    /// Eight layers, each rule reading any hypotheses of the layer before.
    Dense,
    /// One chain, as deep as there are rules.
    Chain,
    /// Every rule concludes the same class.
    OneName,
    /// Decision tables of 1,000 rows over four numbers, without gap or overlap.
    Tables,
    /// As many constraints as rules, which tie all findings into one tree.
    Constraints,
    /// A file for each module, all imported by one.
    Files,
    /// Modules in which every tenth rule is a fault.
    Faults,
    /// Chains of ten rules, each of which also tests one of three numbers that all the chains share.
    Hubs,
    /// Random rules on recent hypotheses, and on findings of which a few are read everywhere.
    Organic,
    /// Twenty conditions to a rule.
    Wide,
    /// Tables of 100 random rows, with gaps and clashes.
    Sloppy,
    /// Modules with random constraints between them.
    Entangled,
    /// Decision trees, with a rule for each leaf.
    Trees,
    /// Kinds that imply wider kinds.
    Taxonomy,
    /// Products that are offered or refused on the same few findings.
    Catalogue,
    /// A square grid in which each name follows from the one above it or the one before it.
    Lattice,
}

impl Shape {
    /// The same rule base each time, with about this many rules.
    pub fn generate(self, rules: usize) -> Base {
        let rng = &mut Rng::with_seed(1);
        let files = match self {
            Self::Modules => vec![layered::modules(rules, rng)],
            Self::Dense => vec![layered::dense(rules, rng)],
            Self::Chain => vec![flat::chain(rules)],
            Self::OneName => vec![flat::one_name(rules, rng)],
            Self::Tables => vec![flat::tables(rules, rng)],
            Self::Constraints => vec![flat::constraints(rules, rng)],
            Self::Files => [File::default()].into_iter().chain(layered::files(rules, rng)).collect(),
            Self::Hubs => vec![flat::hubs(rules, rng)],
            Self::Organic => vec![irregular::organic(rules, rng)],
            Self::Wide => vec![irregular::wide(rules, rng)],
            Self::Sloppy => vec![irregular::sloppy(rules, rng)],
            Self::Entangled => vec![irregular::entangle(layered::modules(rules, rng), rng)],
            Self::Trees => vec![irregular::trees(rules, rng)],
            Self::Taxonomy => vec![irregular::taxonomy(rules, rng)],
            Self::Catalogue => vec![irregular::catalogue(rules, rng)],
            Self::Lattice => vec![layered::lattice(rules, rng)],
            Self::Faults => vec![layered::faults(rules, rng)],
        };
        let truth_rate = match self {
            Self::Constraints => 0.9,
            Self::OneName => 0.1,
            _ => 0.5,
        };
        Base { files, truth_rate }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.to_possible_value().ok_or(fmt::Error)?.get_name())
    }
}
