//! The questions that users ask. Nothing here matches on a tool's name.

pub mod check;
pub mod config;
pub mod detect;
pub mod explain;
pub mod list;
pub mod resolve;
#[cfg(test)]
pub mod tests;
