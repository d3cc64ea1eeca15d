//! The RuleLens workspace and its editor features.
