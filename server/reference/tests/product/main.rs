//! Compares the product with the reference model on seeded random rule bases.
//!
//! `RULELENS_SEEDS=20000` tries more seeds, and `RULELENS_SEED=17` just one. A failure prints, for each kind of
//! mismatch, the smallest rule base that shows it.

#![allow(clippy::unwrap_used, reason = "helpers of tests fail as tests do")]

mod blame;
mod broken;
mod chains;
mod crowds;
mod deep;
mod diagnostics;
mod edits;
mod evaluation;
mod fixes;
mod known_answers;
mod paths;
mod reports;
mod seeds;
mod tables;
mod values;
mod witnesses;
