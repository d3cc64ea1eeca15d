//! The real binary, driven as a shell and an editor would drive it.
#![allow(clippy::unwrap_used, reason = "helpers of tests fail as tests do")]

mod abuse;
mod check;
mod clips;
mod configuration;
mod coverage;
mod dmn;
#[cfg(unix)]
mod durability;
mod editing;
mod explaining;
mod fixing;
mod limits;
mod navigation;
mod pages;
mod protocol;
mod rewriting;
mod support;
mod uvl;
mod variants;
mod views;
