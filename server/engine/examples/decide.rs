//! Runs the rules that were verified from your own program: `cargo run -p rulelens-engine --example decide`.

use std::error::Error;

use rulelens_engine::{Batch, Facts, Schedule, Status};
use rulelens_model::{Given, Source, Value};
use rulelens_syntax::Program;

const RULES: &str = "
    finding age: int 0..120
    class fare: reduced | full
    if age < 18 then fare = reduced
    default fare = full
";

/// The fare for each of up to 512 ages.
fn fares(ages: &[i64]) -> Result<Vec<String>, Box<dyn Error>> {
    let program = Program::from_text(RULES);
    let base = program.base();
    if let Some(error) = program.diagnostics().first() {
        return Err(error.message.render(|item| base.item(item).noun().into()).into());
    }
    let (age, fare) = base.lookup("age").zip(base.lookup("fare")).ok_or("the rules lack a name")?;

    // The schedule and the batch can serve any number of runs.
    let (schedule, mut batch) = (Schedule::new(base), Batch::default());
    let cases: Vec<[Given; 1]> = ages.iter().map(|&years| [Given::one(age, Value::from(years))]).collect();
    if let Some((_, refusal)) = batch.load(base, &schedule, &cases).pop() {
        return Err(refusal.into());
    }
    let statuses = batch.run(base, &schedule);
    let fare_in = |lane| match (statuses.of(lane)?, batch.column(fare).in_lane(lane).next()) {
        (Status::Ok, Some((value, _certainty))) => Ok(value.to_string()),
        (status, _) => Err(format!("no fare: the case is {}", status.as_str()).into()),
    };
    (0..cases.len()).map(fare_in).collect()
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("{:?}", fares(&[17, 18])?);
    Ok(())
}

#[test]
fn cases_are_decided_and_a_bad_one_is_refused() {
    assert_eq!(fares(&[17, 18]).unwrap(), ["reduced", "full"]);
    assert_eq!(fares(&[130]).unwrap_err().to_string(), "`age` cannot be `130`: it is int 0..120");
}
