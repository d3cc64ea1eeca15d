//! Test runs, coverage, generation, pruning and mutation for rule bases.
