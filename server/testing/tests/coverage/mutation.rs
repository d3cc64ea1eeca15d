//! Each mutant's fate, against running every case through both versions.

use std::collections::BTreeMap;

use itertools::Itertools;
use rulelens_engine::{Batch, Facts, Schedule, Status, View};
use rulelens_formats::cases::Separator;
use rulelens_model::{Given, Number, RuleBase, Text, Value};
use rulelens_reference as reference;
use rulelens_testing::generate::write_table;
use rulelens_testing::mutate::{Fate, Mutant, mutants, mutate};

use crate::support::random_bases;

pub type CaseResult = (Status, BTreeMap<Text, Vec<(Value, Number)>>);

pub fn results(base: &RuleBase, mutant: Option<&Mutant>, cases: &[Vec<Given>]) -> Vec<CaseResult> {
    let mut copy = base.clone();
    if let Some((id, item)) = mutant.and_then(|mutant| Some((mutant.item, mutant.rewritten(base.item(mutant.item))?))) {
        copy.replace(id, item);
        copy.commit();
    }
    let view = mutant.and_then(Mutant::omission).into_iter().fold(View::from(&copy), View::trying);
    let (schedule, mut batch) = (Schedule::new(&copy), Batch::default());
    assert_eq!(batch.load(&copy, &schedule, cases), []);
    let statuses = batch.run(view, &schedule);
    let result = |lane| {
        let status = statuses.of(lane).unwrap();
        let held = |name| batch.column(name).in_lane(lane).map(|(value, cf)| (value.clone(), cf.clone())).collect();
        (
            status,
            base.names()
                .filter(|_| status != Status::Invalid)
                .map(|(name, _)| (base.text(name).clone(), held(name)))
                .collect(),
        )
    };
    (0..cases.len()).map(result).collect()
}

pub fn lower(base: &RuleBase, case: &reference::Case) -> Vec<Given> {
    let value = |value: &reference::Value| match value {
        reference::Value::Bool(truth) => Value::Bool(*truth),
        reference::Value::Number(_) => Value::Number(Number::parse(&value.to_string()).unwrap()),
        reference::Value::Date(date) => Value::Date(*date),
        _ => Value::from(value.to_string().as_str()),
    };
    case.iter()
        .map(|(name, values)| Given { name: base.lookup(name).unwrap(), values: values.iter().map(value).collect() })
        .collect()
}

#[test]
fn fates_equal_brute_force() {
    let mut fates = [0; 4];
    for (reference, project) in random_bases(80) {
        let base = project.base();
        let cases = reference.cases().iter().take(512).map(|case| lower(base, case)).collect_vec();
        let original = results(base, None, &cases);
        let suite = (0..cases.len()).filter(|&case| original[case].0 != Status::Conflict).step_by(17).collect_vec();
        let mut table = Vec::new();
        write_table(base, &suite.iter().map(|&case| cases[case].clone()).collect_vec(), Separator::Comma, &mut table)
            .unwrap();
        let table = String::from_utf8(table).unwrap();
        let mutation =
            project.with(&[&table], |context, suite| mutate(context, suite, mutants(base, None, 0))).unwrap();
        assert_eq!(mutation.failing, 0, "{}\n{table}", project.text);
        for (mutant, fate) in &mutation.mutants {
            let (changed, story) =
                (results(base, Some(mutant), &cases), format!("{} in\n{}", mutant.describe(base), project.text));
            // A table checks the status and the classes' values, and takes `false` for "not true".
            let checked = |(status, values): &CaseResult| {
                let classes = values
                    .iter()
                    .filter(|(name, _)| base.role(base.lookup(name).unwrap()) == Some(rulelens_model::Role::Class));
                let held = classes
                    .map(|(_, held)| held.iter().map(|it| it.0.clone()).filter(|it| *it != Value::FALSE).collect_vec());
                (*status, held.collect_vec())
            };
            assert_eq!(
                *fate == Fate::Killed,
                suite.iter().any(|&case| checked(&original[case]) != checked(&changed[case])),
                "{story}"
            );
            match fate {
                Fate::Killed => fates[0] += 1,
                Fate::Equivalent => {
                    fates[1] += 1;
                    assert!(
                        original
                            .iter()
                            .zip(&changed)
                            .all(|(ours, theirs)| ours.0 == Status::Conflict || ours == theirs),
                        "{story}"
                    );
                }
                Fate::Survived(difference) => {
                    fates[2] += 1;
                    let [ours, theirs] =
                        [None, Some(mutant)].map(|it| results(base, it, std::slice::from_ref(&difference.given)));
                    assert!(ours[0].0 != Status::Conflict && ours != theirs, "{story}");
                }
                Fate::Undecided => fates[3] += 1,
            }
        }
    }
    assert!(fates[..3].iter().all(|&count| count > 100) && fates[3] == 0, "{fates:?}");
}
