//! DMN decision models.
