//! Finding one's way in a rule base, completing words and renaming them.
//!
//! The rule language is asked through its syntax. Every other format is seen through the spans of the model.

mod completion;
mod hierarchy;
mod hints;
mod matching;
mod mentions;
mod outline;
mod ranges;
mod references;
mod rename;
mod spans;
mod tokens;
mod xml;

use rulelens_model::Role;
use rulelens_syntax::Head;

pub use completion::{Completion, Completions, complete};
pub use hierarchy::{Direction, Step, hierarchy_roots, steps};
pub use hints::path_hints;
pub use matching::{Fit, Query};
pub use mentions::Mention;
pub use outline::{Entry, outline, search};
pub use ranges::{Fold, FoldKind, enclosing, folds};
pub use references::{Destination, Jump, highlights, jump, references};
pub use rename::{Renamed, prepare_rename, rename};
pub use tokens::{Token, tokens};

/// What something in a list is, for its icon.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Without a role, it is tested but nothing gives it a value.
    Name(Option<Role>),
    Let,
    Value,
    Statement(Head),
    Keyword,
    Snippet,
    File,
    Folder,
}
