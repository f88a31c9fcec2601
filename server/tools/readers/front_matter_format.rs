//! Describes how a tool reads the front matter of a rule.

use super::patterns::GlobDialect;
use crate::db::View;
use crate::model::{Document, Schema};

/// A tool's front matter format for rules: its keys, its glob dialect and its reader.
pub struct FrontMatterFormat {
    /// The known keys. Completion, key hover and the manual's page of keys are derived from them.
    pub schema: &'static Schema,
    pub dialect: GlobDialect,
    /// Sets the document's body, scope and status. Use `yaml_front_matter::read_strictly` for a tool that refuses
    /// invalid front matter. For a tool that ignores it, combine `patterns_field` and `written_patterns` from
    /// `lenient_front_matter` with `patterns::set_scope`.
    pub read: fn(&View, &mut Document, &FrontMatterFormat),
}
