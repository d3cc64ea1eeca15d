//! Proofs about rule bases, by simulation and SAT.
