//! How many faults each measure's suite finds, beside random suites of its size. `--nocapture` prints the table.

use fastrand::Rng;
use itertools::Itertools;
use rulelens_engine::{Batch, Lanes, Schedule};
use rulelens_formats::cases::Separator;
use rulelens_model::{Given, Number, RuleBase, Type, Value};
use rulelens_testing::generate::write_table;
use rulelens_testing::measures::Measure;
use rulelens_testing::mutate::{Fate, kills, mutants, mutate};

use crate::measures::generated;
use crate::support::Project;

const RANDOM_SUITES: usize = 10;

/// Each value is as likely as any other, numbers are whole, and an optional finding is unknown half the time.
fn random_ok_cases(base: &RuleBase, rng: &mut Rng, count: usize) -> Vec<Vec<Given>> {
    let (schedule, mut batch, mut ok) = (Schedule::new(base), Batch::default(), Vec::new());
    let mut draw = |name| {
        let declaration = base.declaration(name).unwrap();
        let bound = |value: &Option<Value>| value.as_ref().and_then(Value::as_number).and_then(Number::to_i64).unwrap();
        let value = match &declaration.ty {
            Type::Int(min, max) | Type::Number(min, max) => rng.i64(bound(min)..=bound(max)).into(),
            ty => rng.choice(ty.listed().unwrap()).unwrap().clone(),
        };
        (!declaration.optional || rng.bool()).then(|| Given::one(name, value))
    };
    while ok.len() < count {
        let cases = (0..Lanes::COUNT)
            .map(|_| schedule.findings().iter().filter_map(|&name| draw(name)).collect_vec())
            .collect_vec();
        batch.load(base, &schedule, &cases);
        ok.extend(batch.run(base, &schedule).ok.iter().map(|lane| cases[lane].clone()));
    }
    ok.truncate(count);
    ok
}

#[test]
#[ignore = "measures the table in docs/coverage.md"]
fn mutation_scores() {
    let text = include_str!("../../../../examples/diagnosis.rulebase");
    let project = Project::new(&text[..text.find("\ntest ").unwrap().min(text.find("\ncases ").unwrap())]);
    let (base, mut rng) = (project.base(), Rng::with_seed(1));
    let judged = project.with(&[], |context, suite| mutate(context, suite, mutants(base, None, 0))).unwrap().mutants;
    let faults =
        judged.into_iter().filter(|(_, fate)| *fate != Fate::Equivalent).map(|(mutant, _)| mutant).collect_vec();
    let score = |table: &str| {
        project.with(&[table], |context, suite| kills(context, suite, &faults)).unwrap() as f64 * 100.0
            / faults.len() as f64
    };
    println!("{} faults\n| Measure | Cases | Its suite | Random suite |", faults.len());
    for measure in Measure::ALL {
        let table = generated(&project, &[], measure);
        let (size, own) = (table.lines().count() - 1, score(&table));
        let random = random_ok_cases(base, &mut rng, size * RANDOM_SUITES);
        let random = random.chunks(size).map(|cases| {
            let mut table = Vec::new();
            write_table(base, cases, Separator::Comma, &mut table).unwrap();
            score(&String::from_utf8(table).unwrap()) / RANDOM_SUITES as f64
        });
        let random: f64 = random.sum();
        println!("| `{measure}` | {size} | {own:.0}% | {random:.0}% |");
        assert!(own > random || measure != Measure::Mcdc, "MC/DC, at least, must beat chance");
    }
}
