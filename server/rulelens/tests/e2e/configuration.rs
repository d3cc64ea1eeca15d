//! Configuration knowledge bases.
