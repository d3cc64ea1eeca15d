//! The diagnostics of RuleLens, one file each under `codes/`, and the [`Verifier`] that keeps them up to date.

mod agenda;
mod codes;
mod conflicts;
mod context;
mod crowd;
mod evident;
mod explain;
mod page;
mod redundancy;
mod sole;
mod verdicts;
mod verifier;
mod vocabulary;
mod wording;

pub use conflicts::conflictable;
pub use explain::{Explanation, Step, explain, explain_case};
pub use page::{manual, page};
pub use rulelens_logic::{Budget, opaque_conditions};
pub use verifier::{Progress, Verifier};
