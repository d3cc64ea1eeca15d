//! A statement with an error in it gets one error, and neither invents faults nor hides unrelated ones.

use fastrand::Rng;
use itertools::Itertools;
use rulelens_ide::model::Code;
use rulelens_ide::{Report, check_text};
use rulelens_reference::{Evaluator, Options, Role, Statement, Status};

use crate::diagnostics::refute;
use crate::reports::describe;
use crate::seeds::{Notes, SEEDS, Sample, compare};

const OPTIONS: Options = Options { illegal_cycles: false, ..Options::EXACT };
const ERRORS: [Code; 3] = [Code::SyntaxError, Code::TypeError, Code::DuplicateName];

#[test]
fn a_half_typed_statement_invents_no_fault() {
    compare(SEEDS / 5, OPTIONS, &["syntax-error"], |sample, notes| {
        let (text, mut rng) = (&sample.printed.text, Rng::with_seed(sample.seed));
        let Some(rule) = rng.choice(0..sample.base.rules.len()) else { return };
        // A new rule, typed up to some place in its condition.
        let condition = &text[sample.printed.parts[&(rule, Vec::new())].clone()];
        let ends = condition.match_indices(' ').map(|(end, _)| end).chain([condition.len()]).collect_vec();
        let typed = format!("if {}\n", &condition[..ends[rng.usize(..ends.len())]]);
        expect_one(Code::SyntaxError, sample, &format!("{text}{typed}"), notes);
    });
}

#[test]
fn a_damaged_statement_invents_no_fault() {
    // A dangling test, or the lack of any valid case, hides true faults that the damage may bring to light.
    compare(SEEDS / 5, Options { dangling: false, ..OPTIONS }, &["syntax-error"], |sample, notes| {
        let evaluator = Evaluator::new(sample.base).expect("every cycle has a meaning");
        if sample.base.cases().iter().all(|case| evaluator.run(case).status == Status::Invalid) {
            return;
        }
        let (text, mut rng) = (&sample.printed.text, Rng::with_seed(sample.seed));
        let conditions = sample.printed.parts.iter().filter(|((_, path), _)| path.is_empty());
        let after_conditions = conditions.map(|(_, bytes)| bytes.end);
        let claims = sample.printed.statements.iter().filter(|(at, _)| matches!(at, Statement::Constraint(_)));
        let in_constraints = claims.filter_map(|(_, bytes)| Some(bytes.start + text[bytes.clone()].find(':')? + 1));
        // A space gives way to a stray sign, so that no other statement moves.
        let spaces = after_conditions.chain(in_constraints).filter(|&at| text[at..].starts_with(' ')).collect_vec();
        let Some(at) = rng.choice(spaces) else { return };
        expect_one(Code::SyntaxError, sample, &format!("{}*{}", &text[..at], &text[at + 1..]), notes);
    });
}

#[test]
fn a_wrong_type_or_name_invents_no_fault() {
    compare(SEEDS / 20, OPTIONS, &["type-error", "duplicate-name"], |sample, notes| {
        let findings = sample.base.declared(Role::Finding).collect_vec();
        let Some(finding) = Rng::with_seed(sample.seed).choice(findings).map(|finding| finding.name) else { return };
        let (code, statement) = match sample.seed % 3 {
            0 => (Code::TypeError, format!("if true then `{finding}`")),
            1 => (Code::TypeError, format!("constraint: `{finding}` + true > 2")),
            _ => (Code::DuplicateName, format!("class `{finding}`")),
        };
        expect_one(code, sample, &format!("{}{statement}\n", sample.printed.text), notes);
    });
}

#[test]
fn a_broken_statement_hides_no_unrelated_fault() {
    compare(SEEDS / 20, OPTIONS, &[], |sample, notes| {
        let text = &sample.printed.text;
        let broken = check_text(&format!("{text}assert apart: true\nif elsewhere and then unrelated\n"));
        for report in check_text(text) {
            if !broken.iter().any(|other| (other.code, &other.at) == (report.code, &report.at)) {
                notes.mismatch(format!("{} is hidden", report.code), describe(&report));
            }
        }
    });
}

/// The statements of the sample must stand in `text` where they stood.
fn expect_one(code: Code, sample: &Sample, text: &str, notes: &mut Notes) {
    let (errors, others): (Vec<Report>, _) = check_text(text).into_iter().partition(|r| ERRORS.contains(&r.code));
    notes.saw(code.as_str());
    if errors.iter().map(|error| error.code).ne([code]) {
        notes.mismatch(format!("not one {code}"), format!("{}\n{text}", errors.iter().map(describe).join("\n")));
    }
    refute(sample, &others, notes);
}
