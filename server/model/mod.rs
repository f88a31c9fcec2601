//! Plain data that loaders produce and everything above them reads.

mod chain;
mod code;
mod diagnostic;
mod document;
pub mod graph;
mod query;
mod schema;
mod tool;
pub mod words;

pub use chain::{Activation, Chain, Entry, Exclusion, LeftOut, Reason};
pub use code::Code;
pub use diagnostic::{Diagnostic, Edit, Fix, Severity};
pub use document::{Document, Import, Role, Source, Symbol};
pub use query::{Filters, Query, Target};
pub use schema::{Format, Key, Schema, Shape, Values};
pub use tool::Tool;
