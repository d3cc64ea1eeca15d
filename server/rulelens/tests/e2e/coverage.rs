//! Running tests and measuring them.
