//! Readers for case tables and other rule formats.

pub mod cases;
