//! Paths, measures and the jobs built on them, held against brute force on seeded random rule bases.
#![allow(clippy::unwrap_used, reason = "helpers of tests fail as tests do")]

mod brute;
mod edits;
mod measures;
mod mutation;
mod paths;
mod pruning;
mod scores;
mod support;
mod verdicts;
