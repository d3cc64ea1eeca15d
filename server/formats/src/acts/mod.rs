//! ACTS models.
