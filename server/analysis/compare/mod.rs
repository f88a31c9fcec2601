//! Compares what agents are told: between two revisions, between tools, and between a project and a plan.
//!
//! [`Comparison`] is the one engine. `diff` and `drift` put its differences in the terms of their questions.

pub mod diff;
pub mod drift;
pub mod duplicates;
mod engine;
mod files;
pub mod hunks;
mod pairing;
mod partition;
#[cfg(test)]
mod tests;
mod texts;

pub use engine::{Attribution, Basis, Comparison, Delivery, Difference};
pub use files::Files;
pub use pairing::share_most_words;
pub use partition::{Move, Partition, PartitionBuilder, Side};
pub use texts::Texts;
