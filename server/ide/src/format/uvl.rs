//! UVL feature models.

use std::sync::Arc;

use rulelens_formats::uvl::{FeatureModel, imports};

use super::Format;

pub const FORMATS: &[Format] = &[Format {
    language: "uvl",
    extensions: &["uvl"],
    named_extensions: &[],
    read: Some(|root, text, files, _| Arc::new(FeatureModel::read(root, text, files))),
    imports: Some(imports),
}];
