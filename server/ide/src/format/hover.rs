//! What hovers say in the terms of a format other than the rule language.

use crate::{Project, Target};

/// Markdown sections that replace the general ones.
pub fn in_own_terms(_project: &Project, _target: Target) -> Option<Vec<String>> {
    None
}
