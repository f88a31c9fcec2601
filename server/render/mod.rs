//! Renders answers as terminal text, Markdown and JSON. Text from a project is escaped so that it cannot act as markup.

mod absence;
pub mod catalog;
pub mod delivery;
pub mod diagnostics;
mod errors;
pub mod hunks;
pub mod json;
pub mod markdown;
pub mod page;
pub mod patch;
pub mod personal;
pub mod reasons;
pub mod reports;
pub mod terminal;
