//! The RuleLens evaluator: many cases at a time in machine words.
