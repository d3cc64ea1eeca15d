//! DMN models, from their XML to what is reported and what is decided.

#![allow(clippy::unwrap_used)]

mod bad_input;
mod brute_force;
mod faults;
mod feel;
mod large;
mod models;
mod support;
