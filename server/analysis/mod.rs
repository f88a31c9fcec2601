//! The questions that users ask. Nothing here matches on a tool's name.

pub mod absence;
pub mod affected;
pub mod answer;
pub mod audit;
#[cfg(test)]
mod authoring_tests;
pub mod baseline;
pub mod briefing;
mod budget;
pub mod catalog;
pub mod census;
pub mod check;
pub mod comparison;
pub mod completion;
pub mod config;
mod consequences;
pub mod delivery;
pub mod detect;
pub mod diff;
pub mod digest;
pub mod drift;
pub mod explain;
mod exposure;
pub mod finding;
mod first_rules;
pub mod fix;
#[cfg(test)]
mod fix_tests;
pub mod generated;
pub mod governed;
mod hooked;
#[cfg(test)]
mod incremental_tests;
pub mod intent;
pub mod inventory;
pub mod list;
pub mod map;
pub mod matches;
pub mod mend;
mod passages;
pub mod personal;
pub mod plan;
mod prints;
mod reach;
#[cfg(test)]
mod reach_tests;
pub mod reading;
pub mod resolve;
pub mod rot;
pub mod rule_search;
#[cfg(test)]
mod story_tests;
pub mod symbols;
#[cfg(test)]
pub mod tests;
mod text_links;
