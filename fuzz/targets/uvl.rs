//! UVL feature models.
#![no_main]

use std::path::Path;

use rulelens_formats::uvl::{FeatureModel, imports};
use rulelens_fuzz::Folder;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let folder = Folder::new(&String::from_utf8_lossy(input), "uvl");
    let (path, text) = folder.root();
    imports(path, text);
    folder.examine(&FeatureModel::read(path, text, &mut |path: &Path| folder.read(path)));
});
