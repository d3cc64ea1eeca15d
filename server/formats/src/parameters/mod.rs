//! What PICT and ACTS models have in common.
