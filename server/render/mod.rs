//! Answers as text, Markdown and JSON. Whatever comes from a project stays text in each.

mod absence;
pub mod affected;
pub mod audit;
pub mod briefing;
pub mod ci;
pub mod delivery;
pub mod diagnostics;
pub mod diff;
pub mod drift;
pub mod explanation;
pub mod hover;
pub mod json;
pub mod listing;
pub mod map;
pub mod markdown;
pub mod mending;
pub mod page;
pub mod plans;
pub mod reach;
pub mod reasons;
pub mod rule_search;
pub mod rules;
pub mod summary;
pub mod terminal;
pub mod workflow;
