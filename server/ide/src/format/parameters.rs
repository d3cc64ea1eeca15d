//! PICT and ACTS models.

use super::Format;

pub const FORMATS: &[Format] = &[];
