//! Defines the JSON output for other programs. Its shapes are stable: add fields, but never change or remove any.
//!
//! Keys are written in the order of each struct's fields.

pub mod affected;
pub mod answer;
pub mod audit;
mod catalog;
pub mod check;
pub mod ci;
pub mod diff;
pub mod drift;
pub mod gitlab;
pub mod governed;
pub mod list;
pub mod map;
pub mod resolve;
pub mod rules;
mod shared;
pub mod show;
pub mod usage;
pub mod workflow;

pub use shared::to_versioned_json;
