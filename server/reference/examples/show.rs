//! Prints the random rule base of a seed: `cargo run -p rulelens-reference --example show -- SEED [LAYOUT]`.

use rulelens_reference::{Options, generate, print};

fn main() -> Result<(), std::num::ParseIntError> {
    let argument = |index| std::env::args().nth(index).map_or(Ok(0), |text| text.parse());
    print!("{}", print(&generate(argument(1)?, Options::EXACT), argument(2)?).text);
    Ok(())
}
