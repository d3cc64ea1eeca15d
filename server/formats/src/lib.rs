//! Readers for case tables and other rule formats.

pub mod acts;
pub mod cases;
pub mod clips;
pub mod dmn;
mod files;
mod parameters;
pub mod pict;
pub mod uvl;
