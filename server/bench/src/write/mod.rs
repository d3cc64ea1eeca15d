//! A generated rule base and its cases, in each language.

pub mod cases;
pub mod clips;
pub mod rego;
pub mod rulebase;
