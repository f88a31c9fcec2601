//! Compares the text that agents receive: between two revisions, between tools, and between a project and a plan.
//!
//! [`Comparison`] is the shared engine. `diff` and `drift` each interpret its differences for their own report.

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

pub use engine::{Attribution, Comparison, ComparisonKind, Delivery, Difference};
pub use files::FileSummary;
pub use pairing::share_most_words;
pub use partition::{Move, Partition, PartitionBuilder, Side};
pub use texts::Texts;
