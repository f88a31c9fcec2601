//! The questions that users ask. Nothing here matches on a tool's name.

pub mod affected;
#[cfg(test)]
mod authoring_tests;
pub mod briefing;
pub mod check;
pub mod completion;
pub mod config;
pub mod delivery;
pub mod detect;
pub mod explain;
pub mod fix;
pub mod governed;
pub mod list;
pub mod matches;
pub mod resolve;
pub mod rot;
pub mod symbols;
#[cfg(test)]
pub mod tests;
pub mod weight;
