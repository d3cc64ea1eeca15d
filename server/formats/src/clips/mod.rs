//! CLIPS programs.
