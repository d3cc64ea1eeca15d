use std::path::Path;

use itertools::Itertools;
use rulelens_formats::clips::Clips;
use rulelens_model::{Code, Source};

use crate::support::{corpus, diagnose, read_from_disk, subjects};

#[test]
#[ignore = "reads the corpus"]
fn corpus_programs_have_their_known_faults() {
    let (folder, expected) = corpus("clips");
    // Each file is judged both among the others and alone.
    for ((file, expected), is_alone) in expected["files"].as_object().unwrap().iter().cartesian_product([false, true]) {
        let list = |folder: &Path| {
            folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).filter(|_| !is_alone).collect()
        };
        let path = folder.join(file);
        let program = Clips::read(&path, &read_from_disk(&path).unwrap(), &mut read_from_disk, &list);
        let rules = program.base().items().filter(|(_, item)| item.label.is_some()).count();
        assert_eq!(expected["clips_6_30"]["defrules_loaded"], rules, "{file}");
        let found = diagnose(&program);
        for (code, kinds) in [
            (Code::DanglingCondition, &["dangling-condition", "dead-initial-fact"][..]),
            (Code::DuplicateName, &["duplicate-name"]),
        ] {
            let faults = expected["faults"].as_array().unwrap().iter();
            let known = faults.filter(|fault| kinds.contains(&fault["kind"].as_str().unwrap()));
            let known = known.map(|fault| fault["rule"].as_str().unwrap()).sorted().collect_vec();
            assert_eq!(subjects(&program, &found, code), known, "{file}");
        }
        let others = found.iter().find(|found| ![Code::DanglingCondition, Code::DuplicateName].contains(&found.code));
        assert_eq!(others, None, "{file}");
    }
}
