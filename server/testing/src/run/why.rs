//! How a failed case came to its result.

use rulelens_model::{Given, NameId};

use crate::Context;

pub(super) fn explain(_context: &Context, _case: &[Given], _names: &[NameId]) -> Vec<String> {
    Vec::new()
}
