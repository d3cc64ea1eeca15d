//! How large a request is, and the parts that it falls into.

use num_bigint::BigUint;

use super::Refusal;
use super::array::Family;
use super::validity::{Choice, Formula};

const MAX_TUPLES: u64 = 4_000_000_000;
/// Rows times columns.
const MAX_CELLS: u64 = 25_000_000;

/// Rows that share no tuple with those of other parts: the ones without a negative value, or the ones with a given one.
pub struct Part {
    pub wishes: Vec<(Choice, bool)>,
    pub families: Vec<Family>,
    pub tuples: u64,
}

impl Part {
    /// Whether a row that makes just these choices belongs here.
    pub fn admits(&self, makes: impl Fn(Choice) -> bool) -> bool {
        self.wishes.iter().all(|&(choice, is_made)| makes(choice) == is_made)
    }
}

/// A negative value hides the rest of its row, so only the tuples that hold it count there.
pub fn divide(formula: &Formula, families: &[Family], negatives: &[Choice]) -> Vec<Part> {
    let mut sizes = formula.sizes.clone();
    negatives.iter().for_each(|&choice| sizes[formula.factor(choice)] -= 1);
    let part = |negative: Option<Choice>| {
        let (mut families, mut sizes) = (families.to_vec(), sizes.clone());
        if let Some(own) = negative.map(|choice| formula.factor(choice)) {
            sizes[own] = 1;
            families.retain(|family| family.factors.contains(&own));
            for family in &mut families {
                let is_alone = family.strength == 1;
                family.factors.retain(|&factor| (factor == own) == is_alone);
                family.strength -= usize::from(!is_alone);
            }
        }
        let tuples = families.iter().map(|family| family.tuple_count(&sizes)).sum::<BigUint>();
        let wishes = negatives.iter().map(|&choice| (choice, Some(choice) == negative)).collect();
        Part { wishes, families, tuples: tuples.try_into().unwrap_or(MAX_TUPLES) }
    };
    [None].into_iter().chain(negatives.iter().copied().map(Some)).map(part).collect()
}

/// The factors with most levels come first.
pub fn admit(families: &[Family], sizes: &[usize]) -> Result<(), Refusal> {
    let tuples: BigUint = families.iter().map(|family| family.tuple_count(sizes)).sum();
    let widest = |family: &Family| family.factors[..family.strength].iter().map(|&f| BigUint::from(sizes[f])).product();
    let rows: BigUint = families.iter().map(widest).max().unwrap_or_default();
    if tuples > MAX_TUPLES.into() {
        Err(Refusal::TooLarge { tuples, rows: None })
    } else if &rows * sizes.len() > MAX_CELLS.into() {
        Err(Refusal::TooLarge { tuples, rows: Some(rows) })
    } else {
        Ok(())
    }
}
