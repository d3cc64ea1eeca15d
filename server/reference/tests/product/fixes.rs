//! What `--fix` does.

use rulelens_ide::model::Code;
use rulelens_ide::{check_text, fix_text};
use rulelens_reference::Options;

use crate::evaluation::compare_results;
use crate::reports::describe;
use crate::seeds::{SEEDS, compare};

#[test]
fn safe_fixes_change_no_result_and_converge() {
    for (opaque, seeds) in [(false, SEEDS), (true, SEEDS / 10)] {
        let options = Options { opaque, illegal_cycles: false, ..Options::EXACT };
        compare(seeds, options, &["a fix"], |sample, notes| {
            let text = &sample.printed.text;
            let fixed = fix_text(text);
            if fixed != *text {
                notes.saw("a fix");
                compare_results(sample.base, &fixed, notes);
                if fix_text(&fixed) != fixed {
                    notes.mismatch("a second fix changes more", &fixed);
                }
            }
            if fixed.matches('#').count() != text.matches('#').count() {
                notes.mismatch("a comment is lost", &fixed);
            }
            let redundancies = [Code::RedundantRule, Code::RedundantCondition, Code::RedundantConstraint];
            for report in check_text(&fixed).iter().filter(|report| redundancies.contains(&report.code)) {
                notes.mismatch(format!("{} is left", report.code), format!("{}\n{fixed}", describe(report)));
            }
        });
    }
}
