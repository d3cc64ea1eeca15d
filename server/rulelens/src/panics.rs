//! Turns a panic into an error, so that one file or one request cannot take the others down.

use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::{Result, anyhow};

#[derive(Debug)]
pub struct Panic(String);

impl std::fmt::Display for Panic {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "RuleLens hit a fault of its own; please report it: {}", self.0)
    }
}

pub fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catching(work)?
}

pub fn catching<T>(work: impl FnOnce() -> T) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        anyhow!(Panic(text.unwrap_or("a panic").into()))
    })
}
