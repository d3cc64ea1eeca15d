//! The diagnostics of RuleLens.
