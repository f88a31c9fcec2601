//! Answers the questions that users ask about a project. Nothing here matches on a tool's name.

pub mod answer;
pub mod check;
pub mod compare;
pub mod config;
pub mod edit;
pub mod finding;
pub mod ide;
pub mod index;
pub mod report;
pub mod resolve;
#[cfg(test)]
pub mod tests;
