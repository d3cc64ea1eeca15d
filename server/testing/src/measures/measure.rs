//! The measures by name, and a suite's score on one.

use std::fmt;
use std::str::FromStr;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Measure {
    EachClass,
    EachHypoth,
    EachClassEverySub,
    EachClassEveryFinding,
    AllEdges,
    EachRule,
    Mcdc,
}

impl Measure {
    pub const ALL: [Self; 7] = [
        Self::EachClass,
        Self::EachHypoth,
        Self::EachClassEverySub,
        Self::EachClassEveryFinding,
        Self::AllEdges,
        Self::EachRule,
        Self::Mcdc,
    ];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::EachClass => "each-class",
            Self::EachHypoth => "each-hypoth",
            Self::EachClassEverySub => "each-class-every-sub",
            Self::EachClassEveryFinding => "each-class-every-finding",
            Self::AllEdges => "all-edges",
            Self::EachRule => "each-rule",
            Self::Mcdc => "mcdc",
        }
    }

    /// What it counts, in the plural.
    pub fn noun(self) -> &'static str {
        match self {
            Self::EachClass => "classes",
            Self::EachHypoth => "classes and hypotheses",
            Self::EachClassEverySub => "hypothesis-class pairs",
            Self::EachClassEveryFinding => "finding-class pairs",
            Self::AllEdges => "edges",
            Self::EachRule => "rules",
            Self::Mcdc => "conditions (MC/DC)",
        }
    }
}

impl fmt::Display for Measure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl FromStr for Measure {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let known = Self::ALL.into_iter().find(|measure| measure.as_str().eq_ignore_ascii_case(text));
        known.ok_or_else(|| format!("`{text}` is no measure: choose from {}", Self::ALL.iter().join(", ")))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Score {
    pub covered: usize,
    pub uncovered: usize,
    pub infeasible: usize,
    /// Those of the uncovered for which neither a case nor a proof was found.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub undecided: usize,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

impl Score {
    /// Of what is feasible; 100 where nothing is.
    pub fn percent(&self) -> f64 {
        match self.covered + self.uncovered {
            0 => 100.0,
            feasible => self.covered as f64 * 100.0 / feasible as f64,
        }
    }
}

impl std::ops::AddAssign for Score {
    fn add_assign(&mut self, other: Self) {
        self.covered += other.covered;
        self.uncovered += other.uncovered;
        self.infeasible += other.infeasible;
        self.undecided += other.undecided;
    }
}
