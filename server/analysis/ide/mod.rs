//! Answers the questions that only an editor asks.

pub mod completion;
mod first_rules;
pub mod hover_summary;
