//! A generated rule base and its cases, in each language.

pub mod cases;
pub mod clips;
mod dmn;
mod options;
pub mod rego;
pub mod rulebase;

use clap::ValueEnum;

use crate::base::Base;
use crate::shapes::Shape;

/// The formats that RuleLens reads.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    Rulebase,
    Dmn,
    Clips,
    Uvl,
    Pict,
    Acts,
}

/// The text of one file.
#[derive(Default)]
pub struct Listing {
    pub lines: Vec<String>,
    /// The line of each rule, or in a format without rules of each constraint.
    pub statements: Vec<usize>,
}

impl Listing {
    fn add(&mut self, line: impl Into<String>) {
        self.lines.push(line.into());
    }

    fn add_statement(&mut self, line: String) {
        self.statements.push(self.lines.len());
        self.add(line);
    }
}

impl Format {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Rulebase => "rulebase",
            Self::Dmn => "dmn",
            Self::Clips => "clp",
            Self::Uvl => "uvl",
            Self::Pict => "pict",
            Self::Acts => "acts",
        }
    }

    pub fn has_rules(self) -> bool {
        matches!(self, Self::Rulebase | Self::Dmn | Self::Clips)
    }

    /// Whether people write such rule bases in this format.
    pub fn suits(self, shape: Shape) -> bool {
        match self {
            Self::Rulebase => true,
            Self::Dmn => matches!(shape, Shape::Modules | Shape::Tables),
            Self::Clips => matches!(shape, Shape::Modules | Shape::Chain),
            Self::Uvl | Self::Pict | Self::Acts => shape == Shape::Constraints,
        }
    }

    /// One for each file of the rule base. Only the rule language has more than one.
    pub fn listings(self, base: &Base) -> Vec<Listing> {
        match self {
            Self::Rulebase => rulebase::listings(base),
            Self::Dmn => vec![dmn::listing(base)],
            Self::Clips => {
                vec![Listing { lines: clips::rules(base), statements: (0..base.rules().count()).collect() }]
            }
            Self::Uvl => vec![options::uvl(base)],
            Self::Pict => vec![options::pict(base)],
            Self::Acts => vec![options::acts(base)],
        }
    }

    pub fn file_name(self, index: usize) -> String {
        let stem = if index == 0 { "main".into() } else { format!("part{index}") };
        format!("{stem}.{}", self.extension())
    }
}
