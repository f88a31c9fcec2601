//! The answers to requests. Each renders an analysis, and decides nothing about what applies.

pub mod authoring;
pub mod chain;
pub mod duplicates;
pub mod fixes;
pub mod governed;
pub mod hover;
pub mod ids;
pub mod outline;
pub mod plans;
pub mod subject;
