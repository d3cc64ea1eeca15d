//! The cases to run, the running of them in batches, and what makes one pass.

mod cases;
mod failure;
mod stream;
mod verdict;

use std::path::PathBuf;

use itertools::Itertools;
use rulelens_model::{ItemId, ItemKind, Source};

pub use cases::{Cases, Origin, case_in_lane};
pub(crate) use failure::{Failure, describe_values};
pub use stream::{TableNotes, Visitor, stream};
pub(crate) use verdict::{Verdicts, has_value};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Suite {
    /// Inline tests, as they stand in the source.
    pub tests: Vec<ItemId>,
    pub tables: Vec<PathBuf>,
}

impl Suite {
    /// The tests and tables of a file and its imports.
    pub fn of(source: &dyn Source) -> Self {
        let base = source.base();
        let tests = base.items_in_order(|item| matches!(item.kind, ItemKind::Test(_) | ItemKind::Suitability { .. }));
        let statements = base.items_in_order(|item| matches!(item.kind, ItemKind::Cases(_)));
        Self { tests, tables: Vec::new() }.with_tables(statements.into_iter().filter_map(|id| table_path(source, id)))
    }

    /// A table that is named twice runs once.
    pub fn with_tables(self, more: impl IntoIterator<Item = PathBuf>) -> Self {
        Self { tables: self.tables.into_iter().chain(more).unique().collect(), ..self }
    }

    pub fn is_empty(&self) -> bool {
        self.tests.is_empty() && self.tables.is_empty()
    }
}

/// The table that a `cases` statement names.
pub fn table_path(source: &dyn Source, statement: ItemId) -> Option<PathBuf> {
    let item = source.base().get(statement)?;
    let ItemKind::Cases(relative) = &item.kind else { return None };
    Some(rulelens_syntax::resolve(&source.locate(item.span)?.file, relative))
}
