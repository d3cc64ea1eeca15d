//! PICT and ACTS models. Both readers get every input.
#![no_main]

use rulelens_formats::{acts, pict};
use rulelens_fuzz::Folder;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let folder = Folder::new(&String::from_utf8_lossy(input), "txt");
    let (path, text) = folder.root();
    acts::is_model(text);
    folder.examine(&pict::read(path, text));
    folder.examine(&acts::read(path, text));
});
