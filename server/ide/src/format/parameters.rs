//! PICT and ACTS models.

use std::sync::Arc;

use rulelens_formats::{acts, pict};

use super::Format;

pub const FORMATS: &[Format] = &[
    Format {
        language: "pict",
        extensions: &["pict"],
        named_extensions: &[],
        read: Some(|root, text, _, _| Arc::new(pict::read(root, text))),
        imports: None,
    },
    Format {
        language: "acts",
        extensions: &["acts"],
        named_extensions: &["txt"],
        // Users of both tools name their models `.txt`.
        read: Some(|root, text, _, _| {
            Arc::new(if acts::is_model(text) { acts::read(root, text) } else { pict::read(root, text) })
        }),
        imports: None,
    },
];
