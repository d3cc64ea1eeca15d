//! Why a request cannot be met.

use num_bigint::BigUint;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("cancelled")]
    Cancelled,
    #[error("there is nothing to combine: the rule base has no {0}")]
    NothingToCombine(&'static str),
    #[error("`{0}` has more than 65,535 values to combine")]
    TooManyLevels(String),
    #[error("a strength must be from 1 to 6, and this one is {0}")]
    Strength(usize),
    #[error("this takes {} combinations of values{}: lower the strength, and raise it for a group of findings only", grouped(.tuples), excess(.rows))]
    TooLarge { tuples: BigUint, rows: Option<BigUint> },
    #[error("the constraints exclude every case; `rulelens check` shows which")]
    NoValidCase,
    #[error("no valid case was found among the values that were tried for `{0}`, which takes part in arithmetic")]
    NoValidSample(String),
    #[error("the solver's budget ran out before it could tell whether there is such a case")]
    Undecided,
    #[error("some arithmetic has more than 20,000 combinations of values, or too many digits")]
    Arithmetic,
    #[error("`{0}` takes part in arithmetic and has too many values to try each: give it bounds at most 2,000 apart")]
    Uncountable(String),
    #[error("the configurations cannot be counted within the budget: their decision diagram grows too large")]
    CountBudget,
    #[error("{}: {}", .0.display(), .1)]
    Table(std::path::PathBuf, String),
}

fn excess(rows: &Option<BigUint>) -> String {
    match rows {
        Some(rows) => format!(" and up to {} rows for just one set of columns, too much for memory", grouped(rows)),
        None => ", too many for memory".into(),
    }
}

/// With commas between the thousands.
fn grouped(number: &BigUint) -> String {
    let digits = number.to_string();
    digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect::<Vec<_>>().join(",")
}
