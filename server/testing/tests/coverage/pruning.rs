//! Bulk cuts, against running every case through both versions.

use std::sync::Arc;

use itertools::Itertools;
use rulelens_engine::Status;
use rulelens_model::Source;
use rulelens_testing::prune::uncovered;
use rulelens_testing::run::LastRun;

use crate::mutation::{lower, results};
use crate::support::{Project, json_lines, random_bases};

#[test]
fn cutting_what_is_uncovered_only_narrows_and_leaves_the_suite_as_it_was() {
    let mut narrowed = 0;
    for (reference, project) in random_bases(200) {
        let cases = reference.cases();
        let (base, tested) = (project.base(), cases.len() / 2);
        let last = LastRun::new(base, Arc::new(project.run(&[&json_lines(&reference, [&cases[tested]])])));
        let before = results(base, None, &cases.iter().take(512).map(|case| lower(base, case)).collect_vec());
        for cut in uncovered(base, &last) {
            let mut text = project.text.clone();
            for edit in project.program.rewrite(&cut).unwrap().iter().sorted_by_key(|edit| edit.place.bytes.start).rev()
            {
                text.replace_range(edit.place.bytes.clone(), &edit.text);
            }
            let pruned = Project::new(&text);
            // Without its last rule a hypothesis has no type, and its readers go in the same round.
            if !pruned.program.diagnostics().is_empty() {
                continue;
            }
            let after = results(
                pruned.base(),
                None,
                &cases.iter().take(512).map(|case| lower(pruned.base(), case)).collect_vec(),
            );
            for (case, ((status, held), (new_status, left))) in before.iter().zip(&after).enumerate() {
                let story = || format!("case {case} of\n{}\npruned to\n{text}", project.text);
                let [held, left] = [held, left]
                    .map(|of| of.iter().flat_map(|(name, all)| all.iter().map(move |it| (name, &it.0))).collect_vec());
                assert_eq!(*status == Status::Invalid, *new_status == Status::Invalid, "{}", story());
                assert!(left.iter().all(|value| held.contains(value)), "{}", story());
                assert!(case != tested || left == held, "{}", story());
                narrowed += usize::from(left != held);
            }
        }
    }
    assert!(narrowed > 100, "{narrowed}");
}
