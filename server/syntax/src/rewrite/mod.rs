use rulelens_model::{Change, TextEdit};

pub(crate) fn rewrite(_: &crate::Program, _: &Change) -> Option<Vec<TextEdit>> {
    None
}
