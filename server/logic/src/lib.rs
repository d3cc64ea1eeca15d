//! Proofs about rule bases, by simulation and SAT.
//!
//! A [`Question`] is first put to a standing pool of valid cases. If none answers it, it goes to a solver that holds
//! a small window of the rule base around the question, with all beyond the window free. What is impossible there is
//! impossible. What is possible there is tried out on a case of the pool, and whatever gets in its way joins the window.

mod blame;
mod circuit;
mod detour;
mod flips;
mod functions;
mod gates;
mod inquiry;
mod opaque;
mod pool;
mod prover;
mod pull;
mod question;
mod refine;
mod region;
mod repair;
mod sample;
mod scale;
mod session;
mod survey;
mod window;
mod witness;

pub use circuit::Circuit;
pub use functions::MAX_COMBINATIONS;
pub use gates::{Bit, Budget, Limits, Verdict};
pub use inquiry::Inquiry;
pub use opaque::opaque_conditions;
pub use prover::{Prover, Validity};
pub use question::{And, ConflictFree, Holds, Not, Question, Within};
pub use region::Regions;
pub use sample::{from_ordinal, ordinal, representative};
pub use session::Session;
pub use survey::{Survey, Surveyor};
pub use witness::Search;
