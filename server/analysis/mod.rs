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
pub mod check;
pub mod compare;
pub mod completion;
pub mod config;
mod consequences;
pub mod delivery;
pub mod detect;
pub mod digest;
pub mod edit;
pub mod explain;
mod exposure;
pub mod finding;
mod fingerprint;
mod first_rules;
pub mod generated;
pub mod governed;
mod hooked;
mod ignore_comment;
#[cfg(test)]
mod incremental_tests;
pub mod intent;
pub mod inventory;
pub mod list;
pub mod map;
pub mod matches;
pub mod personal;
pub mod privacy;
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
