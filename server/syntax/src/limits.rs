//! What the reader refuses. docs/limits.md states each of these.

pub const MAX_FILE_BYTES: usize = 128 << 20;
pub(crate) const MAX_STATEMENTS: usize = 1_000_000;
/// Parentheses and operators that are open at one point of an expression.
pub(crate) const MAX_NESTING: usize = 200;
pub(crate) const MAX_IMPORT_DEPTH: usize = 200;
pub(crate) const MAX_FILES: usize = 50_000;
/// The nodes that `let` may add to one statement.
pub(crate) const MAX_EXPANSION: usize = 50_000;
/// The nodes of each `let`, times the statements that use it, over the whole rule base.
pub(crate) const MAX_TOTAL_EXPANSION: usize = 10_000_000;
