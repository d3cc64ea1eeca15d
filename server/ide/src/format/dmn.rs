//! DMN models.

use std::sync::Arc;

use rulelens_formats::dmn::Dmn;

use super::Format;

pub const FORMATS: &[Format] = &[Format {
    language: "dmn",
    extensions: &["dmn"],
    named_extensions: &[],
    read: Some(|root, text, files, list| Arc::new(Dmn::open(root, text, files, list))),
    imports: None,
}];
