//! The RuleLens rule language: an incremental parser, lowering into the model, rewriting and formatting.
//!
//! A [`Document`] is one file cut into statements. A [`Program`] joins documents by their imports, works out what each
//! name means, and lowers again only the statements that an edit bears on. Offsets are bytes of UTF-8.

mod comments;
mod document;
mod editor;
mod fault;
mod format;
mod limits;
mod lower;
mod names;
mod parse;
pub mod print;
mod program;
mod rewrite;
mod token;
mod tree;

pub use document::Document;
pub use editor::{Expected, Occurrence, Outline, Symbol, TokenClass, Usage, Wanted};
pub use format::format;
pub use limits::MAX_FILE_BYTES;
pub use program::{Allow, Program, imports, normalize, resolve};
pub use tree::Head;
