//! The questions that users ask. Nothing here matches on a tool's name.

pub mod affected;
pub mod briefing;
pub mod check;
pub mod config;
pub mod detect;
pub mod explain;
pub mod list;
pub mod resolve;
pub mod symbols;
#[cfg(test)]
pub mod tests;
