//! Answers as text, Markdown and JSON. Whatever comes from a project stays text in each.

mod absence;
pub mod catalog;
pub mod delivery;
pub mod diagnostics;
pub mod hunks;
pub mod json;
pub mod markdown;
pub mod page;
pub mod patch;
pub mod personal;
pub mod reasons;
pub mod reports;
pub mod terminal;
