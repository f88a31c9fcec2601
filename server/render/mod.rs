//! Answers as text, Markdown and JSON. Whatever comes from a project stays text in each.

pub mod diagnostics;
pub mod explanation;
pub mod hover;
pub mod json;
pub mod listing;
pub mod markdown;
pub mod page;
pub mod summary;
pub mod terminal;
