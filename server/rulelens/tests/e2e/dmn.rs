//! DMN models.
