//! A plain brute-force model of the rule language, and random rule bases, for tests.
