//! The RuleLens rule language: incremental parser, lowering and formatter.
