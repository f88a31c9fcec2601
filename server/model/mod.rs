//! Plain data that the code for each tool produces, and that the analyses and the outputs read.

mod catalog;
mod chain;
mod code;
mod diagnostic;
mod document;
mod effect;
pub mod graph;
mod left_out;
pub mod paths;
pub mod plan;
mod query;
mod reason;
mod rule_set;
mod schema;
mod scope;
mod skill_metadata;
mod tool;
pub mod transcript;
pub mod words;

pub use catalog::{Catalog, Item};
pub use chain::{Activation, Chain, Copies, Entry, Exclusion};
pub use code::Code;
pub use diagnostic::{Cause, Diagnostic, Edit, Fix, Message, Related, Severity};
pub use document::{Document, Import, Kind, Layering, Source, Status, Symbol, SymbolDetails};
pub use effect::{Effect, EffectKind};
pub use left_out::{
    LeftOut, Mismatch, Offer, Outside, Private, Refusal, Shadow, StartFolder, Uncertainty, Unread, Unsearched,
};
pub use paths::{NamedPath, Origin, RealPath};
pub use plan::FileChange;
pub use query::{Detail, Filters, Query, Target};
pub use reason::{LayerPosition, LayerRoute, Reason, ReasonKind};
pub use rule_set::{RuleSetRule, RuleSetState};
pub use schema::{Arity, Format, Key, Schema, Values};
pub use scope::{Extent, LayerArea, Scope, Unscoped};
pub use skill_metadata::SkillMetadata;
pub use tool::{Evidence, Tool};
