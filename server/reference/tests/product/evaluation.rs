//! The status, conclusions and certainties of every case.

use std::collections::BTreeMap;

use itertools::Itertools;
use rulelens_ide::Model;
use rulelens_ide::engine::{Batch, Facts, Lanes, Schedule};
use rulelens_ide::model::{Given, Role};
use rulelens_reference::{Case, Evaluator, Options, RuleBase, Status, Type, Value};

use crate::seeds::{Notes, SEEDS, compare};
use crate::values::{from_product, number_from_product, to_product};

#[test]
fn every_case_has_the_same_result() {
    for opaque in [false, true] {
        let options = Options { opaque, illegal_cycles: false, ..Options::EXACT };
        compare(SEEDS, options, &["ok", "conflict", "invalid"], |sample, notes| {
            compare_results(sample.base, &sample.printed.text, notes);
        });
    }
}

/// Compares what the product makes of a text with what the model makes of a rule base.
pub fn compare_results(base: &RuleBase, text: &str, notes: &mut Notes) {
    let Some(evaluator) = Evaluator::new(base) else { return };
    let model = Model::from_text(text);
    if let Some(error) = model.errors().first() {
        return notes.mismatch(format!("false {}", error.code), format!("{:?}: {}\n{text}", error.at, error.message));
    }
    let product = model.base();
    let schedule = Schedule::new(product);
    let concluded = product.names().filter(|(_, declared)| declared.role != Role::Finding).map(|(name, _)| name);
    let concluded = concluded.collect_vec();
    for cases in base.cases().chunks(Lanes::COUNT) {
        let mut batch = Batch::default();
        let given = cases.iter().enumerate().map(|(lane, case)| given(base, &model, case, lane % 2 == 0)).collect_vec();
        if let Some((lane, refusal)) = batch.load(product, &schedule, &given).first() {
            return notes.mismatch("a case is refused", format!("{}: {refusal}", describe(&cases[*lane])));
        }
        let statuses = batch.run(product, &schedule);
        for (lane, case) in cases.iter().enumerate() {
            let outcome = evaluator.run(case);
            let expected = format!("{:?}", outcome.status).to_lowercase();
            let status = statuses.of(lane).map(|status| status.as_str());
            if status != Ok(&expected) {
                return notes.mismatch("status", format!("{} is {expected}, not {status:?}\n{text}", describe(case)));
            }
            notes.saw(expected);
            let mut actual = BTreeMap::new();
            for &name in &concluded {
                // Entries ascend by certainty, so the highest is inserted last.
                for entry in batch.column(name).entries().iter().filter(|entry| entry.when.contains(lane)) {
                    let key = (&**product.text(name), from_product(&entry.term));
                    actual.insert(key, number_from_product(&entry.certainty));
                }
            }
            if outcome.status != Status::Invalid && actual != outcome.conclusions() {
                let details = format!("{}\nmodel: {:?}\nproduct: {actual:?}", describe(case), outcome.conclusions());
                return notes.mismatch("conclusions", format!("{details}\n{text}"));
            }
        }
    }
}

/// A terse case leaves out each finding that has its value without being given it.
fn given(base: &RuleBase, model: &Model, case: &Case, terse: bool) -> Vec<Given> {
    let goes_without_saying = |name: &str, values: &[Value]| {
        base.declaration(name).is_some_and(|finding| match finding.default {
            Some(default) => values == [default],
            None => finding.ty == Type::YesNo && !finding.optional && values == [Value::FALSE],
        })
    };
    let said = case.iter().filter(|(name, values)| !(terse && goes_without_saying(name, values)));
    said.map(|(name, values)| Given {
        name: model.base().lookup(name).expect("the product knows every finding"),
        values: values.iter().copied().map(to_product).collect(),
    })
    .collect()
}

pub fn describe(case: &Case) -> String {
    case.iter().map(|(name, values)| format!("{name} = ({})", values.iter().join(", "))).join(", ")
}
