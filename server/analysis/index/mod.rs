//! Indexes a project's tools, its documents, and facts about each document.

pub mod detect;
pub mod fingerprint;
pub mod generated;
pub mod hidden_text;
pub mod inventory;
pub mod not_understood;
pub mod pattern_matches;
pub mod personal;
pub mod pointer;
pub mod privacy;
pub mod skill_references;
pub mod symbols;
pub mod unmodelled;
