//! Every diagnostic: no false alarm, and none missed where nothing is opaque.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use itertools::Itertools;
use rulelens_ide::{Report, check_text};
use rulelens_reference::{Evaluator, Fault, Options, Status, diagnose};

use crate::reports::{describe, faults};
use crate::seeds::{Notes, SEEDS, Sample, compare};
use crate::{blame, witnesses};

const CODES: [&str; 16] = [
    "dangling-condition",
    "cycle",
    "contradiction",
    "dead-rule",
    "redundant-rule",
    "redundant-condition",
    "ambiguity",
    "useless-conclusion",
    "unused-finding",
    "unreachable-class",
    "missing-rule",
    "failed-assertion",
    "no-valid-case",
    "dead-value",
    "forced-value",
    "redundant-constraint",
];

#[test]
fn every_fault_is_found_and_none_invented() {
    compare(SEEDS, Options::EXACT, &[&CODES[..], &blame::CHECKED].concat(), judge);
}

pub fn judge(sample: &Sample, notes: &mut Notes) {
    let reports = check_text(&sample.printed.text);
    let found = faults(sample, &reports, notes);
    let expected = diagnose(sample.base);
    for fault in &expected {
        notes.saw(fault.code());
        if !found.iter().any(|(other, _)| other == fault) {
            let said = reports.iter().map(describe).join("\n");
            notes.mismatch(format!("missed {}", fault.code()), format!("{fault:?}; the product says:\n{said}"));
        }
    }
    let has_meaning = Evaluator::new(sample.base).is_some();
    for (index, (fault, report)) in found.iter().enumerate() {
        // Beside a cycle without meaning the model cannot judge, but the product may where the cycle has no say.
        if !expected.contains(fault) && (has_meaning || is_structural(fault) || is_on_illegal_cycle(sample, fault)) {
            notes.mismatch(format!("false {}", report.code), describe(report));
        } else if has_meaning {
            witnesses::replay(sample, fault, report, notes);
            blame::check(sample, fault, report, &expected, notes);
        }
        if !matches!(fault, Fault::DanglingCondition(_)) && found[..index].iter().any(|(other, _)| other == fault) {
            notes.mismatch(format!("repeated {}", report.code), describe(report));
        }
    }
}

#[test]
fn opaque_conditions_invent_no_fault() {
    let options = Options { opaque: true, illegal_cycles: false, ..Options::EXACT };
    compare(SEEDS / 4, options, &CODES, |sample, notes| {
        let reports = check_text(&sample.printed.text);
        if sample.base.is_opaque() {
            reports.iter().for_each(|report| notes.saw(report.code.as_str()));
            let verdicts = reports.into_iter().filter(|report| report.code.as_str() != "undecided").collect_vec();
            refute(sample, &verdicts, notes);
            for (fault, report) in faults(sample, &verdicts, notes) {
                witnesses::replay(sample, &fault, report, notes);
            }
        }
    });
}

/// Notes each report that the model can show to be false, without demanding that any be made.
pub fn refute(sample: &Sample, reports: &[Report], notes: &mut Notes) {
    let base = sample.base;
    let Some(evaluator) = Evaluator::new(base) else { return };
    let (cases, expected) = (base.cases(), diagnose(base));
    let mut left = base.clone();
    for (fault, report) in faults(sample, reports, notes).into_iter().sorted_by_key(|(fault, _)| turn(fault)) {
        let stands = match fault {
            Fault::Contradiction(..) | Fault::MissingRule(_) | Fault::FailedAssertion(_)
                if !expected.contains(&fault) =>
            {
                witnesses::replay(sample, &fault, report, notes);
                true
            }
            Fault::RedundantRule(_) | Fault::RedundantCondition(..) | Fault::RedundantConstraint(_) => {
                let can_go = left.can_spare(&fault, base, &cases);
                left = left.without(&fault);
                can_go
            }
            // The case in which it fires may be none of those that the model tries.
            Fault::Ambiguity(rule) if !expected.contains(&fault) => !cases
                .iter()
                .map(|case| evaluator.run(case))
                .any(|ran| ran.status != Status::Invalid && ran.fired[rule]),
            _ => follows(&fault, &expected),
        };
        if !stands {
            notes.mismatch(format!("false {}", report.code), describe(report));
        }
    }
}

/// Whether a fault is among the expected ones, or silenced by one of them.
pub fn follows(fault: &Fault, expected: &BTreeSet<Fault>) -> bool {
    expected.contains(fault)
        || !is_structural(fault) && expected.contains(&Fault::NoValidCase)
        || match *fault {
            Fault::UnreachableClass(name, _) => expected.contains(&Fault::UnreachableClass(name, None)),
            Fault::UselessConclusion(name, _) => expected.contains(&Fault::UselessConclusion(name, None)),
            _ => false,
        }
}

/// The order of the redundancy pass.
fn turn(fault: &Fault) -> (u8, Reverse<Fault>) {
    let phase = match fault {
        Fault::RedundantRule(_) => 0,
        Fault::RedundantCondition(..) => 1,
        _ => 2,
    };
    (phase, Reverse(fault.clone()))
}

fn is_structural(fault: &Fault) -> bool {
    matches!(
        fault,
        Fault::DanglingCondition(_) | Fault::Cycle(_) | Fault::UselessConclusion(..) | Fault::UnusedFinding(_)
    )
}

fn is_on_illegal_cycle(sample: &Sample, fault: &Fault) -> bool {
    let (Fault::Contradiction(rule, _)
    | Fault::DeadRule(rule)
    | Fault::RedundantRule(rule)
    | Fault::RedundantCondition(rule, _)
    | Fault::Ambiguity(rule)) = *fault
    else {
        return false;
    };
    let base = sample.base;
    base.cycles().iter().filter(|cycle| !cycle.has_meaning).any(|cycle| {
        base.deciding_names(rule).iter().any(|name| cycle.names.contains(name))
            && base.rules[rule].conclusions.iter().any(|conclusion| cycle.names.contains(conclusion.name))
    })
}
