//! CLIPS programs.

use std::sync::Arc;

use rulelens_formats::clips::{Clips, imports};

use super::Format;

pub const FORMATS: &[Format] = &[Format {
    language: "clips",
    extensions: &["clp"],
    // What CLIPS calls a batch file is a script of another kind on Windows.
    named_extensions: &["bat"],
    read: Some(|root, text, files, list| Arc::new(Clips::read(root, text, files, list))),
    imports: Some(imports),
}];
