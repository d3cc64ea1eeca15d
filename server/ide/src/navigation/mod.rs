//! Finding one's way round a rule base, and renaming.
