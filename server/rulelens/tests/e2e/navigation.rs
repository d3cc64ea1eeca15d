//! Navigation and renaming.
