//! Builds the human-readable output of the commands and editor features.

pub mod affected;
pub mod audit;
pub mod diff;
pub mod drift;
pub mod explanation;
pub mod governed;
pub mod hover;
pub mod listing;
pub mod map;
pub mod regression;
pub mod rule_search;
pub mod rules;
pub mod show;
pub mod skill_gaps;
pub mod split;
pub mod summary;
pub mod sync;
pub mod unify;
pub mod usage;
pub mod workflow;
