//! CLIPS programs. Each of the input's files is read as a trace too.
#![no_main]

use std::path::Path;

use rulelens_formats::clips::{Clips, Trace, imports};
use rulelens_fuzz::Folder;
use rulelens_model::Source;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let folder = Folder::new(&String::from_utf8_lossy(input), "clp");
    let (path, text) = folder.root();
    imports(path, text);
    let clips = Clips::read(path, text, &mut |path: &Path| folder.read(path), &|_| folder.list());
    folder.examine(&clips);
    clips.inexact().map(|cause| folder.describe(&clips, &cause));
    folder.files.iter().for_each(|(_, log)| _ = Trace::read(clips.base(), log));
});
