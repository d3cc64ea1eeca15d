//! Replays the product's witnesses in the model.

use rulelens_ide::Report;
use rulelens_reference::{Case, Declaration, Evaluator, Fault, Role, Statement, Status, Type, Value};

use crate::seeds::{Notes, Sample};
use crate::values::from_product;
use crate::{evaluation, reports};

/// A fault that can happen needs a whole, valid case in which it does.
pub fn replay(sample: &Sample, fault: &Fault, report: &Report, notes: &mut Notes) {
    let base = sample.base;
    let needs_one = matches!(fault, Fault::Contradiction(..) | Fault::MissingRule(_) | Fault::FailedAssertion(_));
    let (Some(witness), Some(evaluator)) = (&report.witness, Evaluator::new(base)) else {
        if needs_one {
            notes.mismatch(format!("no witness for {}", report.code), reports::describe(report));
        }
        return;
    };
    let given = |finding: &Declaration| {
        let (_, values) = witness.0.iter().find(|(name, _)| **name == *finding.name)?;
        let values: Vec<Value> = values.iter().map(from_product).collect();
        Some((finding.name, values)).filter(|(_, values)| accepts(finding, values))
    };
    let Some(case) = base.declared(Role::Finding).map(given).collect::<Option<Case>>() else {
        return notes.mismatch("a witness is no case", format!("{witness:?} for {}", reports::describe(report)));
    };
    let outcome = evaluator.run(&case);
    let shows_it = match *fault {
        Fault::Contradiction(rule, name) => outcome.disagreements(base).iter().any(|&(later, earlier, about)| {
            let is_blamed = earlier == rule || sample.blamed(report).contains(&Statement::Rule(earlier));
            later == rule && about == name && is_blamed
        }),
        Fault::MissingRule(class) => outcome.facts.of(class).next().is_none(),
        Fault::FailedAssertion(assertion) => !outcome.facts.holds(&base.assertions[assertion].condition),
        Fault::Ambiguity(rule) => outcome.fired[rule],
        _ => false,
    };
    if !shows_it || outcome.status == Status::Invalid {
        let details =
            format!("{} ({:?}) for {}", evaluation::describe(&case), outcome.status, reports::describe(report));
        notes.mismatch(format!("wrong witness for {}", report.code), details);
    }
}

fn accepts(finding: &Declaration, values: &[Value]) -> bool {
    let may_be_unknown = finding.optional && finding.default.is_none();
    let has_right_count =
        matches!(finding.ty, Type::Set(_)) || values.len() == 1 || values.is_empty() && may_be_unknown;
    has_right_count && values.iter().all(|&value| finding.ty.admits(value))
}
