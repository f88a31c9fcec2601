//! The request handlers. Each renders the result of an analysis, and none decides which rules apply.

pub mod authoring;
pub mod chain;
pub mod duplicates;
pub mod fixes;
pub mod governed;
pub mod hover;
pub mod ids;
pub mod mentions;
pub mod outline;
pub mod plans;
pub mod subject;
