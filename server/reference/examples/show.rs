//! Prints the random rule base of a seed, and its faults: `cargo run -p rulelens-reference --example show -- SEED [LAYOUT]`.

use rulelens_reference::{Options, diagnose, generate, print};

fn main() -> Result<(), std::num::ParseIntError> {
    let argument = |index| std::env::args().nth(index).map_or(Ok(0), |text| text.parse());
    let base = generate(argument(1)?, Options::EXACT);
    print!("{}", print(&base, argument(2)?).text);
    for fault in diagnose(&base) {
        println!("# {fault:?}");
    }
    Ok(())
}
